#pragma once

// A GPU thread's addressing, loads and stores, in global memory and in its team's shared memory.

#include <tenspace/kernel/detail/point.hpp>

#include "fusion/gpu/intrinsics.hpp"
#include "fusion/tile_arguments.hpp"
#include "fusion/tile_place.hpp"

namespace tenspace::detail::fusion {

/// Register blocking: a thread owns a run of entries in one column of a tile. A "lane" is one entry
/// of the run, not a thread of a warp. Adjacent threads own adjacent columns, so global accesses
/// are coalesced. A run is contiguous in a slot, so shared memory accesses are vectorised
/// (packets).
///
/// While a team streams through slices, the slots form a ring buffer that advances by one at each
/// step. A plane's earlier slices thus lie in the slots before its own.
template <class Real, int Form>
class TileRun {
  static constexpr bool marches = gpu_variants[Form].marches;
  static constexpr int loads_at_once = gpu_variants[Form].loads_at_once;

 public:
  static constexpr int packet = gpu::packet_bytes / int{sizeof(Real)};
  static constexpr int lanes = gpu_variants[Form].run_bytes / int{sizeof(Real)};

  using Values = Vector<Real, lanes>;

  TENSPACE_INLINE TileRun(const TileArguments<Real>& arguments, Real* scratch, unsigned tile,
                          int thread)
      : arguments_(arguments),
        layout_(arguments.program),
        tile_(TilePlace::of<across, along>(layout_, tile)),
        column_(thread - arguments.per_columns(thread) * layout_.columns),
        step_(marches ? -layout_.steps_before - 1 : 0) {
    const int first = arguments.per_columns(thread) * lanes;
    entries_ = gpu::kept_in_register(scratch + column_ * layout_.pitch + first);
    row_ = first * layout_.step + (layout_.is_interleaved ? column_ : 0);
    kept_lanes_ = lanes_in(tile_.kept<along>(), tile_.kept<across>());
    halo_lanes_ = lanes_in(tile_.needed<along>(layout_.halo), tile_.needed<across>(layout_.halo));
    wraps_ = !tile_.is_unwrapped<along>(rows());
    position_ = position_with(arguments.strides);
    if (arguments.clears_padding) clear_padding(scratch, thread);
  }

  TENSPACE_INLINE static bool has(unsigned bits, int k) { return (bits & 1U << k) != 0; }

  TENSPACE_INLINE const TilePlace& tile() const { return tile_; }

  /// The current streaming step. The step before the first is the pipeline's prologue: it only
  /// loads.
  TENSPACE_INLINE int step() const { return marches ? step_ : 0; }

  TENSPACE_INLINE void advance() {
    ++step_;
    position_ += arguments_.strides[march] * Index{sizeof(Real)};
  }

  /// A bit mask of the lanes that the tile stores in this slice.
  TENSPACE_INLINE unsigned kept_lanes(int slice) const {
    return !marches || tile_.kept<march>().has(slice) ? kept_lanes_ : 0;
  }

  TENSPACE_INLINE unsigned lanes_in(const TileLayout::Box& box, int slice) const {
    return tile_.in<march>(box).has(slice) ? lanes_in(tile_.in<along>(box), tile_.in<across>(box))
                                           : 0;
  }

  /// Whether this run lies in the box, ignoring the streamed axis.
  TENSPACE_INLINE bool lies_in(const TileLayout::Box& box) const {
    return tile_.in<along>(box).covers(rows()) && tile_.in<across>(box).has(column_);
  }

  /// Whether the whole tile lies in the box, ignoring the streamed axis.
  TENSPACE_INLINE bool whole_tile_lies_in(const TileLayout::Box& box) const {
    const int rows =
        layout_.runs * lanes * layout_.step + (layout_.is_interleaved ? layout_.columns : 0);
    return tile_.in<along>(box).covers({0, rows}) &&
           tile_.in<across>(box).covers({0, layout_.columns});
  }

  /// Reads a run with vector loads from shared memory. `offset` lies `Misalignment` entries past
  /// the start of a packet.
  template <int Misalignment>
  TENSPACE_INLINE Values read_packets(int offset) const {
    const Real* const from = entries_at(offset - Misalignment);
    return tabulate<lanes>([&](int r) TENSPACE_FLAT {
      return gpu::load_lane<packet>(from + (r + Misalignment) / packet * packet,
                                    (r + Misalignment) % packet);
    });
  }

  /// Reads the `wanted` lanes with scalar loads, and gives 0 for the others. Bank conflicts make it
  /// slower than `read_packets`.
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
    Index position = position_;
    Index byte_stride = arguments_.byte_stride;
    if (has(arguments_.slow_path_ports, port)) {
      const Vector<Index, 4>& strides = layout_.ports[port].strides;
      position = position_with(strides), byte_stride = arguments_.byte_stride_with(strides);
    }
    gpu::store_run(address(port, position), byte_stride, values, kept_lanes(slice));
  }

  /// Loads the input planes into their slots; when streaming, it prefetches those of the next step.
  /// `meanwhile()` runs while the first batch is in flight, before any slot is written. Entries
  /// that are not needed become 0.
  template <class F>
  TENSPACE_INLINE void load(const F& meanwhile) const {
    const int step = marches ? step_ + 1 : 0;
    const unsigned due = due_loads(step);
    const bool wraps = wraps_ || (marches && !tile_.is_unwrapped<march>(slices_of_loads(step)));
    const unsigned late = due & (wraps ? ~0U : arguments_.slow_path_ports);
    const Index position =
        position_ + (marches ? arguments_.strides[march] * Index{sizeof(Real)} : 0);
    int first = 0;
    TENSPACE_DO_NOT_UNROLL
    do {
      const auto fetched = tabulate<loads_at_once>([&](int k) TENSPACE_FLAT {
        Values values{};
        if (first + k < layout_.load_count) {
          gpu::load_run(values, address(first + k, position),
                        static_cast<std::uint32_t>(arguments_.byte_stride),
                        has(due & ~late, first + k) ? lanes_of(first + k) : 0);
        }
        return values;
      });
      if (first == 0) meanwhile();
      repeat<loads_at_once>([&](int k) TENSPACE_FLAT {
        if (first + k < layout_.load_count) write(layout_.loads[first + k].slot, fetched[k]);
      });
      first += loads_at_once;
    } while (first < layout_.load_count);

    TENSPACE_DO_NOT_UNROLL
    for (int k = 0; late >> k != 0; ++k) {
      if (has(late, k)) write(layout_.loads[k].slot, load_slow_path(k, step));
    }
  }

  TENSPACE_INLINE void rotate_slots() {
    rotation_ += layout_.slot_size;
    if (rotation_ == arguments_.ring) rotation_ = 0;
  }

 private:
  TENSPACE_INLINE Span rows() const { return {row_, row_ + (lanes - 1) * layout_.step + 1}; }

  TENSPACE_INLINE unsigned lanes_before(int row) const {
    const int ahead = math::minimum(math::maximum(row - row_, 0), lanes * layout_.step);
    return (1U << arguments_.per_step(ahead + layout_.step - 1)) - 1;
  }

  TENSPACE_INLINE unsigned lanes_in(const Span& rows, const Span& columns) const {
    return columns.has(column_) ? lanes_before(rows.end) & ~lanes_before(rows.begin) : 0;
  }

  TENSPACE_INLINE Real* entries_at(int offset) const {
    if constexpr (!marches) return entries_ + offset;
    const unsigned rotated = offset + rotation_;
    return entries_ + math::minimum(rotated, rotated - arguments_.ring);
  }

  /// Zeroes the padding between slots and columns, which taps at the tile's edge read. Their
  /// results are discarded, but garbage could send a radial leaf down its slow path.
  TENSPACE_INLINE void clear_padding(Real* scratch, int thread) const {
    const int guard = layout_.guard / packet;
    TENSPACE_DO_NOT_UNROLL
    for (int k = thread; k < guard + layout_.columns; k += layout_.threads()) {
      int at = k < guard ? k * packet : layout_.guard + (k - guard + 1) * layout_.pitch - packet;
      TENSPACE_DO_NOT_UNROLL
      for (; at < arguments_.ring + layout_.guard; at += layout_.slot_size)
        *reinterpret_cast<Packet<Real, packet>*>(scratch + at) = {};
    }
  }

  /// The byte offset of the run's first entry from a port's origin.
  TENSPACE_INLINE Index position_with(const Vector<Index, 4>& strides) const {
    return Index{sizeof(Real)} *
           (tile_.index<along>(row_) * strides[along] +
            tile_.wrapped_index<across>(column_) * strides[across] +
            tile_.index<march>(step()) * strides[march] + tile_.index<batch>(0) * strides[batch]);
  }

  TENSPACE_INLINE Real* address(int port, Index position) const {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a slab does not hold the grid's origin
    return reinterpret_cast<Real*>(arguments_.origins[port] + position);
  }

  TENSPACE_INLINE Span slices_of_loads(int step) const {
    return {step - layout_.halo.before[march], step + layout_.halo.lead + 1};
  }

  /// A bit mask of the loads needed at `step`: all, except near the ends of the streamed range.
  TENSPACE_INLINE unsigned due_loads(int step) const {
    unsigned due = (1U << layout_.load_count) - 1;
    const bool is_steady = !marches || (tile_.kept<march>().has(step) &&
                                        tile_.on_grid<march>().covers(slices_of_loads(step)));
    TENSPACE_DO_NOT_UNROLL
    for (int k = 0; !is_steady && k < layout_.load_count; ++k) {
      const TileLayout::Halo& halo = layout_.loads[k].halo;
      if (!tile_.needed<march>(halo).has(step + halo.lead)) due -= 1U << k;
    }
    return due;
  }

  TENSPACE_INLINE unsigned lanes_of(int load) const {
    return layout_.loads[load].has_halo ? halo_lanes_ : kept_lanes_;
  }

  /// The slow path of a load, for any strides. A run that wraps around the end of a periodic axis
  /// is loaded in several pieces.
  TENSPACE_INLINE Values load_slow_path(int load, int step) const {
    const TileLayout::Port& port = layout_.ports[load];
    const Index slice = tile_.wrapped_index<march>(step + layout_.leads[load]);
    const Index column = tile_.wrapped_index<across>(column_) * port.strides[across] +
                         slice * port.strides[march] + tile_.index<batch>(0) * port.strides[batch];
    const Index extent = layout_.axes[along].extent;
    Values values{};
    Index row = tile_.wrapped_index<along>(row_);
    TENSPACE_DO_NOT_UNROLL
    for (unsigned left = lanes_of(load); left != 0; row -= extent) {
      const auto to_end =
          static_cast<int>(math::minimum(Index{extent - row}, Index{rows().size()}));
      const unsigned piece = wraps_ ? left & lanes_before(row_ + to_end) : left;
      gpu::load_run(values, port.at<Real>(column + row * port.strides[along]),
                    arguments_.byte_stride_with(port.strides), piece);
      left -= piece;
    }
    return values;
  }

  const TileArguments<Real>& arguments_;
  const TileLayout& layout_;
  TilePlace tile_;
  int column_;
  int step_;
  int row_;         // of its first entry
  Real* entries_;   // in shared memory, before a slot's offset is added
  Index position_;  // of its first entry, in a port with the common strides
  unsigned kept_lanes_;
  unsigned halo_lanes_;
  bool wraps_;  // around the end of a periodic axis
  int rotation_ = 0;
};

}  // namespace tenspace::detail::fusion
