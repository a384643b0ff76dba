#include "driver.hpp"

namespace versus {

void add_binary_functions() {
  ENTRYWISE(maximum, Of<b1, b1>, Of<i1, u2>, Of<f4, f4>, Of<c16, c16>);
  ENTRYWISE(minimum, Of<u8, u8>, Of<f8, f8>, Of<c8, c8>);
  ENTRYWISE(fmax, Of<f4, f4>, Of<c8, c8>);
  ENTRYWISE(fmin, Of<i4, i4>, Of<f8, f8>);
  ENTRYWISE(hypot, Of<f4, f4>, Of<i2, u2>, Of<f8, f8>);
  ENTRYWISE(arctan2, Of<f4, f4>, Of<f8, i4>);
  ENTRYWISE(copysign, Of<f4, f8>);
  ENTRYWISE(nextafter, Of<f4, f4>, Of<f8, f8>);
  ENTRYWISE(logaddexp, Of<f4, f4>, Of<f8, f8>);
  ENTRYWISE(logaddexp2, Of<f4, f4>, Of<f8, f8>);
  ENTRYWISE(bitwise_and, Of<b1, b1>, Of<i1, u2>);
  ENTRYWISE(bitwise_or, Of<u8, u8>);
  ENTRYWISE(bitwise_xor, Of<i4, i4>, Of<u1, Plain<i8>>);
  ENTRYWISE(left_shift, Of<i1, i1>, Of<u4, u4>, Of<i8, i8>);
  ENTRYWISE(right_shift, Of<i2, i2>, Of<u8, u8>);
  ENTRYWISE(equal, Of<i8, u8>, Of<f4, f4>, Of<c8, c16>);
  ENTRYWISE(not_equal, Of<b1, b1>, Of<f8, f8>);
  ENTRYWISE(less, Of<i8, u8>, Of<u4, i1>, Of<f4, i4>, Of<c16, c16>, Of<u1, Plain<i8>>);
  ENTRYWISE(less_equal, Of<u8, i8>, Of<c8, c8>);
  ENTRYWISE(greater, Of<i2, i2>, Of<f4, Plain<f8>>);
  ENTRYWISE(greater_equal, Of<f8, f8>, Of<i1, Plain<i8>>);
  ENTRYWISE(logical_and, Of<b1, f4>);
  ENTRYWISE(logical_or, Of<c8, i1>);
  ENTRYWISE(logical_xor, Of<b1, b1>);
  ENTRYWISE(clip, Of<f4, f4, f4>, Of<i2, Plain<i8>, Plain<i8>>);
  add_entrywise<Of<b1, f4, i4>, Of<f8, i1, Plain<i8>>>(
      "where", [](const auto&... x) { return ts::where(x...); });
  add_entrywise<Of<f4, f4>, Of<c16, c16>>(
      "isclose", [](const auto& a, const auto& b) { return ts::isclose(a, b); });
  add<Of<f8, f8>>("allclose",
                  [](Case& test, const auto& a, const auto& b) { test.give(ts::allclose(a, b)); });
  add<Of<i4, u1>>("array_equal", [](Case& test, const auto& a, const auto& b) {
    test.give(ts::array_equal(a, b));
  });
}

}  // namespace versus
