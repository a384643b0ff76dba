#include "operators/krylov/flat_stencil.hpp"

#include <algorithm>
#include <map>

namespace tenspace::detail::krylov {
namespace {

using fusion::Storage;
using fusion::TapKind;

/// Along the last three axes, counted from the last.
using Point = std::array<Index, 3>;

struct GridBox {
  Point begin;
  Point end;

  bool is_empty() const { return !std::ranges::equal(begin, end, std::less()); }
  bool operator==(const GridBox&) const = default;

  GridBox within(const GridBox& other) const {
    GridBox common = *this;
    for (int axis = 0; axis < 3; ++axis) {
      common.begin[axis] = std::max(begin[axis], other.begin[axis]);
      common.end[axis] = std::min(end[axis], other.end[axis]);
    }
    return common;
  }
};

/// The entries in `box` read a plane at `shift`, and the others get 0.
struct Reading {
  fusion::Plane plane;
  Point shift;
  GridBox box;
};

/// `coefficient factor (first - second)`, where `first` and `second` read the operator's argument.
struct Monomial {
  double coefficient;
  Reading first;
  std::optional<Reading> second = {};
  std::optional<Reading> factor = {};
};

using Polynomial = std::vector<Monomial>;

class StencilLowering {
 public:
  StencilLowering(const fusion::Dataflow& flow, const ErasedSpace& space)
      : flow_(flow), space_(space), planes_(space.is_complex() ? 2 : 1) {
    for (int axis = 0; axis < 3; ++axis)
      grid_.end[axis] = axis < space.shape.rank() ? space.shape[-1 - axis] : 1;
  }

  std::optional<LoweredStencil> run() {
    std::array<Polynomial, 2> parts;
    for (const fusion::Stage& stage : flow_.stages) {
      if (stage.leaf != fusion::Leaf::copy || stage.grid.shape != space_.shape ||
          fusion::shifted_rank(stage.inputs[0]) > 3)
        return {};
      const fusion::Plane& out = stage.outputs[0].plane;
      Polynomial sum;
      for (const fusion::Tap& tap : stage.inputs[0]) {
        for (const GridBox& region : regions_of(tap)) {
          if (!add_tap(sum, tap, region) || sum.size() > FlatStencil::max_taps) return {};
        }
      }
      if (is(Storage::Kind::output, out)) parts[flow_.address_of(out).offset] = sum;
      known_[out] = std::move(sum);
    }
    for (int list = 0; list < 2 * planes_ * planes_; ++list) {
      if (!write_taps(centred(parts[list / 2 / planes_]), list / 2 % planes_, list % 2 == 1))
        return {};
      result_.stencil.starts[list + 1] = tap_count_;
    }
    write_boxes();
    return std::move(result_);
  }

 private:
  bool is(Storage::Kind kind, const fusion::Plane& plane) const {
    return flow_.has_memory(plane) && flow_.storages[flow_.address_of(plane).storage].kind == kind;
  }

  /// Cuts the grid where a read wraps around, so that it has one shift in each region.
  std::vector<GridBox> regions_of(const fusion::Tap& tap) const {
    std::vector<GridBox> regions{grid_};
    for (const fusion::Read& read : tap.reads) {
      for (const fusion::Offset& offset : read.at) {
        if (offset.is_bounded()) continue;
        const Index cut = offset.shift < 0 ? -offset.shift : grid_.end[offset.axis] - offset.shift;
        for (const GridBox& region : std::exchange(regions, {})) {
          GridBox before = grid_;
          GridBox after = grid_;
          before.end[offset.axis] = after.begin[offset.axis] = cut;
          for (const GridBox& piece : {before.within(region), after.within(region)}) {
            if (!piece.is_empty()) regions.push_back(piece);
          }
        }
      }
    }
    return regions;
  }

  /// `inner`, as the entries of `region` see it through `at`.
  Reading moved(Reading inner, const fusion::Neighbour& at, GridBox region) const {
    for (const fusion::Offset& offset : at) {
      const int axis = offset.axis;
      Index shift = offset.shift;
      if (offset.is_bounded()) {
        region.begin[axis] = std::max(region.begin[axis], offset.begin);
        region.end[axis] = std::min(region.end[axis], offset.end);
      } else {
        shift = boundary_index(Pad::periodic, grid_.end[axis], region.begin[axis] + shift) -
                region.begin[axis];
      }
      inner.shift[axis] += shift, inner.box.begin[axis] -= shift, inner.box.end[axis] -= shift;
    }
    inner.box = inner.box.within(region);
    return inner;
  }

  std::optional<Polynomial> expanded(const fusion::Read& read, const GridBox& region) const {
    Polynomial sum{{1, {read.plane, {}, grid_}}};
    if (const auto found = known_.find(read.plane); found != known_.end()) {
      sum = found->second;
    } else if (!is(Storage::Kind::input, read.plane)) {
      return {};
    }
    for (auto& [coefficient, first, second, factor] : sum) {
      first = moved(first, read.at, region);
      if (second) second = moved(*second, read.at, region);
      if (factor) factor = moved(*factor, read.at, region);
    }
    return sum;
  }

  static bool is_plain(const Polynomial& sum) {
    return sum.size() == 1 && !sum[0].second && !sum[0].factor;
  }

  bool add_tap(Polynomial& sum, const fusion::Tap& tap, const GridBox& region) const {
    const auto append = [&](double sign, const Polynomial& more) {
      for (const Monomial& monomial : more)
        sum.emplace_back(monomial).coefficient *= sign * tap.coefficient.value({});
      return true;
    };
    auto a = expanded(tap.reads[0], region);
    auto b = expanded(tap.reads[1], region);
    if (tap.kind == TapKind::single) return a && append(1, *a);
    if (tap.kind == TapKind::difference) {
      if (!a || !b) return false;
      if (!is_plain(*a) || !is_plain(*b) || a->front().coefficient != b->front().coefficient)
        return append(1, *a) && append(-1, *b);
      a->front().second = b->front().first;
      return append(1, *a);
    }
    if (a.has_value() == b.has_value()) return false;
    const fusion::Read& data = tap.reads[a ? 1 : 0];
    Polynomial& terms = a ? *a : *b;
    for (Monomial& term : terms) {
      if (term.factor) return false;
      term.factor = moved({data.plane, {}, grid_}, data.at, region);
    }
    return append(1, terms);
  }

  int offset_of(const Reading& reading, int stride) const {
    const Point& shift = reading.shift;
    return static_cast<int>(stride *
                                (shift[0] + grid_.end[0] * (shift[1] + grid_.end[1] * shift[2])) +
                            flow_.address_of(reading.plane).offset);
  }

  template <class Item>
  static std::uint8_t place_in(std::vector<Item>& items, const Item& item) {
    const auto place = std::ranges::find(items, item) - items.begin();
    if (place == std::ssize(items)) items.push_back(item);
    return static_cast<std::uint8_t>(place);
  }

  bool write_factor(FlatStencil::Tap& tap, const Reading& factor) {
    const int index = flow_.address_of(factor.plane).storage;
    const Storage& storage = flow_.storages[index];
    for (int axis = 0; axis < space_.shape.rank(); ++axis) {
      const Index stride = row_major_strides(space_.shape)[space_.shape.rank() - 1 - axis];
      if (space_.shape[-1 - axis] > 1 &&
          flow_.stride_of(factor.plane, axis) != storage.planes * stride)
        return false;
    }
    tap.factor = place_in(factors_, index);
    if (tap.factor == FlatStencil::max_factors) return false;
    tap.factor_offset = offset_of(factor, storage.planes);
    result_.stencil.factors[tap.factor] = {storage.data.data, storage.planes};
    return true;
  }

  /// The same sum, in which each second reading is the entry itself. A difference of two neighbours
  /// becomes two such differences where it can, so that a constant still gives exactly 0.
  static Polynomial centred(const Polynomial& sum) {
    Polynomial result;
    for (const auto& [coefficient, first, second, factor] : sum) {
      const bool has_one_plane = second && second->plane == first.plane;
      if (!second || (has_one_plane && second->shift == Point{})) {
        result.push_back({coefficient, first, second, factor});
      } else if (has_one_plane && first.shift == Point{}) {
        result.push_back({-coefficient, *second, first, factor});
      } else {
        const auto centre = has_one_plane && first.box == second->box
                                ? std::optional(Reading{first.plane, {}, first.box})
                                : std::nullopt;
        result.push_back({coefficient, first, centre, factor});
        result.push_back({-coefficient, *second, centre, factor});
      }
    }
    return result;
  }

  /// Writes those taps that read one part of the argument, and have a factor or have none.
  bool write_taps(const Polynomial& sum, int source, bool has_factor) {
    std::vector<FlatStencil::Tap> taps;
    for (const Monomial& term : sum) {
      if (flow_.address_of(term.first.plane).offset != source ||
          term.factor.has_value() != has_factor)
        continue;
      const auto box_of = [&](const Reading& reading) {
        const GridBox box = reading.box.within(has_factor ? term.factor->box : grid_);
        return box.is_empty() ? FlatStencil::no_box : place_in(boxes_, box);
      };
      taps.push_back({term.coefficient, offset_of(term.first, planes_), 0, box_of(term.first),
                      term.second ? box_of(*term.second) : FlatStencil::no_box, 0});
      if (boxes_.size() > FlatStencil::max_boxes ||
          (has_factor && !write_factor(taps.back(), *term.factor)))
        return false;
    }
    // Those at the faces come last, so that most threads skip their groups.
    std::stable_partition(taps.begin(), taps.end(), [&](const FlatStencil::Tap& tap) {
      return is_wide(tap.box) || is_wide(tap.centre_box);
    });
    while (!has_factor && taps.size() % FlatStencil::taps_at_once != 0) {
      taps.push_back(taps.back());
      taps.back().coefficient = 0;
    }
    if (tap_count_ + taps.size() > FlatStencil::max_taps) return false;
    for (const FlatStencil::Tap& tap : taps) result_.stencil.taps[tap_count_++] = tap;
    return true;
  }

  bool is_wide(std::uint8_t box) const {
    return box != FlatStencil::no_box && std::ranges::all_of(std::array{0, 1, 2}, [&](int axis) {
             return 2 * (boxes_[box].end[axis] - boxes_[box].begin[axis]) >= grid_.end[axis];
           });
  }

  void write_boxes() {
    FlatStencil& stencil = result_.stencil;
    const Point counts{grid_.end[0], grid_.end[1],
                       space_.shape.size() / grid_.end[0] / grid_.end[1]};
    std::vector<std::uint32_t> masks;
    for (int axis = 0; axis < 3; ++axis) {
      for (Index index = 0; index < counts[axis]; ++index) {
        const Index own = index % grid_.end[axis];
        masks.push_back(0);
        for (std::size_t k = 0; k < boxes_.size(); ++k)
          masks.back() |= std::uint32_t{boxes_[k].begin[axis] <= own && own < boxes_[k].end[axis]}
                          << k;
      }
    }
    const fusion::Engine& engine = fusion::Engine::of(space_);
    const RawTensor table = engine.allocate(std::ssize(masks), sizeof(std::uint32_t));
    engine.acquire(table, Access::write);
    PassEngine::of(space_).copy(masks.data(), table.data, masks.size() * sizeof(std::uint32_t));

    const auto* const first = table.entries<std::uint32_t>();
    stencil.boxes = {{first, first + counts[0], first + counts[0] + counts[1]}};
    for (int axis = 0; axis < 2; ++axis) {
      stencil.extents[axis] = static_cast<int>(counts[axis]);
      stencil.divisors[axis] = FastDivisor(static_cast<std::uint32_t>(counts[axis]));
    }
    result_.arrays = {table};
    for (const auto& data : flow_.data) result_.arrays.push_back(data.second);
  }

  const fusion::Dataflow& flow_;
  const ErasedSpace& space_;
  int planes_;
  GridBox grid_{};
  std::map<fusion::Plane, Polynomial> known_;
  std::vector<GridBox> boxes_;
  std::vector<int> factors_;  // their storages
  int tap_count_ = 0;
  LoweredStencil result_{};
};

/// Offsets are 32-bit. The masks of a longer axis would cost more than the fusion saves.
bool suits_flat_stencil(const ErasedSpace& space) {
  constexpr Index most_entries = Index{1} << 30;
  constexpr Index longest_axis = Index{1} << 17;
  const Shape& shape = space.shape;
  if (space.is_ragged || space.partition || shape.rank() == 0 || shape.size() == 0 ||
      shape.size() >= most_entries)
    return false;
  const Index slice = shape[-1] * (shape.rank() > 1 ? shape[-2] : 1);
  return std::max(std::ranges::max(shape), shape.size() / slice) <= longest_axis;
}

}  // namespace

std::optional<LoweredStencil> lower_to_flat_stencil(const fusion::Dataflow& flow,
                                                    const OperatorNode& op) {
  const ErasedSpace& space = *op.domain;
  if (!flow.calls.empty() || !space.has_type_of(*op.range) || space.shape != op.range->shape ||
      !suits_flat_stencil(space) || !suits_flat_stencil(*op.range))
    return {};
  return StencilLowering(flow, space).run();
}

}  // namespace tenspace::detail::krylov
