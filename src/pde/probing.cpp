#include "pde/probing.hpp"

#include <map>

#include "core/partition.hpp"
#include "operators/dataflow_of.hpp"

namespace tenspace::detail {

Probing::Probing(const char* call, const OperatorNode& op) {
  const fusion::Dataflow flow = dataflow_of(op);
  if (!flow.calls.empty()) {
    refuse(call,
           "the operator is not local, so its entries are unknown; it has a matrix, a transform or "
           "a function of yours among its parts");
  }

  // The lowest and the highest shift at which each array reads the argument, on each axis.
  using Shifts = std::array<std::pair<Index, Index>, max_rank>;
  std::map<int, Shifts> of_arrays;
  const auto widen = [](Shifts& own, const Shifts& more) {
    for (int axis = 0; axis < max_rank; ++axis)
      own[axis] = {std::min(own[axis].first, more[axis].first),
                   std::max(own[axis].second, more[axis].second)};
  };
  for (const fusion::Stage& stage : flow.stages) {
    grids_.push_back(stage.grid.shape);
    Shifts own{};
    stage.each_read([&](const fusion::Read& read) {
      Shifts moved = of_arrays[read.plane.array];
      for (const fusion::Offset& offset : read.at) {
        moved[offset.axis].first += offset.shift, moved[offset.axis].second += offset.shift;
        is_periodic_[offset.axis] |= !offset.is_bounded();
      }
      widen(own, moved);
    });
    for (const fusion::Stage::Output& output : stage.outputs)
      widen(of_arrays[output.plane.array], own);
    for (int axis = 0; axis < max_rank; ++axis)
      reaches_[axis] = std::max({reaches_[axis], -own[axis].first, own[axis].second});
  }
}

std::vector<ProbedBlock> Probing::blocks_of(const ErasedSpace& space) const {
  std::vector<ProbedBlock> blocks;
  add_blocks(space, blocks);
  return blocks;
}

// A stage on a slice of an array may take any other slice as its input.
void Probing::add_blocks(const ErasedSpace& space, std::vector<ProbedBlock>& blocks) const {
  for (Index k = 0; space.is_ragged && k < space.part_count; ++k)
    add_blocks(*space.part(k), blocks);
  if (space.is_ragged || space.shape.size() == 0) return;
  const auto last_axes = [&](int rank) { return Shape(std::span(space.shape.end() - rank, rank)); };
  int rank = space.partition ? space.partition->trailing_axes + 1 : 0;
  while (rank < space.shape.rank() && std::ranges::find(grids_, last_axes(rank)) == grids_.end())
    ++rank;
  for (Index k = 0; k < space.shape.size() / last_axes(rank).size(); ++k)
    blocks.push_back({blocks.empty() ? 0 : blocks.back().start + blocks.back().held().size(),
                      last_axes(rank), space.partition});
}

Vector<AxisColours, max_rank> Probing::colours_of(const ProbedBlock& block,
                                                  bool is_for_diagonal) const {
  Vector<AxisColours, max_rank> colours{};
  for (int axis = 0; axis < block.shape.rank(); ++axis) {
    const Index reach = reaches_[axis];
    colours[axis] = {block.shape[-1 - axis], reach, (is_for_diagonal ? reach : 2 * reach) + 1,
                     is_periodic_[axis]};
  }
  return colours;
}

}  // namespace tenspace::detail
