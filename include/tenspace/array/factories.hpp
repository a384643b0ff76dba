#pragma once

#include <initializer_list>
#include <span>
#include <vector>

#include <tenspace/array/eval.hpp>
#include <tenspace/math/real.hpp>

namespace tenspace {
namespace detail {

void require_value_count(const Shape& shape, std::size_t count);

/// The number of values from `start` in steps of `step` that lie before `stop`.
Index arange_count(double start, double stop, double step);
Index arange_count(Index start, Index stop, Index step);

/// `start + i * step`.
template <class Number>
struct Ramp {
  Number start;
  Number step;

  TENSPACE_INLINE Number operator()(Index position) const {
    if (position == 0) return start;  // also for an infinite step
    if constexpr (Integer<Number>) {
      return math::add(start, math::multiply(position, step));
    } else {
      // Prevents FMA contraction of the two operations, so that every backend rounds as NumPy does.
      return start + std::fma(static_cast<double>(position), step, 0.0);
    }
  }
};

/// From `start` to `stop` in `steps`, also where one step would overflow or lose its digits.
struct EvenlySpaced {
  double start;
  double stop;
  Index steps;
  double step = (stop - start) / static_cast<double>(steps);

  TENSPACE_INLINE double operator()(Index position) const {
    if (position == 0 || start == stop) return start;
    if (position == steps) return stop;
    const double size = std::fabs(step);
    if (size >= math::smallest_normal<double> && size <= math::largest<double>)
      return Ramp<double>{start, step}(position);
    const double share = static_cast<double>(position) / static_cast<double>(steps);
    return size < 1 ? start + share * (stop - start) : (1 - share) * start + share * stop;
  }
};

}  // namespace detail

/// An uninitialised tensor. Like every call that allocates, it can throw MemoryError.
template <class T, class Exec = Kokkos::DefaultExecutionSpace>
Tensor<T, Exec> empty(const Shape& shape, Order order = Order::c) {
  return Tensor<T, Exec>(detail::allocate<Exec>(shape, sizeof(T), order));
}

/// A tensor with `value` everywhere. Throws ValueError for an integer that `T` cannot hold.
template <class T, class Exec = Kokkos::DefaultExecutionSpace, Scalar Value = T>
Tensor<T, Exec> full(const Shape& shape, const Value& value, Order order = Order::c) {
  const auto result = empty<T, Exec>(shape, order);
  result.assign(value);
  return result;
}

/// A tensor of 0s.
template <class T, class Exec = Kokkos::DefaultExecutionSpace>
Tensor<T, Exec> zeros(const Shape& shape, Order order = Order::c) {
  return full<T, Exec>(shape, T(0), order);
}

/// A tensor of 1s.
template <class T, class Exec = Kokkos::DefaultExecutionSpace>
Tensor<T, Exec> ones(const Shape& shape, Order order = Order::c) {
  return full<T, Exec>(shape, T(1), order);
}

namespace detail {

template <Expression X, Scalar Value>
auto filled_like(const char* call, const X& x, const Value& value) {
  require_whole(call, partition_of(x));
  return full<value_t<X>, backend_t<X>>(x.shape(), value, order_like(x));
}

}  // namespace detail

/// An uninitialised Tensor with the shape, entry type and backend of `x`, in the memory order that
/// `eval` would give.
template <Expression X>
auto empty_like(const X& x) {
  detail::require_whole("empty_like", detail::partition_of(x));
  return empty<value_t<X>, detail::backend_t<X>>(x.shape(), detail::order_like(x));
}

/// A Tensor filled with `value`, with the shape, entry type, backend and memory order of `x`.
template <Expression X, Scalar Value = value_t<X>>
auto full_like(const X& x, const Value& value) {
  return detail::filled_like("full_like", x, value);
}

/// A Tensor of 0s with the shape, entry type, backend and memory order of `x`.
template <Expression X>
auto zeros_like(const X& x) {
  return detail::filled_like("zeros_like", x, value_t<X>(0));
}

/// A Tensor of 1s with the shape, entry type, backend and memory order of `x`.
template <Expression X>
auto ones_like(const X& x) {
  return detail::filled_like("ones_like", x, value_t<X>(1));
}

/// A matrix of 0s with 1s on diagonal `offset`. `eye<T>(n)` is the identity.
template <class T, class Exec = Kokkos::DefaultExecutionSpace>
Tensor<T, Exec> eye(Index rows, std::optional<Index> columns = {}, Index offset = 0) {
  const auto result = zeros<T, Exec>({rows, columns.value_or(rows)});
  Tensor<T, Exec>(detail::diagonal(raw_of(result), offset, 0, 1)).assign(T(1));
  return result;
}

/// A tensor with a copy of `values`, in row-major order. Throws ShapeError unless they fill the
/// shape.
template <class T, class Exec = Kokkos::DefaultExecutionSpace>
Tensor<T, Exec> tensor(const Shape& shape, std::span<const std::type_identity_t<T>> values) {
  detail::require_value_count(shape, values.size());
  const auto result = empty<T, Exec>(shape);
  detail::copy_from_host<Exec>("tensor", values.data(), raw_of(result));
  return result;
}

template <class T, class Exec = Kokkos::DefaultExecutionSpace>
Tensor<T, Exec> tensor(const Shape& shape, std::initializer_list<std::type_identity_t<T>> values) {
  return tensor<T, Exec>(shape, std::span<const T>(values.begin(), values.size()));
}

template <Floating T, class Exec = Kokkos::DefaultExecutionSpace>
  requires is_complex<T>
Tensor<T, Exec> tensor(const Shape& shape, const std::vector<std::complex<real_t<T>>>& values) {
  detail::require_value_count(shape, values.size());
  const auto result = empty<T, Exec>(shape);
  detail::copy_from_host<Exec>("tensor", values.data(), raw_of(result));
  return result;
}

template <std::same_as<bool> T, class Exec = Kokkos::DefaultExecutionSpace, class Allocator>
Tensor<T, Exec> tensor(const Shape& shape, const std::vector<bool, Allocator>& values) {
  const std::vector<std::uint8_t> bytes(values.begin(), values.end());
  return Tensor<T, Exec>(raw_of(tensor<std::uint8_t, Exec>(shape, bytes)));
}

namespace detail {

template <class T, class Exec, class Number = double>
Tensor<T, Exec> ramp(const char* call, Index count, const Ramp<Number>& values) {
  const auto result = empty<T, Exec>(count);
  store(call, pointwise(call, values, Positions(result.shape())), result);
  return result;
}

}  // namespace detail

/// `start, start + step, ...`, ending before `stop`. Throws ValueError if `T` cannot hold them.
template <class T, class Exec = Kokkos::DefaultExecutionSpace, Scalar Start, Scalar Stop,
          Scalar Step = int>
Tensor<T, Exec> arange(Start start, Stop stop, Step step = 1) {
  using Number = std::conditional_t<Integer<T>, Index, double>;
  const auto number = [](auto given) { return detail::number_to_store<Number>("arange", given); };
  const detail::Ramp<Number> values{number(start), number(step)};
  const Index count = detail::arange_count(values.start, number(stop), values.step);
  if (count > 0) {
    for (const Index end : {Index{0}, count - 1}) detail::number_as<T>("arange", values(end));
  }
  return detail::ramp<T, Exec>("arange", count, values);
}

template <class T, class Exec = Kokkos::DefaultExecutionSpace, Scalar Stop>
Tensor<T, Exec> arange(Stop stop) {
  return arange<T, Exec>(0, stop);
}

/// `count` evenly spaced values from `start` to `stop`, both included.
template <Floating T, class Exec = Kokkos::DefaultExecutionSpace>
Tensor<T, Exec> linspace(double start, double stop, Index count) {
  const auto result = empty<T, Exec>(count);
  const detail::EvenlySpaced values{start, stop, std::max<Index>(count - 1, 1)};
  detail::store("linspace",
                detail::pointwise("linspace", values, detail::Positions(result.shape())), result);
  return result;
}

}  // namespace tenspace
