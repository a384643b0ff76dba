#pragma once

// The 1-D stencil of every finite difference, for any scheme and boundary condition.

#include <tenspace/operators/differences.hpp>

#include "fusion/stencil.hpp"

namespace tenspace::detail {

struct DifferenceAxis {
  int axis;  ///< counted from the last
  Index extent;
  double spacing;
};

struct AxisDifference {
  fusion::Stencil stencil;
  fusion::Stencil pad_values = {};  ///< the constant ghost cells' term, as a stencil applied to 1
  std::optional<double> norm = {};  ///< the largest singular value, where there is a formula
};

AxisDifference first_difference(const char* call, const DifferenceAxis& line,
                                const DifferenceOptions& options);
AxisDifference second_difference(const DifferenceAxis& line, const LaplacianOptions& options);

/// (f[j] + f[j + 1]) / 2, for the axes that a staggered difference is not taken along.
fusion::Stencil cell_mean(const char* call, const DifferenceAxis& line,
                          const DifferenceOptions& options);

/// f, but 0 at both ends.
fusion::Stencil without_ends(const DifferenceAxis& line);

}  // namespace tenspace::detail
