#pragma once

// The bands of all axes run as one stencil. What a boundary rule adds beside the diagonal follows,
// one face of the grid at a time.

#include <tenspace/array/components.hpp>
#include <tenspace/array/views.hpp>

#include "operators/bands.hpp"

namespace tenspace::detail {

inline constexpr const char* differences = "finite differences";

/// `y = alpha A x + beta y` for the lines in one arrangement.
template <class T, class Exec>
struct DifferenceProduct {
  Arrangement how;
  std::span<const LineMatrix> lines;
  T alpha;
  Input<T, Exec> x;
  T beta;
  Tensor<T, Exec> y;

  void run(double pad_value) const {
    if (y.size() == 0) return;
    run_bands();
    for (int axis = 0; axis < rank(); ++axis) {
      for (const auto& [row, column, value] : lines[axis].corrections) {
        add_to_face(axis, row, value, moveaxis(input_of(axis), axis, 0)(column));
      }
      if (pad_value != 0) {
        const auto outside = full<T, Exec>({}, pad_value);
        add_to_face(axis, 0, lines[axis].behind, outside);
        add_to_face(axis, -1, lines[axis].ahead, outside);
      }
    }
  }

  int rank() const { return static_cast<int>(lines.size()); }
  Input<T, Exec> input_of(int axis) const { return how == Arrangement::gathered ? x(axis) : x; }
  Tensor<T, Exec> output_of(int axis) const { return how == Arrangement::stacked ? y(axis) : y; }

  void add_to_face(int axis, Index row, double value, const Input<T, Exec>& values) const {
    const auto face = moveaxis(output_of(axis), axis, 0)(row);
    const auto factor = static_cast<real_t<T>>(value * lines[axis].scale);
    combine<T, Exec>(differences, factor * alpha, values, T(1), face, face);
  }

  void run_bands() const {
    if (rank() == 1) {
      DifferenceProduct{Arrangement::summed, lines, alpha, input_of(0), beta, output_of(0)}
          .template in_one_kernel<Arrangement::summed, 1>();
    }
    if (rank() == 2) in_one_kernel<2>();
    if (rank() == 3) in_one_kernel<3>();
    if (rank() > most_axes_at_once) axis_by_axis();
  }

  template <int Rank>
  void in_one_kernel() const {
    if (how == Arrangement::summed) in_one_kernel<Arrangement::summed, Rank>();
    if (how == Arrangement::stacked) in_one_kernel<Arrangement::stacked, Rank>();
    if (how == Arrangement::gathered) in_one_kernel<Arrangement::gathered, Rank>();
  }

  template <Arrangement How, int Rank>
  void in_one_kernel() const {
    constexpr int inputs = How == Arrangement::gathered ? Rank : 0;
    constexpr int outputs = How == Arrangement::stacked ? Rank : 0;
    const auto rule = Bands<How, real_t<T>, Rank>::of(lines);
    const auto values = experimental::stencil<Rank>(rule, point_values<inputs>(x));
    if (beta == T(0)) {
      assign_components<outputs>(differences, pointwise(differences, Scale<T>{alpha}, values), y);
    } else {
      assign_components<outputs>(
          differences,
          pointwise(differences, Combine<T>{alpha, beta}, values, point_values<outputs>(y)), y);
    }
  }

  /// Sees each axis as the middle one of three, and the last as the last.
  void axis_by_axis() const {
    T keep = beta;
    for (int axis = 0; axis < rank(); ++axis) {
      if (lines[axis].scale == 0) continue;
      const Tensor<T, Exec> out = output_of(axis);
      const int own = axis == rank() - 1 ? 2 : 1;
      std::array<Index, 3> extents{1, 1, 1};
      for (int k = 0; k < rank(); ++k) extents[own + (k > axis) - (k < axis)] *= out.shape()[k];
      const Shape folded(extents);
      std::array<LineMatrix, 3> three{};
      three[own] = lines[axis];
      const auto overwrite = [&](const Tensor<T, Exec>& values) {
        DifferenceProduct{
            Arrangement::summed,   three, T(1), contiguous(input_of(axis)).reshape(folded), T(0),
            values.reshape(folded)}
            .template in_one_kernel<Arrangement::summed, 3>();
      };
      accumulate_from(differences, alpha, overwrite, keep, out);
      if (how != Arrangement::stacked) keep = T(1);
    }
  }
};

}  // namespace tenspace::detail
