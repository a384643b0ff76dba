#include "driver.hpp"

namespace versus {
namespace {

/// Neither associative nor commutative.
struct DoubleAndAdd {
  KOKKOS_FUNCTION i8 operator()(i8 a, i8 b) const { return (2 * a + b) % 1000003; }
};

template <class... T, class F>
void add_folds(const ts::EntrywiseFunction<F>& f) {
  add<T...>(std::string("reduce.") + F::name, [f](Case& test, const auto& x) {
    const ts::Axes axes = test.axes();
    test.give(f.reduce(x, axes, {test.number() != 0}));
  });
  add<T...>(std::string("accumulate.") + F::name,
            [f](Case& test, const auto& x) { test.give(f.accumulate(x, test.axis())); });
}

template <class... T, class F>
void add_others(const ts::EntrywiseFunction<F>& f) {
  add<Of<T, T>...>(std::string("outer.") + F::name,
                   [f](Case& test, const auto& x, const auto& y) { test.give(f.outer(x, y)); });
  add<Of<T, i8>...>(std::string("reduceat.") + F::name,
                    [f](Case& test, const auto& x, const auto& starts) {
                      test.give(f.reduceat(x, starts, test.axis()));
                    });
  add<Of<i8, T, T>...>(std::string("at.") + F::name,
                       [f](Case& test, const auto& indices, const auto& values, const auto& x) {
                         f.at(x, indices, values);
                         test.give(test.base_of(x));
                       });
}

}  // namespace

void add_methods() {
  add_folds<f4>(ts::add);
  add_folds<i1, c16>(ts::subtract);
  add_folds<u1>(ts::multiply);
  add_folds<i4>(ts::divide);
  add_folds<f4>(ts::fmax);
  add_folds<i2>(ts::minimum);
  add_folds<f8>(ts::hypot);
  add_folds<f8>(ts::logaddexp);
  add_folds<u2>(ts::bitwise_and);
  add_folds<f4>(ts::logical_or);
  add_folds<b1>(ts::less);
  add_folds<i8>(ts::entrywise(DoubleAndAdd{}));
  add_others<i1, i8, c8>(ts::add);
  add_others<f8>(ts::subtract);
  add_others<i4>(ts::maximum);
  add_others<i8>(ts::entrywise(DoubleAndAdd{}));
}

}  // namespace versus
