#include "pde/faces.hpp"

#include "core/message.hpp"

namespace tenspace::detail {

BoundedAxes bounded_axes(const char* call, const Channels& channels, const Boundaries& boundaries) {
  const std::vector<AxisBoundaries>& given = axes_of(boundaries);
  const auto rank = static_cast<int>(channels.axes.size());
  if (rank < 1 || rank > fusion::max_shifted_axes)
    throw ShapeError(
        message(call, ": boundary conditions need a grid of 1 to 3 axes, got one of ", rank));
  if (given.size() != 1 && std::ssize(given) != rank) {
    throw ShapeError(message(call, ": got boundary conditions for ", given.size(),
                             " axes, and the grid has ", rank,
                             "; the two ends of one axis are written {{lower, upper}}"));
  }
  BoundedAxes axes;
  for (int k = 0; k < rank; ++k) {
    const auto& [lower, upper] = given[given.size() == 1 ? 0 : k];
    const GridAxis& own = channels.axes[k];
    const BoundedAxis& axis = axes.emplace_back(
        BoundedAxis{channels.space->shape[k - rank],
                    std::abs(own.spacing),
                    {Face{lower, own.starts_on_boundary}, Face{upper, own.ends_on_boundary}}});
    if (axis.is_periodic() != axis.faces[1].is(Face::Kind::periodic))
      throw ValueError(message(call, ": only one end of axis ", k, " is periodic"));
    if (axis.is_periodic() && (own.starts_on_boundary || own.ends_on_boundary)) {
      throw ValueError(
          message(call, ": axis ", k,
                  " is periodic, so its nodes must lie in the cells and not on the boundary"));
    }
  }
  return axes;
}

NodeBox all_nodes(const BoundedAxes& axes) {
  NodeBox box;
  for (const BoundedAxis& axis : axes) box.push_back({0, axis.extent});
  return box;
}

NodeBox free_nodes(const BoundedAxes& axes) {
  NodeBox box;
  for (const BoundedAxis& axis : axes) box.push_back(axis.free_nodes());
  return box;
}

std::vector<NodeBox> shell_of(const BoundedAxes& axes, bool (Face::*is_wanted)() const) {
  std::vector<NodeBox> slabs;
  NodeBox rest = all_nodes(axes);
  for (std::size_t k = 0; k < axes.size(); ++k) {
    for (const int side : {0, 1}) {
      if (!(axes[k].faces[side].*is_wanted)() || rest[k].begin >= rest[k].end) continue;
      slabs.emplace_back(rest)[k] = axes[k].nodes_at(side);
      side == 0 ? ++rest[k].begin : --rest[k].end;
    }
  }
  return slabs;
}

fusion::Neighbour neighbour_in(const BoundedAxes& axes, const NodeBox& box, int axis, int shift) {
  fusion::Neighbour at;
  for (int k = static_cast<int>(axes.size()) - 1; k >= 0; --k) {
    fusion::Offset offset{static_cast<int>(axes.size()) - 1 - k, k == axis ? shift : 0,
                          box[k].begin, box[k].end};
    if (axes[k].is_periodic()) offset = {offset.axis, axes[k].extent > 1 ? offset.shift : 0};
    at = at.with(offset, axes[k].extent);
  }
  return at;
}

fusion::Field masked(const BoundedAxes& axes, const NodeBox& box, const fusion::Field& x) {
  fusion::Stencil mask;
  mask.add(1, neighbour_in(axes, box));
  return applied(mask, x);
}

double fixed_node_rate(const BoundedAxes& axes) {
  double rate = 0;
  for (const BoundedAxis& axis : axes) rate += 2 / axis.spacing / axis.spacing;
  return rate;
}

fusion::Field CellSymmetricOperator::times_at_face_nodes(double factor, Field x) const {
  for (std::size_t k = 0; k < axes_.size(); ++k) {
    fusion::Stencil scaling;
    scaling.add(1, {});
    for (int side = 0; side < 2; ++side) {
      NodeBox face = all_nodes(axes_);
      face[k] = axes_[k].nodes_at(side);
      if (axes_[k].faces[side].has_node) scaling.add(factor - 1, neighbour_in(axes_, face));
    }
    x = applied(scaling, x);
  }
  return x;
}

// If W M is symmetric, Mᴴ = W conj(M) W⁻¹.
fusion::Field CellSymmetricOperator::conj_transpose(const Field& y) const {
  return times_at_face_nodes(0.5, conjugated(forward(conjugated(times_at_face_nodes(2, y)))));
}

}  // namespace tenspace::detail
