#pragma once

#include <functional>
#include <memory>
#include <typeindex>

#include <tenspace/array/tensor.hpp>

namespace tenspace::detail {

/// A user-defined inner product, norm or distance, type-erased.
struct CustomMetric {
  enum class Kind { inner, norm, dist };

  template <Kind K, class T, class Exec, class F>
  static CustomMetric of(F function) {
    static_assert(Floating<T>, "tenspace: a custom inner, norm or dist needs a floating space");
    const auto held = std::make_shared<const F>(std::move(function));
    const auto call = [held](const RawTensor& x, [[maybe_unused]] const RawTensor& y) {
      using Values = Tensor<const T, Exec>;
      if constexpr (K == Kind::norm) {
        return complex<double>(convert<double>((*held)(Values(x))));
      } else {
        using Result = std::conditional_t<K == Kind::inner, wide_t<T>, double>;
        return complex<double>(convert<Result>((*held)(Values(x), Values(y))));
      }
    };
    return {K, entry_type<T>, call, typeid(F), held, is_same_callable<F>};
  }

  /// Copies of a closure cannot be compared, so each counts as another callable.
  template <class F>
  static bool is_same_callable(const void* a, const void* b) {
    if constexpr (std::equality_comparable<F>) {
      return *static_cast<const F*>(a) == *static_cast<const F*>(b);
    } else {
      return std::is_empty_v<F> || a == b;
    }
  }

  const char* name() const {
    return kind == Kind::inner ? "inner" : kind == Kind::norm ? "norm" : "dist";
  }

  bool operator==(const CustomMetric& other) const {
    return kind == other.kind && callable_type == other.callable_type &&
           is_same(callable.get(), other.callable.get());
  }

  Kind kind;
  EntryType type;
  std::function<complex<double>(const RawTensor&, const RawTensor&)> call;
  std::type_index callable_type;
  std::shared_ptr<const void> callable;
  bool (*is_same)(const void*, const void*);
};

}  // namespace tenspace::detail
