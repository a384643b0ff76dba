#pragma once

// What solvers check and find out about a problem before they start.

#include <tenspace/functionals/combined.hpp>

namespace tenspace::detail {

/// Throws unless `x` is apart from these operators, functionals and elements.
template <class T, class Exec, class... Pieces>
void require_apart(const char* solver, const Element<T, Exec>& x, const Pieces&... pieces) {
  const RawTensor unknown = raw_of(x.local());
  const auto is_read_by = [&]<class Piece>(const Piece& piece) {
    if constexpr (Mapping<Piece>) {
      return reads(action_of(piece), unknown);
    } else if constexpr (Objective<Piece>) {
      return reads(definition_of(piece), unknown);
    } else {
      return shares_memory(raw_of(piece.local()), unknown);
    }
  };
  if (overlaps_on_any_rank(solver, partition_of(x), (is_read_by(pieces) || ...))) {
    refuse(solver, "x shares memory with the problem's data; start from a copy()");
  }
}

/// Throws SpaceError, which names the solver and the two things, unless their spaces are equal.
template <class Space>
void require_fit(const char* solver, const char* things, const Space& first, const Space& second) {
  if (first != second) {
    require_same_space((std::string(solver) + " (" + things + ')').c_str(), first, second);
  }
}

/// The checks of a problem f(x) + g(L x).
template <class T, class Exec, Objective F, Objective G, Mapping L>
void check_composite(const char* solver, const Element<T, Exec>& x, const F& f, const G& g,
                     const L& op) {
  require_fit(solver, "the operator's domain and x", op.domain(), x.space());
  require_fit(solver, "the operator's domain and f", op.domain(), f.space());
  require_fit(solver, "the operator's range and g", op.range(), g.space());
  require_apart(solver, x, f, g, op);
  if (!f.has_prox()) refuse(solver, "f has no known proximal");
  if (!g.has_prox()) refuse(solver, "g has no known proximal");
}

/// The checks of a problem A(x) = b.
template <class T, class Exec, Mapping A, class Data>
void check_equation(const char* solver, const Element<T, Exec>& x, const A& op, const Data& b) {
  require_fit(solver, "the operator's domain and x", op.domain(), x.space());
  require_fit(solver, "the operator's range and the data", op.range(), b.space());
  require_apart(solver, x, op, b);
}

/// The norm that steps are chosen by, or only checked by if they are all given. A nonlinear
/// operator stands in with its derivative at the start.
template <Mapping A, class Point>
std::optional<double> norm_for_steps(const A& op, const Point& x, bool are_steps_given) {
  return are_steps_given ? norm_by(Norms::known, op) : operator_norm(op.derivative(x));
}

}  // namespace tenspace::detail
