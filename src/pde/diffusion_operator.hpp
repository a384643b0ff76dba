#pragma once

// Finite volumes: a node's row is the sum of the fluxes into its cell, over the cell's width. Each
// flux is a conductance times a difference, so a constant gives exactly 0. A node on a Dirichlet
// face is eliminated from its neighbours' rows, which keeps the operator self-adjoint.

#include "pde/faces.hpp"

namespace tenspace::detail {

/// The coefficients of the operator, each a constant or an array.
struct Conductances {
  double constant = 1;
  std::vector<ErasedElement> between = {};  // each node and the next, along each axis

  // What the faces take from the nodes next to them, for each unit of their values.
  fusion::Stencil real_losses = {};
  fusion::Stencil imag_losses = {};
  std::optional<ErasedElement> losses = {};
};

/// The fluxes between the nodes, of which those outside `sources` count as 0.
fusion::Field inner_fluxes(const BoundedAxes& axes, const Conductances& k, const NodeBox& sources,
                           const fusion::Field& u);

/// `sources` is the result for u = 0, unless that is 0.
OperatorHandle diffusion_operator(const ErasedSpace::Handle& space, BoundedAxes axes,
                                  Conductances k, std::optional<ErasedElement> sources);

}  // namespace tenspace::detail
