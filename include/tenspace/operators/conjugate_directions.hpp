#pragma once

// The recurrence of conjugate gradients, for the solver and for functionals that invert an
// operator.

#include <tenspace/operators/any_operator.hpp>
#include <tenspace/space/inner.hpp>

namespace tenspace::detail {

template <class Real>
struct AdvanceAndTurn {
  Real step;
  Real turn;

  template <class T>
  TENSPACE_INLINE Vector<T, 2> operator()(const T& x, const T& direction, const T& descent) const {
    return {{x + step * direction, descent + turn * direction}};
  }
};

/// `x += step direction`, and then `direction = descent + turn direction`, in one pass.
template <class T, class Exec>
void advance_and_turn(const Element<T, Exec>& x, const Element<T, Exec>& direction,
                      const Element<T, Exec>& descent, double step, double turn) {
  const AdvanceAndTurn<real_t<T>> rule{static_cast<real_t<T>>(step), static_cast<real_t<T>>(turn)};
  assign_to("conjugate gradients",
            pointwise("conjugate gradients", rule, x.local(), direction.local(), descent.local()),
            node_of(x.local()), node_of(direction.local()));
}

/// Returns `out`, set to b - A x.
template <Mapping A, class X, class Y>
const Y& set_remainder(const Y& out, const A& op, const X& x, const Y& b) {
  out.assign(b);
  op.apply(-1, x, 1, out);
  return out;
}

template <class T, class Exec>
struct ConjugateDirections;

/// `advance` in two kernels that apply A themselves, for constant weights. Compiled once.
template <class T, class Exec>
bool advance_banded(ConjugateDirections<T, Exec>& state, const Banded& form);

template <class T, class Exec>
struct ConjugateDirections {
  using Point = Element<T, Exec>;

  Point x;
  Point remainder;  ///< b - A x, up to the rounding that gathers
  Point direction;
  Point spare;
  double remainder_norm = 0;
  double curvature = 0;  ///< along the last direction
  bool fused = false;

  template <Mapping A>
  static ConjugateDirections from(const Point& x, const A& op, const Point& b) {
    ConjugateDirections state{x, x.space().empty(), x.space().empty(), x.space().empty()};
    state.restart(op, b);
    return state;
  }

  template <Mapping A>
  void restart(const A& op, const Point& b) {
    remainder_norm = element_norm(set_remainder(remainder, op, x, b));
    direction.assign(remainder);
  }

  /// Returns false, and takes no step, if A has no curvature along the direction.
  template <Mapping A>
  bool advance(const A& op) {
    const auto form = banded(action_of(op));
    fused = form && !form->lines.empty() && adjoint_factor(op.domain(), op.range()).has_value();
    if (form && fused) return advance_banded(*this, *form);
    const Point& image = spare;
    op.apply(direction, image);
    curvature = math::real(element_inner(direction, image));
    if (curvature == 0) return false;
    const double step = remainder_norm / curvature * remainder_norm;
    lincomb(1, remainder, -step, image, remainder);
    const double before = std::exchange(remainder_norm, element_norm(remainder));
    advance_and_turn(x, direction, remainder, step, math::square(remainder_norm / before));
    return true;
  }
};

/// A⁻¹ b to the precision of the entries, for a self-adjoint and positive A.
template <class T, class Exec>
Element<T, Exec> solve_positive(const char* call, const AnyOperator<T, Exec>& op,
                                const Element<T, Exec>& b) {
  auto state = ConjugateDirections<T, Exec>::from(b.space().zero(), op, b);
  const double enough = math::epsilon<real_t<T>> * state.remainder_norm;
  for (Index left = 100 + 10 * b.size(); state.remainder_norm > enough; --left) {
    if (left == 0 || !state.advance(op) || state.curvature < 0) {
      throw LinAlgError(std::string(call) +
                        ": the operator is not positive, or too close to singular");
    }
  }
  if (!std::isfinite(state.remainder_norm)) state.x.assign(math::not_a_number<real_t<T>>);
  return state.x;
}

}  // namespace tenspace::detail
