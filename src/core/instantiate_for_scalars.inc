// Expands the including file's TENSPACE_INSTANTIATE(T, Exec) for each floating type and backend.

#define TENSPACE_INSTANTIATE_ON(Exec)                \
  TENSPACE_INSTANTIATE(float, Exec)                  \
  TENSPACE_INSTANTIATE(double, Exec)                 \
  TENSPACE_INSTANTIATE(Kokkos::complex<float>, Exec) \
  TENSPACE_INSTANTIATE(Kokkos::complex<double>, Exec)
TENSPACE_FOR_EACH_BACKEND(TENSPACE_INSTANTIATE_ON)
#undef TENSPACE_INSTANTIATE_ON
#undef TENSPACE_INSTANTIATE
