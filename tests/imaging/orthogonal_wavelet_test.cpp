#include "support.hpp"

namespace tests {
namespace {

TYPED_SUITE(OrthogonalWavelets, ExtremeTypes);

template <class T, class Exec>
ts::Element<T, Exec> chirp(const ts::Shape& shape) {
  std::vector<T> values;
  for (Index k = 0; k < shape.size(); ++k)
    values.push_back(static_cast<ts::real_t<T>>(std::sin(static_cast<double>(k * k))));
  return ts::uniform_grid<T, Exec>(shape).element(ts::tensor<T, Exec>(shape, values));
}

// See pywavelets/make_coefficients.py. PyWavelets' symlets are themselves good to about 1e-11.
TYPED_TEST(OrthogonalWavelets, EqualThoseOfPyWavelets) {
  USING_TYPES;
  const auto stored = [](const std::string& name) {
    return ts::load_npy<double, Host>(TESTS_FOLDER "/imaging/pywavelets/" + name + ".npy");
  };
  const auto signal = chirp<T, Exec>({48});
  for (int k = 0; k < 40; ++k) {
    const std::string name = k == 0    ? "haar"
                             : k <= 20 ? "db" + std::to_string(k)
                                       : "sym" + std::to_string(k - 19);
    EXPECT_TRUE(all_close(values_of(ts::orthogonal_wavelet(signal.space(), name, {2})(signal)),
                          values_of(stored("signals")(k)),
                          16 * this->epsilon + (k > 20 ? 1e-10 : 0)))
        << name;
  }
  const auto volume = chirp<T, Exec>({12, 16, 20});
  EXPECT_TRUE(this->near(ts::orthogonal_wavelet(volume.space(), "db2")(volume),
                         values_of(stored("volume")), 32));
}

TYPED_TEST(OrthogonalWavelets, AreOrthogonalForAnyShape) {
  USING_TYPES;
  for (const ts::Shape& shape : {ts::Shape(1), {7}, {23, 18}, {5, 1, 12}, {3, 0}}) {
    for (const char* const name : {"haar", "db4", "db20", "sym19"}) {
      const auto U = Space(shape).with_weight(3);
      const auto W = ts::orthogonal_wavelet(U, name, {4});
      const auto x = this->random_in(U);
      EXPECT_TRUE(this->near(W.adjoint()(W(x)), values_of(x), 64)) << name << shape;
      EXPECT_TRUE(this->near(W(W.inverse()(x)), values_of(x), 64)) << name << shape;
      EXPECT_TRUE(this->near(ts::norm(W(x)), ts::norm(x), 32)) << name << shape;
    }
  }
}

TYPED_TEST(OrthogonalWavelets, TransformEachComponentOrTheGivenAxes) {
  USING_TYPES;
  const auto x = this->random_in(ts::power_space(Space({8, 6}), 3));
  const auto expected = values_of(ts::orthogonal_wavelet(x.part(1).space(), "db2")(x.part(1)));
  EXPECT_TRUE(this->near(ts::orthogonal_wavelet(x.space(), "db2")(x).part(1), expected));
  const Space plain(x.shape());
  EXPECT_TRUE(this->near(
      ts::orthogonal_wavelet(plain, "db2", {.axes = ts::Axes{1, 2}})(plain.element(x.tensor()))(1),
      expected));
  EXPECT_ERROR(ts::orthogonal_wavelet(plain, "db21"), ValueError, "db21", "sym20");
  EXPECT_ERROR(ts::orthogonal_wavelet(plain, "haar", {0}), ValueError, "levels");
}

}  // namespace
}  // namespace tests
