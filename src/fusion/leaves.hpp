#pragma once

// The pointwise functions of a program. Every local proximal and gradient is one of these between two
// sums of taps.

#include <tenspace/backends/cuda_tiles.hpp>

#include "fusion/entropy.hpp"
#include "fusion/tile_program.hpp"

namespace tenspace::detail::fusion {

/// Rounds once wherever that is free. Left to choose, a compiler might round alike in a tile's
/// interior and differently at its rim.
template <class Real>
TENSPACE_INLINE void add_product(Real& total, Real a, Real b) {
#if defined(__CUDA_ARCH__) || defined(__FP_FAST_FMA)
  total = std::fma(a, b, total);
#else
  total += a * b;
#endif
}

/// Between this and its reciprocal, a few squares can be added up.
template <class Real>
inline constexpr auto safe_limit = static_cast<Real>(sizeof(Real) == 4 ? 0x1p50 : 0x1p500);

template <class Real>
struct Group {
  Real a, b, c, d;
};

/// Whether the leaf works on the length of its inputs, through `RadialLeaf`.
TENSPACE_INLINE bool is_radial(Leaf leaf, int inputs) {
  return inputs > 1 && (leaf == Leaf::shrink || leaf == Leaf::normalize || leaf == Leaf::length);
}

/// The common case of a radial leaf, where the sum of the squares is in range. Each entry is judged
/// alone, so that results do not depend on the tiles.
template <class Real>
class RadialLeaf {
  static constexpr Real most = safe_limit<Real> * safe_limit<Real>;

 public:
  TENSPACE_INLINE RadialLeaf(Leaf leaf, Real floor, Real step)
      : inside_(floor * floor), offset_(leaf == Leaf::shrink ? 1 : 0), slope_(leaf == Leaf::shrink ? -step : 1),
        inner_(offset_ + slope_ / floor) {}

  /// Whether it needs `radial_leaf`. Below the floor, a square may underflow without harm.
  TENSPACE_INLINE bool is_stray(Real square) const {
    return either(square < (inside_ < 1 / most ? 1 / most : 0), square > (inside_ > most ? -1 : most));
  }

  /// What `shrink` or `normalize` multiplies the inputs by.
  TENSPACE_INLINE Real factor(Real square) const {
    Real outer = offset_;
    add_product(outer, slope_, gpu::reciprocal_root(square));
    return square <= inside_ ? inner_ : outer;
  }

 private:
  Real inside_;
  Real offset_;
  Real slope_;
  Real inner_;
};

/// `shrink`, `normalize` or `length` for any finite entries: a power of two keeps squares in range.
template <class Real>
TENSPACE_OUT_OF_LINE Group<Real> radial_leaf(Leaf leaf, Group<Real> v, Real floor, Real step) {
  const auto square_of = [&](Real scale) TENSPACE_FLAT {
    Real square = 0;
    const auto add = [&](Real x) TENSPACE_FLAT { add_product(square, scale * x, scale * x); };
    return add(v.a), add(v.b), add(v.c), add(v.d), square;
  };
  const RadialLeaf<Real> common(leaf, floor, step);
  const Real square = square_of(1);
  if (!common.is_stray(square)) {
    if (leaf == Leaf::length) return {std::sqrt(square), 0, 0, 0};
    const Real factor = common.factor(square);
    return {v.a * factor, v.b * factor, v.c * factor, v.d * factor};
  }

  constexpr auto shift = static_cast<Real>(sizeof(Real) == 4 ? 0x1p80 : 0x1p600);
  const Real scale = square > safe_limit<Real> ? 1 / shift : square < 1 / safe_limit<Real> ? shift : 1;
  const Real scaled = std::sqrt(square_of(scale));
  if (leaf == Leaf::length) return {scaled / scale, 0, 0, 0};
  const bool is_inside = scaled / scale <= floor;
  const auto result = [&](Real x) TENSPACE_FLAT -> Real {
    if (is_inside && floor == 0) return 0;
    if (leaf == Leaf::normalize) return is_inside ? x / floor : scale * x / scaled;
    return x * (1 - (is_inside ? step / floor : scale * step / scaled));
  };
  return {result(v.a), result(v.b), result(v.c), result(v.d)};
}

template <class Real>
TENSPACE_INLINE Real clipped(Real x, Real lower, Real upper) {
  const Real below = x > upper ? upper : x;
  return x < lower ? lower : below;
}

/// For any other leaf but `copy` and `dot`, calls `over_entries` with its function of three inputs.
/// Those beyond `inputs` are not used.
template <class Real, class F>
TENSPACE_INLINE void with_leaf(Leaf leaf, int inputs, Real p, Real q, const F& over_entries) {
  const Real divisor = p == 0 ? 1 : p;
  if (leaf == Leaf::clip && inputs == 1) {
    over_entries([=](Real x, Real, Real) TENSPACE_FLAT { return clipped(x, p, q); });
  } else if (leaf == Leaf::quotient) {
    over_entries([=](Real a, Real b, Real) TENSPACE_FLAT {
      const Real floored = b < p ? p : b;
      const Real quotient = a / floored;
      return floored == 0 ? 0 : quotient;
    });
  } else if (leaf == Leaf::shrink) {  // a real number needs no root, so its soft threshold is exact
    over_entries([=, inner = 1 - q / divisor](Real x, Real, Real) TENSPACE_FLAT {
      const Real outside = x - std::copysign(q, x);
      const Real inside = inner * x;
      return std::fabs(x) > p ? outside : inside;
    });
  } else if (leaf == Leaf::normalize) {
    over_entries([=](Real x, Real, Real) TENSPACE_FLAT {
      const Real inside = x / divisor;
      return std::fabs(x) > p ? std::copysign(Real(1), x) : inside;
    });
  } else if (leaf == Leaf::length) {
    over_entries([](Real x, Real, Real) TENSPACE_FLAT { return std::fabs(x); });
  } else if (leaf == Leaf::clip) {
    over_entries([](Real x, Real lower, Real upper) TENSPACE_FLAT { return clipped(x, lower, upper); });
  } else if (leaf == Leaf::excess && inputs == 1) {
    over_entries([=](Real x, Real, Real) TENSPACE_FLAT { return x - clipped(x, p, q); });
  } else if (leaf == Leaf::excess) {
    over_entries([](Real x, Real lower, Real upper) TENSPACE_FLAT { return x - clipped(x, lower, upper); });
  } else if (leaf == Leaf::box_indicator) {
    over_entries([=](Real x, Real lower, Real upper) TENSPACE_FLAT {
      const Real inside = clipped(x, lower, upper);
      const Real excess = std::fabs(x - inside) - p * std::fabs(inside);
      const Real outside = excess * math::infinity<Real>;
      return either(x == inside, excess <= 0) ? 0 : outside;
    });
  } else if (leaf == Leaf::box_support) {
    over_entries([](Real y, Real lower, Real upper) TENSPACE_FLAT {
      const Real product = y * (y > 0 ? upper : lower);
      return y == 0 ? 0 : product;
    });
  } else if (leaf == Leaf::kl_prox) {
    over_entries([=](Real x, Real g, Real) TENSPACE_FLAT { return kl_prox(p, x, g); });
  } else if (leaf == Leaf::kl_dual_prox) {
    over_entries([=](Real y, Real g, Real) TENSPACE_FLAT { return kl_dual_prox(p, y, g); });
  } else {
    over_entries([=](Real x, Real g, Real) TENSPACE_FLAT { return entropy_leaf(leaf, p, x, g); });
  }
}

}  // namespace tenspace::detail::fusion
