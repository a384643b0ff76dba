#pragma once

// What the launchers require of an expression template, and the pieces they share.

#include <algorithm>

#include <tenspace/core/detail/buffer.hpp>
#include <tenspace/core/detail/distribution.hpp>
#include <tenspace/kernel/detail/gpu/tuning.hpp>
#include <tenspace/kernel/detail/point.hpp>
#include <tenspace/kernel/detail/traversal.hpp>

namespace tenspace::detail {

/// The last `Rank` of `max_rank` values.
template <int Rank, class Int = Index>
Vector<Int, Rank> innermost(const Index* values) {
  Vector<Int, Rank> result{};
  std::copy_n(values + (max_rank - Rank), Rank, result.entries);
  return result;
}

template <int Rank, class Int = Index>
Vector<Int, Rank> extents_of(const Traversal& traversal) {
  return innermost<Rank, Int>(traversal.extents.data());
}

/// Turns arrays into accessors over the innermost `Rank` loops of a traversal.
template <int Rank, class Int = Index>
struct Binder {
  const Traversal& traversal;

  static Offsets<Rank, Int> offsets(const Placement& placement) {
    return {innermost<Rank, Int>(placement.strides.data())};
  }

  template <class T>
  Accessor<T, Rank, Int> accessor(const RawTensor& array) const {
    const Placement placement = traversal.place(array);
    return {reinterpret_cast<T*>(placement.data), offsets(placement)};
  }

  Counter<Rank, Int> counter(const RawTensor& layout) const {
    const Placement placement = traversal.place(layout);
    return {reinterpret_cast<Index>(placement.data), offsets(placement)};
  }

  template <class T>
  static const T* table(const RawTensor& array) {
    return array.entries<const T>();
  }
};

/// A Binder whose stencils clear `suits_columns` unless a ColumnPoint's promises hold for them.
struct ColumnBinder : Binder<4, std::int32_t> {
  bool& suits_columns;
};

/// The host side of an expression template. `bind` gives its kernel side, the formula: a small,
/// trivially copyable function of a point. It binds the operands in the order that it collects
/// them.
template <class S>
concept Source = requires(const S& source, Operand* operands, const Binder<1>& binder) {
  typename S::value_type;
  { S::operand_count } -> std::convertible_to<int>;
  { S::widest_entry } -> std::convertible_to<int>;  // in bytes
  { S::loaded_bytes } -> std::convertible_to<int>;  // one entry of each array that is read
  { S::is_stencil } -> std::convertible_to<bool>;   // whether it reads around its points
  source.collect(operands);
  source.bind(binder);
};

/// The arrays that a kernel writes, of one shape, with entry types `T...`.
template <class... T>
struct Outputs {
  static constexpr int count = sizeof...(T);

  std::array<const RawTensor*, count> arrays;
};

constexpr int packet_width(int widest_entry) {
  return std::max(gpu::packet_bytes / std::max(widest_entry, 4), 1);
}

/// The operands of a launch, outputs first. A distributed source is rejected here, so that a call
/// that is unaware of MPI cannot take the local slab for the whole array.
template <Source S, class... T>
auto operands_of([[maybe_unused]] const char* label, const S& source,
                 const Outputs<T...>& outputs = {}) {
  if constexpr (requires { source.domain(); }) require_whole(label, source.domain().partition());
  std::array<Operand, sizeof...(T) + S::operand_count> operands;
  Operand* next = operands.data();
  for (const RawTensor* array : outputs.arrays) *next++ = {array};
  source.collect(next);
  return operands;
}

/// Orders the current queue after the conflicting work on the operands.
template <class Exec>
void acquire(std::span<const Operand> operands, int output_count);

template <class Exec>
const Exec& current_exec() {
  return current_queue_state<Exec>().exec();
}

/// A formula and where its values go.
template <class Formula, class... Sinks>
struct Assignment {
  using Outputs = std::make_integer_sequence<int, sizeof...(Sinks)>;

  Tuple<Sinks...> sinks;
  Formula formula;

  template <class P>
  TENSPACE_INLINE void operator()(const P& point) const {
    store(point, formula(point), Outputs{});
  }

  /// `point`, with the offset of all arrays if they have common strides.
  template <bool HasCommonStrides, int Rank, class Int>
  TENSPACE_INLINE auto with_offset(const Point<Rank, Int, any_stride>& point) const {
    if constexpr (HasCommonStrides) {
      return CommonPoint<Rank, Int>{point, member<0>(sinks).offset(point)};
    } else {
      return point;
    }
  }

  /// Evaluates every lane before it stores any, so that their loads are in flight together.
  /// Lanes from `live` on are evaluated and dropped.
  template <int Lanes, bool Preloads = false, class PointAt>
  TENSPACE_INLINE void assign_lanes(const PointAt& point_at, int live) const {
    const auto values = evaluate<Lanes, Preloads>(point_at);
    repeat<Lanes>([&](int lane) TENSPACE_FLAT {
      if (lane < live) store(point_at(lane), values[lane], Outputs{});
    });
  }

  /// Evaluates the lanes of the packet that starts at `point`, and stores them at once.
  template <class P>
  TENSPACE_INLINE void assign_packet(const P& point) const {
    const auto packet_at = [&](int /*packet*/) TENSPACE_FLAT { return point; };
    store_packet(point, values_of_packets<1>(formula, packet_at), Outputs{});
  }

 private:
  template <int Lanes, bool Preloads, class PointAt>
  TENSPACE_INLINE auto evaluate(const PointAt& point_at) const {
    if constexpr (Preloads) {
      const auto loaded = tabulate<Lanes>(
          [&](int lane) TENSPACE_FLAT { return preloaded(formula, point_at(lane)); });
      return tabulate<Lanes>([&](int lane) TENSPACE_FLAT { return loaded[lane](point_at(lane)); });
    } else {
      return tabulate<Lanes>([&](int lane) TENSPACE_FLAT { return formula(point_at(lane)); });
    }
  }

  template <class P, class Value, int... K>
  TENSPACE_INLINE void store(const P& point, const Value& value,
                             std::integer_sequence<int, K...> /*outputs*/) const {
    ((member<K>(sinks).data[member<K>(sinks).offset(point)] =
          stored_as<typename Sinks::value_type>(member<K>(value))),
     ...);
  }

  template <class P, class Values, int... K>
  TENSPACE_INLINE void store_packet(const P& point, const Values& values,
                                    std::integer_sequence<int, K...> /*outputs*/) const {
    (member<K>(sinks).template store_packet<K>(point, values), ...);
  }
};

template <class AnyBinder, Source S, class... T>
auto bind_assignment(const AnyBinder& binder, const S& source, const Outputs<T...>& outputs) {
  const auto* next = outputs.arrays.data();
  return Assignment<decltype(source.bind(binder)),
                    decltype(binder.template accessor<T>(**next))...>{
      {{{binder.template accessor<T>(**next++)}...}}, source.bind(binder)};
}

constexpr Index divide_up(Index count, Index group) { return (count + group - 1) / group; }

}  // namespace tenspace::detail
