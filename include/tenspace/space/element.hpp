#pragma once

#include <tenspace/linalg/combine.hpp>
#include <tenspace/space/tensor_space.hpp>

namespace tenspace {
namespace detail {

/// The domain of an expression that has Elements in it.
template <class Real, class Exec>
struct SpaceDomain {
  typename Structure<Real, Exec>::Handle structure;

  void require_equal(const char* call, const SpaceDomain& other) const {
    structure->require_equal(call, *other.structure);
  }

  void require_shape(const char* call, const Shape& shape) const {
    structure->require_shape(call, shape);
  }

  template <class T>
  Element<T, Exec> attach(const Tensor<T, Exec>& values) const {
    static_assert(std::same_as<real_t<T>, Real>,
                  "tenspace: these values differ in precision from their space; store them with "
                  "space.element(values)");
    return {{std::in_place, structure}, values};
  }
};

}  // namespace detail

/// A Tensor together with its space. Expressions of Elements check that their spaces are equal.
template <class T, class Exec>
class Element {
 public:
  using element_type = T;
  using value_type = T;
  using execution_space = Exec;

  /// Shares `values`, which must have the shape of `space`.
  Element(const TensorSpace<T, Exec>& space, const Tensor<T, Exec>& values)
      : space_(space), values_(values) {
    detail::require_same_shape("element", space.shape(), values.shape());
  }

  Element(const Element&) = default;
  ~Element() = default;

  /// Rebinds the handle, space included. To write entries, use `assign`.
  Element& operator=(const Element&) & = default;

  template <class X>
  Element& operator=(const X& /*values*/)
    requires(!std::same_as<X, Element>)
  {
    static_assert(detail::never<X>,
                  "tenspace: '=' only rebinds a handle; write x.assign(values) to set its "
                  "entries, or x = ts::eval(values) for a new element");
    return *this;
  }

  const TensorSpace<T, Exec>& space() const { return space_; }
  Tensor<T, Exec> tensor() const { return values_; }
  const Shape& shape() const { return values_.shape(); }
  int rank() const { return values_.rank(); }
  Index size() const { return values_.size(); }

  /// A view, in the space that has the weights and nodes of the selected entries.
  template <detail::SubscriptLike... Subscripts>
  Element operator()(const Subscripts&... subscripts) const {
    const detail::Selection selection = detail::resolve(shape(), subscripts...);
    return {{std::in_place, structure_of(space_)->selected(selection)},
            Tensor<T, Exec>(raw_of(values_).selected(selection))};
  }

  /// A view of one component, in a power space.
  Element part(Index index) const { return {space_.part(index), values_(index)}; }

  template <ExpressionOrScalar X>
  void assign(const X& values) const {
    detail::store("assign", values, *this);
  }

  Element copy() const { return {space_, values_.copy()}; }
  std::vector<T> to_vector() const { return values_.to_vector(); }
  T item() const { return values_.item(); }

 private:
  friend detail::Stored<T, Exec, detail::SpaceDomain<real_t<T>, Exec>> to_node(const Element& x) {
    return {raw_of(x.values_), {structure_of(x.space_)}};
  }

  TensorSpace<T, Exec> space_;
  Tensor<T, Exec> values_;
};

/// `out = a x + b y` in one pass. The three may overlap in any way. A term whose coefficient is 0
/// is not read, so NaN in it does no harm.
template <Scalar A, Scalar B, class T, class Exec>
void lincomb(const A& a, const Element<T, Exec>& x, const B& b, const Element<T, Exec>& y,
             const Element<T, Exec>& out) {
  detail::require_same_space("lincomb", out.space(), x.space());
  detail::require_same_space("lincomb", out.space(), y.space());
  detail::combine<T, Exec>("lincomb", detail::convert<T>(a), x.tensor(), detail::convert<T>(b),
                           y.tensor(), out.tensor());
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
