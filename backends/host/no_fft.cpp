// What a build without FFTW has instead of fft.cpp.

#include "linalg/vendor_fft.hpp"

namespace tenspace::detail {
namespace {

[[noreturn]] void refuse_host_fft() {
  throw DeviceError(
      "transforms on the host need FFTW, and this build has none; install it, and configure with "
      "-DTENSPACE_WITH_FFTW=ON");
}

}  // namespace

template <class Real, class Exec>
std::shared_ptr<void> VendorFft<Real, Exec>::plan(const FftLayout& /*layout*/, void* /*input*/,
                                                  void* /*output*/) {
  refuse_host_fft();
}

template <class Real, class Exec>
void VendorFft<Real, Exec>::run(void* /*plan*/, const FftLayout& /*layout*/, void* /*input*/,
                                void* /*output*/) {
  refuse_host_fft();
}

template <class Exec>
std::string vendor_fft_description() {
  return "none, since this build has no FFTW";
}

bool has_host_fft() { return false; }

#include "fft_instances.inc"

}  // namespace tenspace::detail
