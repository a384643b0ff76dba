#pragma once

#include <span>

#include <tenspace/operators/differences.hpp>

namespace tenspace::detail {

inline constexpr int most_axes_at_once = 3;

/// The band of a LineMatrix in a kernel. An entry of 0 masks its value, so NaN there does no harm.
template <class Real>
struct Band {
  Real scale;
  Real behind;
  Real own;
  Real ahead;
  Real first;
  Real last;
  bool is_bounded;

  static Band of(const LineMatrix& line) {
    const auto real = [](double value) { return static_cast<Real>(value); };
    return {real(line.scale), real(line.behind), real(line.own), real(line.ahead),
            real(line.first), real(line.last),   !line.wraps};
  }

  template <class P, class Field>
  TENSPACE_INLINE auto operator()(int axis, const P& p, const Field& u) const {
    const bool is_first = p.is_first(axis);
    const bool is_last = p.is_last(axis);
    const Real diagonal = own + zero_if(!is_first, first) + zero_if(!is_last, last);
    const auto next = zero_if(either(ahead == 0, both(is_last, is_bounded)), u(p.shifted(axis, 1)));
    const auto previous =
        zero_if(either(behind == 0, both(is_first, is_bounded)), u(p.shifted(axis, -1)));
    return scale * (ahead * next + diagonal * zero_if(diagonal == 0, u(p)) + behind * previous);
  }
};

template <Arrangement How, class Real, int Rank>
struct Bands {
  Vector<Band<Real>, Rank> bands;

  static Bands of(std::span<const LineMatrix> lines) {
    Bands all{};
    for (int axis = 0; axis < Rank; ++axis) all.bands[axis] = Band<Real>::of(lines[axis]);
    return all;
  }

  template <class P, class Field>
  TENSPACE_INLINE auto operator()(const P& p, const Field& u) const {
    const auto terms = tabulate<Rank>([&](int axis) TENSPACE_FLAT {
      return bands[axis](axis, p, [&](const P& q) TENSPACE_FLAT { return component(u(q), axis); });
    });
    if constexpr (How == Arrangement::stacked) {
      return terms;
    } else {
      auto total = terms[0];
      repeat<Rank - 1>([&](int k) TENSPACE_FLAT { total += terms[k + 1]; });
      return total;
    }
  }
};

}  // namespace tenspace::detail
