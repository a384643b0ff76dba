#include "linalg/product_plan.hpp"

#include <algorithm>

namespace tenspace::detail {
namespace {

struct Span {
  Index extent;
  Index stride;

  /// This axis merged with an outer loop, if their strides allow.
  std::optional<Span> joined(Index outer_extent, Index outer_stride) const {
    if (extent > 1 && outer_stride != extent * stride) return std::nullopt;
    return Span{extent * outer_extent, extent > 1 ? stride : outer_stride};
  }
};

struct MatrixView {
  Span rows;
  Span columns;
  bool is_conjugated;
};

MatrixView view_of(const RawTensor& array, bool is_conjugated) {
  const int rank = array.shape.rank();
  return {{array.shape[-2], array.strides[rank - 2]},
          {array.shape[-1], array.strides[rank - 1]},
          is_conjugated};
}

std::optional<BlasLayout> layout_by_columns(const Span& down, const Span& across, char operation) {
  const Index pitch = across.extent == 1 ? down.extent : across.stride;
  const bool suits = (down.extent == 1 || down.stride == 1) && pitch >= down.extent &&
                     std::max(pitch, across.extent) <= blas_limit;
  return suits ? std::optional(BlasLayout{static_cast<int>(pitch), operation}) : std::nullopt;
}

std::optional<BlasLayout> as_output(const MatrixView& view) {
  return layout_by_columns(view.rows, view.columns, 'N');
}

/// BLAS conjugates only together with a transpose.
std::optional<BlasLayout> as_input(const MatrixView& view) {
  if (const auto as_it_is = as_output(view); as_it_is && !view.is_conjugated) return as_it_is;
  return layout_by_columns(view.columns, view.rows, view.is_conjugated ? 'C' : 'T');
}

bool has_forward_batch(const RawTensor& array) {
  for (int axis = 0; axis < array.shape.rank() - 2; ++axis) {
    if (array.shape[axis] > 1 && array.strides[axis] < 0) return false;
  }
  return true;
}

Index entries_to_copy(const ProductViews& views) {
  const auto of_input = [](const MatrixFactor& factor) {
    return blas_can_read(factor) ? 0 : without_broadcast_batches(factor.array).shape.size();
  };
  return of_input(views.a) + of_input(views.b);
}

/// The batch loops from the innermost in `c` outwards, merged where all three arrays allow.
std::vector<BatchLoop> batch_loops(const ProductViews& views) {
  const int rank = views.c.shape.rank();
  std::vector<BatchLoop> axes;
  for (int axis = 0; axis < rank - 2; ++axis) {
    if (views.c.shape[axis] == 1) continue;
    axes.push_back({views.c.shape[axis], views.a.array.broadcast_stride(axis, rank),
                    views.b.array.broadcast_stride(axis, rank), views.c.strides[axis]});
  }
  std::ranges::sort(axes, {}, &BatchLoop::c);
  std::vector<BatchLoop> loops;
  for (const BatchLoop& axis : axes) {
    const auto continues = [&](Index BatchLoop::* stride) {
      return axis.*stride == loops.back().*stride * loops.back().extent;
    };
    if (!loops.empty() && continues(&BatchLoop::a) && continues(&BatchLoop::b) &&
        continues(&BatchLoop::c)) {
      loops.back().extent *= axis.extent;
    } else {
      loops.push_back(axis);
    }
  }
  return loops;
}

/// Folds a batch loop into the rows or columns of `input` and `output`, if BLAS can still take them
/// then.
bool fold(Span MatrixView::* side, Index extent, MatrixView& input, Index input_stride,
          MatrixView& output, Index output_stride) {
  const auto in = (input.*side).joined(extent, input_stride);
  const auto out = (output.*side).joined(extent, output_stride);
  if (!in || !out) return false;
  MatrixView wider_input = input;
  MatrixView wider_output = output;
  wider_input.*side = *in;
  wider_output.*side = *out;
  if (!as_input(wider_input) || !as_output(wider_output)) return false;
  input = wider_input;
  output = wider_output;
  return true;
}

}  // namespace

bool blas_can_read(const MatrixFactor& factor) {
  return has_forward_batch(factor.array) && as_input(view_of(factor.array, factor.is_conjugated));
}

bool blas_can_write(const RawTensor& output) {
  return has_forward_batch(output) && as_output(view_of(output, false));
}

ProductViews best_orientation(const ProductViews& views) {
  const ProductViews turned{views.b.transposed(), views.a.transposed(),
                            transposed_matrices(views.c)};
  const auto cost = [](const ProductViews& candidate) {
    const bool is_gemv = candidate.c.shape[-1] == 1;
    return std::tuple(!blas_can_write(candidate.c), entries_to_copy(candidate), !is_gemv);
  };
  return cost(turned) < cost(views) ? turned : views;
}

ProductPlan plan_product(const ProductViews& views) {
  MatrixView a = view_of(views.a.array, views.a.is_conjugated);
  MatrixView b = view_of(views.b.array, views.b.is_conjugated);
  MatrixView c = view_of(views.c, false);
  std::vector<BatchLoop> loops;
  for (const BatchLoop& loop : batch_loops(views)) {
    const bool is_folded =
        (loop.a == 0 && fold(&MatrixView::columns, loop.extent, b, loop.b, c, loop.c)) ||
        (loop.b == 0 && fold(&MatrixView::rows, loop.extent, a, loop.a, c, loop.c));
    if (!is_folded) loops.push_back(loop);
  }

  BatchLoop longest;
  if (!loops.empty()) {
    const auto place = std::ranges::max_element(loops, {}, &BatchLoop::extent);
    longest = *place;
    loops.erase(place);
  }
  // NOLINTBEGIN(bugprone-unchecked-optional-access): the caller has checked them
  return {static_cast<int>(c.rows.extent),
          static_cast<int>(c.columns.extent),
          static_cast<int>(a.columns.extent),
          *as_input(a),
          *as_input(b),
          *as_output(c),
          longest,
          loops};
  // NOLINTEND(bugprone-unchecked-optional-access)
}

}  // namespace tenspace::detail
