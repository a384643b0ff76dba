#pragma once

// Finite differences over a grid's spacing, or over 1 in a space that is no grid. In a power space
// each component is a channel, with differences of its own.

#include <vector>

#include <tenspace/array/boundary.hpp>
#include <tenspace/operators/algebra.hpp>
#include <tenspace/operators/block.hpp>

namespace tenspace {

/// The finite-difference scheme for a first derivative.
enum class Differencing {
  forward,    ///< (f[j + 1] - f[j]) / h
  backward,   ///< (f[j] - f[j - 1]) / h
  central,    ///< (f[j + 1] - f[j - 1]) / 2h
  staggered,  ///< in the middle of the cell from node j: the mean of `forward` along its edges
};

/// Options of `partial_derivative`, `gradient` and `divergence`.
struct DifferenceOptions {
  Differencing method = Differencing::forward;
  Pad pad = Pad::constant;
  double pad_value = 0;  ///< the ghost value of `Pad::constant`; unless 0, the operator is affine
  std::vector<double> channel_weights = {};  ///< a factor for each channel; by default 1
};

/// What the Laplacian is at the nodes on the grid's faces.
enum class LaplacianBoundary {
  padded,        ///< the interior stencil, with ghost cells from the pad mode
  second_order,  ///< the sum over only those axes along which the node has both neighbours
  curvature,     ///< 0
};

/// Options of `laplacian`.
struct LaplacianOptions {
  Pad pad = Pad::constant;  ///< the boundary condition: any but the modes of order 1 and 2
  double pad_value = 0;
  LaplacianBoundary boundary = LaplacianBoundary::padded;  ///< only `padded` takes a pad mode
};

namespace detail {

/// A space as differences see it: channels that each lie on a grid with these axes.
struct Channels {
  template <class T, class Exec>
  Channels(const char* call, const TensorSpace<T, Exec>& all) : space(erased(all)) {
    const auto& channel = structure_of(all)->channel(call);
    axes = channel.grid.value_or(Grid(channel.shape.rank()));
  }

  ErasedSpace::Handle space;
  Grid axes;
};

OperatorHandle partial_derivative_on(const Channels& channels, int axis,
                                     const DifferenceOptions& options);
OperatorHandle gradient_on(const Channels& channels, const ErasedSpace::Handle& fields,
                           const DifferenceOptions& options);
OperatorHandle divergence_on(const Channels& channels, const ErasedSpace::Handle& fields,
                             const DifferenceOptions& options);
OperatorHandle laplacian_on(const Channels& channels, const LaplacianOptions& options);

}  // namespace detail

/// The finite difference f ↦ D f along `axis`. In a power space, `axis` counts the axes of a
/// component.
template <class T, class Exec>
Operator<T, Exec> partial_derivative(const TensorSpace<T, Exec>& space, int axis,
                                     const DifferenceOptions& options = {}) {
  return Operator<T, Exec>(
      detail::partial_derivative_on({"partial_derivative", space}, axis, options));
}

/// The finite-difference gradient: the partial derivatives along every axis. `range` is a power
/// space with one component for each.
template <class T, class Exec, std::same_as<TensorSpace<T, Exec>> Range>  // never the options
Operator<T, Exec> gradient(const TensorSpace<T, Exec>& domain, const Range& range,
                           const DifferenceOptions& options = {}) {
  const detail::Channels channels("gradient", domain);
  structure_of(range)->require_power("gradient");
  return Operator<T, Exec>(detail::gradient_on(channels, detail::erased(range), options));
}

/// The finite-difference gradient, into the power space of `domain` with one component for each
/// axis.
template <class T, class Exec>
Operator<T, Exec> gradient(const TensorSpace<T, Exec>& domain,
                           const DifferenceOptions& options = {}) {
  return gradient(domain, power_space(domain, structure_of(domain)->innermost().shape.rank()),
                  options);
}

/// The finite-difference divergence Σ D_k v_k, from a power space with one component for each axis
/// of `range`. With the same options it is not minus the adjoint of `gradient`: for that, take
/// `adjoint()`.
template <class T, class Exec, std::same_as<TensorSpace<T, Exec>> Range>
Operator<T, Exec> divergence(const TensorSpace<T, Exec>& domain, const Range& range,
                             const DifferenceOptions& options = {}) {
  const detail::Channels channels("divergence", range);
  structure_of(domain)->require_power("divergence");
  return Operator<T, Exec>(detail::divergence_on(channels, detail::erased(domain), options));
}

/// The finite-difference divergence Σ D_k v_k, into the space of one component of `domain`.
template <class T, class Exec>
Operator<T, Exec> divergence(const TensorSpace<T, Exec>& domain,
                             const DifferenceOptions& options = {}) {
  structure_of(domain)->require_power("divergence");
  return divergence(domain, TensorSpace<T, Exec>(std::in_place, structure_of(domain)->component),
                    options);
}

/// The finite-difference Laplacian: Σ (f[j + 1] - 2 f[j] + f[j - 1]) / h² over the axes.
template <class T, class Exec>
Operator<T, Exec> laplacian(const TensorSpace<T, Exec>& space,
                            const LaplacianOptions& options = {}) {
  return Operator<T, Exec>(detail::laplacian_on({"laplacian", space}, options));
}

/// The symmetrized gradient (strain) v ↦ (D_i v_j + D_j v_i) / 2, for the vector fields that
/// `gradient` gives. The range lists the diagonal, and then the entries above it row by row. Those
/// have the component weight 2, so that pointwise norms are Frobenius norms.
template <class T, class Exec>
Operator<T, Exec> symmetrized_gradient(const TensorSpace<T, Exec>& fields,
                                       const DifferenceOptions& options = {}) {
  const char* const call = "symmetrized_gradient";
  structure_of(fields)->require_power(call);
  const TensorSpace<T, Exec> component(std::in_place, structure_of(fields)->component);
  const int rank = structure_of(component)->channel(call).shape.rank();
  detail::require_same_shape("symmetrized_gradient (one component for each axis)", rank,
                             fields.part_count());

  const auto along = [&](int axis) { return partial_derivative(component, axis, options); };
  BlockRows<T, Exec> rows;
  std::vector<real_t<T>> weights(rank, 1);
  for (int i = 0; i < rank; ++i) rows.emplace_back(rank)[i] = along(i);
  for (int i = 0; i < rank; ++i) {
    for (int j = i + 1; j < rank; ++j) {
      rows.emplace_back(rank)[i] = 0.5 * along(j);
      rows.back()[j] = 0.5 * along(i);
      weights.push_back(2);
    }
  }
  const auto range = power_space(component, rows.size())
                         .with_weights(tensor<real_t<T>, Exec>(rows.size(), weights));
  return block_operator(fields, range, rows);
}

}  // namespace tenspace
