#include "fusion/simplify.hpp"

#include <algorithm>
#include <map>

#include "core/partition.hpp"

namespace tenspace::detail::fusion {
namespace {

/// More slices than this would not fit one kernel anyway.
constexpr Index max_slices = 16;

/// Whether `stage` is a few slices on one of `grids`, and no tap reaches from one to the next.
bool is_stack_on(const std::vector<Grid>& grids, const Stage& stage) {
  int least_rank = stage.grid.partition ? stage.grid.partition->trailing_axes + 1 : 1;
  for (const Sum& sum : stage.inputs) least_rank = std::max(least_rank, shifted_rank(sum));
  Index slices = 1;
  for (Grid grid = stage.grid; grid.shape.rank() > least_rank;) {
    slices *= grid.shape[0];
    grid = grid.sliced();
    if (slices <= max_slices && std::ranges::find(grids, grid) != grids.end()) return true;
  }
  return false;
}

void unstack(const std::vector<Grid>& grids, Stage stage, std::vector<Stage>& stages) {
  if (!is_stack_on(grids, stage)) return stages.push_back(std::move(stage));
  for (Index k = 0; k < stage.grid.shape[0]; ++k) {
    Stage slice = stage;
    slice.grid = stage.grid.sliced();
    for (Sum& sum : slice.inputs) sum = sliced(std::move(sum), stage.grid, k);
    for (Stage::Output& output : slice.outputs)
      output.plane = output.plane.sliced(stage.grid.shape[0], k);
    unstack(grids, std::move(slice), stages);
  }
}

void unstack(Dataflow& flow) {
  std::vector<Grid> grids;
  for (const Stage& stage : flow.stages) {
    if (std::ranges::find(grids, stage.grid) == grids.end()) grids.push_back(stage.grid);
  }
  if (grids.size() < 2) return;
  for (Stage& stage : std::exchange(flow.stages, {})) unstack(grids, std::move(stage), flow.stages);
}

void coalesce_copies(Dataflow& flow) {
  std::map<Plane, int> reads;
  std::vector<unsigned> ranks(flow.arrays.size());  // bit mask of the ranks each is used at
  for (const Stage& stage : flow.stages) {
    stage.each_read([&](const Read& read) {
      ++reads[read.plane], ranks[read.plane.array] |= 1U << read.plane.rank;
    });
    for (const auto& [plane, gain] : stage.outputs) ranks[plane.array] |= 1U << plane.rank;
  }

  std::map<Plane, Stage::Output*> writers;
  std::map<Plane, Plane> renamed;
  std::vector<bool> is_folded;
  for (Stage& stage : flow.stages) {
    Stage::Output* source = nullptr;
    if (stage.leaf == Leaf::copy && is_multiple(stage.inputs[0])) {
      const Tap& tap = stage.inputs[0][0];
      const Plane& plane = tap.reads[0].plane;
      const auto writer = writers.find(plane);
      if (writer != writers.end() && !flow.has_memory(plane) &&
          ranks[plane.array] == 1U << plane.rank &&
          (tap.coefficient.is(1) || (reads[plane] == 1 && writer->second->gain.is(1)))) {
        source = writer->second;
        *source = {stage.outputs[0].plane, source->gain * tap.coefficient};
        reads[source->plane] += reads[plane] - 1;
        renamed.emplace(plane, source->plane);
        writers.erase(writer);
      }
    }
    is_folded.push_back(source != nullptr);
    for (Stage::Output& output : stage.outputs)
      writers[output.plane] = source != nullptr ? source : &output;
  }

  std::size_t next = 0;
  for (Stage& stage : std::exchange(flow.stages, {})) {
    if (is_folded[next++]) continue;
    for (Sum& sum : stage.inputs) {
      for (Tap& tap : sum) {
        for (Read& read : tap.reads) {
          while (renamed.contains(read.plane)) read.plane = renamed.at(read.plane);
        }
      }
    }
    flow.stages.push_back(std::move(stage));
  }
}

}  // namespace

void simplify(Dataflow& flow) {
  unstack(flow);
  coalesce_copies(flow);
}

}  // namespace tenspace::detail::fusion
