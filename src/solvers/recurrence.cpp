#include "solvers/recurrence.hpp"

#include <algorithm>

namespace tenspace::detail {
namespace {

using fusion::launch_bound_entries;

/// A graph holds an even number of iterations, so that the double buffers end where they began, and
/// repays its recording in long runs only.
constexpr Index iterations_per_graph = 16;
constexpr Index iterations_worth_a_graph = 256;

std::vector<RawTensor> values_of(const std::vector<ErasedElement>& elements) {
  std::vector<RawTensor> all;
  for (const ErasedElement& element : elements) all.push_back(element.values);
  return all;
}

}  // namespace

Iterates::Iterates(std::vector<ErasedElement> start) : now(std::move(start)) {
  for (const ErasedElement& element : now) previous.push_back(ErasedElement::empty(element.space));
}

Index Recurrence::take_iterations(Index allowed, Index usual) {
  if (!single_) {  // the first run shows whether it has variables, and takes its memory
    single_.emplace(solver_, definition(1));
    allowed = 1;
  }
  if (usual > 1 && block_size_ == 0) choose_blocking(usual);

  if (blocked_ && allowed >= block_size_) return run(*blocked_, block_size_), block_size_;
  if (!suits_graph(allowed)) return run(*single_, 1), 1;

  std::function<void()>& graph = graphs_[iterates_.now[0].values.data];
  if (!graph) {
    graph = fusion::Engine::of(*iterates_.now[0].space).recorded([&] {
      for (Index k = 0; k < iterations_per_graph; ++k) run(*single_, 1);
    });
  }
  graph();
  return iterations_per_graph;
}

void Recurrence::transfer_iterates(Archive& archive,
                                   const std::vector<ErasedSpace::Handle>& spaces) {
  archive.arrays(iterates_.now, spaces);
  if (archive.is_reading()) iterates_ = Iterates(iterates_.now);
}

fusion::Program::Definition Recurrence::definition(int count) const {
  return [this, count](fusion::Trace& trace) {
    Fields fields;
    for (const ErasedElement& element : iterates_.now)
      fields.push_back(trace.input(*element.space));
    for (int iteration = 0; iteration < count; ++iteration) {
      fields = step(fields);
      for (Field& field : fields) field = held(field);  // so they round as if they were stored
    }
    for (std::size_t k = 0; k < fields.size(); ++k)
      trace.output(*iterates_.now[k].space, fields[k]);
  };
}

void Recurrence::run(const fusion::Program& program, int count) {
  variables_.clear();
  for (int iteration = 0; iteration < count; ++iteration) next_variables(variables_);
  program.run(values_of(iterates_.now), values_of(iterates_.previous), variables_);
  std::swap(iterates_.now, iterates_.previous);
}

void Recurrence::choose_blocking(Index most) {
  const ErasedSpace& space = *iterates_.now[0].space;
  const auto time_of = [](const fusion::Program& program, int count) {
    return program.estimated_time() / count;
  };
  const int widest = is_local() ? fusion::Engine::of(space).tuning.max_iterations : 1;
  block_size_ = 1;
  for (auto count = static_cast<int>(std::min<Index>(widest, most)); count > 1; --count) {
    auto program = fusion::Program::in_one_pass(solver_, definition(count));
    if (!program ||
        time_of(*program, count) >= time_of(blocked_ ? *blocked_ : *single_, block_size_))
      continue;
    blocked_ = std::move(program);
    block_size_ = count;
    if (space.shape.size() <= launch_bound_entries) return;
  }
}

bool Recurrence::suits_graph(Index most) const {
  const auto is_partitioned = [](const ErasedElement& element) {
    return element.space->partition != nullptr;
  };
  const ErasedSpace& space = *iterates_.now[0].space;
  return most >= iterations_per_graph && max_iterations_ >= iterations_worth_a_graph &&
         variables_.empty() && is_local() && space.shape.size() <= launch_bound_entries &&
         fusion::Engine::of(space).has_launch_overhead() &&
         std::ranges::none_of(iterates_.now, is_partitioned);
}

}  // namespace tenspace::detail
