#pragma once

#include <tenspace/kernel/values.hpp>

namespace tenspace {

/// What reductions and scans combine entries with. All members are `KOKKOS_FUNCTION`s:
///
///     using value_type = ...;                     // trivially copyable
///     value_type identity() const;
///     value_type lift(Entry x) const;             // one entry as a total
///     value_type join(value_type a, value_type b) const;
///     Result finish(value_type total) const;      // optional
///
/// `join` is associative up to rounding. Reductions also need it to be commutative; scans do not.
template <class R>
concept Reducer = requires(const R& reducer, const typename R::value_type& value) {
  { reducer.identity() } -> std::same_as<typename R::value_type>;
  { reducer.join(value, value) } -> std::same_as<typename R::value_type>;
};

/// The kind of a scan (prefix sum): an inclusive result covers the entry at its index, and an
/// exclusive one only those before it.
enum class Scan { inclusive, exclusive };

namespace detail {

/// A reducer for rare cases can ask for one plain loop instead of several tuned ones.
template <class R>
concept RarelyUsed = requires { typename R::is_rarely_used; };

/// A reducer that is not associative asks for its entries one by one, from the left.
template <class R>
concept Sequential = requires { typename R::is_sequential; };

/// A reducer whose result is known once a total is not its identity lets a CPU skip the rest.
template <class R>
concept ShortCircuits = requires { typename R::short_circuits; };

/// A scan takes the totals of its pieces in any order, which is faster, if its reducer says so.
template <class R>
concept Commutative = R::is_commutative;

template <Reducer R>
TENSPACE_INLINE auto finished(const R& reducer, const typename R::value_type& total) {
  if constexpr (requires { reducer.finish(total); }) {
    return reducer.finish(total);
  } else {
    return total;
  }
}

/// Joins `terms` to `total` in order, or at once if the reducer has a faster way to lift several.
template <Reducer R, class Term, int N>
TENSPACE_INLINE auto join_terms(const R& reducer, typename R::value_type total,
                                const Vector<Term, N>& terms) {
  if constexpr (N > 1 && requires { reducer.lift_all(terms); }) {
    return reducer.join(total, reducer.lift_all(terms));
  } else {
    repeat<N>([&](int k) TENSPACE_FLAT { total = reducer.join(total, reducer.lift(terms[k])); });
    return total;
  }
}

template <Reducer R>
using result_t = decltype(finished(std::declval<R>(), std::declval<typename R::value_type>()));

/// The reducer that takes the totals of another as its entries.
template <Reducer R>
struct OfTotals {
  using value_type = typename R::value_type;
  using is_of_totals = void;

  R inner;

  TENSPACE_INLINE value_type identity() const { return inner.identity(); }
  TENSPACE_INLINE static value_type lift(const value_type& total) { return total; }

  TENSPACE_INLINE value_type join(const value_type& a, const value_type& b) const {
    return inner.join(a, b);
  }
};

}  // namespace detail
}  // namespace tenspace
