#pragma once

// The forward gradient in the form that a solver inlines into its own kernel.

#include <tenspace/array/boundary.hpp>
#include <tenspace/kernel/values.hpp>

namespace tenspace::detail {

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

  bool wraps() const { return pad == Pad::periodic; }

  TENSPACE_INLINE Difference<Real> along(int axis) const { return {inverse_spacings[axis], pad}; }
};

}  // namespace tenspace::detail
