#pragma once

// Every finite difference along one axis, for any method and boundary rule, as plain numbers.

#include <optional>
#include <vector>

#include <tenspace/array/boundary.hpp>

namespace tenspace {

/// The formula of a first difference.
enum class Differencing {
  forward,    ///< (f[j + 1] - f[j]) / h
  backward,   ///< (f[j] - f[j - 1]) / h
  central,    ///< (f[j + 1] - f[j - 1]) / 2h
  staggered,  ///< in the middle of the cell from node j: the mean of `forward` along its edges
};

/// For `partial_derivative`, `gradient` and `divergence`.
struct DifferenceOptions {
  Differencing method = Differencing::forward;
  Pad pad = Pad::constant;
  double pad_value = 0;  ///< for `Pad::constant`. Any but 0 makes the operator affine
  std::vector<double> channel_weights = {};  ///< a factor for each channel; by default 1
};

/// What the Laplacian is at the nodes on the grid's faces.
enum class LaplacianBoundary {
  padded,        ///< as inside, with the pad mode's values beyond
  second_order,  ///< the sum over only those axes along which the node has both neighbours
  curvature,     ///< 0
};

/// For `laplacian`.
struct LaplacianOptions {
  Pad pad = Pad::constant;  ///< not those of order 1 and 2
  double pad_value = 0;
  LaplacianBoundary boundary = LaplacianBoundary::padded;  ///< the others take no pad mode
};

namespace detail {

/// `scale` times a tridiagonal matrix with a few more entries near its corners.
struct LineMatrix {
  struct Entry {
    Index row;
    Index column;
    double value;
  };

  static LineMatrix first_difference(const char* call, Index extent, double spacing,
                                     const DifferenceOptions& options);
  static LineMatrix second_difference(Index extent, double spacing,
                                      const LaplacianOptions& options);

  /// (f[j] + f[j + 1]) / 2, for the axes that a staggered difference is not taken along.
  static LineMatrix cell_mean(const char* call, const DifferenceOptions& options);

  LineMatrix transposed() const;

  double scale = 0;
  double behind = 0;
  double own = 0;
  double ahead = 0;
  bool wraps = false;

  // What the boundary rule adds: to the two ends of the diagonal, and elsewhere.
  double first = 0;
  double last = 0;
  std::vector<Entry> corrections = {};

  std::optional<double> norm = {};  ///< the largest singular value, where there is a formula
};

/// A square operator as `diagonal` plus one band along each axis, or along none: a form that a
/// solver's kernel can apply by itself, and that sums and multiples keep.
struct Banded {
  std::vector<LineMatrix> lines;  ///< without corrections
  double diagonal = 0;
};

std::optional<Banded> banded_multiple(double factor, std::optional<Banded> form);
std::optional<Banded> banded_sum(std::optional<Banded> first, const std::optional<Banded>& second);

}  // namespace detail
}  // namespace tenspace
