#include "fusion/launch.hpp"

#include <algorithm>
#include <set>

#include <tenspace/core/layout.hpp>

#include "core/partition.hpp"
#include "fusion/tiling.hpp"
#include "kernel/tasks.hpp"

namespace tenspace::detail::fusion {
namespace {

/// Indices of the partitioned axis.
using Rows = Range;

/// Some rows of a port's plane, with an axis for each of the kernel's.
struct Slab {
  RawTensor values;
  Index first_row;
};

class Launch {
 public:
  Launch(const char* call, const Kernel& kernel, std::span<const RawTensor> memory,
         std::span<const double> variables)
      : call_(call),
        kernel_(kernel),
        engine_(*kernel.grid.engine),
        memory_(memory),
        partition_(kernel.grid.partition.get()),
        program_(kernel.program) {
    for (std::size_t k = 0; k < kernel.numbers.size(); ++k)
      numbers_[k] = kernel.numbers[k].value(variables);
    split_ = static_cast<int>(std::ranges::find(kernel.axes, true, &Kernel::Axis::is_split) -
                              kernel.axes.begin());
  }

  double run() {
    if (kernel_.grid.held().size() == 0) return 0;
    if (partition_ == nullptr) return run_rows({0, 0}, {}), total_;

    const int rank = partition_->ranks->rank();
    const Rows inside = inside_of(rank);

    // All ranks enumerate the halos in the same order, so that sends and receives match.
    std::vector<std::pair<Rows, Patches>> ends;
    for (const int peer : ranks_within_reach()) {
      for (const Rows rows : {Rows{slab_of(peer).begin, inside_of(peer).begin},
                              Rows{inside_of(peer).end, slab_of(peer).end}}) {
        if (rows.count() == 0) continue;
        Patches patches;
        for (int load = 0; load < program_.load_count; ++load)
          patches.push_back(gather(peer, rows, load));
        if (peer == rank) ends.emplace_back(rows, std::move(patches));
      }
    }
    const auto run_inside = [&] {
      if (inside.count() > 0) run_rows(inside, {});
    };
    parcels_.empty() ? run_inside()
                     : engine_.exchange(call_, *partition_->ranks, parcels_, run_inside);
    for (const auto& [rows, patches] : ends) run_rows(rows, patches);
    return total_;
  }

 private:
  /// For each load, a buffer with the rows that it needs, unless they are all local.
  using Patches = std::vector<std::optional<Slab>>;

  Rows slab_of(int rank) const { return {partition_->starts[rank], partition_->starts[rank + 1]}; }

  /// This rank, and those that may exchange halos with it.
  std::set<int> ranks_within_reach() const {
    const Rows own = slab_of(partition_->ranks->rank());
    const int reach =
        split_ < batch ? std::max(program_.halo.before[split_], program_.halo.after[split_]) : 0;
    std::set<int> ranks{partition_->ranks->rank()};
    for (int distance = 0; distance < reach; ++distance) {
      for (const Index row : {own.begin - 1 - distance, own.end + distance})
        ranks.insert(partition_->owner_of(boundary_index(Pad::periodic, partition_->extent, row)));
    }
    return ranks;
  }

  /// `rows` widened by a load's halo. On a periodic axis the result may extend beyond the ends.
  Rows needed(Rows rows, int load) const {
    if (split_ >= batch) return rows;
    const TileProgram::Halo& halo = program_.loads[load].halo;
    const Rows wider{rows.begin - std::max<int>(halo.before[split_], 0),
                     rows.end + std::max<int>(halo.after[split_], 0)};
    if (kernel_.axes[split_].is_periodic) return wider;
    return {std::max<Index>(wider.begin, 0), std::min(wider.end, partition_->extent)};
  }

  /// The interior of a rank's slab: the rows that need no halo from other ranks.
  Rows inside_of(int rank) const {
    const Rows slab = slab_of(rank);
    Rows inside = slab;
    for (int load = 0; load < program_.load_count; ++load) {
      const TileProgram::Halo& halo = program_.loads[load].halo;
      if (needed(slab, load).begin < slab.begin)
        inside.begin = std::max(inside.begin, slab.begin + halo.before[split_]);
      if (needed(slab, load).end > slab.end)
        inside.end = std::min(inside.end, slab.end - halo.after[split_]);
    }
    return inside.count() > 0 ? inside : Rows{slab.end, slab.end};
  }

  /// This rank's slab of a port. The axes are in the grid's order, so a copy is as dense as the
  /// plane.
  Slab own_slab(int port) const {
    const Kernel::Port& own = kernel_.ports[port];
    RawTensor values = memory_[own.address.storage];
    values.entry_bytes = engine_.tuning.entry_bytes;
    values.data += own.address.offset * values.entry_bytes;
    std::vector<Index> extents(place_of(-1));
    for (int axis = 0; axis < std::ssize(kernel_.axes); ++axis) {
      if (kernel_.axes[axis].innermost < 0) continue;
      extents[place_of(axis)] = axis == split_ ? partition_->rows : kernel_.axes[axis].extent;
      values.strides[place_of(axis)] = own.strides[axis];
    }
    values.shape = Shape(extents);
    return {values, partition_->offset()};
  }

  /// Maps an axis of the kernel to that of a Slab. Given -1, it returns the number of axes.
  int place_of(int axis) const {
    const int innermost = axis < 0 ? -1 : kernel_.axes[axis].innermost;
    return static_cast<int>(std::ranges::count_if(
        kernel_.axes, [&](const Kernel::Axis& other) { return other.innermost > innermost; }));
  }

  /// Lists this rank's sends and receives for the halo that `peer` needs to load `rows`.
  std::optional<Slab> gather(int peer, Rows rows, int load) {
    const Rows wanted = needed(rows, load);
    if (wanted.begin >= slab_of(peer).begin && wanted.end <= slab_of(peer).end) return {};
    const int rank = partition_->ranks->rank();
    const int axis = place_of(split_);
    const Slab own = own_slab(load);
    std::optional<Slab> patch;
    if (peer == rank)
      patch = {engine_.allocate(with_extent(own.values.shape, axis, wanted.count()),
                                own.values.entry_bytes),
               wanted.begin};

    for (Index row = wanted.begin, count = 0; row < wanted.end; row += count) {
      const Index source = boundary_index(Pad::periodic, partition_->extent, row);
      const int owner = partition_->owner_of(source);
      count = std::min(wanted.end - row, slab_of(owner).end - source);
      const auto from = [&] { return narrow(own.values, axis, source - own.first_row, count); };
      if (patch) {
        const RawTensor to = narrow(patch->values, axis, row - wanted.begin, count);
        owner == rank ? engine_.copy(from(), to) : parcels_.push_back({owner, to, Access::write});
      } else if (owner == rank) {
        parcels_.push_back({peer, from(), Access::read});
      }
    }
    return patch;
  }

  void run_rows(Rows rows, const Patches& patches) {
    const int outer_axes = static_cast<int>(kernel_.axes.size()) - (batch + 1);
    const auto range_of = [&](int axis) {
      return axis == split_ ? rows : Rows{0, kernel_.axes[axis].extent};
    };
    cover(program_, engine_.tuning,
          {range_of(along), range_of(across), range_of(march), range_of(batch)});

    Index launches = 1;
    for (int k = 0; k < outer_axes; ++k) launches *= range_of(batch + 1 + k).count();
    for (Index launch = 0; launch < launches; ++launch) {
      for (int port = 0; port < std::ssize(kernel_.ports); ++port) {
        const Kernel::Port& own = kernel_.ports[port];
        const Slab* const patch =
            port < std::ssize(patches) && patches[port] ? &*patches[port] : nullptr;
        const auto stride = [&](int axis) {
          return patch == nullptr || kernel_.axes[axis].innermost < 0
                     ? own.strides[axis]
                     : patch->values.strides[place_of(axis)];
        };
        Index offset = patch != nullptr ? 0 : own.address.offset;
        if (partition_ != nullptr)
          offset -= (patch != nullptr ? patch->first_row : partition_->offset()) * stride(split_);
        Index rest = launch;
        for (int axis = batch + 1; axis < std::ssize(kernel_.axes); ++axis) {
          offset +=
              (range_of(axis).begin + take_index(rest, range_of(axis).count())) * stride(axis);
        }
        const RawTensor& array = patch != nullptr ? patch->values : memory_[own.address.storage];
        program_.ports[port] = {
            reinterpret_cast<std::uintptr_t>(array.data) + offset * engine_.tuning.entry_bytes,
            {{stride(along), stride(across), stride(march), stride(batch)}}};
      }
      total_ += engine_.launch(call_, program_, std::span(numbers_).first(kernel_.numbers.size()));
    }
  }

  const char* call_;
  const Kernel& kernel_;
  const Engine& engine_;
  std::span<const RawTensor> memory_;
  const Partition* partition_;
  TileProgram program_;
  std::array<double, TileProgram::max_numbers> numbers_{};
  int split_;  // which of the kernel's axes is partitioned, or their count
  std::vector<Engine::Parcel> parcels_;
  double total_ = 0;
};

}  // namespace

double launch(const char* call, const Kernel& kernel, std::span<const RawTensor> memory,
              std::span<const double> variables) {
  return Launch(call, kernel, memory, variables).run();
}

}  // namespace tenspace::detail::fusion
