#include <algorithm>

#include <tenspace/array/ufuncs/functions.hpp>
#include <tenspace/core/backend.hpp>
#include <tenspace/io/npy.hpp>
#include <tenspace/space/detail/erased_space.hpp>
#include <tenspace/space/inner.hpp>
#include <tenspace/space/norm.hpp>

#include "core/message.hpp"

namespace tenspace::detail {
namespace {

// C++ catches this when it compiles, but other languages choose their types at run time.
[[noreturn]] void refuse_type(const char* call, EntryType type, std::string_view backend,
                              const ErasedSpace& given) {
  throw SpaceError(message(call, ": expected a space of ", to_string(type), " on ", backend,
                           ", got the ", given.describe(), " on ", given.backend));
}

template <class T, class Exec>
class TypedSpace final : public ErasedSpace {
  using Values = Tensor<T, Exec>;

 public:
  explicit TypedSpace(const TensorSpace<T, Exec>& given) : space(given) {
    const auto& own = structure();
    type = entry_type<T>;
    backend = Backend<Exec>::name();
    shape = own.shape;
    held = own.held;
    partition = own.partition;
    is_product = own.is_product();
    part_count = is_product ? own.part_count() : 0;
    is_ragged = !own.innermost().parts.empty();
    has_inner_product = own.has_inner_product();
    weight = own.flat.constant;
    for (const auto& factor : own.flat.factors) weight_factors.push_back(raw_of(factor));
  }

  void require_equal(const char* call, const ErasedSpace& other) const override {
    if (!has_type_of(other)) refuse_type(call, type, backend, other);
    require_same_space(call, space, typed<T, Exec>(other));
  }
  void require_inner_product(const char* call) const override {
    structure().require_inner_product(call);
  }
  void require_product(const char* call) const override { structure().require_product(call); }
  bool equals(const ErasedSpace& other) const override {
    return has_type_of(other) && space == typed<T, Exec>(other);
  }
  std::string describe() const override { return to_string(space); }

  Handle part(Index index) const override {
    return erased(TensorSpace<T, Exec>(std::in_place, structure().part(index)));
  }
  RawTensor part_of(const RawTensor& values, Index index) const override {
    return structure().part_of(values, index);
  }
  double component_weight(Index index) const override {
    return structure().component_weight(index);
  }

  RawTensor empty() const override { return allocate<Exec>(held, sizeof(T)); }

  RawTensor to_host(const RawTensor& values) const override {
    return row_major_on<Host>(Values(values));
  }
  RawTensor from_host(const RawTensor& values) const override {
    return row_major_on<Exec>(Tensor<T, Host>(values));
  }

  RawTensor real_array(const Shape& own, const std::vector<double>& values) const override {
    return raw_of(
        tensor<real_t<T>, Exec>(own, std::vector<real_t<T>>(values.begin(), values.end())));
  }

  RawTensor random(std::uint64_t seed) const override {
    Generator generator(seed);
    return raw_of(random_element(space, generator).local());
  }

  void combine(double a, const RawTensor& x, double b, const RawTensor& y,
               const RawTensor& out) const override {
    detail::combine<T, Exec>("lincomb", convert<T>(a), Values(x), convert<T>(b), Values(y),
                             Values(out));
  }

  double dot(const RawTensor& x, const RawTensor& y) const override {
    return math::real(element_inner(element(x), element(y)));
  }
  double norm(const RawTensor& x) const override { return element_norm(element(x)); }
  double distance(const RawTensor& x, const RawTensor& y) const override {
    return element_distance(element(x), element(y));
  }

  double largest_modulus(const RawTensor& x) const override {
    const auto plain = TensorSpace<T, Exec>(x.shape).with_exponent(math::infinity<double>);
    return largest_of_ranks("the largest entry", partition.get(),
                            element_norm(plain.element(Values(x))));
  }

  RawTensor reciprocals(const RawTensor& x) const override {
    return raw_of(evaluated("inverse", reciprocal(Values(x))));
  }

  TensorSpace<T, Exec> space;

 private:
  const auto& structure() const { return *structure_of(space); }
  Element<T, Exec> element(const RawTensor& values) const { return {space, Values(values)}; }
};

}  // namespace

double ErasedSpace::epsilon() const {
  return type.bytes == (is_complex() ? 8 : 4) ? math::epsilon<float> : math::epsilon<double>;
}

ErasedElement ErasedElement::zero(const ErasedSpace::Handle& space) {
  ErasedElement result = empty(space);
  result.lincomb(0, result, 0, result);
  return result;
}

ErasedElement ErasedElement::copy() const {
  ErasedElement result = empty(space);
  result.assign(*this);
  return result;
}

void ErasedElement::assign(const ErasedElement& other) const { lincomb(1, other, 0, other); }

template <class T, class Exec>
ErasedSpace::Handle erased(const TensorSpace<T, Exec>& space) {
  return std::make_shared<const TypedSpace<T, Exec>>(space);
}

template <class T, class Exec>
const TensorSpace<T, Exec>& typed(const ErasedSpace& space) {
  if (typeid(space) != typeid(TypedSpace<T, Exec>))
    refuse_type("combining spaces", entry_type<T>, Backend<Exec>::name(), space);
  return static_cast<const TypedSpace<T, Exec>&>(space).space;
}

template <class T, class Exec>
Element<T, Exec> random_element(const TensorSpace<T, Exec>& space, Generator& generator) {
  const auto values = generator.normal(space).local();
  FlatWeights<real_t<T>, Exec> roots;
  for (const auto& factor : structure_of(space)->flat.factors) {
    roots.factors.push_back(evaluated("random_element", sqrt(factor)));
  }
  weigh<T, Exec>(Weigh::divide, roots, values, values);
  return {space, values};
}

#define TENSPACE_INSTANTIATE(T, Exec)                                      \
  template ErasedSpace::Handle erased(const TensorSpace<T, Exec>&);        \
  template const TensorSpace<T, Exec>& typed<T, Exec>(const ErasedSpace&); \
  template Element<T, Exec> random_element(const TensorSpace<T, Exec>&, Generator&);
#include "core/instantiate_for_scalars.inc"

}  // namespace tenspace::detail
