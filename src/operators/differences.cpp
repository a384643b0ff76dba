// The bands of all axes run as one stencil. What a boundary rule adds beside the diagonal follows,
// one face of the grid at a time.

#include <tenspace/array/components.hpp>
#include <tenspace/array/views.hpp>
#include <tenspace/operators/differences.hpp>

#include "core/message.hpp"
#include "operators/bands.hpp"

namespace tenspace::detail {
namespace {

constexpr const char* differences = "finite differences";

/// `y = alpha A x + beta y` for the lines in one arrangement.
template <class T, class Exec>
struct DifferenceProduct {
  Arrangement how;
  std::span<const LineMatrix> lines;
  T alpha;
  Input<T, Exec> x;
  T beta;
  Tensor<T, Exec> y;

  void run(double pad_value) const {
    if (y.size() == 0) return;
    run_bands();
    for (int axis = 0; axis < rank(); ++axis) {
      for (const auto& [row, column, value] : lines[axis].corrections) {
        add_to_face(axis, row, value, moveaxis(input_of(axis), axis, 0)(column));
      }
      if (pad_value != 0) {
        const auto outside = full<T, Exec>({}, pad_value);
        add_to_face(axis, 0, lines[axis].behind, outside);
        add_to_face(axis, -1, lines[axis].ahead, outside);
      }
    }
  }

  int rank() const { return static_cast<int>(lines.size()); }
  Input<T, Exec> input_of(int axis) const { return how == Arrangement::gathered ? x(axis) : x; }
  Tensor<T, Exec> output_of(int axis) const { return how == Arrangement::stacked ? y(axis) : y; }

  void add_to_face(int axis, Index row, double value, const Input<T, Exec>& values) const {
    const auto face = moveaxis(output_of(axis), axis, 0)(row);
    const auto factor = static_cast<real_t<T>>(value * lines[axis].scale);
    combine<T, Exec>(differences, factor * alpha, values, T(1), face, face);
  }

  void run_bands() const {
    if (rank() == 1) {
      DifferenceProduct{Arrangement::summed, lines, alpha, input_of(0), beta, output_of(0)}
          .template in_one_kernel<Arrangement::summed, 1>();
    }
    if (rank() == 2) in_one_kernel<2>();
    if (rank() == 3) in_one_kernel<3>();
    if (rank() > most_axes_at_once) axis_by_axis();
  }

  template <int Rank>
  void in_one_kernel() const {
    if (how == Arrangement::summed) in_one_kernel<Arrangement::summed, Rank>();
    if (how == Arrangement::stacked) in_one_kernel<Arrangement::stacked, Rank>();
    if (how == Arrangement::gathered) in_one_kernel<Arrangement::gathered, Rank>();
  }

  template <Arrangement How, int Rank>
  void in_one_kernel() const {
    constexpr int inputs = How == Arrangement::gathered ? Rank : 0;
    constexpr int outputs = How == Arrangement::stacked ? Rank : 0;
    const auto rule = Bands<How, real_t<T>, Rank>::of(lines);
    const auto values = experimental::stencil<Rank>(rule, point_values<inputs>(x));
    if (beta == T(0)) {
      assign_components<outputs>(differences, pointwise(differences, Scale<T>{alpha}, values), y);
    } else {
      assign_components<outputs>(
          differences,
          pointwise(differences, Combine<T>{alpha, beta}, values, point_values<outputs>(y)), y);
    }
  }

  /// Sees each axis as the middle one of three.
  void axis_by_axis() const {
    T keep = beta;
    for (int axis = 0; axis < rank(); ++axis) {
      if (lines[axis].scale == 0) continue;
      const Tensor<T, Exec> out = output_of(axis);
      std::array<Index, 3> extents{1, 1, 1};
      for (int k = 0; k < rank(); ++k) extents[k < axis ? 0 : k == axis ? 1 : 2] *= out.shape()[k];
      const Shape folded(extents);
      const std::array<LineMatrix, 3> middle{LineMatrix{}, lines[axis], LineMatrix{}};
      const auto overwrite = [&](const Tensor<T, Exec>& values) {
        DifferenceProduct{
            Arrangement::summed,   middle, T(1), contiguous(input_of(axis)).reshape(folded), T(0),
            values.reshape(folded)}
            .template in_one_kernel<Arrangement::summed, 3>();
      };
      accumulate_from(differences, alpha, overwrite, keep, out);
      if (how != Arrangement::stacked) keep = T(1);
    }
  }
};

/// `line(axis, extent, spacing)` for each axis of `space`.
template <class Space, class Line>
std::vector<LineMatrix> lines_of(const char* call, const Space& space, const Line& line) {
  if (space.is_product() || space.rank() == 0) {
    throw SpaceError(
        message(call, ": needs a grid or a plain space with an axis, got the ", space));
  }
  const auto& grid = structure_of(space)->grid;
  std::vector<LineMatrix> lines;
  for (int axis = 0; axis < space.rank(); ++axis) {
    lines.push_back(line(axis, space.shape()[axis], grid ? (*grid)[axis].spacing : 1));
  }
  return lines;
}

/// The first differences on `space`, whose vector fields `fields` must hold.
template <class Space>
std::vector<LineMatrix> field_lines(const char* call, const Space& space, const Space& fields,
                                    const DifferenceOptions& options) {
  auto lines = lines_of(call, space, [&](int /*axis*/, Index extent, double spacing) {
    return LineMatrix::first_difference(call, extent, spacing, options);
  });
  structure_of(fields)->require_power(call);
  require_same_shape(call, concatenate(space.rank(), space.shape()), fields.shape());
  return lines;
}

}  // namespace

template <class T, class Exec>
Differences<T, Exec>::Differences(const Space& range, Arrangement arrangement, Lines lines,
                                  double pad_value)
    : range_(range), arrangement_(arrangement), lines_(std::move(lines)), pad_value_(pad_value) {
  for (const LineMatrix& line : lines_) transposed_lines_.push_back(line.transposed());
}

template <class T, class Exec>
auto Differences<T, Exec>::partial_derivative(const Space& space, int axis,
                                              const DifferenceOptions& options) -> Differences {
  const char* const call = "partial_derivative";
  const auto line = [&](int each, Index extent, double spacing) {
    return each == resolve_axis(space.shape(), axis)
               ? LineMatrix::first_difference(call, extent, spacing, options)
               : LineMatrix{.norm = 0};
  };
  return {space, Arrangement::summed, lines_of(call, space, line), options.pad_value};
}

template <class T, class Exec>
auto Differences<T, Exec>::gradient(const Space& domain, const Space& range,
                                    const DifferenceOptions& options) -> Differences {
  return {range, Arrangement::stacked, field_lines("gradient", domain, range, options),
          options.pad_value};
}

template <class T, class Exec>
auto Differences<T, Exec>::divergence(const Space& domain, const Space& range,
                                      const DifferenceOptions& options) -> Differences {
  return {range, Arrangement::gathered, field_lines("divergence", range, domain, options),
          options.pad_value};
}

template <class T, class Exec>
auto Differences<T, Exec>::laplacian(const Space& space, const LaplacianOptions& options)
    -> Differences {
  const auto line = [&](int /*axis*/, Index extent, double spacing) {
    return LineMatrix::second_difference(extent, spacing, options);
  };
  return {space, Arrangement::summed, lines_of("laplacian", space, line), options.pad_value};
}

template <class T, class Exec>
void Differences<T, Exec>::multiply(const T& alpha, const Input<T, Exec>& x, const T& beta,
                                    const Tensor<T, Exec>& y) const {
  DifferenceProduct<T, Exec>{arrangement_, lines_, alpha, x, beta, y}.run(pad_value_);
}

template <class T, class Exec>
void Differences<T, Exec>::multiply_conj_transpose(const T& alpha, const Input<T, Exec>& x,
                                                   const T& beta, const Tensor<T, Exec>& y) const {
  const Arrangement how = arrangement_ == Arrangement::stacked    ? Arrangement::gathered
                          : arrangement_ == Arrangement::gathered ? Arrangement::stacked
                                                                  : Arrangement::summed;
  DifferenceProduct<T, Exec>{how, transposed_lines_, alpha, x, beta, y}.run(0);
}

// Matrices along different axes commute, so the largest eigenvalues add: of the Laplacian's terms,
// and of the normal matrices of the others.
template <class T, class Exec>
std::optional<double> Differences<T, Exec>::spectral_norm() const {
  double total = 0;
  for (const LineMatrix& line : lines_) {
    if (!line.norm) return std::nullopt;
    total =
        arrangement_ == Arrangement::summed ? total + *line.norm : std::hypot(total, *line.norm);
  }
  return range_.size() == 0 ? 0 : total;
}

template <class T, class Exec>
std::optional<Banded> Differences<T, Exec>::banded() const {
  const auto is_band = [](const LineMatrix& line) { return line.corrections.empty(); };
  const bool suits = arrangement_ == Arrangement::summed && is_linear() &&
                     std::ssize(lines_) <= most_axes_at_once &&
                     std::ranges::all_of(lines_, is_band);
  return suits ? std::optional(Banded{lines_}) : std::nullopt;
}

#define TENSPACE_INSTANTIATE(T, Exec) template class Differences<T, Exec>;
#include "core/instantiate_for_scalars.inc"

}  // namespace tenspace::detail
