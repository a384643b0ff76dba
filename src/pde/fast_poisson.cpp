// Along each axis the Laplacian's eigenvectors are waves that are odd about a Dirichlet end, and
// even about a Neumann end. So a real transform of each axis makes it diagonal.

#include <numbers>

#include <tenspace/array/detail/combine.hpp>
#include <tenspace/pde/fast_poisson.hpp>

#include "linalg/real_transform.hpp"
#include "pde/faces.hpp"
#include "space/with_types.hpp"

namespace tenspace::detail {
namespace {

constexpr const char* poisson_call = "fast_poisson";

/// The transforms of one axis's free nodes to the eigenvectors' coefficients, and back.
struct AxisModes {
  /// With `has_ghosts`, a Dirichlet end lies a whole spacing beyond the nodes.
  AxisModes(const BoundedAxis& axis, bool has_ghosts) {
    const Index size = axis.free_nodes().end - axis.free_nodes().begin;
    const auto is_odd = [&](int side) { return axis.faces[side].is(Face::Kind::dirichlet); };
    const auto gap = [&](int side) {  // from the outermost free node to the mirror, in spacings
      const Face& face = axis.faces[side];
      return face.is_fixed() || (has_ghosts && is_odd(side)) ? 1 : face.has_node ? 0 : 0.5;
    };
    analysis = synthesis = {Wave::hartley, size, size};
    synthesis.scale = 1 / static_cast<double>(size);
    if (!axis.is_periodic()) {
      const Wave wave = is_odd(0) ? Wave::sine : Wave::cosine;
      const double period = 2 * (static_cast<double>(size - 1) + gap(0) + gap(1));
      const double lowest = 0.5 * (is_odd(0) ? 1 : 0) + 0.5 * (is_odd(1) ? 1 : 0);
      const auto halved = [](bool first, bool last) {
        return Vector<double, 2>{{first ? 0.5 : 1, last ? 0.5 : 1}};
      };
      analysis = {
          wave, size, std::lround(period), gap(0), lowest, 1, halved(gap(0) == 0, gap(1) == 0)};
      synthesis = {wave,
                   size,
                   analysis.period,
                   lowest,
                   gap(0),
                   4 / period,
                   halved(lowest == 0, 2 * (static_cast<double>(size - 1) + lowest) == period)};
    }
    for (Index k = 0; k < size; ++k) {
      const double turns = (static_cast<double>(axis.is_periodic() ? std::min(k, size - k) : k) +
                            analysis.output_offset) /
                           static_cast<double>(analysis.period);
      eigenvalues.push_back(math::square(2 * std::sin(std::numbers::pi * turns) / axis.spacing));
    }
  }

  RealTransform analysis{};
  RealTransform synthesis{};
  std::vector<double> eigenvalues;  // of -Δ
};

/// One part of a coefficient over its eigenvalue, given the other part and the sign that it takes.
template <class Real>
struct OverEigenvalue {
  double shift;
  double imag_shift;

  TENSPACE_INLINE Real operator()(Real own, Real other, double sign, double a, double b,
                                  double c) const {
    const double real = shift + a + b + c;
    if (imag_shift == 0) return real == 0 ? 0 : static_cast<Real>(own / real);
    return static_cast<Real>(
        math::divide(complex<double>(own, sign * other), complex<double>(real, imag_shift)).real());
  }
};

template <class Real, class Exec>
class PoissonSolve {
 public:
  PoissonSolve(const BoundedAxes& axes, bool has_ghosts, const complex<double>& shift)
      : box_(free_nodes(axes)), shift_(shift) {
    const auto rank = static_cast<int>(axes.size());
    eigenvalues_.fill(zeros<double, Exec>({}));
    signs_ = shift.imag() == 0 ? eigenvalues_[0] : tensor<double, Exec>(2, {1, -1});
    for (int axis = 0; axis < rank; ++axis) {
      const AxisModes modes(axes[axis], has_ghosts);
      analyses_.emplace_back(poisson_call, modes.analysis);
      syntheses_.emplace_back(poisson_call, modes.synthesis);
      std::vector<Index> shape(rank - axis, 1);
      shape[0] = modes.analysis.size;
      eigenvalues_[axis] = tensor<double, Exec>(Shape(shape), modes.eigenvalues);
    }
  }

  /// Sets the free nodes of `out`, and the others to 0.
  void operator()(const RawTensor& x, const RawTensor& out) const {
    using Values = Tensor<Real, Exec>;
    const auto rank = static_cast<int>(box_.size());
    RawTensor values = free_part(x);
    for (int axis = rank - 1; axis >= 0; --axis) values = analyses_[axis](values, axis - rank);

    const Values own(values);
    const bool is_coupled = shift_.imag() != 0;
    const Tensor<double, Exec> signs(
        is_coupled ? spread_along(poisson_call, raw_of(signs_), values.shape, 0) : raw_of(signs_));
    const Values result(
        move_axis(allocate<Exec>(move_axis(values, -rank, -1).shape, sizeof(Real)), -1, -rank));
    store(poisson_call,
          pointwise(poisson_call, OverEigenvalue<Real>{shift_.real(), shift_.imag()}, own,
                    is_coupled ? Values(flip(values, 0)) : own, signs, eigenvalues_[0],
                    eigenvalues_[1], eigenvalues_[2]),
          result);

    values = raw_of(result);
    for (int axis = 0; axis < rank; ++axis) values = syntheses_[axis](values, axis - rank);
    const Values all(real_planes(out, sizeof(Real)));
    if (values.shape != all.shape()) all.assign(0);
    copy_entries<Exec>(poisson_call, values, free_part(out));
  }

 private:
  RawTensor free_part(const RawTensor& array) const {
    RawTensor part = real_planes(array, sizeof(Real));
    for (int axis = part.shape.rank() - static_cast<int>(box_.size());
         const auto& [begin, end] : box_)
      part = narrow(part, axis++, begin, end - begin);
    return part;
  }

  NodeBox box_;
  complex<double> shift_;
  std::vector<RealTransformPlan<Real, Exec>> analyses_;
  std::vector<RealTransformPlan<Real, Exec>> syntheses_;
  std::array<Tensor<double, Exec>, fusion::max_shifted_axes> eigenvalues_;
  Tensor<double, Exec> signs_;
};

class FastPoisson final : public CellSymmetricOperator {
 public:
  FastPoisson(const ErasedSpace::Handle& space, BoundedAxes axes, bool has_ghosts,
              const complex<double>& shift)
      : CellSymmetricOperator(space, std::move(axes)) {
    const complex<double> of_fixed = shift + fixed_node_rate(axes_);
    fixed_factor_ = of_fixed == 0 ? 0 : math::divide(complex<double>(1), of_fixed);
    if (neighbour_in(axes_, free_nodes(axes_)).is_nowhere() || space->shape.size() == 0) return;
    with_types_of(*space, [&]<class T, class Exec>() {
      solve_ = [solve = PoissonSolve<real_t<T>, Exec>(axes_, has_ghosts, shift)](
                   auto inputs, const ErasedElement& out, double /*number*/) {
        solve(inputs[0].values, out.values);
      };
    });
  }

  Field forward(const Field& x) const override {
    if (neighbour_in(axes_, free_nodes(axes_)).is_own_point() && solve_)
      return x.trace().linear_call(solve_, {domain, x}, range);
    const Field own = shared(x);
    const Field fixed = scaled(fixed_factor_.real(), fixed_factor_.imag(),
                               own - masked(axes_, free_nodes(axes_), own));
    return solve_ ? fixed + x.trace().linear_call(solve_, {domain, own}, range) : fixed;
  }

 private:
  complex<double> fixed_factor_;
  fusion::Call::Function solve_;  // empty without free nodes
};

/// The conditions that give the Laplacian of a pad mode, which ignores where the nodes lie.
BoundedAxes padded_axes(Channels channels, Pad pad) {
  const bool is_even = pad == Pad::symmetric || pad == Pad::edge || pad == Pad::reflect;
  if (!is_even && pad != Pad::constant && pad != Pad::periodic)
    refuse(poisson_call,
           "takes only the pad modes constant, periodic, symmetric, edge and reflect");
  for (GridAxis& axis : channels.axes)
    axis.starts_on_boundary = axis.ends_on_boundary = pad == Pad::reflect;
  if (pad == Pad::reflect) laplacian_on(channels, {pad});  // which checks the extents
  return bounded_axes(poisson_call, channels,
                      is_even                ? neumann()
                      : pad == Pad::periodic ? periodic()
                                             : dirichlet());
}

}  // namespace

OperatorHandle fast_poisson_on(const Channels& channels, const std::variant<Boundaries, Pad>& rule,
                               complex<double> shift) {
  require_whole(poisson_call, channels.space->partition.get());
  require_within(poisson_call, "the shift", math::absolute(shift), 0, HUGE_VAL);
  const Pad* const pad = std::get_if<Pad>(&rule);
  BoundedAxes axes = pad != nullptr
                         ? padded_axes(channels, *pad)
                         : bounded_axes(poisson_call, channels, std::get<Boundaries>(rule));
  for (const BoundedAxis& axis : axes) {
    if (axis.faces[0].is(Face::Kind::robin) || axis.faces[1].is(Face::Kind::robin))
      refuse(poisson_call,
             "no fast transform suits a Robin condition; to precondition, put a Dirichlet or "
             "Neumann one in its place");
  }
  return std::make_shared<FastPoisson>(channels.space, std::move(axes), pad != nullptr, shift);
}

}  // namespace tenspace::detail
