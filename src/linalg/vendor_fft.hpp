#pragma once

// The FFT interface that each folder under backends/ implements, in the layouts that all accept.

#include <tenspace/linalg/fft.hpp>

namespace tenspace::detail {

inline constexpr int max_fft_rank = 3;

/// The layout of the input or the output of a batched transform. Each stride is positive, and a
/// multiple of the next that leaves room for that axis. Real data is aligned as complex data would
/// be.
struct FftDataLayout {
  std::array<Index, max_fft_rank> strides{};
  Index batch_stride = 1;
  int misalignment = 0;  ///< bytes past a multiple of 16

  bool operator==(const FftDataLayout&) const = default;
};

/// All that a plan depends on. Only complex transforms run in place.
struct FftLayout {
  FftKind kind;
  int rank;
  std::array<Index, max_fft_rank> points;
  Index count;
  FftDataLayout input;
  FftDataLayout output;
  bool is_in_place;

  bool operator==(const FftLayout&) const = default;
};

/// Unscaled, on the current queue, which the plan then belongs to.
template <class Real, class Exec>
struct VendorFft {
  /// Touches neither array.
  static std::shared_ptr<void> plan(const FftLayout& layout, void* input, void* output);

  /// A complex-to-real transform overwrites its input, and needs that to be Hermitian.
  static void run(void* plan, const FftLayout& layout, void* input, void* output);
};

template <class Exec>
std::string vendor_fft_description();

}  // namespace tenspace::detail
