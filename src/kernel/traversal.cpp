#include <algorithm>
#include <cstdint>
#include <limits>

#include <tenspace/backends/host.hpp>
#include <tenspace/kernel/source.hpp>
#include <tenspace/kernel/traversal.hpp>

namespace tenspace::detail {
namespace {

constexpr int innermost_loop = max_rank - 1;

Traversal without_loops(const Window& window) {
  Traversal traversal{window};
  traversal.extents.fill(1);
  traversal.axes.fill(-1);
  return traversal;
}

void add_outer_loop(Traversal& traversal, int axis) {
  const int loop = innermost_loop - traversal.loop_count++;
  traversal.extents[loop] = traversal.window.shape[axis];
  traversal.axes[loop] = axis;
}

void find_fast_paths(Traversal& traversal, std::span<const Operand> operands, int packet_width) {
  constexpr Index limit = std::numeric_limits<std::int32_t>::max();
  traversal.has_unit_stride = traversal.is_aligned = true;
  traversal.fits_32_bits = traversal.size() <= limit;
  for (const Operand& operand : operands) {
    const RawTensor& array = *operand.array;
    const auto address = static_cast<Index>(reinterpret_cast<std::uintptr_t>(array.data));
    Index misalignment = (address + traversal.start(array) * array.entry_bytes) &
                         (array.entry_bytes * packet_width - 1);
    Index reach = 0;
    for (int loop = max_rank - traversal.loop_count; loop < max_rank; ++loop) {
      const Index stride = traversal.stride(array, loop);
      reach += std::abs(stride) * (traversal.extents[loop] - 1);
      if (loop < innermost_loop) {
        misalignment |= stride & (packet_width - 1);
      } else if (stride != 1) {
        traversal.has_unit_stride = false;
      }
    }
    if (misalignment != 0) traversal.is_aligned = false;
    if (reach > limit) traversal.fits_32_bits = false;
  }
  if (!traversal.has_unit_stride) traversal.is_aligned = false;
}

struct Rows {
  const Traversal& traversal;
  RowFunction function;
  const void* context;
};

void visit_chunk(const void* context, Index chunk) {
  const auto& rows = *static_cast<const Rows*>(context);
  const auto& extents = rows.traversal.extents;
  std::array<Index, max_rank> index{};
  Index flat = chunk * host::chunk_entries;
  Index left = std::min(host::chunk_entries, rows.traversal.size() - flat);
  for (int loop = innermost_loop; flat > 0; --loop) {
    index[loop] = flat % extents[loop];
    flat /= extents[loop];
  }
  while (true) {
    const Index begin = index[innermost_loop];
    const Index count = std::min(left, extents[innermost_loop] - begin);
    rows.function(rows.context, index.data(), begin, begin + count, chunk);
    left -= count;
    if (left == 0) return;
    index[innermost_loop] = 0;
    for (int loop = innermost_loop - 1; ++index[loop] == extents[loop]; --loop) index[loop] = 0;
  }
}

}  // namespace

Index Traversal::start(const RawTensor& array) const {
  const int rank = window.shape.rank();
  Index offset = 0;
  for (int axis = 0; axis < rank; ++axis) {
    offset += window.origin[axis] * array.broadcast_stride(axis, rank);
  }
  return offset;
}

Traversal plan_entrywise(const Window& window, std::span<const Operand> operands,
                         int packet_width) {
  const int rank = window.shape.rank();
  std::array<int, max_rank> storage{};
  std::size_t count = 0;
  for (int axis = rank - 1; axis >= 0; --axis) {
    if (window.shape[axis] != 1) storage[count++] = axis;
  }
  const std::span axes(storage.data(), count);  // innermost first

  // The first operand that is not broadcast sets the order: the output, where there is one.
  const auto leader = std::find_if(operands.begin(), operands.end(), [&](const Operand& operand) {
    return std::all_of(axes.begin(), axes.end(),
                       [&](int axis) { return operand.array->broadcast_stride(axis, rank) != 0; });
  });
  if (leader != operands.end()) {
    const auto is_denser = [&](int a, int b) {
      return std::abs(leader->array->broadcast_stride(a, rank)) <
             std::abs(leader->array->broadcast_stride(b, rank));
    };
    for (auto next = axes.begin(); next != axes.end(); ++next) {  // stable, and allocates nothing
      std::rotate(std::upper_bound(axes.begin(), next, *next, is_denser), next, next + 1);
    }
  }

  Traversal traversal = without_loops(window);
  for (const int axis : axes) {
    const int loop = max_rank - traversal.loop_count;
    const auto continues_loop = [&](const Operand& operand) {
      return operand.array->broadcast_stride(axis, rank) ==
             traversal.stride(*operand.array, loop) * traversal.extents[loop];
    };
    if (loop < max_rank && std::all_of(operands.begin(), operands.end(), continues_loop)) {
      traversal.extents[loop] *= window.shape[axis];
    } else {
      add_outer_loop(traversal, axis);
    }
  }
  find_fast_paths(traversal, operands, packet_width);
  return traversal;
}

Traversal plan_stencil(const Window& window, std::span<const Operand> operands, int packet_width) {
  Traversal traversal = without_loops(window);
  for (int axis = window.shape.rank() - 1; axis >= 0; --axis) add_outer_loop(traversal, axis);
  find_fast_paths(traversal, operands, packet_width);
  return traversal;
}

Index chunk_count(const Traversal& traversal) {
  return divide_up(traversal.size(), host::chunk_entries);
}

template <class Exec>
void for_each_row(const char* label, const Traversal& traversal, RowFunction function,
                  const void* context) {
  const Rows rows{traversal, function, context};
  host::run_chunks<Exec>(label, chunk_count(traversal), visit_chunk, &rows);
}

#define TENSPACE_INSTANTIATE(Exec) \
  template void for_each_row<Exec>(const char*, const Traversal&, RowFunction, const void*);
TENSPACE_FOR_EACH_HOST_BACKEND(TENSPACE_INSTANTIATE)
#undef TENSPACE_INSTANTIATE

}  // namespace tenspace::detail
