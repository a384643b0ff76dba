// Each MISUSE must fail to compile with a message in words; CMakeLists.txt has them.

#include <tenspace/array/array.hpp>
#include <tenspace/linalg/fft.hpp>

void misuse(tenspace::Tensor<float>& a) {
#if MISUSE == 1
  a = a + a;
#elif MISUSE == 2
  a.assign(a * tenspace::complex<float>(0, 1));
#elif MISUSE == 3
  tenspace::Tensor<const float>(a).assign(0);
#elif MISUSE == 4
  a += a.to<Kokkos::Serial>();
#elif MISUSE == 5
  a(a > 0).assign(0);
#elif MISUSE == 6
  a(a > 0) += 1;
#elif MISUSE == 7
  a.astype<int>() *= 0.5;
#elif MISUSE == 8
  eval(a & a);
#elif MISUSE == 9
  a(a > 0) = a(a < 0);
#elif MISUSE == 10
  tenspace::rfft(tenspace::fft(a));
#elif MISUSE == 11
  eval(a + a).view<1>();
#else
  a = eval(a + a);
#endif
}
