#pragma once

#include <cmath>
#include <complex>
#include <concepts>
#include <cstdint>
#include <type_traits>

#include <tenspace/core/detail/kokkos.hpp>

namespace tenspace {

/// The complex entry type. Expressions divide it and take its modulus without overflow.
template <class Real>
using complex = Kokkos::complex<Real>;

namespace detail {

template <class T>
struct RealOf {
  using type = T;
};

template <class Real>
struct RealOf<complex<Real>> {
  using type = Real;
};

template <class Real>
struct RealOf<std::complex<Real>> {
  using type = Real;
};

template <class T, class... Choices>
concept OneOf = (std::same_as<std::remove_cv_t<T>, Choices> || ...);

}  // namespace detail

/// The real type of `T`: `float` for both `complex<float>` and `float`.
template <class T>
using real_t = typename detail::RealOf<std::remove_cv_t<T>>::type;

/// Whether `T` is a `complex` or a `std::complex`.
template <class T>
inline constexpr bool is_complex = !std::is_same_v<real_t<T>, std::remove_cv_t<T>>;

/// `float`, `double`, or the complex type of either.
template <class T>
concept Floating = detail::OneOf<T, float, double, complex<float>, complex<double>>;

/// An integral type other than `bool`.
template <class T>
concept Integer = std::integral<T> && !detail::OneOf<T, bool>;

/// An element type (dtype) that a tensor can hold.
template <class T>
concept Entry =
    Floating<T> || detail::OneOf<T, bool, std::int8_t, std::int16_t, std::int32_t, std::int64_t,
                                 std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>;

/// A plain number, which can stand in an expression.
template <class T>
concept Scalar = std::is_arithmetic_v<T> || is_complex<T>;

namespace detail {

/// `T` with the precision of `Real`, complex if `T` is.
template <class T, class Real>
using with_precision_t = std::conditional_t<is_complex<T>, complex<Real>, Real>;

/// The entry type that has the bytes of `T`, which may be a `std::complex`.
template <class T>
using entry_for_t = with_precision_t<T, real_t<T>>;

/// `T` in double precision.
template <class T>
using wide_t = with_precision_t<T, double>;

/// `T` if it is floating, else `double`.
template <class T>
using floating_t = std::conditional_t<Floating<T>, T, double>;

template <class To, class From>
TENSPACE_INLINE To convert(const From& value) {
  using Real = real_t<To>;
  if constexpr (std::same_as<To, bool>) {
    return value != From(0);
  } else if constexpr (std::same_as<From, bool> && Floating<To>) {
    // g++ 12 vectorises neither the cast nor a choice of 0 or 1, which it makes a branch.
    return To(std::abs(static_cast<Real>(-static_cast<int>(value))));
  } else if constexpr (is_complex<From>) {
    static_assert(is_complex<To>,
                  "tenspace: a complex value cannot be stored as a real one; take ts::real, "
                  "ts::imag or ts::abs of it");
    return To(static_cast<Real>(value.real()), static_cast<Real>(value.imag()));
  } else {
    return To(static_cast<Real>(value));  // NOLINT(bugprone-signed-char-misuse): it is a number
  }
}

/// `std::complex` is not device code.
template <class To, class Real>
To convert(const std::complex<Real>& value) {
  return convert<To>(complex<Real>(value.real(), value.imag()));
}

/// False, but only once a template is instantiated: for a static_assert that words a misuse.
template <class...>
inline constexpr bool never = false;

}  // namespace detail
}  // namespace tenspace
