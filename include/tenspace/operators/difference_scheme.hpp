#pragma once

// A whole finite-difference operator as plain numbers, without its entry type or backend.

#include <tenspace/operators/line_matrix.hpp>

namespace tenspace::detail {

/// How the differences along the axes make up an operator.
enum class Arrangement {
  summed,    ///< of one array, added up
  stacked,   ///< of one array, as the components of a field
  gathered,  ///< each of its own component of a field, added up
};

/// Which array counts as 0 on every face of the grid.
enum class ZeroFaces { neither, input, output };

/// What differences need to know of a space: its channels, and the grid of each.
struct DifferenceGrid {
  Shape channels;
  Shape shape;
  std::vector<double> spacings;
};

struct DifferenceScheme {
  /// Along every axis, or along one.
  static DifferenceScheme first(const char* call, Arrangement arrangement,
                                const DifferenceGrid& grid, const DifferenceOptions& options,
                                std::optional<int> axis = {});
  static DifferenceScheme second(const DifferenceGrid& grid, const LaplacianOptions& options);

  DifferenceScheme linear_part() const;
  DifferenceScheme transposed() const;

  /// Whether the lines say it all.
  bool is_plain() const;

  double channel_weight(Index channel) const {
    return channel_weights.empty() ? 1 : channel_weights[channel];
  }

  std::optional<double> spectral_norm() const;

  Arrangement arrangement;
  Shape channels;
  std::vector<LineMatrix> lines = {};  ///< one for each axis; a scale of 0 leaves its axis out
  std::vector<LineMatrix> means = {};  ///< if staggered: each line takes those of the other axes
  std::vector<double> channel_weights = {};
  ZeroFaces zero_faces = ZeroFaces::neither;
  double pad_value = 0;
};

}  // namespace tenspace::detail
