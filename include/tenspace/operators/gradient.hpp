#pragma once

#include <tenspace/array/boundary.hpp>
#include <tenspace/operators/linear_operator.hpp>

namespace tenspace {

struct GradientOptions {
  Pad pad = Pad::constant;  ///< any but `reflect`
};

namespace detail {

/// The forward difference along one axis, and its transpose. Boundaries select among values that
/// have all been read, so there is no branch.
template <class Real>
struct Difference {
  Real inverse_spacing;
  Pad pad;

  template <class P, class Field>
  TENSPACE_INLINE auto forward(int axis, const P& p, const Field& u) const {
    const auto ahead = zero_if(both(p.is_last(axis), pad != Pad::periodic), u(p.shifted(axis, 1)));
    return inverse_spacing * (ahead - own_term(axis, p, u));
  }

  template <class P, class Field>
  TENSPACE_INLINE auto transposed(int axis, const P& p, const Field& v) const {
    const auto behind =
        zero_if(both(p.is_first(axis), pad != Pad::periodic), v(p.shifted(axis, -1)));
    return inverse_spacing * (behind - own_term(axis, p, v));
  }

  /// The matrix's diagonal, which its transpose shares.
  template <class P, class Field>
  TENSPACE_INLINE auto own_term(int axis, const P& p, const Field& u) const {
    return zero_if(both(p.is_last(axis), pad == Pad::symmetric), u(p));
  }
};

/// The gradient as an `experimental::LocalMatrix`.
template <class Real, int Rank>
struct LocalGradient {
  static constexpr int grid_rank = Rank;
  static constexpr int components = Rank;
  static constexpr int reach = 1;

  Vector<Real, Rank> inverse_spacings;
  Pad pad;

  template <class P, class Field>
  TENSPACE_INLINE auto forward(const P& p, const Field& u) const {
    return tabulate<Rank>([&](int axis) TENSPACE_FLAT { return along(axis).forward(axis, p, u); });
  }

  template <class P, class Field>
  TENSPACE_INLINE auto conj_transpose(const P& p, const Field& v) const {
    const auto terms = tabulate<Rank>([&](int axis) TENSPACE_FLAT {
      return along(axis).transposed(axis, p, [&](const P& q) TENSPACE_FLAT { return v(q)[axis]; });
    });
    auto total = terms[0];
    repeat<Rank - 1>([&](int k) TENSPACE_FLAT { total += terms[k + 1]; });
    return total;
  }

  TENSPACE_INLINE Difference<Real> along(int axis) const { return {inverse_spacings[axis], pad}; }
};

template <class T, class Exec>
class GradientAction {
  using Real = real_t<T>;

 public:
  GradientAction(const TensorSpace<T, Exec>& domain, const TensorSpace<T, Exec>& range, Pad pad);

  void multiply(const T& alpha, const Tensor<const T, Exec>& x, const T& beta,
                const Tensor<T, Exec>& y) const;
  void multiply_conj_transpose(const T& alpha, const Tensor<const T, Exec>& x, const T& beta,
                               const Tensor<T, Exec>& y) const;
  std::optional<double> spectral_norm() const;

  /// Calls `visitor` with the local form and returns true, if the rank has one.
  template <class Visitor>
  bool visit_local(const Visitor& visitor) const {
    if (shape_.rank() == 1) visitor(local<1>());
    if (shape_.rank() == 2) visitor(local<2>());
    if (shape_.rank() == 3) visitor(local<3>());
    return shape_.rank() <= 3;
  }

 private:
  template <int Rank>
  LocalGradient<Real, Rank> local() const {
    LocalGradient<Real, Rank> form{{}, pad_};
    for (int axis = 0; axis < Rank; ++axis)
      form.inverse_spacings.entries[axis] = along(axis).inverse_spacing;
    return form;
  }

  Difference<Real> along(int axis) const { return {static_cast<Real>(1 / spacings_[axis]), pad_}; }

  Shape shape_;
  std::array<double, max_rank> spacings_{};
  Pad pad_;
};

}  // namespace detail

/// Forward differences along every axis of `domain`, divided by the grid spacing (1 if it is no
/// grid). `range` is a power space with one component for each axis.
template <class T, class Exec>
auto gradient(const TensorSpace<T, Exec>& domain, const TensorSpace<T, Exec>& range,
              const GradientOptions& options = {}) {
  return LinearOperator(domain, range, detail::GradientAction<T, Exec>(domain, range, options.pad));
}

/// The same into `power_space(domain, domain.rank())`.
template <class T, class Exec>
auto gradient(const TensorSpace<T, Exec>& domain, const GradientOptions& options = {}) {
  return gradient(domain, power_space(domain, domain.rank()), options);
}

}  // namespace tenspace
