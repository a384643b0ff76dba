#pragma once

// A grid's axes with their boundary conditions, and boxes of its nodes.

#include <tenspace/operators/differences.hpp>
#include <tenspace/pde/boundaries.hpp>

#include "fusion/trace.hpp"

namespace tenspace::detail {

/// One end of an axis.
struct Face {
  using Kind = FaceRule::Kind;

  FaceRule rule;
  bool has_node;  ///< on the face itself, whose cell is then half as wide

  bool is(Kind kind) const { return rule.kind == kind; }

  /// Whether the flux through it depends on u.
  bool has_loss() const { return is(Kind::dirichlet) || is(Kind::robin); }

  /// Whether that node's value is given.
  bool is_fixed() const { return has_node && is(Kind::dirichlet); }
};

/// The indices from `begin` up to `end`.
struct NodeRange {
  Index begin;
  Index end;
};

struct BoundedAxis {
  Index extent;
  double spacing;
  std::array<Face, 2> faces;

  bool is_periodic() const { return faces[0].is(Face::Kind::periodic); }
  NodeRange nodes_at(int side) const {
    return side == 0 ? NodeRange{0, 1} : NodeRange{extent - 1, extent};
  }
  NodeRange free_nodes() const {
    return {faces[0].is_fixed() ? 1 : 0, extent - (faces[1].is_fixed() ? 1 : 0)};
  }
};

/// The last axes of a space, in order.
using BoundedAxes = std::vector<BoundedAxis>;

/// Throws ShapeError or ValueError for conditions that do not suit the grid.
BoundedAxes bounded_axes(const char* call, const Channels& channels, const Boundaries& boundaries);

/// A range for each of the axes.
using NodeBox = std::vector<NodeRange>;

NodeBox all_nodes(const BoundedAxes& axes);
NodeBox free_nodes(const BoundedAxes& axes);

/// Disjoint boxes that cover the nodes at those faces for which `is_wanted` holds.
std::vector<NodeBox> shell_of(const BoundedAxes& axes, bool (Face::*is_wanted)() const);

/// The nodes of `box` read those that lie `shift` further along `axis`, which may wrap around.
fusion::Neighbour neighbour_in(const BoundedAxes& axes, const NodeBox& box, int axis = 0,
                               int shift = 0);

/// `x` in `box`, and 0 outside.
fusion::Field masked(const BoundedAxes& axes, const NodeBox& box, const fusion::Field& x);

/// A fixed node's row of the Laplacian is its given value minus its own, times this: the diagonal
/// entry of an inner node, which adds nothing to the spectrum's range.
double fixed_node_rate(const BoundedAxes& axes);

/// The base of operators whose matrix times the cells' volumes is symmetric.
class CellSymmetricOperator : public OperatorNode {
 public:
  CellSymmetricOperator(const ErasedSpace::Handle& space, BoundedAxes axes,
                        Linearity kind = Linearity::linear)
      : OperatorNode(space, space, kind), axes_(std::move(axes)) {}

  Field conj_transpose(const Field& y) const final;

 protected:
  BoundedAxes axes_;

 private:
  Field times_at_face_nodes(double factor, Field x) const;
};

}  // namespace tenspace::detail
