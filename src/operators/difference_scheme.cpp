#include <algorithm>
#include <cmath>

#include <tenspace/operators/difference_scheme.hpp>

#include "core/message.hpp"

namespace tenspace::detail {
namespace {

void require_channel_weights(const char* call, const std::vector<double>& weights,
                             const Shape& channels) {
  if (!weights.empty() && std::ssize(weights) != channels.size()) {
    throw ShapeError(message(call, ": got ", weights.size(), " channel weights for ",
                             channels.size(), " channels"));
  }
  for (const double weight : weights) {
    require_within(call, "a channel weight", weight, -HUGE_VAL, HUGE_VAL);
  }
}

}  // namespace

DifferenceScheme DifferenceScheme::first(const char* call, Arrangement arrangement,
                                         const DifferenceGrid& grid,
                                         const DifferenceOptions& options,
                                         std::optional<int> axis) {
  require_channel_weights(call, options.channel_weights, grid.channels);
  DifferenceScheme scheme{.arrangement = arrangement,
                          .channels = grid.channels,
                          .channel_weights = options.channel_weights,
                          .pad_value = options.pad_value};
  for (int each = 0; each < grid.shape.rank(); ++each) {
    const bool is_taken = !axis || each == resolve_axis(grid.shape, *axis);
    scheme.lines.push_back(is_taken ? LineMatrix::first_difference(call, grid.shape[each],
                                                                   grid.spacings[each], options)
                                    : LineMatrix{.norm = 0});
    if (options.method == Differencing::staggered) {
      scheme.means.push_back(LineMatrix::cell_mean(call, options));
    }
  }
  return scheme;
}

DifferenceScheme DifferenceScheme::second(const DifferenceGrid& grid,
                                          const LaplacianOptions& options) {
  DifferenceScheme scheme{.arrangement = Arrangement::summed,
                          .channels = grid.channels,
                          .pad_value = options.pad_value};
  for (int axis = 0; axis < grid.shape.rank(); ++axis) {
    scheme.lines.push_back(
        LineMatrix::second_difference(grid.shape[axis], grid.spacings[axis], options));
  }
  if (options.boundary == LaplacianBoundary::curvature) scheme.zero_faces = ZeroFaces::output;
  return scheme;
}

DifferenceScheme DifferenceScheme::linear_part() const {
  DifferenceScheme scheme = *this;
  scheme.pad_value = 0;
  return scheme;
}

DifferenceScheme DifferenceScheme::transposed() const {
  DifferenceScheme scheme = linear_part();
  if (arrangement == Arrangement::stacked) scheme.arrangement = Arrangement::gathered;
  if (arrangement == Arrangement::gathered) scheme.arrangement = Arrangement::stacked;
  if (zero_faces == ZeroFaces::input) scheme.zero_faces = ZeroFaces::output;
  if (zero_faces == ZeroFaces::output) scheme.zero_faces = ZeroFaces::input;
  for (LineMatrix& line : scheme.lines) line = line.transposed();
  for (LineMatrix& mean : scheme.means) mean = mean.transposed();
  return scheme;
}

bool DifferenceScheme::is_plain() const {
  return channels.rank() == 0 && channel_weights.empty() && means.empty() &&
         zero_faces == ZeroFaces::neither && pad_value == 0;
}

// Matrices along different axes commute, so the largest eigenvalues add: of the Laplacian's terms,
// and of the normal matrices of the others.
std::optional<double> DifferenceScheme::spectral_norm() const {
  if (!means.empty() || zero_faces != ZeroFaces::neither) return std::nullopt;
  double total = 0;
  for (const LineMatrix& line : lines) {
    if (!line.norm) return std::nullopt;
    total = arrangement == Arrangement::summed ? total + *line.norm : std::hypot(total, *line.norm);
  }
  double heaviest = channel_weights.empty() ? 1 : 0;
  for (const double weight : channel_weights) heaviest = std::max(heaviest, std::abs(weight));
  return heaviest * total;
}

}  // namespace tenspace::detail
