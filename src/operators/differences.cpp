#include <tenspace/operators/differences.hpp>

#include "operators/difference_product.hpp"

namespace tenspace::detail {
namespace {

std::vector<LineMatrix> only_along(int axis, const std::vector<LineMatrix>& lines) {
  std::vector<LineMatrix> one(lines.size());
  one[axis] = lines[axis];
  return one;
}

/// One pass for each mean, and one for each difference.
template <class T, class Exec>
void run_staggered(const DifferenceScheme& scheme, const DifferenceProduct<T, Exec>& all) {
  using Pass = DifferenceProduct<T, Exec>;
  T keep = all.beta;
  for (int axis = 0; axis < all.rank(); ++axis) {
    if (scheme.lines[axis].scale == 0) continue;
    Input<T, Exec> values = all.input_of(axis);
    for (int other = 0; other < all.rank(); ++other) {
      if (other == axis) continue;
      const auto means = empty<T, Exec>(values.shape());
      Pass{Arrangement::summed, only_along(other, scheme.means), T(1), values, T(0), means}.run(0);
      values = means;
    }
    Pass{Arrangement::summed, only_along(axis, scheme.lines), all.alpha, values, keep,
         all.output_of(axis)}
        .run(0);
    if (all.how != Arrangement::stacked) keep = T(1);
  }
}

template <class T, class Exec>
void clear_faces(const Tensor<T, Exec>& values) {
  for (int axis = 0; axis < values.rank(); ++axis) {
    for (const Index end : {0, -1}) moveaxis(values, axis, 0)(end).assign(T(0));
  }
}

template <class T, class Exec>
void run_channel(const DifferenceScheme& scheme, DifferenceProduct<T, Exec> product) {
  if (!scheme.means.empty()) return run_staggered(scheme, product);
  if (scheme.zero_faces == ZeroFaces::output) {
    const auto overwrite = [&](const Tensor<T, Exec>& values) {
      DifferenceProduct<T, Exec>{product.how, product.lines, T(1), product.x, T(0), values}.run(0);
      clear_faces(values);
    };
    return accumulate_from(differences, product.alpha, overwrite, product.beta, product.y);
  }
  if (scheme.zero_faces == ZeroFaces::input) {
    const auto inside = product.x.copy();
    clear_faces(inside);
    product.x = inside;
  }
  product.run(scheme.pad_value);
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
void run_scheme(const DifferenceScheme& scheme, const T& alpha, const Input<T, Exec>& x,
                const T& beta, const Tensor<T, Exec>& y) {
  if (y.size() == 0) return;
  const Arrangement how = scheme.arrangement;
  for (Index channel = 0; channel < scheme.channels.size(); ++channel) {
    const auto weight = static_cast<real_t<T>>(scheme.channel_weight(channel));
    run_channel<T, Exec>(
        scheme, {how, scheme.lines, weight * alpha,
                 channel_of(x, how == Arrangement::gathered, scheme.channels, channel), beta,
                 channel_of(y, how == Arrangement::stacked, scheme.channels, channel)});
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
  return DifferenceScheme::first(call, how, grid, options);
}

}  // namespace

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
  run_scheme<T, Exec>(scheme_, alpha, x, beta, y);
}

template <class T, class Exec>
void Differences<T, Exec>::multiply_conj_transpose(const T& alpha, const Input<T, Exec>& x,
                                                   const T& beta, const Tensor<T, Exec>& y) const {
  run_scheme<T, Exec>(transposed_, alpha, x, beta, y);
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
