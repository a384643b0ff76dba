#pragma once

// The reducers behind the library's reductions and scans. `T` is the type of the entries.

#include <tenspace/core/shape.hpp>
#include <tenspace/kernel/detail/cpu/reduce.hpp>
#include <tenspace/math/complex.hpp>

namespace tenspace::detail {

/// A reducer with this member is undefined on an empty range.
template <class R>
concept NeedsEntries = R::needs_entries;

/// Base of the reducers whose accumulator is a plain number.
template <class Total, class Result = Total>
struct Accumulates {
  using value_type = Total;

  template <class Term>
  TENSPACE_INLINE static Total lift(const Term& term) {
    return convert<Total>(term);
  }

  TENSPACE_INLINE static Result finish(const Total& total) { return convert<Result>(total); }
};

/// The type that sums and products of `T` accumulate in.
template <class T>
using total_t = std::conditional_t<
    Floating<T>, wide_t<T>,
    std::conditional_t<entry_type<T>.kind == Kind::unsigned_integer, std::uint64_t, std::int64_t>>;

template <class T>
using AccumulatesWide = Accumulates<total_t<T>, std::conditional_t<Floating<T>, T, total_t<T>>>;

/// Counts in narrow lanes, of which a vector holds many.
struct ShortCount {
  using value_type = std::uint16_t;
  static constexpr Index most_terms = 1 << 15;

  static value_type identity() { return 0; }
  static value_type lift(const auto& term) { return convert<bool>(term) ? 1 : 0; }
  static value_type join(value_type a, value_type b) { return a + b; }
};

template <class T>
struct Sum : AccumulatesWide<T> {
  using Total = total_t<T>;
  static constexpr bool is_commutative = Floating<T>;  // others are not worth a second kernel

  TENSPACE_INLINE static Total identity() { return Total(0); }
  TENSPACE_INLINE static Total join(const Total& a, const Total& b) { return math::add(a, b); }

  template <class TermAt>
    requires std::same_as<T, bool>
  static Total add_row(Total total, Index count, const TermAt& term_at) {
    for (Index first = 0; first < count; first += ShortCount::most_terms) {
      total += add_terms(ShortCount{}, 0, first, std::min(first + ShortCount::most_terms, count),
                         term_at);
    }
    return total;
  }
};

/// Several sums in one pass.
template <int N>
struct SumOfVectors {
  using value_type = Vector<double, N>;

  TENSPACE_INLINE static value_type identity() { return {}; }
  TENSPACE_INLINE static value_type lift(const value_type& term) { return term; }
  TENSPACE_INLINE static value_type join(const value_type& a, const value_type& b) { return a + b; }
};

template <class T>
struct Product : AccumulatesWide<T> {
  using Total = total_t<T>;

  TENSPACE_INLINE static Total identity() { return Total(1); }

  TENSPACE_INLINE static Total join(const Total& a, const Total& b) {
    if constexpr (is_complex<T>) {  // a factor of 1 would turn an infinite part into NaN
      if (a == identity()) return b;
      if (b == identity()) return a;
    }
    return math::multiply(a, b);
  }
};

/// The sum divided by `count`.
template <class Result>
struct Average : Sum<Result> {
  static constexpr bool needs_entries = true;

  double count;

  TENSPACE_INLINE Result finish(const wide_t<Result>& total) const {
    return convert<Result>(math::divide(total, count));
  }
};

template <class Result>
struct RootOfAverage : Average<Result> {
  TENSPACE_INLINE Result finish(double total) const {
    return convert<Result>(math::sqrt(total / this->count));
  }
};

/// The mean of doubles. A second, scaled-down sum is used if the first overflows.
template <class Wide>
struct ScaledAverage {
  using value_type = Vector<Wide, 2>;
  static constexpr bool needs_entries = true;

  double count;

  TENSPACE_INLINE static value_type identity() { return {{Wide(0), Wide(0)}}; }
  TENSPACE_INLINE static value_type lift(const Wide& term) { return {{term, term * 0x1p-64}}; }
  TENSPACE_INLINE static value_type join(const value_type& a, const value_type& b) {
    return {{a[0] + b[0], a[1] + b[1]}};
  }

  TENSPACE_INLINE Wide finish(const value_type& total) const {
    return math::isfinite(total[0]) ? math::divide(total[0], count)
                                    : math::divide(total[1], count * 0x1p-64);
  }
};

/// Variance or standard deviation of doubles, from (entry, mean) pairs, by the corrected two-pass
/// algorithm, which removes the error due to the mean's own rounding. Two scaled sums of squares
/// are used if the plain one overflows or underflows, as in Blue's norm.
template <class Wide, bool IsRoot>
struct ScaledVariance {
  static constexpr bool needs_entries = true;

  struct value_type {
    Wide sum;
    Vector<double, 3> squares;
  };

  double count;
  double degrees_of_freedom;

  TENSPACE_INLINE static value_type identity() { return {Wide(0), {}}; }

  TENSPACE_INLINE static value_type lift(const Tuple<Wide, Wide>& term) {
    const Wide gap = member<0>(term) - member<1>(term);
    const Wide small_gap = member<0>(term) * 0x1p-600 - member<1>(term) * 0x1p-600;
    return {gap,
            {{math::squared_modulus(gap), math::squared_modulus(small_gap),
              math::squared_modulus(gap * 0x1p600)}}};
  }

  TENSPACE_INLINE static value_type join(const value_type& a, const value_type& b) {
    return {a.sum + b.sum, a.squares + b.squares};
  }

  TENSPACE_INLINE double finish(const value_type& total) const {
    const double plain = total.squares[0];
    const double unit = plain > 0x1p900 ? 0x1p600 : plain < 0x1p-900 ? 0x1p-600 : 1;
    double squares = unit > 1 ? total.squares[1] : unit < 1 ? total.squares[2] : plain;
    const double drift = math::absolute(total.sum) / unit;
    if (math::isfinite(drift)) squares = math::maximum(squares - drift / count * drift, 0.0);
    const double variance = squares / degrees_of_freedom;
    return IsRoot ? math::sqrt(variance) * unit : variance * unit * unit;
  }
};

template <class T>
struct CountNonzero : Sum<bool> {
  TENSPACE_INLINE static Index lift(const T& term) { return convert<bool>(term) ? 1 : 0; }
};

// Kokkos's own Min and Max start from a finite value and drop NaN.

template <class T, bool IsMaximum>
struct Extreme : Accumulates<T> {
  static constexpr bool needs_entries = true;

  TENSPACE_INLINE static T identity() {
    if constexpr (!Floating<T>) {
      return IsMaximum ? T{math::lowest<T>} : T{math::largest<T>};
    } else {
      constexpr real_t<T> end = (IsMaximum ? -1 : 1) * math::infinity<real_t<T>>;
      if constexpr (is_complex<T>) return T(end, end);
      return T(end);
    }
  }

  TENSPACE_INLINE static T join(const T& a, const T& b) {
    return IsMaximum ? math::maximum(a, b) : math::minimum(a, b);
  }
};

template <class T>
using Minimum = Extreme<T, false>;

template <class T>
using Maximum = Extreme<T, true>;

/// `any` and `all`. The totals are bytes, which vectorise where bools do not.
template <bool IsAny>
struct Quantifier {
  using value_type = std::uint8_t;
  using short_circuits = void;

  TENSPACE_INLINE static value_type identity() { return IsAny ? 0 : 1; }

  template <class Term>
  TENSPACE_INLINE static value_type lift(const Term& term) {
    return convert<bool>(term) ? 1 : 0;
  }

  TENSPACE_INLINE static value_type join(value_type a, value_type b) {
    return IsAny ? a | b : a & b;
  }
  TENSPACE_INLINE static bool finish(value_type total) { return total != 0; }
};

template <class T>
using Any = Quantifier<true>;

template <class T>
using All = Quantifier<false>;

/// argmin and argmax: the first position of the extremum, or of NaN. Terms are (value, position).
template <class T, bool IsMaximum, bool IgnoresNan = false>
struct ExtremePosition {
  static constexpr bool needs_entries = true;

  struct value_type {
    T value;
    Index position;
  };

  TENSPACE_INLINE static value_type identity() {
    return {Extreme<T, IsMaximum>::identity(), math::largest<Index>};
  }

  TENSPACE_INLINE static value_type lift(const Tuple<T, Index>& term) {
    if (IgnoresNan && math::isnan(member<0>(term))) return identity();
    return {member<0>(term), member<1>(term)};
  }

  TENSPACE_INLINE static Index finish(const value_type& best) { return best.position; }

  TENSPACE_INLINE static bool lies_beyond(const T& a, const T& b) {
    return IsMaximum ? math::less(b, a) : math::less(a, b);
  }

  TENSPACE_INLINE static bool beats(const T& a, const T& b) {
    return either(lies_beyond(a, b), both(math::isnan(a), !math::isnan(b)));
  }

  TENSPACE_INLINE static value_type join(const value_type& a, const value_type& b) {
    const bool takes_b =
        either(beats(b.value, a.value), both(!beats(a.value, b.value), b.position < a.position));
    return {takes_b ? b.value : a.value, takes_b ? b.position : a.position};
  }

  /// A CPU's SIMD lanes each keep their extremum, and the round in which they met it.
  template <class TermAt>
    requires(!is_complex<T>)
  static value_type add_row(value_type best, Index count, const TermAt& term_at) {
    using Column = std::conditional_t<sizeof(T) == 8, Index, int>;
    constexpr int lanes = 128 / sizeof(Column);
    constexpr Index strip = Index{1} << 30;
    const auto offer = [&](const value_type& other) {  // a CPU predicts these branches
      if (lies_beyond(best.value, other.value)) return;
      best = lies_beyond(other.value, best.value) ? other : join(best, other);
    };
    Index first = 0;
    for (; count - first >= lanes; first += strip) {
      const Index length = std::min(strip, count - first);
      Vector<T, lanes> values;
      Vector<Column, lanes> rounds;
      run_simd(0, lanes, [&](Index lane) {
        values[lane] = Extreme<T, IsMaximum>::identity();
        rounds[lane] = 0;
      });
      Vector<Column, lanes> nans = rounds;
      for (Index next = 0; next < length; next += lanes) {
        const Index round = std::min(next, length - lanes);  // the last one overlaps
        run_simd(0, lanes, [&](Index lane) {
          const T value = member<0>(term_at(first + round + lane));
          // A maximum stays in registers, where g++ would make a masked store of a selection.
          const Column met = lies_beyond(value, values[lane]) ? static_cast<Column>(round) : 0;
          rounds[lane] = math::maximum(rounds[lane], met);
          values[lane] = lies_beyond(value, values[lane]) ? value : values[lane];
          nans[lane] |= !IgnoresNan && math::isnan(value) ? 1 : 0;
        });
      }
      const T value = join_lanes<lanes>(Extreme<T, IsMaximum>{}, values)[0];
      run_simd(0, lanes, [&](Index lane) {
        const Column own = rounds[lane] + static_cast<Column>(lane);
        rounds[lane] = nans[lane] != 0 ? -1 : values[lane] == value ? own : Column{strip};
      });
      const Column column = join_lanes<lanes>(Minimum<Column>{}, rounds)[0];
      // The loop below finds a NaN, and tells ignored ones from infinities.
      if (column < 0 || (IgnoresNan && value == identity().value)) break;
      offer({value, member<1>(term_at(first + column))});
    }
    for (; first < count; ++first) offer(lift(term_at(first)));
    return best;
  }
};

/// Online log-sum-exp: sums exponentials relative to the running maximum, so none can overflow.
template <class T>
struct LogSumExp {
  struct value_type {
    double largest;
    double rest;  ///< without the 1 of the largest, which would round it away
  };

  TENSPACE_INLINE static value_type identity() { return {-math::infinity<double>, 0}; }
  TENSPACE_INLINE static value_type lift(const T& term) { return {convert<double>(term), 0}; }

  /// With one maximum for all, their exponentials need only the entries' own precision.
  template <int N>
    requires math::Real<T>
  TENSPACE_INLINE static value_type lift_all(const Vector<T, N>& terms) {
    T largest = terms[0];
    repeat<N>([&](int k) TENSPACE_FLAT { largest = terms[k] > largest ? terms[k] : largest; });
    T rest = 0;
    T ties = -1;
    repeat<N>([&](int k) TENSPACE_FLAT {
      const T ratio = math::exp(terms[k] - largest);  // passes a NaN on
      rest += terms[k] == largest ? 0 : ratio;
      ties += terms[k] == largest ? 1 : 0;
    });
    return {largest, rest + ties};
  }

  TENSPACE_INLINE static value_type join(const value_type& a, const value_type& b) {
    const double ratio = math::exp(-math::exponent_gap(a.largest, b.largest));
    return a.largest < b.largest ? value_type{b.largest, b.rest + (1 + a.rest) * ratio}
                                 : value_type{a.largest, a.rest + (1 + b.rest) * ratio};
  }

  TENSPACE_INLINE static floating_t<T> finish(const value_type& total) {
    return convert<floating_t<T>>(total.largest + math::log1p(total.rest));
  }
};

/// Folds with any binary function, which need not have an identity.
template <class F, class T>
struct Fold {
  struct value_type {
    T value;
    bool is_set;
  };

  F function;
  value_type start{};

  TENSPACE_INLINE value_type identity() const { return start; }

  template <class Term>
  TENSPACE_INLINE static value_type lift(const Term& term) {
    return {convert<T>(term), true};
  }

  TENSPACE_INLINE value_type join(const value_type& a, const value_type& b) const {
    if (!a.is_set) return b;
    if (!b.is_set) return a;
    return {stored_as<T>(function(a.value, b.value)), true};
  }

  TENSPACE_INLINE static T finish(const value_type& total) { return total.value; }
};

template <class F, class T>
struct LeftFold : Fold<F, T> {
  using is_sequential = void;
};

}  // namespace tenspace::detail
