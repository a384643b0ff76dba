#include <numbers>

#include "support.hpp"

namespace tests {
namespace {

TYPED_SUITE(Dct, AllTypes);

using ts::FftNorm;

/// Entry (k, j) of the matrix that SciPy documents for `norm="backward"`.
long double entry_of(bool is_sine, int type, Index size, Index k, Index j) {
  constexpr long double pi = std::numbers::pi_v<long double>;
  const auto n = static_cast<long double>(size);
  if (is_sine) {
    if (type == 1) return 2 * std::sin(pi * (k + 1) * (j + 1) / (n + 1));
    if (type == 2) return 2 * std::sin(pi * (k + 1) * (2 * j + 1) / (2 * n));
    if (type == 3) return (j == size - 1 ? 1 : 2) * std::sin(pi * (2 * k + 1) * (j + 1) / (2 * n));
    return 2 * std::sin(pi * (2 * k + 1) * (2 * j + 1) / (4 * n));
  }
  if (type == 1) return (j == 0 || j == size - 1 ? 1 : 2) * std::cos(pi * k * j / (n - 1));
  if (type == 2) return 2 * std::cos(pi * k * (2 * j + 1) / (2 * n));
  if (type == 3) return (j == 0 ? 1 : 2) * std::cos(pi * (2 * k + 1) * j / (2 * n));
  return 2 * std::cos(pi * (2 * k + 1) * (2 * j + 1) / (4 * n));
}

TYPED_TEST(Dct, EqualsItsSumsAndHasAnInverse) {
  for (const bool is_sine : {false, true}) {
    const auto& forward = is_sine ? ts::dst : ts::dct;
    const auto& inverse = is_sine ? ts::idst : ts::idct;
    for (const int type : {1, 2, 3, 4}) {
      for (const Index size : {1, 2, 3, 8, 13}) {
        if (!is_sine && type == 1 && size == 1) continue;
        SCOPED_TRACE(testing::Message() << is_sine << " type " << type << " size " << size);
        const auto x = ts::flip(this->random({2, size, 3}), 1);
        const Exacts values = values_of(x);
        Exacts sums(values.size());
        for (Index place = 0; place < x.size(); ++place) {
          const Index k = place / 3 % size;
          for (Index j = 0; j < size; ++j)
            sums[place] += entry_of(is_sine, type, size, k, j) * values[place + 3 * (j - k)];
        }
        EXPECT_TRUE(this->near(forward(x, {.type = type, .axis = 1}), sums, 64));
        for (const FftNorm norm : {FftNorm::backward, FftNorm::ortho, FftNorm::forward}) {
          const ts::DctOptions options{.type = type, .axis = 1, .norm = norm};
          const auto y = forward(x, options);
          EXPECT_TRUE(y.is_contiguous());
          EXPECT_TRUE(this->near(inverse(y, options), values));
          if (norm == FftNorm::ortho) {
            EXPECT_TRUE(this->near(ts::sum(ts::square(ts::abs(y))),
                                   exact(ts::sum(ts::square(ts::abs(x))))));
          }
        }
      }
    }
  }
}

TYPED_TEST(Dct, TakesSeveralAxesAndOtherLengths) {
  const auto x = this->random({4, 5, 6});
  EXPECT_TRUE(this->near(ts::dctn(x, {.axes = ts::Axes{0, 2}}),
                         values_of(ts::dct(ts::dct(x), {.axis = 0})), 64));
  EXPECT_TRUE(this->near(ts::idstn(ts::dstn(x, {.type = 1}), {.type = 1}), values_of(x)));
  EXPECT_TRUE(this->near(ts::idctn(ts::dctn(x)), values_of(x)));
  const auto ones = this->tensor({2}, {1, 1});
  EXPECT_TRUE(this->near(ts::dct(ones, {.n = 1}), {2}));
  EXPECT_TRUE(this->near(ts::dct(ones, {.type = 1, .n = 3}), {3, 1, -1}));
  EXPECT_TRUE(this->near(ts::dct(ones, {.norm = FftNorm::forward}), {1, 0}));
  EXPECT_EQ(ts::dct(x(slice(0, 0))).shape(), ts::Shape(0, 5, 6));
  EXPECT_ERROR(ts::dct(x, {.type = 5}), ValueError, "dct", "type");
  EXPECT_ERROR(ts::dct(ones, {.type = 1, .n = 1}), ValueError, "2 points");
  EXPECT_ERROR(ts::dst(x, {.axis = 3}), IndexError, "dst");
}

}  // namespace
}  // namespace tests
