#include "fusion/cpu/row_kernel.hpp"

#include <algorithm>
#include <vector>

#include "fusion/cpu/row_loops.hpp"
#include "fusion/cpu/row_sums.hpp"
#include "fusion/leaves.hpp"

namespace tenspace::detail::fusion {

/// The work on one tile. Its "columns" are rows in memory.
template <class Real>
class RowKernel<Real>::Rows {
  using Program = TileProgram;
  using Loops = RowLoops<Real>;
  using View = RowView<Real>;

 public:
  Rows(const RowKernel& kernel, Index index)
      : kernel_(kernel),
        program_(kernel.program_),
        numbers_(kernel.numbers_.data()),
        tile_(TilePlace::of<along, across>(program_, index)) {
    const int entries = program_.scratch_entries() + own_rows * program_.pitch;
    memory_.lines.resize(std::max(memory_.lines.size(), entries / CacheLine::size + 1));
    scratch_ = reinterpret_cast<Real*>(memory_.lines.data());
    std::fill_n(own_row(zero_row), program_.pitch, 0);
    views_.assign(program_.slot_count, View{scratch_, 0});
    views_.insert(views_.end(), {{own_row(zero_row), 0}, {own_row(spare_row), 0}});
    sums_.start(program_, numbers_, tile_, views_.data());
    boxes_of_columns_.clear();
    for (int column = 0; column < program_.columns; ++column)
      boxes_of_columns_.push_back(boxes_at<across>(column));
    for (int k = 0; k < program_.load_count; ++k) of_loads_[k] = region_of(program_.loads[k].halo);
    for (int k = 0; k < program_.stage_count; ++k)
      of_stages_[k] = region_of(program_.stages[k].halo);
    for (int k = 0; k < program_.port_count; ++k) {
      const Vector<Index, 4>& strides = program_.ports[k].strides;
      corners_[k] = tile_.index<along>(0) * strides[along] +
                    tile_.index<across>(0) * strides[across] +
                    tile_.index<batch>(0) * strides[batch];
    }
  }

  double run() {
    for (int step = -program_.steps_before; step < tile_.kept<march>().end + program_.steps_after;
         ++step) {
      for (int k = 0; k < program_.load_count; ++k) load(k, step + program_.loads[k].halo.lead);
      for (int k = 0; k < program_.stage_count; ++k)
        run_stage(k, step + program_.stages[k].halo.lead);
      rotate_slots();
    }
    return total_;
  }

 private:
  struct alignas(64) CacheLine {
    static constexpr std::size_t size = 64 / sizeof(Real);
    std::array<Real, size> entries;
  };

  /// The part of the tile in which a plane is required.
  struct Region {
    Span rows;
    Span columns;
    Span slices;
  };

  Region region_of(const Program::Halo& halo) const {
    const Region region{tile_.needed<along>(halo), tile_.needed<across>(halo),
                        tile_.needed<march>(halo)};
    return region.rows.size() > 0 && region.columns.size() > 0 ? region : Region{};
  }

  /// A thread's workspace, reused across tiles.
  struct Memory {
    std::vector<CacheLine> lines;
    std::vector<View> views;
    std::vector<unsigned> boxes_of_columns;
    RowSums<Real> sums;
  };

  static Memory& memory_of_thread() {
    thread_local Memory memory;
    return memory;
  }

  // Beside the slots there is a row for each input and each output, one for partial sums, and 0s.
  static constexpr int spare_row = 2 * max_inputs;
  static constexpr int zero_row = spare_row + 1;
  static constexpr int own_rows = zero_row + 1;

  Real* own_row(int k) const { return scratch_ + program_.scratch_entries() + k * program_.pitch; }

  int slot_at(int offset) const { return offset / program_.slot_size; }

  View in_scratch(int slot) const {
    const int rotated =
        slot + rotation_ - (slot + rotation_ < program_.slot_count ? 0 : program_.slot_count);
    return {scratch_ + rotated * program_.slot_size + program_.guard, program_.pitch};
  }

  /// Advances the ring buffer, so a plane's earlier slices lie in the slots before its own.
  void rotate_slots() {
    if (program_.slot_count == 0) return;
    std::shift_left(views_.begin(), views_.begin() + program_.slot_count, 1);
    if (++rotation_ == program_.slot_count) rotation_ = 0;
  }

  /// A bit mask of the boxes that contain a tile-local index on an axis.
  template <Role R>
  unsigned boxes_at(int place) const {
    unsigned boxes = 0;
    for (int k = 0; k < program_.box_count; ++k)
      boxes |= unsigned{tile_.in<R>(program_.boxes[k]).has(place)} << k;
    return boxes;
  }

  Real* address(const Program::Port& port, int row, int column, int slice) const {
    return port.at<Real>(tile_.wrapped_index<along>(row) * port.strides[along] +
                         tile_.wrapped_index<across>(column) * port.strides[across] +
                         tile_.wrapped_index<march>(slice) * port.strides[march] +
                         tile_.index<batch>(0) * port.strides[batch]);
  }

  /// A view of a port's slice in place, valid for rows and columns that do not wrap around.
  View view_of(int port, int slice) const {
    const Program::Port& own = program_.ports[port];
    return {own.at<Real>(corners_[port] + tile_.wrapped_index<march>(slice) * own.strides[march]),
            own.strides[across]};
  }

  void load(int k, int slice) {
    const Program::Port& port = program_.ports[k];
    const Span rows = of_loads_[k].rows;
    const Span columns = of_loads_[k].columns;
    if (!of_loads_[k].slices.has(slice)) return;
    const int slot = slot_at(program_.loads[k].slot);
    const Index stride = port.strides[along];
    if (stride == 1 && !kernel_.is_overwritten_[k] && tile_.is_unwrapped<along>(rows) &&
        tile_.is_unwrapped<across>(columns)) {
      views_[slot] = view_of(k, slice);
      return;
    }

    views_[slot] = in_scratch(slot);
    const Span unwrapped =
        tile_.is_unwrapped<along>(rows) ? rows : rows.within(tile_.on_grid<along>());
    for (int column = columns.begin; column < columns.end; ++column) {
      Real* const to = views_[slot].at(column);
      const auto source = [&](int row) { return address(port, row, column, slice); };
      copy_row(source(unwrapped.begin), stride, unwrapped.size(), to + unwrapped.begin, 1);
      for (int row = rows.begin; row < std::min(unwrapped.begin, rows.end); ++row)
        to[row] = *source(row);
      for (int row = std::max(unwrapped.end, rows.begin); row < rows.end; ++row)
        to[row] = *source(row);
    }
  }

  static void copy_row(const Real* from, Index from_stride, int count, Real* to, Index to_stride) {
    if (from_stride == 1 && to_stride == 1) {
      std::copy_n(from, count, to);
    } else if (from_stride == 2 && to_stride == 1) {  // the real or imaginary part
      for (Index j = 0; j < count; ++j) to[j] = from[2 * j];
    } else if (from_stride == 0) {
      std::fill_n(to, count, *from);
    } else {
      for (Index j = 0; j < count; ++j) to[j * to_stride] = from[j * from_stride];
    }
  }

  void run_stage(int index, int slice) {
    const Program::Stage& stage = program_.stages[index];
    const auto [rows, columns, slices] = of_stages_[index];
    if (!slices.has(slice)) return;
    const Span kept_rows = tile_.kept<along>();
    const bool is_all_kept =
        rows.size() == kept_rows.size() && columns.size() == tile_.kept<across>().size();

    const std::span own(&program_.outputs[stage.first_sum], stage.output_count());
    std::array<View, max_inputs> targets;
    unsigned copied = 0;  // bit mask of the outputs that are copied from scratch to their port
    for (std::size_t k = 0; k < own.size(); ++k) {
      const bool is_stored = own[k].port != Program::no_port && tile_.kept<march>().has(slice);
      if (is_stored && is_all_kept && program_.ports[own[k].port].strides[along] == 1) {
        targets[k] = view_of(own[k].port, slice);
        continue;
      }
      targets[k] = own[k].slot != Program::no_slot
                       ? in_scratch(slot_at(own[k].slot))
                       : View{own_row(max_inputs + static_cast<int>(k)), 0};
      copied |= unsigned{is_stored} << k;
    }

    const unsigned boxes =
        tile_.in<march>(program_.interior).has(slice) ? boxes_of_interior_ : boxes_at<march>(slice);
    std::array<Real*, max_inputs> outputs;
    for (int column = columns.begin; column < columns.end; ++column) {
      for (std::size_t k = 0; k < own.size(); ++k) outputs[k] = targets[k].at(column);
      run_row(stage, rows, column, boxes & boxes_of_columns_[column], {outputs.data(), own.size()});
      for (int k = 0; copied >> k != 0 && tile_.kept<across>().has(column); ++k) {
        if ((copied & 1U << k) == 0) continue;
        copy_row(outputs[k] + kept_rows.begin, 1, kept_rows.size(),
                 address(program_.ports[own[k].port], kept_rows.begin, column, slice),
                 program_.ports[own[k].port].strides[along]);
      }
    }
    for (std::size_t k = 0; k < own.size(); ++k) {
      if (own[k].slot != Program::no_slot) views_[slot_at(own[k].slot)] = targets[k];
    }
  }

  void run_row(const Program::Stage& stage, const Span& rows, int column, unsigned boxes,
               std::span<Real* const> outputs) {
    const bool has_gains = program_.outputs[stage.first_sum].has_gain;
    if (stage.leaf == Leaf::copy && !has_gains)
      return sums_.add_up(stage.first_sum, rows, boxes, column, outputs[0]);

    std::array<const Real*, max_inputs> inputs;
    for (int k = 0; k < stage.inputs; ++k) {
      inputs[k] = sums_.plain(stage.first_sum + k, column);
      if (inputs[k] != nullptr && std::ranges::find(outputs, inputs[k]) == outputs.end()) continue;
      sums_.add_up(stage.first_sum + k, rows, boxes, column, own_row(k));
      inputs[k] = own_row(k);
    }
    const Real* const numbers = numbers_ + stage.first_number;
    if (stage.leaf == Leaf::dot) {
      total_ += Loops::dot(inputs[0], inputs[1], rows.begin, rows.end);
    } else {
      Loops::apply(stage, has_gains, numbers, inputs.data(), rows.begin, rows.end, outputs.data());
    }
  }

  const RowKernel& kernel_;
  const Program& program_;
  const Real* numbers_;
  TilePlace tile_;
  Memory& memory_ = memory_of_thread();
  std::vector<View>& views_ = memory_.views;
  std::vector<unsigned>& boxes_of_columns_ = memory_.boxes_of_columns;
  RowSums<Real>& sums_ = memory_.sums;
  unsigned boxes_of_interior_ = boxes_at<march>(tile_.in<march>(program_.interior).begin);
  std::array<Region, Program::max_loads> of_loads_;
  std::array<Region, Program::max_stages> of_stages_;
  std::array<Index, Program::max_ports> corners_;  // the tile's offset in a port, at slice 0
  Real* scratch_;
  int rotation_ = 0;
  double total_ = 0;
};

template <class Real>
RowKernel<Real>::RowKernel(const TileProgram& program, std::span<const double> numbers,
                           double* totals)
    : program_(program), totals_(totals) {
  std::ranges::transform(numbers, numbers_.begin(),
                         [](double number) { return static_cast<Real>(number); });
  for (int load = 0; load < program.load_count; ++load) {
    for (int store = program.load_count; store < program.port_count; ++store)
      is_overwritten_[load] |= program.ports[load].origin == program.ports[store].origin;
  }
}

template <class Real>
void RowKernel<Real>::operator()(Index tile) const {
  const double total = Rows(*this, tile).run();
  if (program_.has_total) totals_[tile] = total;
}

template class RowKernel<float>;
template class RowKernel<double>;

}  // namespace tenspace::detail::fusion
