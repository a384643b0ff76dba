// Ends fft.cpp, and no_fft.cpp in its place.

#define TENSPACE_INSTANTIATE(Real, Exec) template struct VendorFft<Real, Exec>;
#define TENSPACE_OWN_BACKENDS TENSPACE_FOR_EACH_HOST_BACKEND
#include "core/instantiate_for_reals.inc"

#define TENSPACE_INSTANTIATE(Exec) template std::string vendor_fft_description<Exec>();
TENSPACE_FOR_EACH_HOST_BACKEND(TENSPACE_INSTANTIATE)
#undef TENSPACE_INSTANTIATE
