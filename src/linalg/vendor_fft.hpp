#pragma once

// Transforms as each folder under backends/ supplies them, in the layouts that all of them take.

#include <tenspace/linalg/fft.hpp>

namespace tenspace::detail {

inline constexpr int most_fft_axes = 3;

/// Where one end of a batch of transforms lies. Each stride is positive, and a multiple of the next
/// that leaves room for that axis. Real entries start where a complex one could.
struct FftEnd {
  std::array<Index, most_fft_axes> strides{};
  Index batch_stride = 1;
  int misalignment = 0;  ///< bytes past a multiple of 16

  bool operator==(const FftEnd&) const = default;
};

/// All that a plan depends on. Only complex transforms run in place.
struct FftLayout {
  FftKind kind;
  int rank;
  std::array<Index, most_fft_axes> points;
  Index count;
  FftEnd input;
  FftEnd output;
  bool is_in_place;

  bool operator==(const FftLayout&) const = default;
};

/// Unscaled, on the current queue, which the plan then belongs to.
template <class Real, class Exec>
struct VendorFft {
  /// Touches neither array.
  static std::shared_ptr<void> plan(const FftLayout& layout, void* input, void* output);

  /// A transform to real entries overwrites its input, and needs that to be Hermitian.
  static void run(void* plan, const FftLayout& layout, void* input, void* output);
};

template <class Exec>
std::string vendor_fft_description();

}  // namespace tenspace::detail
