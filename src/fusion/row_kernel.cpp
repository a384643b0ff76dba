#include "fusion/row_kernel.hpp"

#include <algorithm>
#include <vector>

#include "fusion/leaves.hpp"
#include "fusion/row_loops.hpp"
#include "fusion/tile_place.hpp"

namespace tenspace::detail::fusion {

/// The work on one tile. Its "columns" are rows in memory.
template <class Real>
class RowKernel<Real>::Rows {
  using Program = TileProgram;
  using Loops = RowLoops<Real>;

 public:
  Rows(const RowKernel& kernel, Index index)
      : kernel_(kernel),
        program_(kernel.program_),
        numbers_(kernel.numbers_.data()),
        tile_(TilePlace::of<along, across>(program_, index)) {
    thread_local std::vector<CacheLine> lines;
    thread_local std::vector<View> views;
    const int entries = program_.scratch_entries() + own_rows * program_.pitch;
    lines.resize(std::max(lines.size(), entries / CacheLine::size + 1));
    views.resize(std::max<std::size_t>(views.size(), program_.slot_count));
    scratch_ = reinterpret_cast<Real*>(lines.data());
    views_ = views.data();
    std::fill_n(own_row(zero_row), program_.pitch, 0);
  }

  const std::array<double, max_totals>& run() {
    for (int step = -program_.steps_before; step < tile_.kept<march>().end + program_.steps_after;
         ++step) {
      for (int k = 0; k < program_.load_count; ++k) load(k, step + program_.loads[k].halo.lead);
      for (const Program::Stage& stage : std::span(program_.stages.entries, program_.stage_count))
        run_stage(stage, step + stage.halo.lead);
      if (++rotation_ == program_.slot_count) rotation_ = 0;
    }
    return totals_;
  }

 private:
  struct alignas(64) CacheLine {
    static constexpr std::size_t size = 64 / sizeof(Real);
    std::array<Real, size> entries;
  };

  /// Where a slot's values are: in its scratch memory, or in an array.
  struct View {
    Real* corner;
    Index pitch;

    Real* at(int column) const { return corner + column * pitch; }
  };

  // Beside the slots there is a row for each input and each output, one for partial sums, and 0s.
  static constexpr int spare_row = 2 * max_inputs;
  static constexpr int zero_row = spare_row + 1;
  static constexpr int own_rows = zero_row + 1;

  Real* own_row(int k) const { return scratch_ + program_.scratch_entries() + k * program_.pitch; }

  int rotated(int slot) const {
    return slot + rotation_ - (slot + rotation_ < program_.slot_count ? 0 : program_.slot_count);
  }

  int slot_at(int offset) const { return rotated(offset / program_.slot_size); }
  View in_scratch(int slot) const {
    return {scratch_ + slot * program_.slot_size + program_.guard, program_.pitch};
  }

  Real* address(const Program::Port& port, int row, int column, int slice) const {
    return port.at<Real>(tile_.wrapped_index<along>(row) * port.strides[along] +
                         tile_.wrapped_index<across>(column) * port.strides[across] +
                         tile_.wrapped_index<march>(slice) * port.strides[march] +
                         tile_.index<batch>(0) * port.strides[batch]);
  }

  View view_of(const Program::Port& port, const Span& rows, const Span& columns, int slice) const {
    const Index pitch = port.strides[across];
    return {address(port, rows.begin, columns.begin, slice) - columns.begin * pitch - rows.begin,
            pitch};
  }

  void load(int k, int slice) {
    const Program::Halo& halo = program_.loads[k].halo;
    const Program::Port& port = program_.ports[k];
    const Span rows = tile_.needed<along>(halo);
    const Span columns = tile_.needed<across>(halo);
    if (!tile_.needed<march>(halo).has(slice) || rows.size() <= 0 || columns.size() <= 0) return;
    const int slot = slot_at(program_.loads[k].slot);
    const Index stride = port.strides[along];
    if (stride == 1 && !kernel_.is_overwritten_[k] && tile_.is_straight<along>(rows) &&
        tile_.is_straight<across>(columns)) {
      views_[slot] = view_of(port, rows, columns, slice);
      return;
    }

    views_[slot] = in_scratch(slot);
    const Span straight =
        tile_.is_straight<along>(rows) ? rows : rows.within(tile_.on_grid<along>());
    for (int column = columns.begin; column < columns.end; ++column) {
      Real* const to = views_[slot].at(column);
      const auto source = [&](int row) { return address(port, row, column, slice); };
      copy_row(source(straight.begin), stride, straight.size(), to + straight.begin, 1);
      for (int row = rows.begin; row < std::min(straight.begin, rows.end); ++row)
        to[row] = *source(row);
      for (int row = std::max(straight.end, rows.begin); row < rows.end; ++row)
        to[row] = *source(row);
    }
  }

  static void copy_row(const Real* from, Index from_stride, int count, Real* to, Index to_stride) {
    if (from_stride == 1 && to_stride == 1) {
      std::copy_n(from, count, to);
    } else if (from_stride == 2 && to_stride == 1) {  // a part of complex entries
      for (Index j = 0; j < count; ++j) to[j] = from[2 * j];
    } else if (from_stride == 0) {
      std::fill_n(to, count, *from);
    } else {
      for (Index j = 0; j < count; ++j) to[j * to_stride] = from[j * from_stride];
    }
  }

  void run_stage(const Program::Stage& stage, int slice) {
    if (!tile_.needed<march>(stage.halo).has(slice)) return;
    const Span rows = tile_.needed<along>(stage.halo);
    const Span columns = tile_.needed<across>(stage.halo);
    const Span kept_rows = tile_.kept<along>();
    const bool is_kept = tile_.kept<march>().has(slice);
    const bool is_all_kept =
        is_kept && rows.size() == kept_rows.size() && columns.size() == tile_.kept<across>().size();

    const Program::Output* const own = &program_.outputs[stage.first_sum];
    std::array<View, max_inputs> targets{};
    std::array<const Program::Port*, max_inputs> copied_to{};
    for (int k = 0; k < stage.output_count(); ++k) {
      targets[k] = own[k].slot != Program::no_slot ? in_scratch(slot_at(own[k].slot))
                                                   : View{own_row(max_inputs + k), 0};
      if (own[k].port == Program::no_port || !is_kept) continue;
      const Program::Port& port = program_.ports[own[k].port];
      if (is_all_kept && port.strides[along] == 1) {
        targets[k] = view_of(port, rows, columns, slice);
      } else {
        copied_to[k] = &port;
      }
    }

    for (int column = columns.begin; column < columns.end && rows.size() > 0; ++column) {
      std::array<Real*, max_inputs> outputs{};
      for (int k = 0; k < stage.output_count(); ++k) outputs[k] = targets[k].at(column);
      run_row(stage, rows, column, slice, outputs);
      for (int k = 0; k < stage.output_count(); ++k) {
        if (copied_to[k] == nullptr || !tile_.kept<across>().has(column)) continue;
        Real* const to = address(*copied_to[k], kept_rows.begin, column, slice);
        copy_row(outputs[k] + kept_rows.begin, 1, kept_rows.size(), to,
                 copied_to[k]->strides[along]);
      }
    }
    for (int k = 0; k < stage.output_count(); ++k) {
      if (own[k].slot != Program::no_slot) views_[slot_at(own[k].slot)] = targets[k];
    }
  }

  void run_row(const Program::Stage& stage, const Span& rows, int column, int slice,
               const std::array<Real*, max_inputs>& outputs) {
    const bool has_gains = program_.outputs[stage.first_sum].has_gain;
    if (stage.leaf == Leaf::copy && !has_gains)
      return add_up(stage, 0, rows, column, slice, outputs[0]);

    std::array<const Real*, max_inputs> inputs{};
    for (int k = 0; k < stage.inputs; ++k) {
      inputs[k] = plain_input(stage, k, column);
      if (inputs[k] != nullptr && std::ranges::find(outputs, inputs[k]) == outputs.end()) continue;
      add_up(stage, k, rows, column, slice, own_row(k));
      inputs[k] = own_row(k);
    }
    const Real* const numbers = numbers_ + stage.first_number;
    if (stage.leaf == Leaf::dot) {
      Loops::add_dots(stage.inputs, inputs, rows.begin, rows.end,
                      &totals_[static_cast<int>(numbers[0])]);
    } else {
      Loops::apply(stage, has_gains, numbers, inputs, rows.begin, rows.end, outputs);
    }
  }

  const Real* row_of(const Source& source, int column) const {
    return views_[rotated(source.slot)].at(column + source.column) + source.row;
  }

  /// The row that an input is, unless it has to be computed.
  const Real* plain_input(const Program::Stage& stage, int k, int column) const {
    const int index = program_.first_tap_of(stage.first_sum + k);
    if (program_.sums[stage.first_sum + k].end != index + 1) return nullptr;
    const Program::Tap& tap = program_.taps[index];
    const bool is_plain =
        tap.kind == TapKind::single && tap.boxes[0] == Program::whole_box && numbers_[index] == 1;
    return is_plain ? row_of(kernel_.sources_[index][0], column) : nullptr;
  }

  /// The interior of the row is a vector loop, and the few entries at its ends test each tap's
  /// boxes.
  void add_up(const Program::Stage& stage, int input, const Span& rows, int column, int slice,
              Real* out) const {
    struct Read {
      const Real* row;
      Span holds;
    };
    std::array<std::array<Read, 2>, Program::max_taps> reads;
    std::array<RowTap<Real>, Program::max_taps> taps;
    const Span interior = rows.within(tile_.in<along>(program_.interior));
    const int first = program_.first_tap_of(stage.first_sum + input);
    const int count = program_.sums[stage.first_sum + input].end - first;

    std::size_t inside = 0;
    for (int t = 0; t < count; ++t) {
      const Program::Tap& tap = program_.taps[first + t];
      for (int k = 0; k < 2; ++k) {
        const Program::Box& box = program_.boxes[tap.boxes[k]];
        const bool holds = tap.boxes[k] == Program::whole_box ||
                           (tile_.in<across>(box).has(column) && tile_.in<march>(box).has(slice));
        reads[t][k] =
            holds ? Read{row_of(kernel_.sources_[first + t][k], column), tile_.in<along>(box)}
                  : Read{nullptr, {0, 0}};
      }
      const auto row = [&](int k) {
        return reads[t][k].holds.has(interior.begin) ? reads[t][k].row : own_row(zero_row);
      };
      if (row(0) != own_row(zero_row) || row(1) != own_row(zero_row))
        taps[inside++] = {numbers_[first + t], tap.kind, row(0), row(1)};
    }

    const auto add_up_at = [&](int j) {
      Real sum = 0;
      for (int t = 0; t < count; ++t) {
        const auto value = [&](int k) { return reads[t][k].holds.has(j) ? reads[t][k].row[j] : 0; };
        const TapKind kind = program_.taps[first + t].kind;
        add_product(sum, numbers_[first + t],
                    kind == TapKind::single       ? value(0)
                    : kind == TapKind::difference ? value(0) - value(1)
                                                  : value(0) * value(1));
      }
      out[j] = sum;
    };
    const Span looped = interior.size() > 0 ? interior : Span{rows.end, rows.end};
    for (int j = rows.begin; j < looped.begin; ++j) add_up_at(j);
    if (looped.size() > 0)
      Loops::add_up({taps.data(), inside}, looped.begin, looped.end, own_row(spare_row), out);
    for (int j = looped.end; j < rows.end; ++j) add_up_at(j);
  }

  const RowKernel& kernel_;
  const Program& program_;
  const Real* numbers_;
  TilePlace tile_;
  Real* scratch_;
  View* views_;  // of each slot, after the rotation
  int rotation_ = 0;
  std::array<double, max_totals> totals_{};
};

template <class Real>
RowKernel<Real>::RowKernel(const TileProgram& program, std::span<const double> numbers,
                           double* totals)
    : program_(program), totals_(totals) {
  std::ranges::transform(numbers, numbers_.begin(),
                         [](double number) { return static_cast<Real>(number); });
  for (int tap = 0; tap < program.tap_count(); ++tap) {
    sources_[tap] = {source_at(program.taps[tap].offsets[0]),
                     source_at(program.taps[tap].offsets[1])};
  }
  for (int load = 0; load < program.load_count; ++load) {
    for (int store = program.load_count; store < program.port_count; ++store)
      is_overwritten_[load] |= program.ports[load].origin == program.ports[store].origin;
  }
}

template <class Real>
auto RowKernel<Real>::source_at(int offset) const -> Source {
  const TileProgram& program = program_;
  const int shift = offset % program.slot_size - program.guard;
  const int column =
      (2 * shift + (shift < 0 ? -program.pitch : program.pitch)) / (2 * program.pitch);
  return {offset / program.slot_size, column, shift - column * program.pitch};
}

template <class Real>
void RowKernel<Real>::operator()(Index tile) const {
  Rows rows(*this, tile);
  const auto& totals = rows.run();
  if (program_.has_totals) std::ranges::copy(totals, totals_ + tile * max_totals);
}

template class RowKernel<float>;
template class RowKernel<double>;

}  // namespace tenspace::detail::fusion
