#include <tenspace/array/arrange.hpp>
#include <tenspace/operators/matrix.hpp>
#include <tenspace/pde/assembly.hpp>

#include "kernel/tasks.hpp"
#include "operators/krylov/diagnosis.hpp"
#include "pde/probing.hpp"

namespace tenspace::detail {
namespace {

using Colours = Vector<AxisColours, max_rank>;

struct WhereColoured {
  std::int32_t colour;

  template <class T>
  TENSPACE_INLINE T operator()(std::int32_t own, const T& chosen, const T& other) const {
    return blend(own == colour, chosen, other);
  }
};

/// The triplets of the entries at `places` in a block of the range.
template <class T>
struct WriteTriplet {
  Colours colours;
  int rank;
  Index colour;
  Index first_row;
  Index first_column;
  const Index* places;
  const T* image;
  Index* rows;
  Index* columns;
  T* values;

  TENSPACE_INLINE void operator()(Index k) const {
    Index place = places[k];
    Index column = first_column;
    Index stride = 1;
    Index rest = colour;
    for (int axis = 0; axis < rank; stride *= colours[axis++].extent) {
      const AxisColours& own = colours[axis];
      column += stride * own.near(take_index(place, own.extent), take_index(rest, own.count()));
    }
    rows[k] = first_row + places[k], columns[k] = column, values[k] = image[first_row + places[k]];
  }
};

/// Applies an operator to the indicator of each colour of each block of its domain.
template <class T, class Exec>
class Prober {
 public:
  using Values = Tensor<T, Exec>;

  Prober(const char* call, const OperatorHandle& given)
      : op(linear_part(call, given)),
        probing(call, *op),
        image(op->range->empty()),
        call_(call),
        indicator_(ErasedElement::zero(op->domain).values) {}

  static Values part_of(const Values& all, const ProbedBlock& block) {
    return all.reshape(all.size())(slice(block.start, block.start + block.held().size()))
        .reshape(block.held());
  }

  /// Calls `visit(block, colours, colour)` with each `image`.
  template <class Visit>
  void run(bool is_for_diagonal, const Visit& visit) {
    const Values one = ones<T, Exec>({});
    const Values zero = zeros<T, Exec>({});
    for (const ProbedBlock& block : probing.blocks_of(*op->domain)) {
      const Colours colours = probing.colours_of(block, is_for_diagonal);
      const std::int32_t count = paint(block, colours);
      for (std::int32_t colour = 0; colour < count; ++colour) {
        select(colour, one, zero, part_of(indicator_, block));
        op->apply(1, raw_of(indicator_), 0, raw_of(image));
        visit(block, colours, colour);
      }
      part_of(indicator_, block).assign(0);
    }
  }

  /// `out` is `chosen` where the present block has this colour, and elsewhere `other`.
  void select(std::int32_t colour, const Values& chosen, const Values& other,
              const Values& out) const {
    store(call_, pointwise(call_, WhereColoured{colour}, painted_, chosen, other), out);
  }

  const OperatorHandle op;
  const Probing probing;
  const Values image;

 private:
  static OperatorHandle linear_part(const char* call, const OperatorHandle& op) {
    if (!op->is_affine()) op->require_linear(call);
    return op->derivative();
  }

  /// Numbers the colours of a block's entries, and returns how many there are.
  std::int32_t paint(const ProbedBlock& block, const Colours& colours) {
    painted_ = zeros<std::int32_t, Exec>(block.held());
    Index count = 1;
    for (int axis = 0; axis < block.shape.rank(); count *= colours[axis++].count()) {
      std::vector<std::int32_t> numbers;
      for (Index index = 0; index < colours[axis].extent; ++index)
        numbers.push_back(static_cast<std::int32_t>(count * colours[axis].of(index)));
      std::vector<Index> shape(axis + 1, 1);
      shape[0] = colours[axis].extent;
      painted_ += Tensor<std::int32_t, Exec>(local_slab_of(
          call_, block.partition.get(), raw_of(tensor<std::int32_t, Exec>(Shape(shape), numbers))));
    }
    return static_cast<std::int32_t>(count);
  }

  const char* call_;
  Values indicator_;
  Tensor<std::int32_t, Exec> painted_;
};

}  // namespace

template <class T, class Exec>
Tensor<T, Exec> Assembly<T, Exec>::diagonal_of(const char* call, const OperatorHandle& op) {
  require_same_shape(call, op->domain->shape, op->range->shape);
  Prober<T, Exec> prober(call, op);
  const Tensor<T, Exec> diagonal(ErasedElement::zero(op->domain).values);
  prober.run(true, [&](const ProbedBlock& block, const Colours& /*colours*/, std::int32_t colour) {
    const auto own = prober.part_of(diagonal, block);
    prober.select(colour, prober.part_of(prober.image, block), own, own);
  });
  return diagonal;
}

template <class T, class Exec>
CsrMatrix<T, Exec> Assembly<T, Exec>::matrix_of(const char* call, const OperatorHandle& op) {
  for (const auto& space : {op->domain, op->range}) require_whole(call, space->partition.get());
  Prober<T, Exec> prober(call, op);
  if (op->domain->is_complex() && !is_complex_linear(*prober.op))
    refuse(call, "the operator is linear only over the real numbers, so it has no complex matrix");

  std::vector<Tensor<Index, Exec>> rows{empty<Index, Exec>(0)};
  std::vector<Tensor<Index, Exec>> columns = rows;
  std::vector<Tensor<T, Exec>> values{empty<T, Exec>(0)};
  const std::vector<ProbedBlock> targets = prober.probing.blocks_of(*op->range);
  prober.run(false, [&](const ProbedBlock& block, const Colours& colours, std::int32_t colour) {
    for (const ProbedBlock& target : targets) {
      if (target.shape != block.shape) continue;
      const auto places = flatnonzero(prober.part_of(prober.image, target));
      const Index count = places.size();
      launch_tasks<Exec>(call, count, 32,
                         WriteTriplet<T>{colours, block.shape.rank(), colour, target.start,
                                         block.start, places.data(), prober.image.data(),
                                         rows.emplace_back(empty<Index, Exec>(count)).data(),
                                         columns.emplace_back(empty<Index, Exec>(count)).data(),
                                         values.emplace_back(empty<T, Exec>(count)).data()});
    }
  });
  const auto joined = [](auto& pieces) { return concatenate(std::exchange(pieces, {})); };
  return CsrConversions<T, Exec>::from_triplets(call,
                                                {op->range->shape.size(), op->domain->shape.size()},
                                                joined(rows), joined(columns), joined(values));
}

#define TENSPACE_INSTANTIATE(T, Exec) template struct Assembly<T, Exec>;
#include "core/instantiate_for_scalars.inc"

}  // namespace tenspace::detail
