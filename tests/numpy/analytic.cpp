#include "driver.hpp"

namespace versus {

void add_analytic_functions() {
  ENTRYWISE(sqrt, f4, f8, c8, c16, b1, i2, i4);
  ENTRYWISE(exp, f4, f8, c8, c16, u1);
  ENTRYWISE(exp2, f4, f8, c8, c16);
  ENTRYWISE(expm1, f4, f8, c8, c16);
  ENTRYWISE(log, f4, f8, c8, c16, u8);
  ENTRYWISE(log2, f4, f8, c8, c16);
  ENTRYWISE(log10, f4, f8, c8, c16);
  ENTRYWISE(log1p, f4, f8, c8, c16);
  ENTRYWISE(sin, f4, f8, c8, c16);
  ENTRYWISE(cos, f4, f8, c8, c16);
  ENTRYWISE(tan, f4, f8, c8, c16);
  ENTRYWISE(arcsin, f4, f8, c8, c16);
  ENTRYWISE(arccos, f4, f8, c8, c16);
  ENTRYWISE(arctan, f4, f8, c8, c16);
  ENTRYWISE(sinh, f4, f8, c8, c16);
  ENTRYWISE(cosh, f4, f8, c8, c16);
  ENTRYWISE(tanh, f4, f8, c8, c16);
  ENTRYWISE(arcsinh, f4, f8, c8, c16);
  ENTRYWISE(arccosh, f4, f8, c8, c16);
  ENTRYWISE(arctanh, f4, f8, c8, c16);
  ENTRYWISE(cbrt, f4, f8);
  ENTRYWISE(erf, f4, f8);
  ENTRYWISE(erfc, f4, f8);
  ENTRYWISE(gamma, f4, f8);
  ENTRYWISE(sinc, f4, f8);
}

}  // namespace versus
