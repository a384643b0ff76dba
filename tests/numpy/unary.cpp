#include "driver.hpp"

namespace versus {
namespace {

template <class To, class... From>
void add_cast() {
  add_entrywise<From...>("astype." + code_of(To{}),
                         [](const auto& x) { return ts::astype<To>(x); });
}

}  // namespace

void add_unary_functions() {
  ENTRYWISE(absolute, b1, i1, i8, u2, f4, c8, c16);
  ENTRYWISE(negative, i2, u4, f8, c8);
  ENTRYWISE(positive, i1, c8);
  ENTRYWISE(sign, i4, u1, f4, c8, c16);
  ENTRYWISE(conj, i2, f4, c16);
  ENTRYWISE(real, i4, c8);
  ENTRYWISE(imag, f8, c16);
  ENTRYWISE(angle, f4, c16);
  ENTRYWISE(reciprocal, i4, f4, c8, c16);
  ENTRYWISE(square, b1, i1, u2, f8, c8);
  ENTRYWISE(deg2rad, f4, i4);
  ENTRYWISE(rad2deg, f8);
  ENTRYWISE(ceil, i4, f4);
  ENTRYWISE(floor, f4, f8);
  ENTRYWISE(trunc, f8);
  ENTRYWISE(rint, f4, f8, c8);
  ENTRYWISE(invert, b1, i1, u8);
  ENTRYWISE(modf, f4, f8);
  ENTRYWISE(isfinite, f4, c16);
  ENTRYWISE(isinf, f8, c8);
  ENTRYWISE(isnan, i1, f4, c16);
  ENTRYWISE(signbit, i4, f4, f8);
  ENTRYWISE(logical_not, b1, f4, c8);
  add_cast<b1, f4, c16>();
  add_cast<i1, i8, f8>();
  add_cast<u4, i2, f4>();
  add_cast<i8, f8, u8>();
  add_cast<f4, b1, i8, f8>();
  add_cast<c8, u2, c16>();
}

}  // namespace versus
