#pragma once

// From the vectors that a power space has at each point to numbers.

#include <tenspace/operators/block_action.hpp>
#include <tenspace/operators/complex_parts.hpp>

namespace tenspace {

/// For `pointwise_inner` and `pointwise_sum`.
struct PointwiseOptions {
  /// One for each component. By default they are the power space's own.
  std::vector<double> weights = {};
};

/// For `pointwise_norm`.
struct PointwiseNormOptions {
  /// At least 1. By default it is the power space's own.
  std::optional<double> exponent = {};
  std::vector<double> weights = {};
};

namespace detail {

/// The Euclidean length, without a branch. Scaling by a power of two keeps the squares in range.
template <class T, int N>
TENSPACE_INLINE real_t<T> length(const Vector<T, N>& v) {
  using Real = real_t<T>;
  constexpr bool is_float = std::same_as<Real, float>;
  constexpr auto limit = static_cast<Real>(is_float ? 0x1p50 : 0x1p500);
  constexpr auto shift = static_cast<Real>(is_float ? 0x1p80 : 0x1p600);
  Real size = 0;
  repeat<N>([&](int k) TENSPACE_FLAT { size += math::largest_part(v[k]); });
  const Real scale = size > limit ? 1 / shift : size < 1 / limit ? shift : 1;
  const Real inverse = size > limit ? shift : size < 1 / limit ? 1 / shift : 1;
  Real sum = 0;
  repeat<N>([&](int k) TENSPACE_FLAT { sum += math::squared_modulus(scale * v[k]); });
  return inverse * std::sqrt(sum);
}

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

/// √(Σ c |v_j|²) at each point, over the first axis. Compiled once.
template <class T, class Exec>
Tensor<real_t<T>, Exec> euclidean_lengths(const Input<T, Exec>& v, const std::vector<double>& c);

/// Takes one more component into a q-norm, relative to the larger of the two.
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
  if (q == 2) return euclidean_lengths<T, Exec>(v, c);
  const auto norms = zeros<Real, Exec>(reduced_shape(v.shape(), AxisSet(1), {}));
  for (Index k = 0; k < std::ssize(c); ++k) {
    const ExtendNorm<Real> extend{static_cast<Real>(q), static_cast<Real>(std::pow(c[k], 1 / q))};
    store("pointwise_norm", map(extend, norms, v(k)), norms);
  }
  return norms;
}

/// The derivative of a q-norm by one component, without that component's weight.
template <class Real>
struct NormSlope {
  Real q;

  template <class T>
  TENSPACE_INLINE T operator()(const T& component, Real norm) const {
    return norm == 0 ? T(0)
                     : std::pow(math::absolute(component) / norm, q - 1) * math::sign(component);
  }
};

/// v ↦ Σ c_j term(j)(v_j).
template <class T, class Exec, class Term>
AnyOperator<T, Exec> sum_over_components(const TensorSpace<T, Exec>& space,
                                         const std::vector<double>& c, const Term& term) {
  std::vector<typename BlockAction<T, T, Exec>::Block> blocks;
  for (Index k = 0; k < std::ssize(c); ++k) blocks.push_back({0, k, c[k] * term(k)});
  const TensorSpace<T, Exec> range(std::in_place, structure_of(space)->component);
  return BlockAction<T, T, Exec>::make({space, std::ssize(c), true}, {range, 1, false}, blocks);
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
  return nonlinear_operator(
      space, component.real_space(),
      detail::on_slabs([=](const detail::Input<T, Exec>& v, const Tensor<Real, Exec>& out) {
        out.assign(detail::pointwise_norms<T, Exec>(v, c, q));
      }),
      [=](const Element<T, Exec>& v) {
        const auto norms = detail::pointwise_norms<T, Exec>(v.local(), c, q);
        const auto slopes =
            eval(map(detail::NormSlope<Real>{static_cast<Real>(q)}, v.local(), norms));
        if (std::isinf(q)) {  // components that tie for the largest share it
          slopes /= maximum(detail::pointwise_norms<T, Exec>(slopes, c, 1), 1);
        }
        return real_part(component) * pointwise_inner(Element(space, slopes), {c});
      });
}

}  // namespace tenspace
