#include "fusion/schedule.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <stdexcept>

namespace tenspace::detail::fusion {
namespace {

/// At this tile efficiency or above, one fused kernel is faster than any two.
constexpr double efficiency_to_always_fuse = 0.75;

/// Below this tile efficiency, spilling to a temporary array beats recomputing the halo.
constexpr double efficiency_to_spill = 0.25;

class Scheduler {
 public:
  explicit Scheduler(Dataflow& flow) : flow_(flow), writers_of_array_(flow.arrays.size()) {
    for (Stage& stage : flow.stages) add_node(std::move(stage));
  }

  std::vector<Step> run() {
    std::size_t calls = 0;
    for (const Group& group : groups()) {
      while (calls < group.level.calls) steps_.emplace_back(flow_.calls[calls++]);
      if (!emit_if_fits(group.roots, efficiency_to_always_fuse)) emit_by_components(group.roots);
    }
    while (calls < flow_.calls.size()) steps_.emplace_back(flow_.calls[calls++]);
    return std::move(steps_);
  }

  std::optional<std::vector<Step>> run_in_one_pass() {
    for (const Group& group : groups()) {
      if (group.level.passes > 0 || !emit_if_fits(group.roots, efficiency_to_spill)) return {};
    }
    return std::move(steps_);
  }

 private:
  /// A stage's dependency level: the calls, and then the passes on other grids, that must precede
  /// it.
  struct Level {
    std::size_t calls = 0;
    int passes = 0;

    auto operator<=>(const Level&) const = default;  // NOLINT(modernize-use-nullptr)
  };

  struct Node {
    Stage stage;
    Level level;
    int parent;  ///< in a union-find forest of the graph's connected components
  };

  /// A fusion group: stages that may share a kernel, and whose results go to memory or to a total.
  struct Group {
    Level level;
    Grid grid;
    std::vector<int> roots;
  };

  using Roots = std::vector<int>;

  int add_node(Stage stage) {
    const int index = static_cast<int>(nodes_.size());
    Level level;
    stage.each_read([&](const Read& read) { level = std::max(level, level_of(read.plane)); });
    int parent = index;
    stage.each_read([&](const Read& read) {
      if (const auto writer = pending_writer(read.plane)) {
        const auto [first, second] = std::minmax({parent, component_of(*writer)});
        if (second != index) nodes_[second].parent = first;
        parent = first;
      }
    });
    writers_of_array_.resize(flow_.arrays.size());
    for (const auto& [plane, gain] : stage.outputs) {
      writers_[plane] = index;
      writers_of_array_[plane.array].push_back(index);
    }
    nodes_.push_back({std::move(stage), level, parent});
    return index;
  }

  /// The first stage that is connected to this one.
  int component_of(int index) const {
    while (nodes_[index].parent != index) index = nodes_[index].parent;
    return index;
  }

  Level level_of(const Plane& plane) {
    if (const auto writer = writers_.find(plane); writer != writers_.end())
      return nodes_[writer->second].level;
    Level level;
    for (const int writer : writers_of_array_[plane.array]) {  // of other slices, or of the whole
      flow_.keep_in_memory(plane);
      level = std::max(level, {nodes_[writer].level.calls, nodes_[writer].level.passes + 1});
    }
    const Address address = flow_.address_of(plane);
    for (std::size_t k = 0; k < flow_.calls.size(); ++k) {
      const Call::Operand& output = flow_.calls[k].output;
      if (output.address.storage != address.storage) continue;
      level = std::max(level, {k + 1, 0});
    }
    return level;
  }

  std::vector<Group> groups() const {
    std::vector<Group> all;
    for (int index = 0; index < std::ssize(nodes_); ++index) {
      const Stage& stage = nodes_[index].stage;
      const Level level = nodes_[index].level;
      if (stage.leaf != Leaf::dot && !has_unstored(stage)) continue;
      const auto is_its_group = [&](const Group& group) {
        return group.level == level && group.grid == stage.grid;
      };
      const auto found = std::ranges::find_if(all, is_its_group);
      (found != all.end() ? *found : all.emplace_back(Group{level, stage.grid, {}}))
          .roots.push_back(index);
    }
    std::ranges::stable_sort(all, {}, &Group::level);
    return all;
  }

  bool is_unstored(const Plane& plane) const {
    return flow_.has_memory(plane) && !stored_.contains(plane);
  }

  bool has_unstored(const Stage& stage) const {
    return std::ranges::any_of(
        stage.outputs, [&](const Stage::Output& output) { return is_unstored(output.plane); });
  }

  /// The stage that must compute `plane`, unless that is in memory by now.
  std::optional<int> pending_writer(const Plane& plane) const {
    const auto writer = writers_.find(plane);
    return writer == writers_.end() || stored_.contains(plane) ? std::nullopt
                                                               : std::optional(writer->second);
  }

  /// Appends the stage after its producers, in post-order. Gives up once `budget` is spent.
  void collect(int index, std::vector<int>& order, int& budget) const {
    if (std::ranges::find(order, index) != order.end() || --budget < 0) return;
    nodes_[index].stage.each_read([&](const Read& read) {
      if (const auto writer = pending_writer(read.plane)) collect(*writer, order, budget);
    });
    order.push_back(index);
  }

  std::optional<Kernel> kernel_for(const Roots& roots, double least_efficiency) const {
    std::vector<int> order;
    int budget = TileProgram::max_stages;
    for (const int root : roots) collect(root, order, budget);
    if (budget < 0) return {};
    std::ranges::sort(order);  // as traced, since the parts of split sums are in memory by now

    std::vector<KernelStage> stages;
    for (const int index : order) {
      KernelStage& own = stages.emplace_back(KernelStage{&nodes_[index].stage, {}});
      for (std::size_t k = 0; k < own.stage->outputs.size(); ++k)
        own.is_stored[k] = is_unstored(own.stage->outputs[k].plane);
    }
    auto kernel = lower(flow_, stages);
    return kernel && kernel->efficiency >= least_efficiency ? kernel : std::nullopt;
  }

  void note_stores(const Kernel& kernel) {
    for (int k = kernel.program.load_count; k < std::ssize(kernel.ports); ++k)
      stored_.insert(kernel.ports[k].plane);
  }

  void emit(Kernel kernel) {
    note_stores(kernel);
    steps_.emplace_back(std::move(kernel));
  }

  bool emit_if_fits(const Roots& roots, double least_efficiency) {
    auto kernel = kernel_for(roots, least_efficiency);
    if (kernel) emit(std::move(*kernel));
    return kernel.has_value();
  }

  /// Keeps the roots of a connected component together, since only they share intermediate values.
  void emit_by_components(const Roots& roots) {
    std::map<int, Roots> components;
    for (const int root : roots) components[component_of(root)].push_back(root);
    std::vector<Roots> wholes;
    for (const auto& [first, own] : components) {
      if (own.size() == 1 || kernel_for(own, efficiency_to_always_fuse)) {
        wholes.push_back(own);
      } else {
        std::vector<Roots> singles;
        for (const int root : own) singles.push_back({root});
        emit_greedily(singles);
      }
    }
    emit_greedily(wholes);
  }

  /// Greedy fusion: adds each unit to the current kernel, unless the cost model prefers a new one.
  void emit_greedily(const std::vector<Roots>& units) {
    Roots pending;
    std::optional<Kernel> kernel;
    for (const Roots& unit : units) {
      pending.insert(pending.end(), unit.begin(), unit.end());
      auto larger = kernel_for(pending, efficiency_to_spill);
      if (kernel) {
        const std::set<Plane> stored_before = stored_;
        note_stores(*kernel);
        auto alone = kernel_for(unit, efficiency_to_spill);
        if (larger && (!alone || larger->time <= kernel->time + alone->time)) {
          stored_ = stored_before;
        } else {
          emit(std::move(*kernel));
          larger = std::move(alone);
          pending = unit;
        }
      }
      kernel = std::move(larger);
      if (kernel) continue;
      for (const int root : unit) emit_alone(root);
      pending.clear();
    }
    if (kernel) emit(std::move(*kernel));
  }

  /// Spills the stage's inputs to memory, and then partial sums, until it fits a tile.
  void emit_alone(int index) {
    while (!emit_if_fits({index}, efficiency_to_spill)) {
      std::optional<Plane> input;
      nodes_[index].stage.each_read([&](const Read& read) {
        if (!input && pending_writer(read.plane)) input = read.plane;
      });
      if (input) {
        flow_.keep_in_memory(*input);
        emit_alone(writers_.at(*input));
      } else if (!split_longest_sum(index)) {
        if (emit_if_fits({index}, 0)) return;
        throw std::logic_error("tenspace: a single tap does not fit a tile");
      }
    }
  }

  /// Moves the first half of the longest sum to a stage of its own, and emits that.
  bool split_longest_sum(int index) {
    Stage& stage = nodes_[index].stage;
    const auto size = [](const Sum& sum) {
      return std::ranges::count_if(sum, [](const Tap& tap) { return !is_multiple({tap}); }) +
             std::ssize(sum);
    };
    Sum& sum = *std::ranges::max_element(stage.inputs, {}, size);
    const bool is_only = stage.leaf == Leaf::copy;
    if (size(sum) <= 1 || (is_only && sum.size() == 1)) return false;

    // After a partial sum comes at least one more tap, or the split would gain nothing.
    const auto count = std::min(std::ssize(sum) - (is_only ? 1 : 0), std::ssize(sum) / 2 + 1);
    if (count == 1 && is_multiple({sum[0]})) return false;
    const Plane partial = flow_.add_array({stage.grid});
    flow_.keep_in_memory(partial);
    Stage first{stage.grid, Leaf::copy, {Sum(sum.begin(), sum.begin() + count)}, {{partial}}};
    sum.erase(sum.begin() + 1, sum.begin() + count);
    sum[0] = sum_of(partial)[0];
    emit_alone(add_node(std::move(first)));
    return true;
  }

  Dataflow& flow_;
  std::deque<Node> nodes_;
  std::map<Plane, int> writers_;
  std::vector<std::vector<int>> writers_of_array_;
  std::set<Plane> stored_;
  std::vector<Step> steps_;
};

}  // namespace

std::vector<Step> schedule(Dataflow& flow) { return Scheduler(flow).run(); }

std::optional<std::vector<Step>> schedule_in_one_pass(Dataflow& flow) {
  return Scheduler(flow).run_in_one_pass();
}

}  // namespace tenspace::detail::fusion
