#pragma once

// What every file of bindings uses: `def`, and the kinds of arguments.

#include <variant>

#include <nanobind/stl/array.h>
#include <nanobind/stl/complex.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <tenspace/array/boundary.hpp>
#include <tenspace/operators/user_operator.hpp>

#include "claims.hpp"
#include "operand.hpp"

namespace tenspace::python {

using namespace nb::literals;
using Path = std::filesystem::path;

// In the order in which their classes are needed.
void bind_claims(nb::module_& m);
void bind_arrays(nb::module_& m);
void bind_spaces(nb::module_& m);
void bind_elements(nb::module_& m);
void bind_sparse(nb::module_& m);
void bind_operator(nb::module_& m);
void bind_operators(nb::module_& m);
void bind_transforms(nb::module_& m);
void bind_entrywise(nb::module_& m);
void bind_pde(nb::module_& m);
void bind_functional(nb::module_& m);
void bind_functionals(nb::module_& m);
void bind_solvers(nb::module_& m);
void bind_files(nb::module_& m);
void bind_imaging(nb::module_& m);

template <class T>
concept IsFormula = std::derived_from<T, Operator> || std::same_as<T, Functional>;

template <class T>
int depth_of([[maybe_unused]] const T& argument) {
  if constexpr (IsFormula<T>) {
    return argument.depth;
  } else {
    return 0;
  }
}

/// Throws Python's RecursionError before a formula is deep enough to overflow the stack.
inline int depth_above(std::initializer_list<int> depths) {
  constexpr int deepest = 2000;
  if (std::max(depths) < deepest) return std::max(depths) + 1;
  PyErr_Format(PyExc_RecursionError, "a formula may nest %d deep; add its terms in pairs", deepest);
  throw nb::python_error();
}

template <class Scope, class F, class Result, class... Arguments, class... Extra>
void def_call(Scope& scope, const char* name, const F& f,
              Result (F::* /*signature*/)(Arguments...) const, const Extra&... extra) {
  const auto call = [name, f](Arguments... arguments) -> Result {
    if constexpr (IsFormula<Result>) {
      const int depth = depth_above({0, depth_of(arguments)...});
      Result result = Call(name).run([&] { return f(std::forward<Arguments>(arguments)...); });
      result.depth = depth;
      return result;
    } else {
      return Call(name).run([&] { return f(std::forward<Arguments>(arguments)...); });
    }
  };
  if constexpr (IsFormula<Result>) {
    scope.def(name, call, extra..., nb::call_policy<PassClaims<Result>>());
  } else {
    scope.def(name, call, extra...);
  }
}

/// Binds a lambda as a function or a method that runs in a Call, and so without the GIL.
template <class Scope, class F, class... Extra>
void def(Scope& scope, const char* name, const F& f, const Extra&... extra) {
  def_call(scope, name, f, &F::operator(), extra...);
}

/// Binds a method that a function of one of the package's Python modules implements.
template <class Class>
void def_in_python(Class& scope, const char* name, const char* module, const char* function,
                   const char* signature, const char* doc) {
  const auto forward = [=](nb::handle self, const nb::args& args, const nb::kwargs& keywords) {
    return nb::module_::import_(module).attr(function)(self, *args, **keywords);
  };
  scope.def(name, forward, nb::sig(signature), doc);
}

/// For a class whose objects never change. NumPy then leaves `array * object` to it.
template <class Class>
void def_immutable(Class& scope) {
  using Self = nb::typed<nb::object, typename Class::Type>;
  scope.def("__copy__", [](Self self) { return self; });
  scope.def("__deepcopy__", [](Self self, nb::handle /*memo*/) { return self; }, "memo"_a);
  scope.attr("__array_ufunc__") = nb::none();
}

template <class T>
using OneOrMany = std::variant<std::vector<T>, T>;

template <class T>
std::vector<T> listed(const OneOrMany<T>& given) {
  const auto* const many = std::get_if<0>(&given);
  return many != nullptr ? *many : std::vector<T>{std::get<1>(given)};
}

template <class T>
std::vector<T> listed(const std::optional<OneOrMany<T>>& given) {
  return given ? listed(*given) : std::vector<T>();
}

using Extents = OneOrMany<Index>;
using AxisList = std::optional<OneOrMany<int>>;

inline Shape shape_of(const Extents& extents) { return Shape(listed(extents)); }

inline std::optional<Axes> axes_of(const AxisList& axes) {
  return axes ? std::optional(Axes(listed(axes))) : std::nullopt;
}

inline nb::typed<nb::tuple, int, nb::ellipsis> tuple_of(const Shape& shape) {
  return nb::tuple(nb::cast(std::vector<Index>(shape.begin(), shape.end())));
}

/// Numbers that often come as an array, which type checkers do not take for a sequence.
struct NumberList : std::vector<double> {};

using Numbers = std::optional<NumberList>;

inline std::vector<double> listed(const Numbers& given) { return given.value_or(NumberList()); }

inline std::vector<double> listed(const std::variant<NumberList, double>& given) {
  if (given.index() == 0) return std::get<0>(given);
  return {std::get<1>(given)};
}

/// A result whose type depends on a dtype or a rank, so that the stubs call it Any.
struct Dynamic : std::variant<double, std::complex<double>, Element> {
  using variant::variant;
};

/// The path of a file to read.
struct InputPath {
  Path path;

  /// Throws Python's FileNotFoundError unless it exists, or is a pattern.
  operator const Path&() const;  // NOLINT(google-explicit-constructor)
};

/// Integers, slices and `...`, alone or in a tuple.
struct Subscripts {
  std::vector<detail::Subscript> list;
};

/// Specialised with the `names` of an enumeration's `values`, in quotes.
template <class Enum>
struct Words;

/// An enumeration, as a string.
template <class Enum>
struct Word {
  std::string text;

  operator Enum() const {  // NOLINT(google-explicit-constructor)
    const std::string_view names = Words<Enum>::names.text;
    const std::size_t place = names.find('\'' + text + '\'');
    if (place == names.npos || text.find(',') != text.npos)
      throw ValueError(message(Call::name(), ": expected one of ", names, ", got '", text, "'"));
    return Words<Enum>::values[std::ranges::count(names.substr(0, place), ',')];
  }
};

template <class Enum>
std::string word_for(Enum value) {
  std::string_view names = Words<Enum>::names.text;
  for (std::size_t k = 0; Words<Enum>::values[k] != value; ++k)
    names.remove_prefix(names.find(", ") + 2);
  return std::string(names.substr(1, names.find('\'', 1) - 1));
}

template <>
struct Words<Pad> {
  static constexpr auto names = nb::detail::const_name(
      "'constant', 'edge', 'symmetric', 'reflect', 'periodic', 'order0', 'order1', 'order2', "
      "'order0_adjoint', 'order1_adjoint', 'order2_adjoint', 'symmetric_adjoint'");
  static constexpr std::array values{
      Pad::constant,       Pad::edge,           Pad::symmetric,      Pad::reflect,
      Pad::periodic,       Pad::order0,         Pad::order1,         Pad::order2,
      Pad::order0_adjoint, Pad::order1_adjoint, Pad::order2_adjoint, Pad::symmetric_adjoint};
};

/// A Function whose signature the stubs show.
template <class Signature>
struct Callback : Function {
  using Function::Function;
};

/// Calls a user's function that returns a number.
template <class Number, class... Arguments>
Number number_from(const Function& function, const Arguments&... arguments) {
  const WithGil gil;
  const nb::object result = function(arguments...);
  Number number{};
  if (!nb::try_cast(result, number))
    refuse_type(message("your function must return a number, not ", nb::inst_name(result).c_str()));
  return number;
}

/// The map of a user's function between two spaces.
inline detail::TensorMap map_by(const Function& function, const Space& from, const Space& to) {
  return [=](const RawTensor& x, const RawTensor& y) {
    store_result({to.handle, y}, function, lent({from.handle, x}));
  };
}

/// A formula for a `repr`, which stays short however many terms are added.
template <class... Parts>
std::string formula_of(const Parts&... parts) {
  const std::string text = message(parts...);
  return text.size() <= 200 ? text : "(...)";
}

}  // namespace tenspace::python

namespace nanobind::detail {

template <class Enum>
struct type_caster<tenspace::python::Word<Enum>> {
  NB_TYPE_CASTER(tenspace::python::Word<Enum>, const_name("typing.Literal[") +
                                                   tenspace::python::Words<Enum>::names +
                                                   const_name("]"))

  bool from_python(handle source, std::uint32_t /*flags*/, cleanup_list* /*kept*/) noexcept {
    return try_cast(source, value.text);
  }
};

template <class Result, class... Arguments>
struct type_caster<tenspace::python::Callback<Result(Arguments...)>> {
  NB_TYPE_CASTER(tenspace::python::Callback<Result(Arguments...)>,
                 const_name("collections.abc.Callable[[") +
                     concat(make_caster<Arguments>::Name...) + const_name("], ") +
                     make_caster<Result>::Name + const_name("]"))

  bool from_python(handle source, std::uint32_t /*flags*/, cleanup_list* /*kept*/) noexcept {
    if (PyCallable_Check(source.ptr()) == 0) return false;
    value = Value(source);
    return true;
  }
};

template <>
struct type_caster<tenspace::python::NumberList> {
  NB_TYPE_CASTER(tenspace::python::NumberList,
                 const_name("collections.abc.Sequence[float] | tenspace._arrays.SupportsArray"))

  bool from_python(handle source, std::uint32_t /*flags*/, cleanup_list* /*kept*/) noexcept {
    return try_cast<std::vector<double>>(source, value);
  }
};

template <>
struct type_caster<tenspace::python::Dynamic> {
  NB_TYPE_CASTER(tenspace::python::Dynamic, const_name("typing.Any"))

  // NOLINTNEXTLINE(bugprone-exception-escape): the variant always has a value
  static handle from_cpp(const Value::variant& result, rv_policy /*policy*/,
                         cleanup_list* kept) noexcept {
    return make_caster<Value::variant>::from_cpp(result, rv_policy::copy, kept);
  }
};

template <>
struct type_caster<tenspace::python::InputPath> {
  NB_TYPE_CASTER(tenspace::python::InputPath, make_caster<std::filesystem::path>::Name)

  bool from_python(handle source, std::uint32_t /*flags*/, cleanup_list* /*kept*/) noexcept {
    return try_cast(source, value.path);
  }
};

template <>
struct type_caster<tenspace::python::Subscripts> {
  NB_TYPE_CASTER(tenspace::python::Subscripts, const_name("tenspace._arrays.Subscripts"))

  bool from_python(handle source, std::uint32_t /*flags*/, cleanup_list* /*kept*/) noexcept {
    if (!isinstance<nanobind::tuple>(source)) return append(source);
    for (const handle item : borrow<nanobind::tuple>(source)) {
      if (!append(item)) return false;
    }
    return true;
  }

  bool append(handle item) {
    tenspace::Index index = 0;
    tenspace::Slice range;
    if (item.is(Py_Ellipsis)) {
      value.list.emplace_back(tenspace::ellipsis);
    } else if (isinstance<slice>(item)) {
      std::optional<tenspace::Index> step;
      if (!try_cast(item.attr("start"), range.start) || !try_cast(item.attr("stop"), range.stop) ||
          !try_cast(item.attr("step"), step))
        return false;
      range.step = step.value_or(1);
      value.list.emplace_back(range);
    } else if (!isinstance<bool_>(item) && try_cast(item, index)) {
      value.list.emplace_back(index);
    } else {
      return false;
    }
    return true;
  }
};

}  // namespace nanobind::detail
