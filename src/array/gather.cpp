// Gathers only move bytes, so they are compiled once for each size of entry.

#include <tenspace/array/indexing/advanced.hpp>

namespace tenspace::detail {
namespace {

/// The operands are the output, the indices and the places. A row with one index is one copy.
template <class Bits>
struct GatherRows {
  const Bits* base;
  AxisOffset offset;

  void operator()(const RowBlock& block) const {
    const GatherRows local = *this;  // which no store can alias
    const Index columns = block.columns;
    for (Index row = 0; row < block.rows; ++row) {
      const BlockOperand* next = block.operands;
      const RowBinder binder{next, row};
      const auto out = binder.accessor<Bits>({});
      binder.table<Bits>({});
      const auto indices = binder.accessor<const Index>({});
      const auto places = binder.counter({});
      const auto source = [&](Index column) {
        const auto point = in_row<any_stride>(column);
        return local.base + local.offset(indices(point)) + places(point);
      };
      if (columns >= host::short_row && indices.offset.strides[0] == 0 &&
          places.offset.strides[0] == 1 && out.offset.strides[0] == 1) {
        std::memcpy(out.data, source(0), columns * sizeof(Bits));
      } else {
        for (Index k = 0; k < columns; ++k) out.data[k * out.offset.strides[0]] = *source(k);
      }
    }
  }
};

template <class Bits, class Exec>
RawTensor gather_bits(const char* call, const AdvancedIndex<Exec>& picks) {
  const auto loads = pointwise(call, GatherEntry{picks.offset}, Table<Bits, Exec>{picks.base},
                               picks.broadcastable_indices(), Positions(picks.layout));
  if constexpr (is_host<Exec>) {
    RawTensor values = allocate<Exec>(loads.shape(), sizeof(Bits));
    map_blocks<Exec>(call, operands_of(call, loads, Outputs<Bits>{{&values}}), 1, Columns::strided,
                     GatherRows<Bits>{picks.base.template entries<const Bits>(), picks.offset});
    return values;
  } else {
    return raw_of(evaluated(call, loads));
  }
}

}  // namespace

template <class Exec>
RawTensor gather_entries(const char* call, const AdvancedIndex<Exec>& picks) {
  constexpr std::array by_power_of_two{gather_bits<bits_t<1>, Exec>, gather_bits<bits_t<2>, Exec>,
                                       gather_bits<bits_t<4>, Exec>, gather_bits<bits_t<8>, Exec>,
                                       gather_bits<bits_t<16>, Exec>};
  return by_power_of_two.at(std::countr_zero<unsigned>(picks.base.entry_bytes))(call, picks);
}

#define TENSPACE_INSTANTIATE(Exec) \
  template RawTensor gather_entries(const char*, const AdvancedIndex<Exec>&);
TENSPACE_FOR_EACH_BACKEND(TENSPACE_INSTANTIATE)
#undef TENSPACE_INSTANTIATE

}  // namespace tenspace::detail
