// Each MISUSE must fail to compile with a message in words; CMakeLists.txt has them.

#include <tenspace/tenspace.hpp>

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
#elif MISUSE == 12
  a(0) = a(1);
#elif MISUSE == 13
  tenspace::Tensor c = a + a;
#elif MISUSE == 14
  double x = a(0, 1);
#elif MISUSE == 15
  tenspace::max(a, a);
#elif MISUSE == 16
  const tenspace::TensorSpace<float> space({2});
  const auto embedding = tenspace::complex_embedding(space);
  tenspace::pdhg(space.zero(), tenspace::l1(space),
                 {{tenspace::l1(space), tenspace::identity(space)},
                  {tenspace::l1(embedding.range()), embedding}});
#else
  a = eval(a + a);
#endif
}
