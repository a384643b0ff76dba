#pragma once

// The C++ side of the comparison with NumPy. Operations are registered under signatures such as
// "add:i1,u1", and compare.py makes up cases for each.

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include <tenspace/array/array.hpp>
#include <tenspace/core/backend.hpp>
#include <tenspace/io/npy.hpp>

namespace versus {

namespace ts = tenspace;
using ts::Index;

// Serial and OpenMP run the same kernels, and each further backend doubles the time to compile.
#ifdef TESTS_EVERY_PAIR
inline constexpr bool tests_every_backend = true;
#else
inline constexpr bool tests_every_backend = false;
#endif

using b1 = bool;
using i1 = std::int8_t;
using i2 = std::int16_t;
using i4 = std::int32_t;
using i8 = std::int64_t;
using u1 = std::uint8_t;
using u2 = std::uint16_t;
using u4 = std::uint32_t;
using u8 = std::uint64_t;
using f4 = float;
using f8 = double;
using c8 = ts::complex<float>;
using c16 = ts::complex<double>;

/// A plain number instead of a tensor.
template <class T>
struct Plain {};

/// The types of an operation's operands.
template <class... T>
struct Of {};

/// A strided view of the array in a file. Operands that name one file share memory.
struct StoredView {
  std::string file;
  Index offset = 0;
  std::vector<Index> extents;
  ts::detail::Strides strides{};
};

class Case {
 public:
  Case(std::istream& line, std::filesystem::path inputs, std::filesystem::path outputs);

  bool has_number() const { return next_number_ < numbers_.size(); }
  Index number() { return numbers_.at(next_number_++); }
  int axis() { return static_cast<int>(number()); }

  /// A count, and then that many numbers.
  std::vector<Index> list();
  ts::Axes axes();

  bool has_operand() const { return next_view_ < views_.size(); }

  /// The next operand.
  template <class T, class Exec>
  ts::Tensor<T, Exec> tensor() {
    const StoredView& view = views_.at(next_view_++);
    auto [base, is_new] = bases_.try_emplace(view.file);
    if (is_new) base->second = raw_of(ts::load_npy<T, Exec>(inputs_ / view.file));
    last_base_ = base->second;
    return ts::Tensor<T, Exec>({last_base_.buffer, last_base_.data + view.offset * Index{sizeof(T)},
                                sizeof(T), ts::Shape(view.extents), view.strides});
  }

  template <class Exec, class T>
  auto operand(T /*type*/) {
    return tensor<T, Exec>();
  }

  template <class Exec, class T>
  T operand(Plain<T> /*type*/) {
    return tensor<T, Exec>().item();
  }

  /// All of the array that the latest operand is a view of, which shows any stray write.
  template <class T, class Exec>
  ts::Tensor<T, Exec> base_of(const ts::Tensor<T, Exec>& /*latest*/) const {
    return ts::Tensor<T, Exec>(last_base_);
  }

  /// Adds a result.
  template <class X>
  void give(const X& result) {
    if constexpr (ts::Scalar<X>) {
      give(ts::full<X, ts::Host>({}, result));
    } else if constexpr (ts::Expression<X>) {
      ts::save_npy(next_output(".npy"), result);
    } else {
      for (const auto& part : result) give(part);
    }
  }

  void give_text(const std::string& text, const char* extension = ".txt");

 private:
  std::filesystem::path next_output(const char* extension);

  std::filesystem::path inputs_;
  std::filesystem::path outputs_;
  std::vector<Index> numbers_;
  std::vector<StoredView> views_;
  std::map<std::string, ts::detail::RawTensor> bases_;
  ts::detail::RawTensor last_base_;
  std::size_t next_number_ = 0;
  std::size_t next_view_ = 0;
  int results_ = 0;
};

/// For each backend's name, its operations by signature.
std::map<std::string, std::map<std::string, std::function<void(Case&)>>>& operations();

std::string code_of(ts::detail::EntryType type);

template <class T>
std::string code_of(T /*type*/) {
  return code_of(ts::detail::entry_type<T>);
}

template <class T>
std::string code_of(Plain<T> /*type*/) {
  return "plain_" + code_of(T{});
}

template <class F, class... T>
void add_one(const std::string& name, const F& f, Of<T...> /*types*/) {
  std::string signature = name;
  char separator = ':';
  (((signature += std::exchange(separator, ',')) += code_of(T{})), ...);
  ts::for_each_backend([&]<class Exec>(ts::Backend<Exec> backend) {
    if constexpr (tests_every_backend || std::same_as<Exec, Kokkos::DefaultExecutionSpace>) {
      operations()[std::string(backend.name())][signature] = [f](Case& test) {
        const std::tuple operands{test.operand<Exec>(T{})...};
        std::apply([&](const auto&... operand) { f(test, operand...); }, operands);
      };
    }
  });
}

template <class F, class T>
void add_one(const std::string& name, const F& f, T /*type*/) {
  add_one(name, f, Of<T>{});
}

/// Registers `f(case, operands...)` for each of `Types`: one operand's type, or an `Of`.
template <class... Types, class F>
void add(const std::string& name, const F& f) {
  (add_one(name, f, Types{}), ...);
}

/// Evaluates a function of its operands: into one more operand, if the case has one.
template <class F>
struct Entrywise {
  F function;

  template <class... X>
  void operator()(Case& test, const X&... operands) const {
    const auto values = function(operands...);
    if (!test.has_operand()) return test.give(ts::eval(values));
    using Values = decltype(values);
    if constexpr (ts::Scalar<ts::value_t<Values>>) {
      const auto out = test.tensor<ts::value_t<Values>, ts::execution_space_t<Values>>();
      out.assign(values);
      test.give(test.base_of(out));
    }
  }
};

template <class... Types, class F>
void add_entrywise(const std::string& name, const F& function) {
  add<Types...>(name, Entrywise<F>{function});
}

/// Reduces along the case's axes, or to the host if it has none.
template <class... Types, class Method>
void add_reduction(const char* name, const ts::Reduction<Method>& reduction) {
  add<Types...>(name, [reduction](Case& test, const auto& x) {
    if (!test.has_number()) return test.give(reduction(x));
    const ts::Axes axes = test.axes();
    test.give(reduction(x, axes, {test.number() != 0}));
  });
}

void add_analytic_functions();
void add_unary_functions();
void add_arithmetic();
void add_binary_functions();
void add_reductions();
void add_statistics();
void add_methods();
void add_layouts();
void add_indexing();
void add_order();
void add_algebra();
void add_derived_functions();
void add_derived_algebra();

}  // namespace versus

#define ENTRYWISE(function, ...) add_entrywise<__VA_ARGS__>(#function, ts::function)
