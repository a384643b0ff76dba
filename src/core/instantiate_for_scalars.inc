// Expands the including file's TENSPACE_INSTANTIATE(T, Exec) for each floating type and backend. A
// file under backends/ first defines TENSPACE_OWN_BACKENDS(X), to list only its own.

#ifndef TENSPACE_OWN_BACKENDS
#define TENSPACE_OWN_BACKENDS TENSPACE_FOR_EACH_BACKEND
#endif
#define TENSPACE_INSTANTIATE_ON(Exec)                \
  TENSPACE_INSTANTIATE(float, Exec)                  \
  TENSPACE_INSTANTIATE(double, Exec)                 \
  TENSPACE_INSTANTIATE(Kokkos::complex<float>, Exec) \
  TENSPACE_INSTANTIATE(Kokkos::complex<double>, Exec)
TENSPACE_OWN_BACKENDS(TENSPACE_INSTANTIATE_ON)
#undef TENSPACE_OWN_BACKENDS
#undef TENSPACE_INSTANTIATE_ON
#undef TENSPACE_INSTANTIATE
