#pragma once

// Where a GPU's thread finds its entries, in global memory and in its team's scratch memory.

#include <tenspace/backends/gpu_runs.hpp>
#include <tenspace/kernel/point.hpp>

#include "fusion/tile_arguments.hpp"
#include "fusion/tile_place.hpp"

namespace tenspace::detail::fusion {

/// A run of entries in one column of a tile. Neighbouring threads have neighbouring columns, which
/// suits global memory, and in a slot a run is contiguous, so it moves in packets.
///
/// While a team marches, the slots rotate by one at each step. A plane's earlier slices are thus
/// found in the slots before its own.
template <class Real, int Form>
class TileRun {
  static constexpr bool marches = gpu_forms[Form].marches;
  static constexpr int loads_at_once = gpu_forms[Form].loads_at_once;

 public:
  static constexpr int packet = gpu::packet_bytes / int{sizeof(Real)};
  static constexpr int lanes = gpu_forms[Form].run_bytes / int{sizeof(Real)};

  using Values = Vector<Real, lanes>;

  TENSPACE_INLINE TileRun(const TileArguments<Real>& arguments, Real* scratch, unsigned tile,
                          int thread)
      : arguments_(arguments),
        layout_(arguments.program),
        tile_(TilePlace::of<across, along>(layout_, tile)),
        column_(thread - arguments.per_columns(thread) * layout_.columns) {
    const int first = arguments.per_columns(thread) * lanes;
    entries_ = gpu::kept_in_register(scratch + column_ * layout_.pitch + first);
    row_ = first * layout_.step + (layout_.is_skewed ? column_ : 0);
    kept_lanes_ = lanes_in(tile_.kept<along>(), tile_.kept<across>());
    halo_lanes_ = lanes_in(tile_.needed<along>(layout_.halo), tile_.needed<across>(layout_.halo));
    wraps_ = !tile_.is_straight<along>(rows());
    offset_ = offset_with(arguments.strides);
    if (arguments.clears_gaps) clear_gaps(scratch, thread);
  }

  TENSPACE_INLINE static bool has(unsigned bits, int k) { return (bits & 1U << k) != 0; }

  TENSPACE_INLINE const TilePlace& tile() const { return tile_; }

  /// As bits, the lanes that the tile keeps of a slice.
  TENSPACE_INLINE unsigned kept_lanes(int slice) const {
    return !marches || tile_.kept<march>().has(slice) ? kept_lanes_ : 0;
  }

  TENSPACE_INLINE unsigned lanes_in(const TileLayout::Box& box, int slice) const {
    return tile_.in<march>(box).has(slice) ? lanes_in(tile_.in<along>(box), tile_.in<across>(box))
                                           : 0;
  }

  /// These two leave the slices aside.
  TENSPACE_INLINE bool lies_in(const TileLayout::Box& box) const {
    return tile_.in<along>(box).covers(rows()) && tile_.in<across>(box).has(column_);
  }

  TENSPACE_INLINE bool whole_tile_lies_in(const TileLayout::Box& box) const {
    const int rows =
        layout_.runs * lanes * layout_.step + (layout_.is_skewed ? layout_.columns : 0);
    return tile_.in<along>(box).covers({0, rows}) &&
           tile_.in<across>(box).covers({0, layout_.columns});
  }

  /// From an offset in scratch memory that lies `Lag` entries behind the start of a packet.
  template <int Lag>
  TENSPACE_INLINE Values read_packets(int offset) const {
    const Real* const from = entries_at(offset - Lag);
    return tabulate<lanes>([&](int r) TENSPACE_FLAT {
      return gpu::load_lane<packet>(from + (r + Lag) / packet * packet, (r + Lag) % packet);
    });
  }

  /// Slower, since a warp's entries share banks. The other lanes are 0.
  TENSPACE_INLINE Values read_lanes(int offset, unsigned wanted) const {
    const Real* const from = entries_at(offset);
    return tabulate<lanes>([&](int r) TENSPACE_FLAT { return has(wanted, r) ? from[r] : 0; });
  }

  TENSPACE_INLINE void write(int slot, const Values& values) const {
    auto* const to = reinterpret_cast<Packet<Real, packet>*>(entries_at(slot));
    repeat<lanes / packet>([&](int k) TENSPACE_FLAT {
      to[k] = {tabulate<packet>([&](int r) TENSPACE_FLAT { return values[k * packet + r]; })};
    });
  }

  TENSPACE_INLINE void store(int port, int slice, const Values& values) const {
    const Stretch to = stretch_of(port, tile_.index<march>(slice));
    gpu::store_run(to.first, to.jump, values, kept_lanes(slice));
  }

  /// Fills the slots of the loads for a step of the march, but only after `meanwhile()`, during
  /// which the first are in flight.
  template <class F>
  TENSPACE_INLINE void load(int step, const F& meanwhile) const {
    const unsigned unusual = is_steady(step) ? arguments_.odd_ports : ~0U;
    const Index usual_offset =
        marches ? offset_ + tile_.index<march>(step) * arguments_.strides[march] : offset_;
    int first = 0;
    TENSPACE_DO_NOT_UNROLL
    do {
      const auto fetched = tabulate<loads_at_once>(
          [&](int k) TENSPACE_FLAT { return fetch(first + k, step, unusual, usual_offset); });
      if (first == 0) meanwhile();
      repeat<loads_at_once>([&](int k) TENSPACE_FLAT {
        if (first + k < layout_.load_count) write(layout_.loads[first + k].slot, fetched[k]);
      });
      first += loads_at_once;
    } while (first < layout_.load_count);
    if (wraps_) load_around_the_end(step);
  }

  TENSPACE_INLINE void rotate_slots() {
    rotation_ += layout_.slot_size;
    if (rotation_ == arguments_.ring) rotation_ = 0;
  }

 private:
  /// A run in global memory.
  struct Stretch {
    Real* first;
    Index jump;  ///< in bytes
  };

  TENSPACE_INLINE Span rows() const { return {row_, row_ + (lanes - 1) * layout_.step + 1}; }

  TENSPACE_INLINE unsigned lanes_in(const Span& rows, const Span& columns) const {
    const auto lanes_before = [&](int row) TENSPACE_FLAT {
      const int ahead = math::minimum(math::maximum(row - row_, 0), lanes * layout_.step);
      return (1U << arguments_.per_step(ahead + layout_.step - 1)) - 1;
    };
    return columns.has(column_) ? lanes_before(rows.end) & ~lanes_before(rows.begin) : 0;
  }

  TENSPACE_INLINE Real* entries_at(int offset) const {
    if constexpr (!marches) return entries_ + offset;
    const unsigned rotated = offset + rotation_;
    return entries_ + math::minimum<unsigned>(rotated, rotated - arguments_.ring);
  }

  /// The rim reads the gaps between slots and columns. Its results are dropped, but stray numbers
  /// are slow.
  TENSPACE_INLINE void clear_gaps(Real* scratch, int thread) const {
    const int guard = layout_.guard / packet;
    TENSPACE_DO_NOT_UNROLL
    for (int k = thread; k < guard + layout_.columns; k += layout_.threads()) {
      int at = k < guard ? k * packet : layout_.guard + (k - guard + 1) * layout_.pitch - packet;
      TENSPACE_DO_NOT_UNROLL
      for (; at < arguments_.ring + layout_.guard; at += layout_.slot_size)
        *reinterpret_cast<Packet<Real, packet>*>(scratch + at) = {};
    }
  }

  TENSPACE_INLINE Index offset_with(const Vector<Index, 4>& strides) const {
    const Index in_slice = tile_.index<along>(row_) * strides[along] +
                           tile_.wrapped_index<across>(column_) * strides[across] +
                           tile_.index<batch>(0) * strides[batch];
    return marches ? in_slice : in_slice + tile_.index<march>(0) * strides[march];
  }

  TENSPACE_INLINE Stretch stretch_of(int index, Index slice) const {
    const TileLayout::Port& port = layout_.ports[index];
    Index offset = offset_;
    Index jump = arguments_.jump;
    if (has(arguments_.odd_ports, index))
      offset = offset_with(port.strides), jump = arguments_.jump_with(port.strides);
    return {port.at<Real>(marches ? offset + slice * port.strides[march] : offset), jump};
  }

  TENSPACE_INLINE bool is_due(int load, int step) const {
    const TileLayout::Halo& halo = layout_.loads[load].halo;
    return !marches || tile_.needed<march>(halo).has(step + halo.lead);
  }

  TENSPACE_INLINE unsigned lanes_of(int load) const {
    return layout_.loads[load].has_rim ? halo_lanes_ : kept_lanes_;
  }

  TENSPACE_INLINE Stretch source_of(int load, int step) const {
    return stretch_of(
        load, marches ? tile_.wrapped_index<march>(step + layout_.loads[load].halo.lead) : 0);
  }

  /// Whether all loads are due, and none wraps around the slices.
  TENSPACE_INLINE bool is_steady(int step) const {
    return !marches || (tile_.kept<march>().has(step) &&
                        tile_.on_grid<march>().covers(
                            {step - layout_.halo.before[march], step + layout_.halo.lead + 1}));
  }

  /// Entries that are not needed are 0. The loads without a bit in `unusual` share an offset.
  TENSPACE_INLINE Values fetch(int load, int step, unsigned unusual, Index usual_offset) const {
    Values values{};
    if (load >= layout_.load_count) return values;
    unsigned wanted = lanes_of(load);
    Stretch from{layout_.ports[load].at<Real>(
                     usual_offset +
                     (marches ? layout_.loads[load].halo.lead * arguments_.strides[march] : 0)),
                 arguments_.jump};
    if (has(unusual, load)) {
      from = source_of(load, step);
      if (!is_due(load, step)) wanted = 0;
    }
    gpu::load_run(values, from.first, from.jump, wraps_ ? 0 : wanted);
    return values;
  }

  TENSPACE_INLINE void load_around_the_end(int step) const {
    TENSPACE_DO_NOT_UNROLL
    for (int load = 0; load < layout_.load_count; ++load) {
      if (!is_due(load, step)) continue;
      const Real* const from = source_of(load, step).first;
      write(layout_.loads[load].slot, tabulate<lanes>([&](int r) TENSPACE_FLAT {
              const Index rows =
                  tile_.wrapped_index<along>(row_ + r * layout_.step) - tile_.index<along>(row_);
              return has(lanes_of(load), r) ? from[rows * layout_.ports[load].strides[along]] : 0;
            }));
    }
  }

  const TileArguments<Real>& arguments_;
  const TileLayout& layout_;
  TilePlace tile_;
  int column_;
  int row_;        // of its first entry
  Real* entries_;  // before a slot's offset
  Index offset_;   // of its first entry, in a port with the common strides
  unsigned kept_lanes_;
  unsigned halo_lanes_;
  bool wraps_;  // around the end of a periodic axis
  int rotation_ = 0;
};

}  // namespace tenspace::detail::fusion
