#pragma once

// The pointwise functions of a program. Every local proximal and gradient is one of these between
// two sums of taps.

#include "fusion/entropy.hpp"
#include "fusion/gpu/intrinsics.hpp"
#include "fusion/tile_program.hpp"

namespace tenspace::detail::fusion {

/// total += a b, as an explicit fused multiply-add (FMA) where the hardware has one. Left to
/// contract by itself, a compiler might round differently in a tile's interior and at its edge.
template <class Real>
TENSPACE_INLINE void add_product(Real& total, Real a, Real b) {
#if defined(__CUDA_ARCH__) || defined(__FP_FAST_FMA)
  total = std::fma(a, b, total);
#else
  total += a * b;
#endif
}

/// Magnitudes between this limit and its reciprocal can be squared, and a few of the squares
/// summed, without overflow or underflow.
template <class Real>
inline constexpr auto safe_limit = static_cast<Real>(sizeof(Real) == 4 ? 0x1p50 : 0x1p500);

/// Whether the leaf works on the length of its inputs, through `RadialLeaf`.
TENSPACE_INLINE bool is_radial(Leaf leaf, int inputs) {
  return inputs > 1 && (leaf == Leaf::shrink || leaf == Leaf::normalize || leaf == Leaf::length);
}

/// `shrink`, `normalize` or `length` of several inputs. The fast or the rescaled formula is chosen
/// per entry, so results do not depend on the tiling.
template <class Real>
class RadialLeaf {
  static constexpr Real most = safe_limit<Real> * safe_limit<Real>;

 public:
  /// `inner` is the factor of the vectors that are no longer than the floor.
  TENSPACE_INLINE RadialLeaf(Leaf leaf, Real floor, Real step, Real inner)
      : leaf_(leaf), floor_(floor), step_(step), inner_(inner) {}

  /// Whether underflow of a square matters. It is harmless below a larger floor.
  TENSPACE_INLINE bool may_underflow() const { return floor_ < 1 / safe_limit<Real>; }

  /// Whether a sum of squares has left the range in which `factor` is right.
  TENSPACE_INLINE bool is_out_of_range(Real square) const {
    return either(
        square<(may_underflow() ? 1 / most : 0), square>(floor_ > safe_limit<Real> ? -1 : most));
  }

  /// What `shrink` or `normalize` multiplies the inputs by.
  TENSPACE_INLINE Real factor(Real square) const {
    Real outer = leaf_ == Leaf::shrink ? 1 : 0;
    add_product<Real>(outer, leaf_ == Leaf::shrink ? -step_ : 1, gpu::reciprocal_root(square));
    return square <= floor_ * floor_ ? inner_ : outer;
  }

  /// The slow path, for any finite inputs: scaling by a power of two keeps their squares in range.
  template <int Count>
  TENSPACE_INLINE Vector<Real, Count> in_any_range(const Vector<Real, Count>& v) const {
    const auto square_of = [&](Real scale) TENSPACE_FLAT {
      Real square = 0;
      repeat<Count>([&](int k) TENSPACE_FLAT { add_product(square, scale * v[k], scale * v[k]); });
      return square;
    };
    const Real square = square_of(1);
    if (!is_out_of_range(square))
      return leaf_ == Leaf::length ? Vector<Real, Count>{{std::sqrt(square)}} : factor(square) * v;

    constexpr auto shift = static_cast<Real>(sizeof(Real) == 4 ? 0x1p80 : 0x1p600);
    const Real scale = square > safe_limit<Real>       ? 1 / shift
                       : square < 1 / safe_limit<Real> ? shift
                                                       : 1;
    const Real scaled = std::sqrt(square_of(scale));
    if (leaf_ == Leaf::length) return {{scaled / scale}};
    const bool is_inside = scaled / scale <= floor_;
    if (is_inside && floor_ == 0) return {};
    if (leaf_ == Leaf::shrink) return (is_inside ? inner_ : 1 - scale * step_ / scaled) * v;
    return tabulate<Count>([&](int k) TENSPACE_FLAT {
      return (is_inside ? v[k] : scale * v[k]) / (is_inside ? floor_ : scaled);
    });
  }

 private:
  Leaf leaf_;
  Real floor_;
  Real step_;
  Real inner_;
};

template <class Real>
TENSPACE_INLINE Real clipped(Real x, Real lower, Real upper) {
  const Real below = x > upper ? upper : x;
  return x < lower ? lower : below;
}

// Dispatch for the non-radial leaves other than `copy` and `dot`. Each passes the leaf's function
// of three entries to `unrolled`, or to `rolled` if its code is too long to unroll over a run.

template <class Real, class Unrolled>
TENSPACE_INLINE void with_unary_leaf(Leaf leaf, Real p, Real q, const Unrolled& unrolled) {
  const Real divisor = p == 0 ? 1 : p;
  if (leaf == Leaf::clip) {
    unrolled([=](Real x, Real, Real) TENSPACE_FLAT { return clipped(x, p, q); });
  } else if (leaf == Leaf::excess) {
    unrolled([=](Real x, Real, Real) TENSPACE_FLAT { return x - clipped(x, p, q); });
  } else if (leaf == Leaf::shrink) {  // a real number needs no root, so its soft threshold is exact
    unrolled([=, inner = 1 - q / divisor](Real x, Real, Real) TENSPACE_FLAT {
      const Real outside = x - std::copysign(q, x);
      const Real inside = inner * x;
      return std::fabs(x) > p ? outside : inside;
    });
  } else if (leaf == Leaf::normalize) {
    unrolled([=](Real x, Real, Real) TENSPACE_FLAT {
      const Real inside = gpu::quotient(x, divisor);
      return std::fabs(x) > p ? std::copysign(Real(1), x) : inside;
    });
  } else {
    unrolled([](Real x, Real, Real) TENSPACE_FLAT { return std::fabs(x); });
  }
}

template <class Real, class Unrolled, class Rolled>
TENSPACE_INLINE void with_binary_leaf(Leaf leaf, Real p, const Unrolled& unrolled,
                                      const Rolled& rolled) {
  if (leaf == Leaf::quotient) {
    unrolled([=](Real a, Real b, Real) TENSPACE_FLAT {
      const Real floored = b < p ? p : b;
      const Real quotient = gpu::quotient(a, floored);
      return floored == 0 ? 0 : quotient;
    });
  } else if (leaf == Leaf::kl_prox) {
    rolled([=](Real x, Real g, Real) TENSPACE_FLAT { return kl_prox(p, x, g); });
  } else if (leaf == Leaf::kl_dual_prox) {
    rolled([=](Real y, Real g, Real) TENSPACE_FLAT { return kl_dual_prox(p, y, g); });
  } else {
    rolled([=](Real x, Real g, Real) TENSPACE_FLAT { return entropy_leaf(leaf, p, x, g); });
  }
}

template <class Real, class Unrolled>
TENSPACE_INLINE void with_ternary_leaf(Leaf leaf, Real p, const Unrolled& unrolled) {
  if (leaf == Leaf::clip) {
    unrolled([](Real x, Real lower, Real upper) TENSPACE_FLAT { return clipped(x, lower, upper); });
  } else if (leaf == Leaf::excess) {
    unrolled([](Real x, Real lower, Real upper)
                 TENSPACE_FLAT { return x - clipped(x, lower, upper); });
  } else if (leaf == Leaf::box_indicator) {
    unrolled([=](Real x, Real lower, Real upper) TENSPACE_FLAT {
      const Real inside = clipped(x, lower, upper);
      const Real excess = std::fabs(x - inside) - p * std::fabs(inside);
      const Real outside = excess * math::infinity<Real>;
      return either(x == inside, excess <= 0) ? 0 : outside;
    });
  } else {
    unrolled([](Real y, Real lower, Real upper) TENSPACE_FLAT {
      const Real product = y * (y > 0 ? upper : lower);
      return y == 0 ? 0 : product;
    });
  }
}

template <int Inputs, class Real, class Unrolled, class Rolled>
TENSPACE_INLINE void with_leaf(Leaf leaf, Real p, [[maybe_unused]] Real q, const Unrolled& unrolled,
                               [[maybe_unused]] const Rolled& rolled) {
  if constexpr (Inputs == 1) with_unary_leaf(leaf, p, q, unrolled);
  if constexpr (Inputs == 2) with_binary_leaf(leaf, p, unrolled, rolled);
  if constexpr (Inputs == 3) with_ternary_leaf(leaf, p, unrolled);
}

}  // namespace tenspace::detail::fusion
