#include <tenspace/kernel/detail/cpu/lines.hpp>
#include <tenspace/kernel/detail/cpu/tuning.hpp>
#include <tenspace/kernel/detail/lines.hpp>

#include "core/chunks.hpp"
#include "kernel/loops.hpp"

namespace tenspace::detail {
namespace {

/// Shorter lines are not worth following through memory.
constexpr Index short_line = 16;

AxisList among(AxisList axes, AxisSet wanted) {
  AxisList result;
  for (const int axis : axes) {
    if (wanted[axis]) result.push_back(axis);
  }
  return result;
}

/// Of the loops that `axes` merge into, takes the innermost if that is long, else the longest.
void choose_line(LineCut& cut, const Shape& shape, std::span<const Operand> operands,
                 AxisList axes) {
  Traversal loops = without_loops({shape});
  add_merged_loops(loops, axes, operands);
  int chosen = innermost_loop;
  if (loops.extents[chosen] < short_line) {
    chosen = static_cast<int>(std::max_element(loops.extents.begin(), loops.extents.end()) -
                              loops.extents.begin());
  }
  const int* axis = std::find(axes.begin(), axes.end(), loops.axes[chosen]);
  for (; cut.length < loops.extents[chosen]; ++axis) {
    cut.axes[*axis] = true;
    cut.length *= shape[*axis];
  }
}

/// `units` of work become about `wanted`, in pieces that are multiples of `grain`.
void cut_pieces(LineCut& cut, Index units, Index wanted, Index grain) {
  const Index even_length = divide_up(cut.length, divide_up(wanted, units));
  cut.piece_length = divide_up(even_length, grain) * grain;
  cut.pieces = divide_up(cut.length, cut.piece_length);
}

void share_among_teams(LineCut& cut, const LineNeeds& needs, Index neighbours) {
  const auto power_of_two = [](Index at_most) {
    return static_cast<Index>(std::bit_floor<std::uint64_t>(std::max<Index>(at_most, 1)));
  };
  const Index side_by_side =
      cut.runs_along_memory ? 1
                            : std::min(power_of_two(2 * neighbours - 1), gpu::lines_side_by_side);
  const Index useful = power_of_two(2 * cut.length / needs.entries_per_thread - 1);
  if (!needs.is_sequential) {
    cut.threads_per_line =
        static_cast<int>(std::min(power_of_two(needs.team_size / side_by_side), useful));
  }
  cut.lines_per_team = needs.team_size / cut.threads_per_line;
  while (cut.runs_along_memory && cut.threads_per_line > gpu::warp_size &&
         cut.length < Index{cut.threads_per_line} * needs.ample_entries &&
         cut.teams() >= 2 * needs.enough_teams) {
    cut.threads_per_line /= 2;
    cut.lines_per_team *= 2;
  }
  if (!needs.is_sequential && cut.teams() < needs.enough_teams) {
    const Index grain = Index{cut.threads_per_line} * needs.entries_per_thread;
    cut_pieces(cut, cut.teams(), gpu::wanted_line_teams, grain);
  }
}

void share_among_chunks(LineCut& cut, const LineNeeds& needs, Index neighbours) {
  if (cut.length < short_line) cut.runs_along_memory = false;
  if (neighbours == 1) cut.runs_along_memory = true;
  const Index width = cut.runs_along_memory ? 1 : std::min(neighbours, host::lines_side_by_side);
  const Index blocks = divide_up(cut.count, width);
  if (!needs.is_sequential && blocks < host::enough_line_chunks) {
    cut_pieces(cut, blocks, host::wanted_line_chunks, divide_up(host::chunk_entries, width));
  }
}

}  // namespace

Shape LineCut::totals_shape(const Shape& shape) const {
  return with_extent(reduced_shape(shape, axes, keepdims), piece_axis(), pieces);
}

LineCut cut_lines(const Shape& shape, std::span<const Operand> operands, AxisSet axes,
                  const LineNeeds& needs) {
  AxisList order = in_memory_order(shape, operands);
  LineCut cut;
  choose_line(cut, shape, operands, among(order, axes));
  if (cut.axes.none()) cut.axes[std::countr_zero(axes.to_ulong())] = true;  // all are 1 long
  cut.count = shape.size() / cut.length;
  cut.piece_length = cut.length;
  cut.runs_along_memory = order.begin() == order.end() || cut.axes[*order.begin()];

  Traversal others = without_loops({shape});
  add_merged_loops(others, among(order, ~cut.axes), operands);
  (needs.team_size > 0 ? share_among_teams : share_among_chunks)(cut, needs,
                                                                 others.extents[innermost_loop]);
  return cut;
}

Traversal plan_lines(const Shape& shape, std::span<const Operand> operands, const LineCut& cut,
                     bool walks_across, int packet_width) {
  AxisList order = in_memory_order(shape, operands);
  Traversal traversal = without_loops({shape});
  add_outer_loop(traversal, cut.length > 1 ? *among(order, cut.axes).begin() : cut.piece_axis());
  traversal.extents[innermost_loop] = cut.length;
  add_merged_loops(traversal, among(order, ~cut.axes), operands);
  if (walks_across) swap_loops(traversal, innermost_loop, innermost_loop - 1);
  find_fast_paths(traversal, operands, packet_width);
  return traversal;
}

template <class Exec>
void run_bundles(const char* label, const Shape& shape, std::span<const Operand> operands,
                 int output_count, Columns columns, const LineCut& cut, const PieceLayout& pieces,
                 FunctionRef<const LineBundle&> kernel) {
  Traversal traversal = plan_lines(shape, operands, cut, !cut.runs_along_memory);
  const int along = cut.runs_along_memory ? innermost_loop : innermost_loop - 1;
  const int across = cut.runs_along_memory ? innermost_loop - 1 : innermost_loop;
  if (cut.length < short_line && traversal.extents[across] < short_line) {
    // Packing a bundle of many lines costs less than starting many small ones.
    const auto outer = std::span(traversal.extents).first(innermost_loop - 1);
    const auto longest = std::ranges::max_element(outer);
    if (*longest >= short_line) {
      swap_loops(traversal, across, static_cast<int>(longest - outer.begin()));
      find_fast_paths(traversal, operands, 1);
    }
  }
  const BlockWalker walker{traversal, operands, output_count, columns, false, host::chunk_entries};
  const Strides places = traversal.place(pieces.first_pieces).strides;

  std::array<Index, max_rank> sides{};
  sides.fill(1);
  sides[along] = cut.piece_length;
  sides[across] = cut.runs_along_memory ? std::clamp<Index>(host::chunk_entries / cut.piece_length,
                                                            1, host::lines_side_by_side)
                                        : host::lines_side_by_side;
  std::array<Index, max_rank> counts = traversal.extents;
  for (const int loop : {along, across}) counts[loop] = divide_up(counts[loop], sides[loop]);
  Index total = 1;
  for (const Index count : counts) total *= count;

  const Index per_chunk = divide_up(host::chunk_entries, divide_up(traversal.size(), total));
  host::run_chunks<Exec>(label, divide_up(total, per_chunk), [&](Index chunk) {
    for (Index number = chunk * per_chunk; number < std::min((chunk + 1) * per_chunk, total);
         ++number) {
      Box box{{}, sides};
      Index place = 0;
      for (Index rest = number, loop = innermost_loop; rest > 0; rest /= counts[loop--]) {
        box.corner[loop] = rest % counts[loop] * sides[loop];
        place += box.corner[loop] * places[loop];
      }
      for (const int loop : {along, across}) {
        box.extents[loop] = std::min(sides[loop], traversal.extents[loop] - box.corner[loop]);
      }
      const Index piece = box.corner[along] / cut.piece_length;
      kernel({walker, box, piece, box.extents[across], place + piece * pieces.piece_stride,
              places[across]});
    }
  });
}

#define TENSPACE_INSTANTIATE(Exec)                                                          \
  template void run_bundles<Exec>(const char*, const Shape&, std::span<const Operand>, int, \
                                  Columns, const LineCut&, const PieceLayout&,              \
                                  FunctionRef<const LineBundle&>);
TENSPACE_FOR_EACH_HOST_BACKEND(TENSPACE_INSTANTIATE)
#undef TENSPACE_INSTANTIATE

}  // namespace tenspace::detail
