#pragma once

// Probing by colours (Curtis, Powell and Reid, 1974): entries that no row of a local operator reads
// together share a colour, and one application to each colour's indicator gives all their columns.

#include <tenspace/operators/detail/operator_node.hpp>

#include "fusion/stencil.hpp"

namespace tenspace::detail {

/// The colours along one axis: those of any `period` consecutive indices differ.
struct AxisColours {
  Index extent = 1;
  Index reach = 0;  ///< of the operator
  Index period = 1;
  bool is_periodic = false;

  /// On a periodic axis, the indices after the last whole period have colours of their own.
  TENSPACE_INLINE Index regular() const { return is_periodic ? extent / period * period : extent; }

  TENSPACE_INLINE Index count() const {
    return math::minimum(period, regular()) + extent - regular();
  }

  TENSPACE_INLINE Index of(Index index) const {
    return index < regular() ? index % period : (regular() > 0 ? period : 0) + index - regular();
  }

  /// The index of this colour that is within reach of `index`. There must be one.
  TENSPACE_INLINE Index near(Index index, Index colour) const {
    for (Index other = index - reach; other <= index + reach; ++other) {
      const Index wrapped = is_periodic ? (other % extent + extent) % extent : other;
      if (wrapped >= 0 && wrapped < extent && of(wrapped) == colour) return wrapped;
    }
    return index;
  }
};

/// Consecutive entries of a space that the operator treats as one grid, such as a channel. It may
/// couple any two blocks of one shape.
struct ProbedBlock {
  Index start;  ///< among the entries that this rank holds
  Shape shape;
  PartitionHandle partition;

  Shape held() const { return local_shape_of(partition.get(), shape); }
};

class Probing {
 public:
  /// Throws ValueError unless the linear operator is local.
  Probing(const char* call, const OperatorNode& op);

  std::vector<ProbedBlock> blocks_of(const ErasedSpace& space) const;

  /// The colours along each axis of a block, the last first. For the diagonal alone, fewer do.
  Vector<AxisColours, max_rank> colours_of(const ProbedBlock& block, bool is_for_diagonal) const;

 private:
  void add_blocks(const ErasedSpace& space, std::vector<ProbedBlock>& blocks) const;

  std::array<Index, max_rank> reaches_{};  // along each axis, the last first
  std::array<bool, max_rank> is_periodic_{};
  std::vector<Shape> grids_;  // of the operator's stages
};

}  // namespace tenspace::detail
