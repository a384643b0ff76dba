#pragma once

// Pointwise reductions of vector fields, the elements of power spaces, to scalar fields.

#include <tenspace/operators/block.hpp>
#include <tenspace/operators/complex_parts.hpp>

namespace tenspace {

/// Options of `pointwise_inner` and `pointwise_sum`.
struct PointwiseOptions {
  /// One weight for each component. By default they are the power space's own.
  std::vector<double> weights = {};
};

/// Options of `pointwise_norm`.
struct PointwiseNormOptions {
  /// The exponent q, at least 1. By default it is the power space's own.
  std::optional<double> exponent = {};
  std::vector<double> weights = {};
};

namespace detail {

/// The weights that are given, checked, or else those of the power space.
template <class Real, class Exec>
std::vector<double> component_weights(const char* call, const Structure<Real, Exec>& space,
                                      std::vector<double> given = {}) {
  space.require_power(call);
  if (given.empty()) {
    for (Index k = 0; k < space.part_count(); ++k) given.push_back(space.component_weight(k));
  }
  require_same_shape(call, space.part_count(), given.size());
  for (const double weight : given) require_positive(call, "the weights", weight);
  return given;
}

/// v ↦ √(Σ c |v_j|²) at each point, without a derivative.
OperatorHandle pointwise_length(const ErasedSpace::Handle& fields, const ErasedSpace::Handle& range,
                                const std::vector<double>& c);

/// Accumulates one more component into a q-norm, scaled by the larger of the two against overflow.
template <class Real>
struct ExtendNorm {
  Real q;
  Real root_of_weight;

  template <class T>
  TENSPACE_INLINE Real operator()(Real so_far, const T& component) const {
    const Real next = root_of_weight * math::absolute(component);
    const Real high = math::maximum(so_far, next);
    const Real low = math::minimum(so_far, next);
    return high * std::pow(1 + (low == high ? 1 : std::pow(low / high, q)), 1 / q);
  }
};

template <class T, class Exec>
Tensor<real_t<T>, Exec> pointwise_norms(const Input<T, Exec>& v, const std::vector<double>& c,
                                        double q) {
  using Real = real_t<T>;
  const auto norms = zeros<Real, Exec>(reduced_shape(v.shape(), AxisSet(1), {}));
  for (Index k = 0; k < std::ssize(c); ++k) {
    const ExtendNorm<Real> extend{static_cast<Real>(q), static_cast<Real>(std::pow(c[k], 1 / q))};
    store("pointwise_norm", map(extend, norms, v(k)), norms);
  }
  return norms;
}

/// The partial derivative of a q-norm with respect to one component, without that one's weight.
template <class Real>
struct NormDerivative {
  Real q;

  template <class T>
  TENSPACE_INLINE T operator()(const T& component, Real norm) const {
    return norm == 0 ? T(0)
                     : std::pow(math::absolute(component) / norm, q - 1) * math::sign(component);
  }
};

/// v ↦ Σ c_j term(j)(v_j).
template <class T, class Exec, class Term>
Operator<T, Exec> sum_over_components(const TensorSpace<T, Exec>& space,
                                      const std::vector<double>& c, const Term& term) {
  std::vector<Block> blocks;
  for (Index k = 0; k < std::ssize(c); ++k) blocks.push_back({0, k, handle_of(c[k] * term(k))});
  const TensorSpace<T, Exec> range(std::in_place, structure_of(space)->component);
  return Operator<T, Exec>(
      matrix_of({erased(space), std::ssize(c), true}, {erased(range), 1, false}, blocks));
}

}  // namespace detail

/// v ↦ Σ c_j v_j conj(g_j) at each point, on the power space of the field `g`, which is shared.
template <class T, class Exec>
auto pointwise_inner(const Element<T, Exec>& g, const PointwiseOptions& options = {}) {
  return detail::sum_over_components(
      g.space(),
      detail::component_weights("pointwise_inner", *structure_of(g.space()), options.weights),
      [&](Index k) { return multiplication(g.part(k)).conj_transpose(); });
}

/// v ↦ Σ c_j v_j at each point.
template <class T, class Exec>
auto pointwise_sum(const TensorSpace<T, Exec>& space, const PointwiseOptions& options = {}) {
  return detail::sum_over_components(
      space, detail::component_weights("pointwise_sum", *structure_of(space), options.weights),
      [&](Index k) { return identity(space.part(k)); });
}

/// v ↦ (Σ c_j |v_j|^q)^(1/q) at each point, or max |v_j| for an infinite q. Where that is 0, its
/// derivative is taken as 0.
template <class T, class Exec>
auto pointwise_norm(const TensorSpace<T, Exec>& space, const PointwiseNormOptions& options = {}) {
  using Real = real_t<T>;
  auto c = detail::component_weights("pointwise_norm", *structure_of(space), options.weights);
  const double q = options.exponent.value_or(space.exponent());
  if (!(q >= 1)) detail::refuse("pointwise_norm", "the exponent must be at least 1");
  if (std::isinf(q)) c.assign(c.size(), 1);
  const TensorSpace<T, Exec> component(std::in_place, structure_of(space)->component);
  const auto range = component.real_space();
  const auto length = detail::pointwise_length(detail::erased(space), detail::erased(range), c);
  const auto set_norms = [=](const detail::Input<T, Exec>& v, const Tensor<Real, Exec>& out) {
    q == 2 ? length->apply(1, raw_of(v), 0, raw_of(out))
           : out.assign(detail::pointwise_norms<T, Exec>(v, c, q));
  };
  return nonlinear_operator(
      space, range, detail::on_slabs(set_norms), [=](const Element<T, Exec>& v) {
        const auto norms = range.empty().local();
        set_norms(v.local(), norms);
        const auto derivatives =
            eval(map(detail::NormDerivative<Real>{static_cast<Real>(q)}, v.local(), norms));
        if (std::isinf(q)) {  // components that tie for the largest share it
          derivatives /= maximum(detail::pointwise_norms<T, Exec>(derivatives, c, 1), 1);
        }
        return real_part(component) * pointwise_inner(Element(space, derivatives), {c});
      });
}

}  // namespace tenspace
