#pragma once

// Type-erased spaces and elements: no entry type and no backend. Operators, functionals and solvers
// are written on these, so they are compiled once and not for each type.

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <tenspace/array/algorithms/random.hpp>
#include <tenspace/space/element.hpp>

namespace tenspace::detail {

/// A floating TensorSpace behind virtual calls. Its arrays are this rank's slabs.
class ErasedSpace {
 public:
  using Handle = std::shared_ptr<const ErasedSpace>;

  virtual ~ErasedSpace() = default;

  bool is_complex() const { return type.kind == Kind::complex; }
  double epsilon() const;
  bool has_type_of(const ErasedSpace& other) const {
    return type == other.type && backend == other.backend;
  }

  /// Throws SpaceError unless `other`, which must have this entry type and backend, is equal.
  virtual void require_equal(const char* call, const ErasedSpace& other) const = 0;
  virtual void require_inner_product(const char* call) const = 0;
  virtual void require_product(const char* call) const = 0;
  virtual bool equals(const ErasedSpace& other) const = 0;
  virtual std::string describe() const = 0;

  // These three are for products, powers among them.
  virtual Handle part(Index index) const = 0;
  virtual RawTensor part_of(const RawTensor& values, Index index) const = 0;
  virtual double component_weight(Index index) const = 0;

  virtual RawTensor empty() const = 0;

  // Row-major entries on the host, or on the backend. No copy is made if they are that already.
  virtual RawTensor to_host(const RawTensor& values) const = 0;
  virtual RawTensor from_host(const RawTensor& values) const = 0;

  /// A new array of real numbers in this precision, from values in row-major order.
  virtual RawTensor real_array(const Shape& shape, const std::vector<double>& values) const = 0;

  /// Gaussian white noise in the weighted inner product: scaled by 1 / √w, so that entries with
  /// small weights count as much as those with large ones.
  virtual RawTensor random(std::uint64_t seed) const = 0;

  virtual void combine(double a, const RawTensor& x, double b, const RawTensor& y,
                       const RawTensor& out) const = 0;

  /// The real part of the inner product.
  virtual double dot(const RawTensor& x, const RawTensor& y) const = 0;
  virtual double norm(const RawTensor& x) const = 0;
  virtual double distance(const RawTensor& x, const RawTensor& y) const = 0;

  /// max |x|, over all ranks, of an array that broadcasts to this space. NaN propagates.
  virtual double largest_modulus(const RawTensor& x) const = 0;

  /// 1 / x, in a new array of the shape of `x`.
  virtual RawTensor reciprocals(const RawTensor& x) const = 0;

  EntryType type{};
  std::string_view backend;
  Shape shape;
  Shape held;
  PartitionHandle partition;
  Index part_count = 0;
  bool is_product = false;

  /// Whether it is, or is a power of, a product of unequal spaces, whose entries share no axes.
  bool is_ragged = false;

  /// Whether the weights give an inner product: `weight` times real `weight_factors` that
  /// broadcast to the shape.
  bool has_inner_product = false;
  double weight = 1;
  std::vector<RawTensor> weight_factors;
};

/// A type-erased Element. Copies share their entries.
struct ErasedElement {
  ErasedSpace::Handle space;
  RawTensor values;

  static ErasedElement empty(const ErasedSpace::Handle& space) { return {space, space->empty()}; }
  static ErasedElement zero(const ErasedSpace::Handle& space);

  ErasedElement copy() const;
  void assign(const ErasedElement& other) const;
  ErasedElement part(Index index) const {
    return {space->part(index), space->part_of(values, index)};
  }

  /// Sets it to `a x + b y`. A term whose coefficient is 0 is not read.
  void lincomb(double a, const ErasedElement& x, double b, const ErasedElement& y) const {
    space->combine(a, x.values, b, y.values, values);
  }

  double dot(const ErasedElement& y) const { return space->dot(values, y.values); }
  double norm() const { return space->norm(values); }
  double distance(const ErasedElement& y) const { return space->distance(values, y.values); }
};

/// Compiled once.
template <class T, class Exec>
ErasedSpace::Handle erased(const TensorSpace<T, Exec>& space);

template <class T, class Exec>
ErasedElement erased(const Element<T, Exec>& x) {
  return {erased(x.space()), raw_of(x.local())};
}

/// The inverse of `erased`. Compiled once.
template <class T, class Exec>
const TensorSpace<T, Exec>& typed(const ErasedSpace& space);

template <class T, class Exec>
Element<T, Exec> typed(const ErasedElement& x) {
  return {typed<T, Exec>(*x.space), Tensor<T, Exec>(x.values)};
}

enum class Weigh { multiply, divide };

/// `out = x w` or `x / w`, where `w` is the weights without their constant. Compiled once.
template <class T, class Exec>
void weigh(Weigh how, const FlatWeights<real_t<T>, Exec>& weights, const Tensor<const T, Exec>& x,
           const Tensor<T, Exec>& out);

/// Gaussian white noise in the space's weighted inner product. Compiled once.
template <class T, class Exec>
Element<T, Exec> random_element(const TensorSpace<T, Exec>& space, Generator& generator);

}  // namespace tenspace::detail
