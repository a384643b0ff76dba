#include "linalg/fft_layout.hpp"

#include <algorithm>

namespace tenspace::detail {

std::optional<FftDataLayout> FftPass::end_of(const RawTensor& array, bool is_real) const {
  const auto address = reinterpret_cast<std::uintptr_t>(array.data);
  if (is_real && address % (std::uintptr_t{2} * array.entry_bytes) != 0) return std::nullopt;
  FftDataLayout end{.misalignment = static_cast<int>(address % 16)};

  RawTensor batch = permute(array, Axes(order));
  Index inner_stride = 1;
  Index inner_span = 1;
  for (int k = rank - 1; k >= 0; --k) {
    const int axis = array.shape.rank() - rank + k;
    const Index stride = batch.shape[axis] == 1 ? inner_span : batch.strides[axis];
    if (stride < inner_span || stride % inner_stride != 0) return std::nullopt;
    end.strides[k] = inner_stride = stride;
    inner_span = stride * batch.shape[axis];
    batch = narrow(batch, axis, 0, 1);
  }

  const auto flat = try_reshape(batch, batch.shape.size());
  if (!flat) return std::nullopt;
  end.batch_stride = flat->shape[0] == 1 ? inner_span : flat->strides[0];
  return end.batch_stride > 0 ? std::optional(end) : std::nullopt;
}

std::vector<FftPass> fft_passes(const FftRequest& request, const RawTensor& output) {
  const auto is_outer = [&](int a, int b) { return output.strides[a] > output.strides[b]; };
  const bool is_real = request.kind == FftKind::from_real || request.kind == FftKind::to_real;

  // Along one point, a complex transform does nothing.
  std::vector<int> axes(request.axes.begin(), request.axes.end() - (is_real ? 1 : 0));
  std::erase_if(axes, [&](int axis) { return request.points[axis] == 1; });
  std::ranges::stable_sort(axes, is_outer);
  if (is_real) axes.push_back(request.axes.back());

  std::vector<FftPass> passes;
  for (FftKind kind = request.kind; !axes.empty();) {
    const int rank = std::min(static_cast<int>(axes.size()), max_fft_rank);
    const std::vector<int> transformed(axes.end() - rank, axes.end());
    axes.resize(axes.size() - rank);

    std::vector<int> order;
    for (int axis = 0; axis < output.shape.rank(); ++axis) {
      if (std::ranges::count(transformed, axis) == 0) order.push_back(axis);
    }
    std::ranges::stable_sort(order, is_outer);
    order.insert(order.end(), transformed.begin(), transformed.end());
    passes.push_back({kind, order, rank});

    if (kind == FftKind::from_real) kind = FftKind::forward;
    if (kind == FftKind::to_real) kind = FftKind::inverse;
  }
  if (request.kind == FftKind::to_real) std::ranges::reverse(passes);
  return passes;
}

}  // namespace tenspace::detail
