#pragma once

// Stencils on a grid whose first axis is partitioned. The rows inside a slab are computed while its
// end rows travel. Each end row then runs the same kernel on a patch: a grid of that row and its
// two neighbours.

#include <tenspace/array/components.hpp>
#include <tenspace/array/exchange.hpp>
#include <tenspace/array/reduce.hpp>

namespace tenspace::detail {

/// Runs plain expressions of this rank's slabs, whose values depend on no more than the next row on
/// either side. An array's halos are fetched once, so it must not change between two calls.
template <class Exec>
class Halos {
 public:
  /// Without a partition it launches as usual. If the grid `wraps`, its ends are neighbours.
  Halos(const char* call, const Partition* partition, bool wraps)
      : call_(call), partition_(partition), wraps_(wraps) {}

  /// On a partition, no output may share memory with an operand that is read shifted.
  template <Source Node, class... T>
  void assign(const Node& node, const Tensor<T, Exec>&... outputs) {
    std::array<RawTensor, sizeof...(T)> arrays{raw_of(outputs)...};
    Outputs<T...> targets{};
    for (std::size_t k = 0; k < arrays.size(); ++k) targets.arrays[k] = &arrays[k];
    if (partition_ == nullptr) return detail::assign<Exec>(call_, node, targets);
    check_outputs(call_, targets.arrays, node.shape(), false);
    Node piece = node;
    for_each_piece(node.shape(), operands_of(call_, piece, targets), [&](const Window& window) {
      launch_stencil<Exec>(call_, piece, targets, window.rows);
    });
  }

  /// Stores Vectors into the `leading` tensors and then the `N` components of `field`, or for `N` =
  /// 0 into the field itself.
  template <int N, Source Node, class T, class... Leading>
  void assign_components(const Node& node, const Tensor<T, Exec>& field,
                         const Leading&... leading) {
    if constexpr (N == 0) {
      assign(node, leading..., field);
    } else {
      with_components<N>(field, [&](const auto&... parts) { assign(node, leading..., parts...); });
    }
  }

  /// The unfinished total over all ranks.
  template <Source Node, Reducer R>
  auto total(const Node& node, const R& reducer) {
    if (partition_ == nullptr) return total_of(call_, node, reducer);
    auto own = reducer.identity();
    Node piece = node;
    for_each_piece(node.shape(), operands_of(call_, piece), [&](const Window& window) {
      own = reducer.join(own, launch_reduce<Exec>(call_, window, piece, reducer));
    });
    return total_of_ranks(call_, partition_, reducer, own);
  }

 private:
  /// An end row of the slab, and the ranks that hold its neighbours outside.
  struct End {
    Index row;
    Window patch;
    std::optional<int> before;
    std::optional<int> after;
  };

  struct Patches {
    RawTensor slab;
    std::vector<RawTensor> of_ends;
  };

  /// Calls `launch` for the inside and for each end. The operands' arrays are a copy's, and are
  /// replaced by those of each piece. Compiled once.
  void for_each_piece(const Shape& slab, std::span<const Operand> operands,
                      const std::function<void(const Window&)>& launch);

  std::vector<End> ends_of(const Shape& slab) const;
  const Patches* patches_of(const RawTensor& slab) const;
  void fetch(const RawTensor& slab, const std::vector<End>& ends, Exchange<Exec>& exchange);

  const char* call_;
  const Partition* partition_;
  bool wraps_;
  std::vector<Patches> patches_;
};

}  // namespace tenspace::detail
