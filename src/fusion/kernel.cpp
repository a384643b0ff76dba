// Lowers stages to a TileProgram: bounds inference for each plane's halo, liveness analysis and
// slot allocation in scratch memory, and barrier placement.

#include "fusion/kernel.hpp"

#include <algorithm>
#include <map>

#include "core/partition.hpp"
#include "fusion/slots.hpp"
#include "fusion/tiling.hpp"

namespace tenspace::detail::fusion {
namespace {

using Halo = TileProgram::Halo;
using Box = TileProgram::Box;
using Shift = std::array<int, 3>;

/// Must stay below `TileLayout::fold_start`.
constexpr int max_halo = 48;

constexpr std::int16_t far = std::numeric_limits<std::int16_t>::max();
constexpr Box everywhere{{{-far, -far, -far}}, {{far, far, far}}};

bool operator==(const Box& a, const Box& b) {
  return std::ranges::equal(a.begin.entries, b.begin.entries) &&
         std::ranges::equal(a.end.entries, b.end.entries);
}

bool contains(const Box& outer, const Box& inner) {
  return std::ranges::all_of(std::array{along, across, march}, [&](Role role) {
    return outer.begin[role] <= inner.begin[role] && outer.end[role] >= inner.end[role];
  });
}

/// Bounds inference: the union of the regions in which a plane's consumers read it.
struct RequiredRegion {
  /// Includes a consumer that is computed on the halo `reader`, and reads at `shift`.
  void add(const Halo& reader, const Shift& shift) {
    const auto widen = [&](std::int8_t& own, int needed) {
      own = static_cast<std::int8_t>(
          std::clamp(is_needed ? std::max<int>(own, needed) : needed, -100, 100));
    };
    for (const Role role : {along, across, march}) {
      widen(halo.before[role], reader.before[role] - shift[role]);
      widen(halo.after[role], reader.after[role] + shift[role]);
    }
    widen(halo.lead, reader.lead + shift[march]);
    is_needed = true;
  }

  Halo halo{};
  bool is_needed = false;
};

class Lowering {
 public:
  Lowering(const Dataflow& flow, std::span<const KernelStage> stages)
      : flow_(flow), stages_(stages) {
    kernel_.grid = stages[0].stage->grid;
  }

  std::optional<Kernel> run() {
    if (!find_planes()) return {};
    find_axes();
    if (!assign_roles(kernel_) || !find_boxes() || !find_halos()) return {};
    find_slots();
    count_work();
    if (!choose_tile(kernel_, tile_need_.halo, reach_)) return {};
    write_axes();
    write_ports();
    write_stages();
    return std::move(kernel_);
  }

 private:
  /// A plane in the tile: a load's or a stage's.
  struct Value {
    int writer;  ///< the stage, or -1
    int load = -1;
    int last_reader = -1;
    int depth = 0;  ///< how many earlier slices are still read
    int slot = -1;
  };

  /// One Read of a stage.
  struct Use {
    const Read* read;
    int value;
    Shift shift{};
    int box = 0;
    int delay = 0;  ///< streaming steps since the slice that it reads was produced
  };

  struct Planned {
    std::vector<Use> uses;
    int first_value;
    RequiredRegion need{};
  };

  bool find_planes() {
    std::map<Plane, int> known;
    std::vector<Plane> stores;
    std::size_t taps = 0;
    std::size_t sums = 0;
    std::size_t numbers = 0;
    for (const auto& [stage, is_stored] : stages_) {
      std::vector<Use> uses;
      stage->each_read([&](const Read& read) {
        const auto found = known.find(read.plane);
        uses.push_back(
            {&read, found != known.end() ? found->second : known[read.plane] = load(read.plane)});
      });
      planned_.push_back({std::move(uses), static_cast<int>(values_.size())});
      for (std::size_t k = 0; k < stage->outputs.size(); ++k) {
        known[stage->outputs[k].plane] = static_cast<int>(values_.size());
        values_.push_back({static_cast<int>(planned_.size()) - 1});
        if (is_stored[k]) stores.push_back(stage->outputs[k].plane);
      }
      for (const Sum& sum : stage->inputs) taps += sum.size();
      sums += stage->inputs.size();
      numbers += numbers_of(*stage).size();
      kernel_.most_inputs = std::max(kernel_.most_inputs, static_cast<int>(stage->inputs.size()));
      program_.has_total |= stage->leaf == Leaf::dot;
      if (taps > TileProgram::max_taps || loads_.size() > TileProgram::max_loads) return false;
    }
    for (const Plane& plane : stores) kernel_.ports.push_back({flow_.address_of(plane), {}, plane});
    kernel_.numbers.resize(taps);
    return stages_.size() <= TileProgram::max_stages && sums <= TileProgram::max_sums &&
           kernel_.ports.size() <= TileProgram::max_ports &&
           taps + numbers <= TileProgram::max_numbers;
  }

  /// Eliminates redundant loads: planes in the same memory, such as slices of broadcast data, share
  /// one.
  int load(const Plane& plane) {
    const Address address = flow_.address_of(plane);
    for (std::size_t k = 0; k < loads_.size(); ++k) {
      bool is_same = kernel_.ports[k].address == address;
      for (int axis = 0; is_same && axis < plane.rank; ++axis) {
        is_same = flow_.stride_of(kernel_.ports[k].plane, axis) == flow_.stride_of(plane, axis);
      }
      if (is_same) return loads_[k].value;
    }
    kernel_.ports.push_back({address, {}, plane});
    values_.push_back({-1, static_cast<int>(loads_.size())});
    return loads_.emplace_back(Loaded{static_cast<int>(values_.size()) - 1}).value;
  }

  static bool has_gains(const Stage& stage) {
    return !std::ranges::all_of(stage.outputs,
                                [](const Stage::Output& output) { return output.gain.is(1); });
  }

  static std::vector<Number> numbers_of(const Stage& stage) {
    if (stage.leaf == Leaf::copy && !has_gains(stage)) return {};
    std::vector<Number> numbers{stage.p, stage.q, 0};
    if (stage.leaf == Leaf::shrink) numbers[2] = 1 - stage.q / stage.p;
    if (stage.leaf == Leaf::normalize) numbers[2] = 1 / stage.p;
    for (const Stage::Output& output : stage.outputs) {
      if (has_gains(stage)) numbers.push_back(output.gain);
    }
    return numbers;
  }

  void find_axes() {
    const Grid& grid = kernel_.grid;
    std::vector<Kernel::Axis> all;
    for (int axis = 0; axis < grid.shape.rank(); ++axis) {
      all.push_back({.innermost = axis,
                     .extent = grid.shape[-1 - axis],
                     .is_split = grid.partition && grid.partition->trailing_axes == axis});
    }
    for (const Planned& stage : planned_) {
      for (const Use& use : stage.uses) {
        for (const Offset& offset : use.read->at) {
          all[offset.axis].is_shifted = true;
          all[offset.axis].is_periodic |= !offset.is_bounded();
        }
      }
    }

    const auto is_plain = [](const Kernel::Axis& axis) {
      return !axis.is_shifted && !axis.is_split;
    };
    for (const Kernel::Axis& axis : all) {
      if (is_plain(axis) && axis.extent == 1) continue;
      Kernel::Axis* const inner = kernel_.axes.empty() ? nullptr : &kernel_.axes.back();
      const auto continues = [&](const Kernel::Port& port) {
        return flow_.stride_of(port.plane, axis.innermost) ==
               flow_.stride_of(port.plane, inner->innermost) * inner->extent;
      };
      if (inner != nullptr && is_plain(*inner) && is_plain(axis) &&
          std::ranges::all_of(kernel_.ports, continues)) {
        inner->extent *= axis.extent;
      } else {
        kernel_.axes.push_back(axis);
      }
    }
  }

  Role role_of(const Offset& offset) const {
    return static_cast<Role>(
        std::ranges::find(kernel_.axes, offset.axis, &Kernel::Axis::innermost) -
        kernel_.axes.begin());
  }

  /// Converts a box's bound to the kernel's 16-bit folded coordinates.
  std::int16_t folded(Role role, Index index) const {
    const Index extent = kernel_.axes[role].extent;
    if (index <= 0 || index >= extent) return index <= 0 ? -far : far;
    const Index left_out = std::max<Index>(extent - TileProgram::folded_extent, 0);
    return static_cast<std::int16_t>(index < TileProgram::fold_start ? index : index - left_out);
  }

  /// Bounds-check elimination. A GPU loads zeros beyond the grid, so a box that only keeps a load's
  /// reads within the grid needs no check, and more tiles lie in the interior. An axis that may fit
  /// one tile keeps its check, since it then needs no halo.
  Range tested_range(const Use& use, const Offset& offset) {
    Kernel::Axis& axis = kernel_.axes[role_of(offset)];
    const bool may_fit_tile = role_of(offset) != march && axis.extent <= gpu_max_threads;
    if (!kernel_.grid.engine->tuning.is_gpu || values_[use.value].writer >= 0 || axis.is_periodic ||
        may_fit_tile)
      return {offset.begin, offset.end};
    axis.is_padded = true;
    return {offset.begin + offset.shift <= 0 ? 0 : offset.begin,
            offset.end + offset.shift >= axis.extent ? axis.extent : offset.end};
  }

  bool find_boxes() {
    std::array<std::vector<Index>, 3> cuts;
    for (Planned& stage : planned_) {
      for (Use& use : stage.uses) {
        Box box = everywhere;
        for (const Offset& offset : use.read->at) {
          const Role role = role_of(offset);
          use.shift[role] = offset.shift;
          if (!offset.is_bounded()) continue;
          const auto [begin, end] = tested_range(use, offset);
          box.begin[role] = folded(role, begin);
          box.end[role] = folded(role, end);
          cuts[role].insert(cuts[role].end(), {begin, end});
        }
        use.box = static_cast<int>(
            std::find_if(boxes_.begin(), boxes_.end(), [&](const Box& own) { return own == box; }) -
            boxes_.begin());
        if (use.box == std::ssize(boxes_)) boxes_.push_back(box);
      }
    }
    if (boxes_.size() > TileProgram::max_boxes) return false;
    std::ranges::copy(boxes_, program_.boxes.entries);
    program_.box_count = static_cast<int>(boxes_.size());

    // The interior is the longest stretch of each axis in which no box ends.
    for (const Role role : {along, across, march}) {
      std::vector<Index>& own = cuts[role];
      own.insert(own.end(), {0, kernel_.axes[role].extent});
      std::ranges::sort(own);
      std::size_t longest = 1;
      for (std::size_t k = 2; k < own.size(); ++k) {
        if (own[k] - own[k - 1] > own[longest] - own[longest - 1]) longest = k;
      }
      program_.interior.begin[role] = folded(role, own[longest - 1]);
      program_.interior.end[role] = folded(role, own[longest]);
    }
    interior_ = program_.interior;
    return true;
  }

  RequiredRegion& need_of(const Value& value) {
    return value.writer < 0 ? loads_[value.load].need : planned_[value.writer].need;
  }

  bool find_halos() {
    tile_need_.add({}, {});
    for (int k = static_cast<int>(planned_.size()) - 1; k >= 0; --k) {
      Planned& stage = planned_[k];
      const auto& is_stored = stages_[k].is_stored;
      if (!stage.need.is_needed || std::ranges::count(is_stored, true) > 0)
        stage.need.add({.before = {}, .after = {}, .lead = stage.need.halo.lead}, {});
      for (const Use& use : stage.uses) {
        need_of(values_[use.value]).add(stage.need.halo, use.shift);
        if (is_tested_beyond_wrap(stage, use)) return false;
      }
    }

    for (int k = 0; k < std::ssize(planned_); ++k) {
      include_halo(planned_[k].need.halo);
      for (Use& use : planned_[k].uses) {
        Value& value = values_[use.value];
        use.delay = need_of(value).halo.lead - planned_[k].need.halo.lead - use.shift[march];
        value.depth = std::max(value.depth, use.delay);
        value.last_reader = k;
        for (const Role role : {along, across}) {
          int& reach = reach_[program_.is_interleaved ? across : role];
          reach = std::max(reach, std::abs(use.shift[role]));
        }
      }
    }
    for (const Loaded& load : loads_) include_halo(load.need.halo);
    return std::max(std::ranges::max(tile_need_.halo.before.entries),
                    std::ranges::max(tile_need_.halo.after.entries)) <= max_halo;
  }

  /// Whether a box would be checked in a halo that wraps around a periodic axis. The kernel cannot
  /// do that, since it compares unwrapped indices.
  bool is_tested_beyond_wrap(const Planned& stage, const Use& use) const {
    return std::any_of(use.read->at.begin(), use.read->at.end(), [&](const Offset& offset) {
      const Role role = role_of(offset);
      const Halo& halo = stage.need.halo;
      return offset.is_bounded() && kernel_.axes[role].is_periodic &&
             (halo.before[role] > 0 || halo.after[role] > 0);
    });
  }

  void include_halo(const Halo& halo) {
    tile_need_.add(halo, {});
    program_.steps_before = std::max(program_.steps_before, halo.before[march] + halo.lead);
    program_.steps_after = std::max(program_.steps_after, halo.after[march] - halo.lead);
  }

  static bool is_shifted_in_tile(const Use& use) {
    return use.shift[along] != 0 || use.shift[across] != 0;
  }

  /// Computes live ranges and allocates slots. Stage k reads at time 2 k and writes at 2 k + 1, so
  /// it may overwrite a value at its last use, unless other threads read that value too.
  void find_slots() {
    std::vector<Value*> kept;
    std::vector<LiveRange> live_ranges;
    for (Value& value : values_) {
      if (value.last_reader < 0) continue;
      const bool is_shared = std::ranges::any_of(
          planned_[value.last_reader].uses,
          [&](const Use& use) { return &values_[use.value] == &value && is_shifted_in_tile(use); });
      kept.push_back(&value);
      live_ranges.push_back(
          {2 * value.writer + 1, 2 * value.last_reader + (is_shared ? 2 : 1), value.depth});
    }
    const SlotAssignment assigned = assign_slots(live_ranges);
    for (std::size_t k = 0; k < kept.size(); ++k) kept[k]->slot = assigned.slots[k];
    program_.slot_count = assigned.count;
  }

  void count_work() {
    Kernel::Work& work = kernel_.work;
    work.loads = static_cast<int>(loads_.size());
    work.stores = static_cast<int>(kernel_.ports.size()) - work.loads;
    for (std::size_t k = 0; k < planned_.size(); ++k) {
      auto use = planned_[k].uses.begin();
      for (const Sum& sum : stages_[k].stage->inputs) {
        ++work.sums;
        for (const Tap& tap : sum) {
          work.taps += contains(boxes_[use->box], interior_) ? 1 : 0;
          use += tap.kind == TapKind::single ? 1 : 2;
        }
      }
    }
  }

  void write_axes() {
    for (const Role role : {along, across, march, batch}) {
      const Kernel::Axis& own = kernel_.axes[role];
      TileProgram::Axis& axis = program_.axes[role];
      axis.extent = own.extent;
      axis.left_out = std::max<Index>(own.extent - TileProgram::folded_extent, 0);
      axis.ends = !own.is_periodic ? TileProgram::Ends::bounded
                  : own.is_split   ? TileProgram::Ends::open
                                   : TileProgram::Ends::periodic;
    }
    if (program_.is_interleaved) program_.axes[across].ends = TileProgram::Ends::open;
  }

  void write_ports() {
    for (Kernel::Port& port : kernel_.ports) {
      for (const Kernel::Axis& axis : kernel_.axes) {
        port.strides.push_back(axis.innermost < 0 ? 0
                                                  : flow_.stride_of(port.plane, axis.innermost));
      }
    }
    program_.port_count = static_cast<int>(kernel_.ports.size());

    Halo& all = program_.halo = tile_need_.halo;
    if (program_.is_interleaved)
      all.before[across] = all.before[along], all.after[across] = all.after[along];
    for (const Loaded& load : loads_) {
      Halo halo = load.need.halo;
      const bool has_halo = std::max({halo.before[along], halo.after[along], halo.before[across],
                                      halo.after[across]}) > 0;
      for (const Role role : {along, across}) {
        if (!kernel_.grid.engine->tuning.is_gpu) break;  // a GPU thread has only two masks
        halo.before[role] = has_halo ? all.before[role] : std::int8_t{0};
        halo.after[role] = has_halo ? all.after[role] : std::int8_t{0};
      }
      program_.leads[program_.load_count] = halo.lead;
      program_.loads[program_.load_count++] = {offset_of(values_[load.value].slot), halo, has_halo};
    }
  }

  std::uint16_t offset_of(int slot, const Shift& shift = {}) const {
    const int rows = program_.is_interleaved ? 0 : shift[along];
    const int columns = shift[program_.is_interleaved ? along : across];
    return static_cast<std::uint16_t>(slot * program_.slot_size + program_.guard +
                                      columns * program_.pitch + rows);
  }

  void write_stages() {
    // The slots written, and those read across threads, since the last barrier. A read-after-write
    // or write-after-read hazard on one needs a new barrier.
    std::vector<bool> is_written(program_.slot_count);
    std::vector<bool> is_shared(program_.slot_count);
    for (const Loaded& load : loads_) is_written[values_[load.value].slot] = true;

    auto port = static_cast<std::uint8_t>(loads_.size());
    for (std::size_t k = 0; k < planned_.size(); ++k) {
      const Stage& stage = *stages_[k].stage;
      const Halo& halo = planned_[k].need.halo;
      TileProgram::Stage& out = program_.stages[program_.stage_count++];
      out.leaf = stage.leaf;
      out.inputs = static_cast<std::uint8_t>(stage.inputs.size());
      out.first_sum = sum_count_;
      out.halo = halo;
      program_.min_lead = std::min<int>(program_.min_lead, halo.lead);
      program_.max_lead = std::max<int>(program_.max_lead, halo.lead);
      out.first_number = static_cast<std::uint8_t>(kernel_.numbers.size());
      for (const Number& number : numbers_of(stage)) kernel_.numbers.push_back(number);
      write_taps(stage, planned_[k].uses);

      std::vector<int> shared;
      std::vector<int> written;
      for (const Use& use : planned_[k].uses) {
        if (is_shifted_in_tile(use)) shared.push_back(values_[use.value].slot - use.delay);
      }
      for (int j = 0; j < std::ssize(stage.outputs); ++j) {
        const int slot = values_[planned_[k].first_value + j].slot;
        if (stages_[k].is_stored[j]) program_.leads[port] = halo.lead;
        program_.outputs[out.first_sum + j] = {
            slot < 0 ? TileProgram::no_slot : offset_of(slot),
            stages_[k].is_stored[j] ? port++ : TileProgram::no_port, has_gains(stage)};
        if (slot >= 0) written.push_back(slot);
      }
      out.follows_barrier =
          std::ranges::any_of(shared, [&](int slot) { return is_written[slot]; }) ||
          std::ranges::any_of(written, [&](int slot) { return is_shared[slot]; });
      if (out.follows_barrier) is_written.assign(is_written.size(), false), is_shared = is_written;
      for (const int slot : shared) is_shared[slot] = true;
      for (const int slot : written) is_written[slot] = true;
    }
  }

  /// A tap's classes, in the order of `TileProgram::Sum`.
  enum TapClass { single, difference, other, boundary };

  struct LoweredTap {
    TileProgram::Tap tap;
    Number coefficient;
    TapClass tap_class;
  };

  LoweredTap lowered(const Tap& tap, std::array<const Use*, 2> uses) {
    const auto is_misaligned = [&](const Use* use) {
      return kernel_.grid.engine->tuning.is_gpu && !program_.is_interleaved &&
             use->shift[along] != 0;
    };
    LoweredTap out{{{}, {}, tap.kind, true}, tap.coefficient, other};
    if (!is_misaligned(uses[0]) && is_misaligned(uses[1])) {
      std::swap(uses[0], uses[1]);
      if (tap.kind == TapKind::difference) out.coefficient = -tap.coefficient;
    }
    out.tap.is_vectorisable = tap.kind == TapKind::single || !is_misaligned(uses[1]);
    int inside = 0;
    for (int j = 0; j < 2; ++j) {
      out.tap.offsets[j] = offset_of(values_[uses[j]->value].slot - uses[j]->delay, uses[j]->shift);
      out.tap.boxes[j] = static_cast<std::uint8_t>(uses[j]->box);
      inside += contains(boxes_[uses[j]->box], interior_) ? 1 : 0;
    }
    if (inside == 1) program_.interior.end = program_.interior.begin;  // on a tiny grid
    if (tap.kind != TapKind::product && !is_misaligned(uses[0]))
      out.tap_class = tap.kind == TapKind::single ? single : difference;
    if (inside < 2) out.tap_class = boundary;
    return out;
  }

  void write_taps(const Stage& stage, const std::vector<Use>& uses) {
    auto next = uses.begin();
    for (const Sum& sum : stage.inputs) {
      std::vector<LoweredTap> taps;
      for (const Tap& tap : sum) {
        const Use* const first = &*next++;
        taps.push_back(lowered(tap, {first, tap.kind == TapKind::single ? first : &*next++}));
      }
      const auto write = [&](TapClass wanted) {
        for (const auto& [tap, coefficient, tap_class] : taps) {
          if (tap_class != wanted) continue;
          kernel_.numbers[tap_count_] = coefficient;
          program_.taps[tap_count_++] = tap;
        }
        return tap_count_;
      };
      program_.sums[sum_count_++] = {write(single), write(difference), write(other),
                                     write(boundary)};
    }
  }

  struct Loaded {
    int value;
    RequiredRegion need{};
  };

  const Dataflow& flow_;
  std::span<const KernelStage> stages_;
  Kernel kernel_;
  TileProgram& program_ = kernel_.program;
  std::vector<Value> values_;
  std::vector<Loaded> loads_;
  std::vector<Planned> planned_;
  std::vector<Box> boxes_{everywhere};
  Box interior_{};
  RequiredRegion tile_need_;
  std::array<int, 2> reach_{};
  std::uint8_t tap_count_ = 0;
  std::uint8_t sum_count_ = 0;
};

}  // namespace

std::optional<Kernel> lower(const Dataflow& flow, std::span<const KernelStage> stages) {
  return Lowering(flow, stages).run();
}

}  // namespace tenspace::detail::fusion
