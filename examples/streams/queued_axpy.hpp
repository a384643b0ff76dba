#pragma once

#include <tenspace/tenspace.hpp>

namespace examples {

namespace ts = tenspace;

/// One chunk of a vector for each lane.
template <class Exec>
ts::Chunking chunk_for_each_lane(ts::Index size, const ts::Pipeline<Exec>& pipeline) {
  return {.size = std::max<ts::Index>((size + pipeline.lanes() - 1) / pipeline.lanes(), 1)};
}

/// y += a x for host vectors. One chunk's upload, another's sum and a third's download overlap.
template <class T, class Exec>
void queued_axpy(T a, const ts::Tensor<T, ts::Host>& x, const ts::Tensor<T, ts::Host>& y,
                 const ts::Pipeline<Exec>& pipeline) {
  const auto add = [a](const ts::Chunk& /*chunk*/, auto from, auto to) { ts::axpy(a, from, to); };
  pipeline.run(chunk_for_each_lane(x.size(), pipeline), add, ts::input(x), ts::in_out(y));
}

/// Replaces each chunk by its own Fourier transform.
template <class T, class Exec>
void queued_fft(const ts::Tensor<ts::complex<T>, ts::Host>& z, const ts::Pipeline<Exec>& pipeline) {
  const auto transform = [](const ts::Chunk& /*chunk*/, auto part) { ts::fft(part, part); };
  pipeline.run(chunk_for_each_lane(z.size(), pipeline), transform, ts::in_out(z));
}

}  // namespace examples
