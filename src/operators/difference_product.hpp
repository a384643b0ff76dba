#pragma once

// The bands of all axes run as one stencil. What a boundary rule adds beside the diagonal follows,
// one face of the grid at a time.

#include <tenspace/array/halos.hpp>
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
  const Partition* partition;  ///< of the first axis

  void run(double pad_value) const {
    if (y.size() == 0) return;
    run_bands();
    for (int axis = 0; axis < rank(); ++axis) {
      for (const auto& [row, column, value] : lines[axis].corrections) {
        if (const auto values = face_for(axis, row, column)) add_to_face(axis, row, value, *values);
      }
      if (pad_value != 0) {
        const auto outside = full<T, Exec>({}, pad_value);
        add_to_face(axis, 0, lines[axis].behind, outside);
        add_to_face(axis, last_row(axis), lines[axis].ahead, outside);
      }
    }
  }

  int rank() const { return static_cast<int>(lines.size()); }
  Input<T, Exec> input_of(int axis) const { return how == Arrangement::gathered ? x(axis) : x; }
  Tensor<T, Exec> output_of(int axis) const { return how == Arrangement::stacked ? y(axis) : y; }

  bool is_split(int axis) const { return axis == 0 && partition != nullptr; }
  bool holds(int axis, Index row) const { return !is_split(axis) || partition->holds(row); }
  Index last_row(int axis) const {
    return (is_split(axis) ? partition->extent : output_of(axis).shape()[axis]) - 1;
  }

  /// Where `axis` has the index `row` in the whole grid. This rank holds that.
  template <class Array>
  Array face_of(const Array& array, int axis, Index row) const {
    return moveaxis(array, axis, 0)(is_split(axis) ? row - partition->offset() : row);
  }

  /// The input's face at `column`, on the rank that holds `row`.
  std::optional<Input<T, Exec>> face_for(int axis, Index row, Index column) const {
    if (holds(axis, row) == holds(axis, column)) {
      return holds(axis, row) ? std::optional(face_of(input_of(axis), axis, column)) : std::nullopt;
    }
    Exchange<Exec> exchange(differences, *partition->ranks);
    std::optional<Input<T, Exec>> received;
    if (holds(axis, row)) {
      received = empty<T, Exec>(input_of(axis)(0).shape());
      exchange.receive(partition->owner_of(column), raw_of(*received));
    } else {
      exchange.send(partition->owner_of(row), raw_of(face_of(input_of(axis), axis, column)));
    }
    exchange.run();
    return received;
  }

  void add_to_face(int axis, Index row, double value, const Input<T, Exec>& values) const {
    if (!holds(axis, row)) return;
    const auto face = face_of(output_of(axis), axis, row);
    const auto factor = static_cast<real_t<T>>(value * lines[axis].scale);
    combine<T, Exec>(differences, factor * alpha, values, T(1), face, face);
  }

  void run_bands() const {
    if (rank() == 1) {
      DifferenceProduct{Arrangement::summed, lines,    alpha, input_of(0), beta,
                        output_of(0),        partition}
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
    Halos<Exec> halos(differences, lines[0].scale == 0 ? nullptr : partition, lines[0].wraps);
    if (beta == T(0)) {
      halos.template assign_components<outputs>(pointwise(differences, Scale<T>{alpha}, values), y);
    } else {
      halos.template assign_components<outputs>(
          pointwise(differences, Combine<T>{alpha, beta}, values, point_values<outputs>(y)), y);
    }
  }

  /// Sees each axis as the middle one of three, but the last as the last and a split one as the
  /// first.
  void axis_by_axis() const {
    T keep = beta;
    for (int axis = 0; axis < rank(); ++axis) {
      if (lines[axis].scale == 0) continue;
      const Tensor<T, Exec> out = output_of(axis);
      const int own = axis == rank() - 1 ? 2 : is_split(axis) ? 0 : 1;
      std::array<Index, 3> extents{1, 1, 1};
      for (int k = 0; k < rank(); ++k)
        extents[k < axis ? own - 1 : k == axis ? own : 2] *= out.shape()[k];
      const Shape folded(extents);
      std::array<LineMatrix, 3> three{};
      three[own] = lines[axis];
      const auto overwrite = [&](const Tensor<T, Exec>& values) {
        DifferenceProduct{Arrangement::summed,
                          three,
                          T(1),
                          contiguous(input_of(axis)).reshape(folded),
                          T(0),
                          values.reshape(folded),
                          partition}
            .template in_one_kernel<Arrangement::summed, 3>();
      };
      accumulate_from(differences, alpha, overwrite, keep, out);
      if (how != Arrangement::stacked) keep = T(1);
    }
  }
};

}  // namespace tenspace::detail
