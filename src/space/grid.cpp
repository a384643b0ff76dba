#include <cmath>

#include <tenspace/space/grid.hpp>

#include "core/message.hpp"

namespace tenspace::detail {

AxisWeights GridAxis::cell_fractions(Index extent, double scale) const {
  if (!starts_on_boundary && !ends_on_boundary) return scale;
  std::vector<double> fractions(extent, scale);
  if (starts_on_boundary) fractions.front() /= 2;
  if (ends_on_boundary) fractions.back() /= 2;
  return fractions;
}

GridAxis GridAxis::selected(Index extent, const AxisSelection& selection) const {
  const auto is_on_boundary = [&](Index index) {
    return selection.count > 1 &&
           ((index == 0 && starts_on_boundary) || (index == extent - 1 && ends_on_boundary));
  };
  return {first_node + static_cast<double>(selection.start) * spacing,
          static_cast<double>(selection.step) * spacing, is_on_boundary(selection.start),
          is_on_boundary(selection.start + (selection.count - 1) * selection.step)};
}

GridAxis GridAxis::as_one_cell(Index extent) const {
  const double before = starts_on_boundary ? 0 : 0.5;
  const double cells = static_cast<double>(extent - 1) + before + (ends_on_boundary ? 0 : 0.5);
  return {first_node + (cells / 2 - before) * spacing, cells * spacing};
}

// A slice inherits the rounding of a larger grid, whose size is no longer known.
double GridAxis::rounding(Index extent) const {
  const double length = std::abs(spacing) * static_cast<double>(std::max<Index>(extent, 1));
  return 1e-9 + 8 * math::epsilon<double> * std::abs(first_node) / length;
}

bool GridAxis::matches(const GridAxis& other, Index extent) const {
  const double tolerance = std::max(rounding(extent), other.rounding(extent)) * std::abs(spacing);
  return starts_on_boundary == other.starts_on_boundary &&
         ends_on_boundary == other.ends_on_boundary &&
         std::abs(spacing - other.spacing) <= tolerance &&
         std::abs(first_node - other.first_node) <=
             tolerance * static_cast<double>(std::max<Index>(extent, 1));
}

Grid make_grid(const std::vector<double>& lower, const std::vector<double>& upper,
               const Shape& shape, const GridOptions& options) {
  const auto rank = static_cast<std::size_t>(shape.rank());
  if (lower.size() != rank || upper.size() != rank) {
    throw ShapeError(message("uniform_grid: the corners (", joined(lower), ") and (", joined(upper),
                             ") do not match shape ", shape));
  }
  auto boundaries = options.nodes_on_boundary;
  if (boundaries.size() <= 1)
    boundaries.resize(rank, boundaries.empty() ? BoundaryNodes{} : BoundaryNodes(boundaries[0]));
  if (boundaries.size() != rank) {
    throw ShapeError(message("uniform_grid: nodes_on_boundary has ", boundaries.size(),
                             " entries for shape ", shape));
  }

  Grid grid;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    const double length = upper[axis] - lower[axis];
    if (!(length > 0 && std::isfinite(length))) {
      throw ValueError(message("uniform_grid: axis ", axis, " runs from ", lower[axis], " to ",
                               upper[axis], "; it needs a finite, positive length"));
    }
    const auto [starts, ends] = boundaries[axis];
    if (shape[axis] <= 1) {  // a lone node's cell is the whole axis
      grid.push_back({lower[axis] + (starts ? 0 : ends ? length : length / 2), length});
      continue;
    }
    const double cells = static_cast<double>(shape[axis]) - (starts ? 0.5 : 0) - (ends ? 0.5 : 0);
    const double spacing = length / cells;
    grid.push_back({lower[axis] + (starts ? 0 : spacing / 2), spacing, starts, ends});
  }
  return grid;
}

}  // namespace tenspace::detail
