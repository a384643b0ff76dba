#pragma once

#include <initializer_list>
#include <span>
#include <vector>

#include <tenspace/array/tensor.hpp>

namespace tenspace {
namespace detail {

void require_value_count(const Shape& shape, std::size_t count);

/// The number of values from `start` in steps of `step` that lie before `stop`.
Index arange_count(double start, double stop, double step);

/// `start + i * step`, rounded once. The value at `last` is given, so that it is exact.
struct Ramp {
  double start;
  double step;
  Index last;
  double last_value;

  TENSPACE_INLINE double operator()(Index position) const {
    return position == last ? last_value : start + static_cast<double>(position) * step;
  }
};

}  // namespace detail

/// A tensor whose entries are not set.
template <class T, class Exec = Kokkos::DefaultExecutionSpace>
Tensor<T, Exec> empty(const Shape& shape) {
  return Tensor<T, Exec>(detail::allocate<Exec>(shape, sizeof(T)));
}

template <class T, class Exec = Kokkos::DefaultExecutionSpace>
Tensor<T, Exec> full(const Shape& shape, const std::type_identity_t<T>& value) {
  const auto result = empty<T, Exec>(shape);
  result.assign(value);
  return result;
}

template <class T, class Exec = Kokkos::DefaultExecutionSpace>
Tensor<T, Exec> zeros(const Shape& shape) {
  return full<T, Exec>(shape, T(0));
}

template <class T, class Exec = Kokkos::DefaultExecutionSpace>
Tensor<T, Exec> ones(const Shape& shape) {
  return full<T, Exec>(shape, T(1));
}

/// A tensor with a copy of `values`, in row-major order.
template <class T, class Exec = Kokkos::DefaultExecutionSpace>
Tensor<T, Exec> tensor(const Shape& shape, std::span<const std::type_identity_t<T>> values) {
  detail::require_value_count(shape, values.size());
  const auto result = empty<T, Exec>(shape);
  detail::upload<Exec>(values.data(), raw_of(result));
  return result;
}

template <class T, class Exec = Kokkos::DefaultExecutionSpace>
Tensor<T, Exec> tensor(const Shape& shape, std::initializer_list<std::type_identity_t<T>> values) {
  return tensor<T, Exec>(shape, std::span<const T>(values.begin(), values.size()));
}

namespace detail {

template <class T, class Exec>
Tensor<T, Exec> ramp(const char* call, Index count, const Ramp& values) {
  const auto result = empty<T, Exec>(count);
  store(call, pointwise(call, values, Positions(result.shape())), result);
  return result;
}

}  // namespace detail

/// `start, start + step, ...`, ending before `stop`.
template <class T, class Exec = Kokkos::DefaultExecutionSpace>
Tensor<T, Exec> arange(double start, double stop, double step = 1) {
  return detail::ramp<T, Exec>("arange", detail::arange_count(start, stop, step),
                               {start, step, 0, start});
}

template <class T, class Exec = Kokkos::DefaultExecutionSpace>
Tensor<T, Exec> arange(double stop) {
  return arange<T, Exec>(0, stop);
}

/// `count` evenly spaced values from `start` to `stop`, both included.
template <class T, class Exec = Kokkos::DefaultExecutionSpace>
Tensor<T, Exec> linspace(double start, double stop, Index count) {
  const Index last = std::max<Index>(count - 1, 1);
  const auto steps = static_cast<double>(last);
  return detail::ramp<T, Exec>("linspace", count, {start, (stop - start) / steps, last, stop});
}

/// The values of an expression in new memory: an Element if it has Elements in it, else a Tensor.
template <Expression X>
auto eval(const X& expression) {
  const auto& node = detail::node_of(expression);
  const auto values = empty<value_t<X>, execution_space_t<X>>(node.shape());
  detail::store("eval", node, values);
  return node.domain().attach(values);
}

}  // namespace tenspace
