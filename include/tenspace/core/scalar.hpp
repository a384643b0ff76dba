#pragma once

#include <concepts>
#include <type_traits>

#include <tenspace/core/kokkos.hpp>

namespace tenspace {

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

}  // namespace detail

/// `float` for `complex<float>`, and so on. A real type is its own.
template <class T>
using real_t = typename detail::RealOf<std::remove_cv_t<T>>::type;

template <class T>
inline constexpr bool is_complex = !std::is_same_v<real_t<T>, std::remove_cv_t<T>>;

/// `float`, `double`, or the complex type of either.
template <class T>
concept Floating = std::same_as<real_t<T>, float> || std::same_as<real_t<T>, double>;

/// A plain number, which can stand in an expression.
template <class T>
concept Scalar = std::is_arithmetic_v<T> || is_complex<T>;

namespace detail {

/// `T` with the precision of `Real`, complex if `T` is.
template <class T, class Real>
using with_precision_t = std::conditional_t<is_complex<T>, complex<Real>, Real>;

/// The type that sums of `T` accumulate in.
template <class T>
using wide_t = with_precision_t<T, double>;

template <class To, class From>
TENSPACE_INLINE To convert(const From& value) {
  static_assert(is_complex<To> || !is_complex<From>,
                "tenspace: a complex value cannot be stored as a real one; take ts::real, "
                "ts::imag or ts::abs of it");
  using Real = real_t<To>;
  if constexpr (is_complex<From>) {
    return To(static_cast<Real>(value.real()), static_cast<Real>(value.imag()));
  } else {
    return To(static_cast<Real>(value));
  }
}

template <Floating T>
constexpr const char* scalar_name() {
  if constexpr (std::same_as<real_t<T>, float>) {
    return is_complex<T> ? "complex<float>" : "float";
  } else {
    return is_complex<T> ? "complex<double>" : "double";
  }
}

/// False, but only once a template is instantiated: for a static_assert that words a misuse.
template <class...>
inline constexpr bool never = false;

}  // namespace detail
}  // namespace tenspace
