#include "driver.hpp"

namespace versus {

void add_arithmetic() {
  ENTRYWISE(add, Of<b1, b1>, Of<i1, u1>, Of<i4, f4>, Of<u8, i8>, Of<f4, f4>, Of<f8, c8>,
            Of<i1, Plain<i8>>, Of<b1, Plain<i8>>, Of<f4, Plain<f8>>, Of<f4, Plain<c16>>);
  ENTRYWISE(subtract, Of<u2, u2>, Of<i8, i4>, Of<f4, f8>, Of<f8, c16>, Of<Plain<i8>, u1>);
  ENTRYWISE(multiply, Of<b1, i2>, Of<u2, u2>, Of<i8, i8>, Of<f8, f8>, Of<c8, c8>, Of<i2, c8>,
            Of<i4, Plain<f8>>);
  ENTRYWISE(divide, Of<i1, i1>, Of<f4, f4>, Of<c8, c8>, Of<c16, c16>, Of<c16, f4>,
            Of<u1, Plain<i8>>);
  ENTRYWISE(floor_divide, Of<i1, i1>, Of<i8, i8>, Of<u4, u4>, Of<f4, f4>, Of<f8, f8>);
  ENTRYWISE(remainder, Of<i4, i4>, Of<u1, i1>, Of<f4, f4>, Of<f8, f8>);
  ENTRYWISE(fmod, Of<i8, i8>, Of<f4, f4>);
  ENTRYWISE(power, Of<i2, i2>, Of<u8, u8>, Of<f4, f4>, Of<f8, i4>, Of<c8, c8>, Of<c16, i1>);
  add_entrywise<Of<f4, Plain<f8>>, Of<f8, Plain<f8>>>("small_power", ts::power);
}

}  // namespace versus
