#include "pde/diffusion_operator.hpp"

namespace tenspace::detail {
namespace {

using fusion::Field;
using fusion::Stencil;

/// The flux into the nodes of `box`, from their neighbours along one axis.
struct Coupling {
  int axis;
  int shift;
  NodeBox box;
  double weight;
};

std::vector<Coupling> couplings_of(const BoundedAxes& axes) {
  std::vector<Coupling> all;
  for (int k = 0; k < std::ssize(axes); ++k) {
    const BoundedAxis& axis = axes[k];
    for (const int side : {0, 1}) {
      Coupling coupling{k, side == 0 ? 1 : -1, free_nodes(axes), 1 / axis.spacing / axis.spacing};
      (side == 0 ? coupling.box[k].end : coupling.box[k].begin) = side == 0 ? axis.extent - 1 : 1;
      all.push_back(coupling);
      coupling.box[k] = axis.nodes_at(side);  // a half cell takes its flux twice
      if (axis.faces[side].has_node && !axis.faces[side].is_fixed()) all.push_back(coupling);
    }
  }
  return all;
}

class Diffusion final : public CellSymmetricOperator {
 public:
  Diffusion(const ErasedSpace::Handle& space, BoundedAxes axes, Conductances k,
            std::optional<ErasedElement> sources)
      : CellSymmetricOperator(space, std::move(axes),
                              sources ? Linearity::affine : Linearity::linear),
        k_(std::move(k)),
        sources_(std::move(sources)) {}

  Field forward(const Field& x) const override {
    const Field u = shared(x);
    Field sum = inner_fluxes(axes_, k_, free_nodes(axes_), u) - applied(k_.real_losses, u);
    if (!k_.imag_losses.taps().empty()) sum = sum - scaled(0, 1, applied(k_.imag_losses, u));
    if (k_.losses) {
      for (const NodeBox& slab : shell_of(axes_, &Face::has_loss))
        sum = sum - distributed(x.trace().data(*k_.losses), masked(axes_, slab, u));
    }
    return sources_ ? sum + x.trace().data(*sources_) : sum;
  }

 private:
  Handle linearized(const ErasedElement* /*x*/) const override {
    return std::make_shared<Diffusion>(domain, axes_, k_, std::nullopt);
  }

  Conductances k_;
  std::optional<ErasedElement> sources_;  // the result for u = 0
};

}  // namespace

Field inner_fluxes(const BoundedAxes& axes, const Conductances& k, const NodeBox& sources,
                   const Field& u) {
  const auto source_of = [&](NodeBox box, int axis, int shift) {
    box[axis] = {std::max(box[axis].begin, sources[axis].begin - shift),
                 std::min(box[axis].end, sources[axis].end - shift)};
    return neighbour_in(axes, box, axis, shift);
  };
  Stencil constant;
  std::vector<Field> fluxes;
  for (int axis = 0; axis < std::ssize(k.between); ++axis) {
    Stencil forward;
    forward.add_difference(1, source_of(all_nodes(axes), axis, 1),
                           source_of(all_nodes(axes), axis, 0));
    fluxes.push_back(u.trace().data(k.between[axis]) * applied(forward, u));
  }
  Field sum = 0 * u;
  for (const auto& [axis, shift, box, weight] : couplings_of(axes)) {
    if (fluxes.empty()) {
      constant.add_difference(k.constant * weight, source_of(box, axis, shift),
                              neighbour_in(axes, box));
      continue;
    }
    Stencil flux;
    flux.add(shift * weight, neighbour_in(axes, box, axis, std::min(shift, 0)));
    if (!flux.taps().empty()) sum = sum + applied_to_flux(flux, fluxes[axis]);
  }
  return sum + applied(constant, u);
}

OperatorHandle diffusion_operator(const ErasedSpace::Handle& space, BoundedAxes axes,
                                  Conductances k, std::optional<ErasedElement> sources) {
  return std::make_shared<Diffusion>(space, std::move(axes), std::move(k), std::move(sources));
}

}  // namespace tenspace::detail
