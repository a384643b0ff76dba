#pragma once

#include <optional>
#include <vector>

#include <tenspace/array/boundary.hpp>
#include <tenspace/array/detail/operands.hpp>
#include <tenspace/operators/operator.hpp>

namespace tenspace {
namespace detail {

struct ShiftedTerm {
  std::vector<int> offset;
  complex<double> constant;
  std::optional<RawTensor> varying = {};
};

}  // namespace detail

/// One term of a `stencil_operator`: a coefficient times the entry that lies `offset` further on
/// along the last axes.
template <class T, class Exec = Kokkos::DefaultExecutionSpace>
class StencilTerm {
 public:
  /// A term with a constant coefficient.
  template <Scalar Coefficient>
  StencilTerm(std::vector<int> offset, const Coefficient& coefficient)
      : offset_(std::move(offset)), constant_(detail::coefficient_for<T>(coefficient)) {}

  /// A term with variable coefficients, which broadcast to the space and are read at the output
  /// point. A Tensor or an Element with the space's entry type is shared, not copied.
  template <Expression X>
  StencilTerm(std::vector<int> offset, const X& coefficients)
      : offset_(std::move(offset)), varying_([coefficients](const TensorSpace<T, Exec>& space) {
          const char* const call = "stencil_operator";
          detail::require_broadcastable(call, coefficients.shape(), space.shape());
          return raw_of(
              detail::local_slab_as<T, Exec>(call, detail::partition_of(space), coefficients));
        }) {}

 private:
  friend detail::ShiftedTerm term_in(const TensorSpace<T, Exec>& space, const StencilTerm& term) {
    return {term.offset_, term.constant_,
            term.varying_ ? std::optional(term.varying_(space)) : std::nullopt};
  }

  std::vector<int> offset_;
  complex<double> constant_ = 0;
  std::function<detail::RawTensor(const TensorSpace<T, Exec>&)> varying_;
};

/// Options of `stencil_operator`.
struct StencilOptions {
  Pad pad = Pad::constant;  ///< the boundary condition; the constant is 0
};

namespace detail {

OperatorHandle stencil_on(const ErasedSpace::Handle& space, const std::vector<ShiftedTerm>& terms,
                          Pad pad);

}  // namespace detail

/// The stencil x ↦ Σ c_k[i] x[i + offset_k], as in
/// `stencil_operator(U, {{{0, 1}, c}, {{0, 0}, -1.0}})`. It has an exact adjoint, and takes part in
/// kernel fusion like the built-in stencils. Offsets reach at most 8 entries, along at most the
/// last three axes; beyond that it throws ValueError.
template <class T, class Exec>
Operator<T, Exec> stencil_operator(
    const TensorSpace<T, Exec>& space,
    const std::type_identity_t<std::vector<StencilTerm<T, Exec>>>& terms,
    const StencilOptions& options = {}) {
  structure_of(space)->require_axes("stencil_operator");
  std::vector<detail::ShiftedTerm> all;
  for (const auto& term : terms) all.push_back(term_in(space, term));
  return Operator<T, Exec>(detail::stencil_on(detail::erased(space), all, options.pad));
}

}  // namespace tenspace
