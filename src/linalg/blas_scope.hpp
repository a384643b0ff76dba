#pragma once

namespace tenspace::detail::host {

/// A scope guard around BLAS and LAPACK calls that prevents oversubscription. On any thread but the
/// one that started Kokkos, it keeps them from starting more threads, which would spin against
/// those of the other callers.
class BlasScope {
 public:
  BlasScope();
  BlasScope(const BlasScope&) = delete;
  BlasScope& operator=(const BlasScope&) = delete;
  ~BlasScope();

 private:
  int threads_before_ = 0;  // 0 if they are unchanged
};

}  // namespace tenspace::detail::host
