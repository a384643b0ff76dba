// Each MISUSE must fail to compile with a message in words; tests/CMakeLists.txt has them.

#include <tenspace/array/array.hpp>

void misuse(tenspace::Tensor<float>& a) {
#if MISUSE == 1
  a = a + a;
#elif MISUSE == 2
  a.assign(a * tenspace::complex<float>(0, 1));
#elif MISUSE == 3
  tenspace::Tensor<const float>(a).assign(0);
#elif MISUSE == 4
  a += a.to<Kokkos::Serial>();
#else
  a = eval(a + a);
#endif
}
