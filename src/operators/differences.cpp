#include <tenspace/operators/differences.hpp>

#include "operators/difference_product.hpp"

namespace tenspace::detail {
namespace {

/// One line of a grid, as the only one of an array whose last axes are that grid's.
std::vector<LineMatrix> only_along(int axis, const std::vector<LineMatrix>& lines, int rank) {
  std::vector<LineMatrix> one(rank);
  one[rank - lines.size() + axis] = lines[axis];
  return one;
}

/// In one kernel, unless there are means or leading axes: then one for each mean and each
/// difference.
template <class T, class Exec>
void run_lines(const DifferenceScheme& scheme, const DifferenceProduct<T, Exec>& all) {
  using Pass = DifferenceProduct<T, Exec>;
  const int rank = all.input_of(0).rank();
  if (scheme.means.empty() && rank == all.rank()) return all.run(scheme.pad_value);
  T keep = all.beta;
  for (int axis = 0; axis < all.rank(); ++axis) {
    if (scheme.lines[axis].scale == 0) continue;
    Input<T, Exec> values = all.input_of(axis);
    for (int other = 0; other < std::ssize(scheme.means); ++other) {
      if (other == axis) continue;
      const auto means = empty<T, Exec>(values.shape());
      Pass{Arrangement::summed, only_along(other, scheme.means, rank), T(1), values, T(0), means,
           all.partition}
          .run(0);
      values = means;
    }
    Pass{Arrangement::summed,
         only_along(axis, scheme.lines, rank),
         all.alpha,
         values,
         keep,
         all.output_of(axis),
         all.partition}
        .run(0);
    if (all.how != Arrangement::stacked) keep = T(1);
  }
}

template <class T, class Exec>
void clear_faces(const Tensor<T, Exec>& values, int grid_rank, const Partition* partition) {
  for (int axis = -grid_rank; axis < 0; ++axis) {
    const bool is_split = partition != nullptr && axis == -grid_rank;
    const auto faces = moveaxis(values, axis, 0);
    if (!is_split || partition->holds(0)) faces(0).assign(T(0));
    if (!is_split || partition->holds(partition->extent - 1)) faces(-1).assign(T(0));
  }
}

/// One channel, or all of them at once without their weights.
template <class T, class Exec>
void run_channels(const DifferenceScheme& scheme, DifferenceProduct<T, Exec> product) {
  if (scheme.zero_faces == ZeroFaces::output) {
    const auto overwrite = [&](const Tensor<T, Exec>& values) {
      run_lines<T, Exec>(
          scheme, {product.how, product.lines, T(1), product.x, T(0), values, product.partition});
      clear_faces(values, product.rank(), product.partition);
    };
    return accumulate_from(differences, product.alpha, overwrite, product.beta, product.y);
  }
  if (scheme.zero_faces == ZeroFaces::input) {
    const auto inside = product.x.copy();
    clear_faces(inside, product.rank(), product.partition);
    product.x = inside;
  }
  run_lines(scheme, product);
}

/// Whether a few passes over all channels beat a kernel for each, which then has too little to do.
bool suits_one_batch(const DifferenceScheme& scheme, Index entries) {
  constexpr Index fewest_channels = 8;
  constexpr Index most_entries_of_each = 1 << 20;
  return scheme.pad_value == 0 && scheme.channels.size() >= fewest_channels &&
         entries / scheme.channels.size() <= most_entries_of_each;
}

/// A view of one channel, counted in row-major order. In a field they follow the components.
template <class Array>
Array channel_of(Array array, bool is_field, const Shape& channels, Index channel) {
  Index inner = channels.size();
  for (const Index extent : channels) {
    inner /= extent;
    const Index index = channel / inner % extent;
    array = is_field ? array(whole, index) : array(index);
  }
  return array;
}

template <class T, class Exec>
void run_scheme(const DifferenceScheme& scheme, const FlatWeights<real_t<T>, Exec>& weights,
                const Partition* partition, const T& alpha, const Input<T, Exec>& x, const T& beta,
                const Tensor<T, Exec>& y) {
  if (y.size() == 0) return;
  const Arrangement how = scheme.arrangement;
  if (partition == nullptr && suits_one_batch(scheme, y.size())) {
    Input<T, Exec> weighted = x;
    if (!weights.is_constant()) {
      const auto values = empty<T, Exec>(x.shape());
      weigh<T, Exec>(Weigh::multiply, weights, x, values);
      weighted = values;
    }
    return run_channels<T, Exec>(scheme, {how, scheme.lines, alpha, weighted, beta, y, nullptr});
  }
  for (Index channel = 0; channel < scheme.channels.size(); ++channel) {
    const auto weight = static_cast<real_t<T>>(scheme.channel_weight(channel));
    run_channels<T, Exec>(
        scheme, {how, scheme.lines, weight * alpha,
                 channel_of(x, how == Arrangement::gathered, scheme.channels, channel), beta,
                 channel_of(y, how == Arrangement::stacked, scheme.channels, channel), partition});
  }
}

template <class Space>
DifferenceGrid grid_of(const char* call, const Space& space) {
  const auto& channel = structure_of(space)->channel(call);
  DifferenceGrid grid{Shape(std::span(space.shape().begin(), space.rank() - channel.shape.rank())),
                      channel.shape,
                      {}};
  for (int axis = 0; axis < channel.shape.rank(); ++axis) {
    grid.spacings.push_back(channel.grid ? (*channel.grid)[axis].spacing : 1);
  }
  return grid;
}

/// The first differences on `space`, whose vector fields `fields` must hold.
template <class Space>
DifferenceScheme field_scheme(const char* call, Arrangement how, const Space& space,
                              const Space& fields, const DifferenceOptions& options) {
  const DifferenceGrid grid = grid_of(call, space);
  structure_of(fields)->require_power(call);
  require_same_shape(call, concatenate(grid.shape.rank(), space.shape()), fields.shape());
  require_same_partition(call, partition_of(space), partition_of(fields));
  return DifferenceScheme::first(call, how, grid, options);
}

}  // namespace

template <class T, class Exec>
Differences<T, Exec>::Differences(const Space& range, const DifferenceScheme& scheme)
    : range_(range), scheme_(scheme), transposed_(scheme.transposed()) {
  if (scheme.channel_weights.empty()) return;
  const std::vector<real_t<T>> weights(scheme.channel_weights.begin(),
                                       scheme.channel_weights.end());
  const Shape point(std::vector<Index>(scheme.lines.size(), 1));
  channel_weights_.factors = {
      tensor<real_t<T>, Exec>(concatenate(scheme.channels, point), weights)};
}

template <class T, class Exec>
auto Differences<T, Exec>::partial_derivative(const Space& space, int axis,
                                              const DifferenceOptions& options) -> Differences {
  const char* const call = "partial_derivative";
  return {space,
          DifferenceScheme::first(call, Arrangement::summed, grid_of(call, space), options, axis)};
}

template <class T, class Exec>
auto Differences<T, Exec>::gradient(const Space& domain, const Space& range,
                                    const DifferenceOptions& options) -> Differences {
  return {range, field_scheme("gradient", Arrangement::stacked, domain, range, options)};
}

template <class T, class Exec>
auto Differences<T, Exec>::divergence(const Space& domain, const Space& range,
                                      const DifferenceOptions& options) -> Differences {
  return {range, field_scheme("divergence", Arrangement::gathered, range, domain, options)};
}

template <class T, class Exec>
auto Differences<T, Exec>::laplacian(const Space& space, const LaplacianOptions& options)
    -> Differences {
  return {space, DifferenceScheme::second(grid_of("laplacian", space), options)};
}

template <class T, class Exec>
void Differences<T, Exec>::multiply(const T& alpha, const Input<T, Exec>& x, const T& beta,
                                    const Tensor<T, Exec>& y) const {
  run_scheme<T, Exec>(scheme_, channel_weights_, partition_of(range_), alpha, x, beta, y);
}

template <class T, class Exec>
void Differences<T, Exec>::multiply_conj_transpose(const T& alpha, const Input<T, Exec>& x,
                                                   const T& beta, const Tensor<T, Exec>& y) const {
  run_scheme<T, Exec>(transposed_, channel_weights_, partition_of(range_), alpha, x, beta, y);
}

template <class T, class Exec>
std::optional<double> Differences<T, Exec>::spectral_norm() const {
  return range_.size() == 0 ? 0 : scheme_.spectral_norm();
}

template <class T, class Exec>
std::optional<Banded> Differences<T, Exec>::banded() const {
  const auto is_band = [](const LineMatrix& line) { return line.corrections.empty(); };
  const bool suits = scheme_.arrangement == Arrangement::summed && scheme_.is_plain() &&
                     std::ssize(scheme_.lines) <= most_axes_at_once &&
                     std::ranges::all_of(scheme_.lines, is_band);
  return suits ? std::optional(Banded{scheme_.lines}) : std::nullopt;
}

#define TENSPACE_INSTANTIATE(T, Exec) template class Differences<T, Exec>;
#include "core/instantiate_for_scalars.inc"

}  // namespace tenspace::detail
