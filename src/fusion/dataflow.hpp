#pragma once

// The intermediate representation (IR) that tracing produces: a dataflow graph of stages,
// `planes = leaf(sums of taps)`, and of opaque calls for non-local operations. A plane is a real
// array on a grid, so a complex array is two planes.

#include <compare>
#include <functional>
#include <vector>

#include "fusion/engine.hpp"
#include "fusion/number.hpp"
#include "fusion/stencil.hpp"

namespace tenspace::detail::fusion {

struct Grid {
  Shape shape;  ///< the global shape, even if it is partitioned
  PartitionHandle partition;
  const Engine* engine = nullptr;

  Shape held() const { return local_shape_of(partition.get(), shape); }

  /// The grid of one slice of the first axis.
  Grid sliced() const {
    return {Shape(std::span(shape.begin() + 1, shape.end())), partition, engine};
  }

  bool operator==(const Grid& other) const {
    return shape == other.shape && engine == other.engine &&
           is_same_partition(partition.get(), other.partition.get());
  }
};

/// A buffer: an input or output argument, data captured during tracing, or a temporary.
struct Storage {
  enum class Kind { input, output, data, temporary };

  Kind kind;
  const Engine* engine;
  Shape shape;  ///< local to this rank. Only `data` may be non-contiguous
  int planes;   ///< 2 for complex entries
  RawTensor data = {};
  int argument = -1;
};

/// A position in a Storage. The offset counts real numbers.
struct Address {
  int storage = -1;
  Index offset = 0;

  bool operator==(const Address&) const = default;
};

/// A real array on a grid. Without a storage it is never materialised, and exists only in tiles.
struct Array {
  Grid grid;
  Address address{};
  Strides strides{};
};

/// The slice of an Array that has its last `rank` axes. `index` counts those in row-major order.
struct Plane {
  int array;
  int rank;
  Index index = 0;

  Plane sliced(Index extent, Index k) const { return {array, rank - 1, index * extent + k}; }
  auto operator<=>(const Plane&) const = default;  // NOLINT(modernize-use-nullptr)
};

struct Read {
  Plane plane;
  Neighbour at{};

  bool operator==(const Read&) const = default;
};

/// One term of a stencil. A `TapKind::single` tap stores its one Read twice.
struct Tap {
  Number coefficient;
  TapKind kind;
  std::array<Read, 2> reads;
};

using Sum = std::vector<Tap>;

Sum sum_of(const Plane& plane, const Number& coefficient = 1);

/// Whether `sum` is a multiple of one unshifted plane.
bool is_multiple(const Sum& sum);

/// Restricts `sum` to slice `k` of the first axis of `grid`. No tap may involve that axis.
Sum sliced(Sum sum, const Grid& grid, Index k);

/// How many of the last axes the taps involve.
int shifted_rank(const Sum& sum);

struct Stage {
  struct Output {
    Plane plane;
    Number gain = 1;
  };

  Grid grid;
  Leaf leaf;
  std::vector<Sum> inputs;
  std::vector<Output> outputs;
  Number p = 0;
  Number q = 0;

  template <class F>
  void each_read(const F& f) const {
    for (const Sum& sum : inputs) {
      for (const Tap& tap : sum) {
        f(tap.reads[0]);
        if (tap.kind != TapKind::single) f(tap.reads[1]);
      }
    }
  }
};

/// An opaque function of whole elements, which is never fused. Its inputs are contiguous and do not
/// alias its output.
struct Call {
  using Function = std::function<void(std::span<const ErasedElement> inputs,
                                      const ErasedElement& out, double number)>;

  struct Operand {
    ErasedSpace::Handle space;
    Address address;
  };

  Function function;
  std::vector<Operand> inputs;
  Operand output;
  Number number;
};

struct Dataflow {
  int add_storage(Storage storage);
  Plane add_array(const Array& array);

  /// Materialises the plane's Array in a temporary, unless it has a storage already.
  void keep_in_memory(const Plane& plane);

  bool has_memory(const Plane& plane) const { return arrays[plane.array].address.storage >= 0; }
  Address address_of(const Plane& plane) const;

  /// The plane's stride along `axis`, which counts from the last.
  Index stride_of(const Plane& plane, int axis) const {
    const Array& array = arrays[plane.array];
    return array.strides[array.grid.shape.rank() - 1 - axis];
  }

  std::vector<Storage> storages;
  std::vector<Array> arrays;
  std::vector<Stage> stages;  ///< in topological order
  std::vector<Call> calls;

  /// The arrays that stages and calls capture by reference.
  std::vector<std::pair<const Engine*, RawTensor>> data;
};

}  // namespace tenspace::detail::fusion
