#pragma once

// The compound values that formulas pass around inside a kernel.

#include <bit>
#include <cstdint>
#include <cstring>
#include <utility>

#include <tenspace/core/entry_type.hpp>

/// Forces a lambda in a kernel to be inlined; write it after the parameters. Formulas are fast only
/// once they are inlined, so that their lanes, axes and shifts become constants.
#define TENSPACE_FLAT __attribute__((always_inline))

/// Has g++ optimise an inner loop even at -O0, where each layer of a formula would cost a copy of
/// its arguments. A user's functors stay as they are, for the debugger.
#if defined(__OPTIMIZE__) || defined(__clang__) || defined(__CUDA_ARCH__)
#define TENSPACE_HOT
#else
#define TENSPACE_HOT __attribute__((optimize("O1")))
#endif

namespace tenspace {

/// `N` numbers at one point, such as the components of a gradient. A functor that returns one
/// fills `N` outputs.
template <class T, int N>
struct Vector {
  T entries[N];  // NOLINT(modernize-avoid-c-arrays): std::array is not device code

  TENSPACE_INLINE const T& operator[](int k) const { return entries[k]; }
  TENSPACE_INLINE T& operator[](int k) { return entries[k]; }
};

/// A small matrix at one point, read as `m[row][column]`.
template <class T, int Rows, int Columns>
using Matrix = Vector<Vector<T, Columns>, Rows>;

namespace detail {

template <class F, int... K>
TENSPACE_INLINE auto tabulate(const F& f, std::integer_sequence<int, K...> /*indices*/) {
  return Vector<std::decay_t<decltype(f(0))>, sizeof...(K)>{{f(K)...}};
}

/// `{f(0), ..., f(N - 1)}`, unrolled whatever the size of `f`.
template <int N, class F>
TENSPACE_INLINE auto tabulate(const F& f) {
  return tabulate(f, std::make_integer_sequence<int, N>{});
}

template <class F, int... K>
TENSPACE_INLINE void repeat(const F& f, std::integer_sequence<int, K...> /*indices*/) {
  (f(K), ...);
}

/// `f(0); ...; f(N - 1);`, unrolled.
template <int N, class F>
TENSPACE_INLINE void repeat(const F& f) {
  repeat(f, std::make_integer_sequence<int, N>{});
}

template <class T, int N>
TENSPACE_INLINE Vector<T, N + 1> prepend(const T& first, const Vector<T, N>& rest) {
  return tabulate<N + 1>([&](int k) TENSPACE_FLAT { return k == 0 ? first : rest[k - 1]; });
}

/// `a && b` with both evaluated. A short circuit is a branch, and keeps a loop from vectorising.
TENSPACE_INLINE bool both(bool a, bool b) { return a & b; }
TENSPACE_INLINE bool either(bool a, bool b) { return a | b; }

/// `condition ? a : b`, on a CPU by masking bits. g++ 12 does not vectorise a loop that selects on
/// a condition from outside it, such as whether its row lies on an edge.
template <Entry T>
TENSPACE_INLINE T blend(bool condition, T a, T b) {
#ifdef __CUDA_ARCH__
  return condition ? a : b;
#else
  if constexpr (is_complex<T>) {
    return {blend(condition, a.real(), b.real()), blend(condition, a.imag(), b.imag())};
  } else {
    using Bits = bits_t<sizeof(T)>;
    const auto mask = static_cast<Bits>(Bits{0} - Bits{condition});
    const auto bits = (std::bit_cast<Bits>(a) & mask) | (std::bit_cast<Bits>(b) & ~mask);
    return std::bit_cast<T>(static_cast<Bits>(bits));
  }
#endif
}

template <int K, class T>
struct Slot {
  T value;
};

template <class Indices, class... T>
struct Slots;

template <int... K, class... T>
struct Slots<std::integer_sequence<int, K...>, T...> : Slot<K, T>... {
  /// `f(members(point)...)`, inside a kernel.
  template <class F, class P>
  TENSPACE_INLINE auto call_at(const F& f, const P& point) const {
    return f(Slot<K, T>::value(point)...);
  }

  /// `f(members...)`, for a host-only function.
  template <class F>
  auto unpack_on_host(const F& f) const {
    return f(Slot<K, T>::value...);
  }
};

/// A tuple that is an aggregate, trivially copyable where its members are, and device code.
template <class... T>
struct Tuple : Slots<std::make_integer_sequence<int, sizeof...(T)>, T...> {};

template <class... T>
TENSPACE_INLINE Tuple<T...> tuple_of(const T&... members) {
  return {{{members}...}};
}

template <int K, class T>
TENSPACE_INLINE const T& member(const Slot<K, T>& slot) {
  return slot.value;
}

template <int K, class T, int N>
TENSPACE_INLINE const T& member(const Vector<T, N>& vector) {
  return vector[K];
}

template <int K, Scalar T>
TENSPACE_INLINE const T& member(const T& number) {
  return number;
}

/// How many outputs a value fills.
template <class Value>
inline constexpr int member_count = 1;

template <class T, int N>
inline constexpr int member_count<Vector<T, N>> = N;

template <class... T>
inline constexpr int member_count<Tuple<T...>> = sizeof...(T);

}  // namespace detail

template <class T, int N>
TENSPACE_INLINE Vector<T, N> operator+(const Vector<T, N>& a, const Vector<T, N>& b) {
  return detail::tabulate<N>([&](int k) TENSPACE_FLAT { return a[k] + b[k]; });
}

template <class T, int N>
TENSPACE_INLINE Vector<T, N> operator-(const Vector<T, N>& a, const Vector<T, N>& b) {
  return detail::tabulate<N>([&](int k) TENSPACE_FLAT { return a[k] - b[k]; });
}

template <Scalar Factor, class T, int N>
TENSPACE_INLINE Vector<T, N> operator*(const Factor& factor, const Vector<T, N>& v) {
  return detail::tabulate<N>([&](int k) TENSPACE_FLAT -> T { return factor * v[k]; });
}

}  // namespace tenspace
