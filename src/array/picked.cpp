// Gathers and plain scatters only move bytes, so they are compiled once for each size of entry.

#include <tenspace/array/indexing/advanced.hpp>

#include "array/entry_bits.hpp"

namespace tenspace::detail {
namespace {

enum class Picking { gather, scatter };

/// Copies between picked entries and values on a CPU. The operands are the array that is written,
/// the one that is read, the indices and the places. A row with one index is one copy.
template <class Bits, Picking Way>
void copy_picked(const RowBlock& block, AxisOffset offset) {
  const Index columns = block.columns;
  const auto copy = [](Bits* entries, Bits* values, Index count) {
    constexpr bool gathers = Way == Picking::gather;
    std::memcpy(gathers ? values : entries, gathers ? entries : values, count * sizeof(Bits));
  };
  for (Index row = 0; row < block.rows; ++row) {
    const BlockOperand* next = block.operands;
    const RowBinder binder{next, row};
    const auto written = binder.accessor<Bits>({});
    const auto read = binder.accessor<Bits>({});
    const auto indices = binder.accessor<const Index>({});
    const auto places = binder.counter({});
    const auto& [base, values] =
        Way == Picking::gather ? std::pair(read.data, written) : std::pair(written.data, read);
    const Index step = values.offset.strides[0];
    const auto entry = [&, first = base](Index column) {
      const auto point = in_row<any_stride>(column);
      return first + offset(indices(point)) + places(point);
    };
    if (columns >= host::short_row && indices.offset.strides[0] == 0 &&
        places.offset.strides[0] == 1 && step == 1) {
      copy(entry(0), values.data, columns);
    } else {
      for (Index k = 0; k < columns; ++k) copy(entry(k), values.data + k * step, 1);
    }
  }
}

template <Picking Way, class Exec>
void copy_on_host(const char* call, const AdvancedIndex<Exec>& picks, const RawTensor& values) {
  if (picks.shape().size() == 0) return;
  const auto indices = picks.broadcastable_indices();
  std::array<Operand, 4> operands{
      {{&values}, {&picks.base, Use::anywhere}, {&raw_of(indices)}, {&picks.layout, Use::nowhere}}};
  if (Way == Picking::scatter) std::swap(operands[0], operands[1]);
  with_bits_of(values, [&]<class Bits>(Bits /*type*/) {
    const auto kernel = [&](const RowBlock& block, auto... /*part*/) {
      copy_picked<Bits, Way>(block, picks.offset);
    };
    if (Way == Picking::scatter && !picks.are_distinct) {
      return run_parts<Exec>(call, picks.shape(), operands, 1, kernel);
    }
    acquire<Exec>(operands, 1);
    Traversal traversal = plan_entrywise({picks.shape()}, operands, 1);
    Tiling(traversal, operands, 0, Columns::strided).run<Exec>(call, kernel);
  });
}

}  // namespace

template <class Exec>
RawTensor gather_entries(const char* call, const AdvancedIndex<Exec>& picks) {
  RawTensor values = allocate<Exec>(picks.shape(), picks.base.entry_bytes);
  if constexpr (is_host<Exec>) {
    copy_on_host<Picking::gather>(call, picks, values);
  } else {
    with_bits_of(values, [&]<class Bits>(Bits /*type*/) {
      const auto loads = pointwise(call, GatherEntry{picks.offset}, Table<Bits, Exec>{picks.base},
                                   picks.broadcastable_indices(), Positions(picks.layout));
      assign<Exec>(call, loads, Outputs<Bits>{{&values}});
    });
  }
  return values;
}

template <class Exec>
void scatter_on_host(const char* call, const AdvancedIndex<Exec>& picks, const RawTensor& values) {
  copy_on_host<Picking::scatter>(call, picks, values);
}

#define TENSPACE_INSTANTIATE(Exec) \
  template RawTensor gather_entries(const char*, const AdvancedIndex<Exec>&);
TENSPACE_FOR_EACH_BACKEND(TENSPACE_INSTANTIATE)
#undef TENSPACE_INSTANTIATE

#define TENSPACE_INSTANTIATE(Exec) \
  template void scatter_on_host(const char*, const AdvancedIndex<Exec>&, const RawTensor&);
TENSPACE_FOR_EACH_HOST_BACKEND(TENSPACE_INSTANTIATE)
#undef TENSPACE_INSTANTIATE

}  // namespace tenspace::detail
