#pragma once

// Finite differences over a grid's spacing, or over 1 in a space that is no grid. In a
// power space each component is a channel, with differences of its own.

#include <tenspace/operators/any_operator.hpp>
#include <tenspace/operators/difference_scheme.hpp>
#include <tenspace/operators/local_gradient.hpp>

namespace tenspace {
namespace detail {

/// Compiled once.
template <class T, class Exec>
class Differences {
  using Space = TensorSpace<T, Exec>;

 public:
  static Differences partial_derivative(const Space& space, int axis,
                                        const DifferenceOptions& options);
  static Differences gradient(const Space& domain, const Space& range,
                              const DifferenceOptions& options);
  static Differences divergence(const Space& domain, const Space& range,
                                const DifferenceOptions& options);
  static Differences laplacian(const Space& space, const LaplacianOptions& options);

  void multiply(const T& alpha, const Input<T, Exec>& x, const T& beta,
                const Tensor<T, Exec>& y) const;
  void multiply_conj_transpose(const T& alpha, const Input<T, Exec>& x, const T& beta,
                               const Tensor<T, Exec>& y) const;
  std::optional<double> spectral_norm() const;
  std::optional<Banded> banded() const;

  bool is_linear() const { return scheme_.pad_value == 0; }
  static bool is_affine() { return true; }

  AnyOperator<T, Exec> derivative(const Element<T, Exec>& x) const {
    return {x.space(), range_, Differences(range_, scheme_.linear_part())};
  }

  const DifferenceScheme& scheme() const { return scheme_; }

 private:
  Differences(const Space& range, const DifferenceScheme& scheme);

  Space range_;
  DifferenceScheme scheme_;
  DifferenceScheme transposed_;
  FlatWeights<real_t<T>, Exec> channel_weights_;  // the scheme's, on the device
};

template <class T, class Exec>
struct GradientAction : Differences<T, Exec> {
  DifferenceOptions options;

  /// Calls `visitor` with the local form and returns true, if there is one.
  template <class Visitor>
  bool visit_local(const Visitor& visitor) const {
    const Pad pad = options.pad == Pad::edge ? Pad::symmetric : options.pad;  // alike one node out
    const bool is_simple = pad == Pad::constant || pad == Pad::symmetric || pad == Pad::periodic;
    if (options.method != Differencing::forward || !is_simple || !this->scheme().is_plain())
      return false;
    const auto rank = this->scheme().lines.size();
    if (rank == 1) visitor(local<1>(pad));
    if (rank == 2) visitor(local<2>(pad));
    if (rank == 3) visitor(local<3>(pad));
    return rank <= 3;
  }

 private:
  template <int Rank>
  LocalGradient<real_t<T>, Rank> local(Pad pad) const {
    LocalGradient<real_t<T>, Rank> form{{}, pad};
    for (int axis = 0; axis < Rank; ++axis) {
      form.inverse_spacings[axis] = static_cast<real_t<T>>(this->scheme().lines[axis].scale);
    }
    return form;
  }
};

}  // namespace detail

/// f ↦ D f along `axis`, which counts those of a channel.
template <class T, class Exec>
auto partial_derivative(const TensorSpace<T, Exec>& space, int axis,
                        const DifferenceOptions& options = {}) {
  return Operator(space, space,
                  detail::Differences<T, Exec>::partial_derivative(space, axis, options));
}

/// The partial derivatives along every axis. `range` is a power space with one component for each.
template <class T, class Exec, std::same_as<TensorSpace<T, Exec>> Range>  // so no options are one
auto gradient(const TensorSpace<T, Exec>& domain, const Range& range,
              const DifferenceOptions& options = {}) {
  return Operator(domain, range,
                  detail::GradientAction<T, Exec>{
                      detail::Differences<T, Exec>::gradient(domain, range, options), options});
}

/// The same into that power of `domain`.
template <class T, class Exec>
auto gradient(const TensorSpace<T, Exec>& domain, const DifferenceOptions& options = {}) {
  return gradient(domain, power_space(domain, structure_of(domain)->innermost().shape.rank()),
                  options);
}

/// Σ D_k v_k, from a power space with one component for each axis of `range`. With the same options
/// it is not minus the adjoint of `gradient`: for that, take `adjoint()`.
template <class T, class Exec, std::same_as<TensorSpace<T, Exec>> Range>
auto divergence(const TensorSpace<T, Exec>& domain, const Range& range,
                const DifferenceOptions& options = {}) {
  return Operator(domain, range, detail::Differences<T, Exec>::divergence(domain, range, options));
}

/// The same into the space of a component.
template <class T, class Exec>
auto divergence(const TensorSpace<T, Exec>& domain, const DifferenceOptions& options = {}) {
  structure_of(domain)->require_power("divergence");
  return divergence(domain, TensorSpace<T, Exec>(std::in_place, structure_of(domain)->component),
                    options);
}

/// Σ (f[j + 1] - 2 f[j] + f[j - 1]) / h² over the axes.
template <class T, class Exec>
auto laplacian(const TensorSpace<T, Exec>& space, const LaplacianOptions& options = {}) {
  return Operator(space, space, detail::Differences<T, Exec>::laplacian(space, options));
}

}  // namespace tenspace
