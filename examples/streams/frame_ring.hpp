#pragma once

#include <tenspace/tenspace.hpp>

namespace examples {

namespace ts = tenspace;

/// A ring buffer of a signal's latest frames. A new one overwrites the oldest.
template <class T, class Exec = ts::Device>
class FrameRing {
 public:
  /// From (features, frames), the newest first.
  explicit FrameRing(const ts::Tensor<T, Exec>& start) : slots_(start.transpose().copy()) {
    if (start.rank() != 2 || start.size() == 0)
      throw ts::ShapeError("a ring needs frames with features");
  }

  /// Uploads a frame, asynchronously if it is in pinned memory.
  void push(const ts::Tensor<T, ts::Host>& frame) {
    const ts::Index oldest = (newest_ == 0 ? slots_.shape()[0] : newest_) - 1;
    ts::upload(frame, slots_(oldest));
    newest_ = oldest;
  }

  /// A copy in shape (features, frames), the newest first.
  ts::Tensor<T, Exec> frames() const { return ts::roll(slots_, -newest_, 0).transpose(); }

 private:
  ts::Tensor<T, Exec> slots_;
  ts::Index newest_ = 0;
};

}  // namespace examples
