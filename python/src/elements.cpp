// Element: its views, arithmetic and norms.

#include <tenspace/array/ufuncs/arithmetic.hpp>
#include <tenspace/array/ufuncs/functions.hpp>
#include <tenspace/space/inner.hpp>
#include <tenspace/space/norm.hpp>

#include "binding.hpp"

namespace tenspace::python {
namespace {

using ElementClass = nb::class_<Element, Array>;
using Scalar = std::complex<double>;

Dynamic number_of(EntryType type, Scalar value) {
  return type.kind == Kind::complex ? Dynamic(value) : Dynamic(value.real());
}

Element view_of(const Element& x, const Subscripts& subscripts) {
  return dispatch(x.space, [&]<class T, class Exec>(const TensorSpace<T, Exec>& U) {
    const auto& structure = *structure_of(U);
    const auto selection =
        detail::resolve(structure.index_shape(), std::span(subscripts.list)).selection;
    return Element(wrapped(TensorSpace<T, Exec>(std::in_place, structure.selected(selection))),
                   structure.view(x.values, selection), x.is_writable);
  });
}

Element copy_of(const Element& x) { return {x.space, x.copied_to(x.device).values}; }

Element complex_part_of(const Element& x, int part) {
  if (x.type.kind == Kind::real) return part == 0 ? x : lent(ErasedElement::zero(x.space.handle));
  return {dispatch(x.space, [](const auto& U) { return U.real_space(); }),
          detail::complex_part(x.values, part), x.is_writable};
}

void write(const Element& view, const Operand& values) {
  view.require_writable();
  values.without_space().write_to(view, Use::argument);
}

/// `out = formula(x, y)`, where `y` is a number, an element, or an array that broadcasts.
template <class Formula>
Element evaluated(const Formula& formula, const Element& x, const Operand& y, const Element& out) {
  out.require_writable();
  with_types(x.type, x.device, [&]<class T, class Exec>(T, Backend<Exec>) {
    using Values = Tensor<const T, Exec>;
    const Tensor<T, Exec> result(out.values);
    if (y.number()) {
      const T number = as_entry<T>(*y.number());
      return detail::store(Call::name(), formula(Values(x.values), number), result);
    }
    const Array other =
        y.element() != nullptr ? y.in(x.space) : y.as(x.type, x.device, Use::argument);
    detail::store(Call::name(), formula(Values(x.values), Values(other.values)), result);
  });
  return out;
}

template <class Formula>
struct Reflected {
  template <class X, class Y>
  auto operator()(const X& x, const Y& y) const {
    return Formula()(y, x);
  }
};

/// Binds an operator, its in-place form and its reflected one.
template <class Formula, class Reflection = Reflected<Formula>>
void def_arithmetic(ElementClass& element, const std::array<const char*, 3>& names) {
  def(
      element, names[0],
      [](const Element& x, const Operand& y) {
        return evaluated(Formula(), x, y, Element::empty(x.space));
      },
      nb::is_operator());
  element.def(
      names[1],
      [name = names[1]](Element& x, const Operand& y) -> Element& {
        Call(name).run([&] { evaluated(Formula(), x, y, x); });
        return x;
      },
      nb::is_operator(), nb::rv_policy::none);
  if constexpr (!std::is_void_v<Reflection>) {
    def(
        element, names[2],
        [](const Element& x, const Operand& y) {
          // Or else `tensor += x` would rebind the name, and leave the tensor as it was.
          if (y.is_foreign()) refuse_type("put the element first, or convert it with from_dlpack");
          return evaluated(Reflection(), x, y, Element::empty(x.space));
        },
        nb::is_operator());
  }
}

struct Power {
  template <class X, class Y>
  auto operator()(const X& x, const Y& y) const {
    return power(x, y);
  }
};

Dynamic inner_of(const Element& x, const Operand& y) {
  return dispatch(x, [&]<class T, class Exec>(const ts::Element<T, Exec>& typed) {
    const ts::Element<T, Exec> other(typed.space(), Tensor<T, Exec>(y.in(x.space).values));
    const auto product = detail::convert<complex<double>>(detail::element_inner(typed, other));
    return number_of(x.type, {product.real(), product.imag()});
  });
}

Element lincomb_of(Scalar a, const Element& x, Scalar b, const Operand& y,
                   const std::optional<Operand>& out) {
  Element result = output_in(x.space, out);
  with_types(x.type, x.device, [&]<class T, class Exec>(T, Backend<Exec>) {
    using Values = Tensor<T, Exec>;
    detail::combine<T, Exec>("lincomb", as_entry<T>(a), Values(x.values), as_entry<T>(b),
                             Values(y.in(x.space).values), Values(result.values));
  });
  return result;
}

void bind_views(ElementClass& element) {
  element.def_ro("space", &Element::space, nb::rv_policy::copy, "The space that it belongs to.")
      .def_prop_rw(
          "real", [](const Element& x) { return complex_part_of(x, 0); },
          [](const Element& x, const Operand& values) {
            Call("real").run([&] { write(complex_part_of(x, 0), values); });
          },
          "A view of the real parts.")
      .def_prop_rw(
          "imag", [](const Element& x) { return complex_part_of(x, 1); },
          [](const Element& x, const Operand& values) {
            Call("imag").run([&] { write(complex_part_of(x, 1), values); });
          },
          "A view of the imaginary parts.")
      .def("__len__",
           [](const Element& x) {
             if (x.values.shape.rank() == 0) refuse_type("an element of rank 0 has no length");
             return x.space->is_product ? x.space->part_count : x.values.shape[0];
           })
      .def("__iter__", [](nb::handle x) {
        return nb::typed<nb::iterator, Element>(nb::steal<nb::iterator>(PySeqIter_New(x.ptr())));
      });
  def(
      element, "part",
      [](const Element& x, Index index) {
        x.space->require_product("part");
        return view_of(x, {{index}});
      },
      "index"_a, "A view of one component, in a product.");
  def(
      element, "__getitem__",
      [](const Element& x, const Subscripts& subscripts) {
        const Element view = view_of(x, subscripts);
        const auto is_index = [](const detail::Subscript& own) {
          return std::holds_alternative<Index>(own);
        };
        const bool is_entry =
            view.values.shape.rank() == 0 && std::ranges::all_of(subscripts.list, is_index);
        return is_entry ? number_of(x.type, view.item()) : Dynamic(view);
      },
      "A number, or else a view in the space that has the weights and nodes of those entries.");
  def(element, "__setitem__",
      [](const Element& x, const Subscripts& subscripts, const Operand& values) {
        write(view_of(x, subscripts), values);
      });
  def(
      element, "assign",
      [](const Element& x, const Operand& values) {
        x.require_writable();
        values.write_to(x, Use::data);
      },
      "values"_a, "Sets the entries to values that broadcast. Those on the CPU are uploaded.");
  def(
      element, "copy", [](const Element& x) { return copy_of(x); },
      "A new element with the same space and values.");
  def(element, "__copy__", [](const Element& x) { return copy_of(x); });
  def(
      element, "__deepcopy__", [](const Element& x, nb::handle /*memo*/) { return copy_of(x); },
      "memo"_a);
  def(
      element, "astype",
      [](const Element& x, const TypeName& type) {
        return Element(converted(x.space, type), x.converted_to(type).values);
      },
      "dtype"_a, "A copy in another floating type.");
}

void bind_arithmetic(ElementClass& element) {
  def_in_python(
      element, "__array_ufunc__", "tenspace._arrays", "apply_ufunc",
      "def __array_ufunc__(self, ufunc: typing.Any, method: str, *inputs: typing.Any, **options: "
      "typing.Any) -> typing.Any",
      "NumPy's functions give its own arrays, but arithmetic with its scalars gives an element.");
  def_arithmetic<std::plus<>, std::plus<>>(element, {"__add__", "__iadd__", "__radd__"});
  def_arithmetic<std::minus<>>(element, {"__sub__", "__isub__", "__rsub__"});
  def_arithmetic<std::multiplies<>, std::multiplies<>>(element,
                                                       {"__mul__", "__imul__", "__rmul__"});
  def_arithmetic<std::divides<>>(element, {"__truediv__", "__itruediv__", "__rtruediv__"});
  def_arithmetic<Power, void>(element, {"__pow__", "__ipow__"});
  def(element, "__pos__", [](const Element& x) { return copy_of(x); });
  def(element, "__neg__", [](const Element& x) {
    Element result = Element::empty(x.space);
    ErasedElement(result).lincomb(-1, x, 0, x);
    return result;
  });
  def(element, "__abs__", [](const Element& x) {
    return dispatch(
        x, [](const auto& u) { return u.space().real_space().element(eval(absolute(u.local()))); });
  });
  def(
      element, "conj",
      [](const Element& x) {
        Element result = copy_of(x);
        if (x.type.kind == Kind::real) return result;
        const ErasedElement imaginary = complex_part_of(result, 1);
        imaginary.lincomb(-1, imaginary, 0, imaginary);
        return result;
      },
      "The complex conjugate, in a new element.");
}

/// They are both methods and functions.
template <class Scope, class... Self>
void def_measures(Scope& scope, const Self&... x) {
  def(
      scope, "norm", [](const Element& u) { return ErasedElement(u).norm(); }, x...,
      "The norm in the element's space.");
  def(
      scope, "dist",
      [](const Element& u, const Operand& v) { return ErasedElement(u).distance(v.in(u.space)); },
      x..., "y"_a, "The norm of the difference, without a temporary.");
  def(
      scope, "inner", [](const Element& u, const Operand& v) { return inner_of(u, v); }, x...,
      "y"_a, "The weighted inner product, in which y is conjugated.");
}

}  // namespace

void bind_elements(nb::module_& m) {
  ElementClass element(m, "Element",
                       "An array together with its space. `space.element(values)` makes one.");
  element.def("__repr__", [](nb::pointer_and_handle<Element> x) {
    return message("<Element of the ", description_of(x.p->space), ">\n", nb::str(x.h).c_str());
  });
  def_in_python(element, "to_odl", "tenspace._odl_spaces", "element_to_odl",
                "def to_odl(self, impl: str | None = None) -> typing.Any",
                "The element of `space.to_odl(impl)` that shares these entries.");
  bind_views(element);
  bind_arithmetic(element);
  def_measures(element);
  def_measures(m, "x"_a);
  def(
      m, "lincomb",
      [](Scalar a, const Element& x, Scalar b, const Operand& y,
         const std::optional<Operand>& out) { return lincomb_of(a, x, b, y, out); },
      "a"_a, "x"_a, "b"_a, "y"_a, "out"_a = nb::none(),
      "a x + b y in one pass. The three may overlap.");
}

}  // namespace tenspace::python
