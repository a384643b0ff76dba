#pragma once

#include <tenspace/array/detail/combine.hpp>
#include <tenspace/space/detail/space_domain.hpp>

namespace tenspace {

/// A Tensor together with its space. Expressions of Elements check that their spaces are equal.
template <class T, class Exec>
class Element {
 public:
  using element_type = T;
  using value_type = T;
  using execution_space = Exec;

  /// The element of the space of shape (0,), for a member that is assigned later.
  Element() = default;

  /// Shares `values`, which must have the `local_shape()` of `space`.
  Element(const TensorSpace<T, Exec>& space, const Tensor<T, Exec>& values)
      : space_(space), values_(values) {
    detail::require_same_shape("element", space.local_shape(), values.shape());
  }

  /// Does not compile: an element is made of an expression by `ts::eval`.
  template <detail::Source Lazy>
  Element(const Lazy& /*values*/) {  // NOLINT(google-explicit-constructor)
    static_assert(detail::never<Lazy>,
                  "tenspace: an expression is not an element; write ts::eval(x + y) for a new "
                  "element, or keep the expression in an auto variable");
  }

  Element(const Element&) = default;
  ~Element() = default;

  /// Rebinds the handle, space included. To write entries, use `assign`.
  Element& operator=(const Element&) & = default;

  template <class X>
  Element& operator=(const X& /*values*/)
    requires(detail::Source<X> || !std::convertible_to<X, Element>)
  {
    static_assert(detail::never<X>,
                  "tenspace: '=' only rebinds a handle; write x.assign(values) to set its "
                  "entries, or x = ts::eval(values) for a new element");
    return *this;
  }

  /// Does not compile, since it would rebind a temporary and write nothing.
  template <class X>
    requires(!detail::Source<X> && std::convertible_to<X, Element>)
  void operator=(const X& /*values*/) && {  // NOLINT(misc-unconventional-assign-operator)
    static_assert(detail::never<X>,
                  "tenspace: '=' only rebinds a handle; write x(s).assign(y(s)) to set the entries "
                  "of a view");
  }

  /// The space that this element belongs to.
  const TensorSpace<T, Exec>& space() const { return space_; }
  /// The global shape, also in a partitioned space.
  const Shape& shape() const { return space_.shape(); }
  /// The number of axes.
  int rank() const { return space_.rank(); }
  /// The global number of entries.
  Index size() const { return space_.size(); }

  /// A view of all entries. Throws SpaceError in a partitioned space.
  Tensor<T, Exec> tensor() const { return all_values("tensor"); }

  /// A view of the entries that this rank holds: all, unless the space is partitioned.
  Tensor<T, Exec> local() const { return values_; }
  /// The global index of the first row of `local()`.
  Index global_offset() const { return space_.global_offset(); }

  /// A view, in the space that has the weights and nodes of the selected entries.
  template <detail::BasicSubscript... Subscripts>
  Element operator()(const Subscripts&... subscripts) const {
    static_assert(!(std::same_as<Subscripts, NewAxis> || ...),
                  "tenspace: a space has no weights for a new axis; index the element's tensor()");
    const auto& structure = *structure_of(space_);
    const auto selection = detail::resolve(structure.index_shape(), subscripts...).selection;
    return {{std::in_place, structure.selected(selection)},
            Tensor<T, Exec>(structure.view(raw_of(values_), selection))};
  }

  /// A copy of the entries that index arrays and masks pick, in a plain space with their weights.
  template <class... Subscripts>
    requires detail::WithArrays<Subscripts...>
  Copied<Element> operator()(const Subscripts&... subscripts) const {
    const auto gather = [&](const auto& array) { return array.at(subscripts...).copy(); };
    const Tensor<T, Exec> values = gather(all_values("indexing by arrays"));
    const auto structure =
        detail::gathered<detail::weight_t<T>, Exec>(*structure_of(space_), values.shape(), gather);
    return Element({std::in_place, structure}, values);
  }

  /// The entries that index arrays and masks pick, as a target to write: `x.at(mask).assign(0)`.
  template <class... Subscripts>
    requires detail::WithArrays<Subscripts...>
  Picked<T, Exec> at(const Subscripts&... subscripts) const {
    return all_values("at").at(subscripts...);
  }

  /// A view of the real parts, in the real counterpart of the space.
  auto real() const {
    if constexpr (is_complex<T>) {
      return Element<real_t<T>, Exec>(space_.real_space(), values_.real());
    } else {
      return *this;
    }
  }

  /// A view of the imaginary parts, in the real counterpart of the space; for real entries, an
  /// expression of zeros.
  auto imag() const {
    if constexpr (is_complex<T>) {
      return Element<real_t<T>, Exec>(space_.real_space(), values_.imag());
    } else {
      return tenspace::imag(*this);
    }
  }

  /// A copy in `space().astype<U>()`.
  template <Entry U>
  Element<U, Exec> astype() const {
    return {space_.template astype<U>(), values_.template astype<U>()};
  }

  /// A view of one component, in a product.
  Element part(Index index) const {
    structure_of(space_)->require_product("part");
    return (*this)(index);
  }

  /// Sets the entries to `values`, as `Tensor::assign` does. Throws SpaceError for elements of
  /// another space.
  template <ExpressionOrScalar X>
  void assign(const X& values) const {
    detail::store("assign", values, *this);
  }

  /// A new element with the same space and values.
  Element copy() const { return {space_, values_.copy()}; }
  /// The values in row-major order, on the host. Waits for the device. Throws SpaceError in a
  /// partitioned space.
  template <class Number = T>
  std::vector<Number> to_vector() const {
    return all_values("to_vector").template to_vector<Number>();
  }
  /// The value of an element with one entry, on the host. Waits for the device. Throws SpaceError
  /// in a partitioned space.
  T item() const { return all_values("item").item(); }

 private:
  /// Words a misuse. It is private, so that no trait takes an array for a number.
  template <Scalar Number>
  operator Number() && {  // NOLINT(google-explicit-constructor)
    static_assert(detail::never<Number>,
                  "tenspace: x(i, j) is an element of rank 0, not a number; write x(i, j).item()");
    return {};
  }

  friend detail::Stored<T, Exec, detail::SpaceDomain<detail::field_t<T>, Exec>> to_node(
      const Element& x) {
    return {raw_of(x.values_), {structure_of(x.space_)}};
  }

  const Tensor<T, Exec>& all_values(const char* call) const {
    structure_of(space_)->require_whole(call);
    return values_;
  }

  TensorSpace<T, Exec> space_;
  Tensor<T, Exec> values_;
};

/// Leads `Element z = x + y` to its message.
template <detail::Source Lazy>
Element(const Lazy&) -> Element<typename Lazy::value_type>;

/// `out = a x + b y` in one pass. The three may overlap in any way. A term whose coefficient is 0
/// is not read, so NaN in it does no harm. Throws SpaceError unless their spaces are equal.
template <Scalar A, Scalar B, class T, class Exec>
void lincomb(const A& a, const Element<T, Exec>& x, const B& b, const Element<T, Exec>& y,
             const Element<T, Exec>& out) {
  detail::require_same_space("lincomb", out.space(), x.space());
  detail::require_same_space("lincomb", out.space(), y.space());
  if constexpr (Floating<T>) {
    detail::combine<T, Exec>("lincomb", detail::convert<T>(a), x.local(), detail::convert<T>(b),
                             y.local(), out.local());
  } else {
    detail::store("lincomb", a * x + b * y, out);
  }
}

namespace detail {

/// The argument of an operator or a functional: an element of `space`, or an expression of such
/// elements, which is then evaluated.
template <class T, class Exec, Expression X>
Element<T, Exec> argument_in(const char* call, const TensorSpace<T, Exec>& space, const X& x) {
  static_assert(std::same_as<decltype(eval(x)), Element<T, Exec>>,
                "tenspace: the argument must be an Element with the entry type and backend of the "
                "space; make one with space.element(values)");
  structure_of(space)->require_equal(call, *node_of(x).domain().structure);
  if constexpr (std::same_as<X, Element<T, Exec>>) {
    return x;
  } else {
    return eval(x);
  }
}

}  // namespace detail
}  // namespace tenspace
