#include <algorithm>

#include <tenspace/operators/convolution.hpp>
#include <tenspace/operators/stencil.hpp>

#include "core/message.hpp"
#include "fusion/trace.hpp"

namespace tenspace::detail {
namespace {

using fusion::Field;
using fusion::Stencil;

/// Beyond these sizes, a convolution is faster in a kernel of its own than as a fused stencil.
constexpr Index most_kernel_entries = 81;
constexpr Index most_convolution_taps = 160;

class StencilOperator final : public OperatorNode {
 public:
  StencilOperator(const ErasedSpace::Handle& space, const std::vector<ShiftedTerm>& terms, Pad pad)
      : OperatorNode(space, space, Linearity::linear, coefficients_of(terms)) {
    for (const auto& [offset, constant, varying] : terms) {
      if (varying) shifts_.emplace_back().add_padded(1, space->shape, offset, pad);
      real_.add_padded(constant.real(), space->shape, offset, pad);
      imag_.add_padded(constant.imag(), space->shape, offset, pad);
    }
  }

  Field forward(const Field& x) const override {
    const Field own = shared(x);
    Field sum = applied(real_, own);
    if (!imag_.taps().empty()) sum = sum + scaled(0, 1, applied(imag_, own));
    for (std::size_t k = 0; k < shifts_.size(); ++k) {
      sum = sum + distributed(x.trace().data(*domain, data[k]), applied(shifts_[k], own));
    }
    return sum;
  }

  Field conj_transpose(const Field& y) const override {
    const Field own = shared(y);
    Field sum = applied(real_.transposed(), own);
    if (!imag_.taps().empty()) sum = sum + scaled(0, -1, applied(imag_.transposed(), own));
    for (std::size_t k = 0; k < shifts_.size(); ++k) {
      sum = sum +
            applied(shifts_[k].transposed(), conjugated(y.trace().data(*domain, data[k])) * own);
    }
    return sum;
  }

  Index constant_taps() const { return std::ssize(real_.taps()) + std::ssize(imag_.taps()); }

 private:
  static std::vector<RawTensor> coefficients_of(const std::vector<ShiftedTerm>& terms) {
    std::vector<RawTensor> all;
    for (const ShiftedTerm& term : terms) {
      if (term.varying) all.push_back(*term.varying);
    }
    return all;
  }

  Stencil real_;
  Stencil imag_;
  std::vector<Stencil> shifts_;  // one for each array of coefficients
};

}  // namespace

OperatorHandle stencil_on(const ErasedSpace::Handle& space, const std::vector<ShiftedTerm>& terms,
                          Pad pad) {
  const char* const call = "stencil_operator";
  require_array_pad(call, pad);
  for (const ShiftedTerm& term : terms) {
    if (std::ssize(term.offset) > space->shape.rank()) {
      throw ShapeError(message(call, ": the offset (", joined(term.offset),
                               ") has more axes than shape ", space->shape));
    }
    require_within(call, "the number of axes in an offset", static_cast<double>(term.offset.size()),
                   1, fusion::max_shifted_axes);
    for (const int shift : term.offset)
      require_within(call, "an offset", shift, -fusion::max_shift, fusion::max_shift);
  }
  return std::make_shared<StencilOperator>(space, terms, pad);
}

bool is_small_kernel(const Shape& kernel) {
  return kernel.size() <= most_kernel_entries &&
         std::ranges::max(kernel) <= 2 * fusion::max_shift + 1 &&
         std::ranges::count_if(kernel, [](Index extent) { return extent > 1; }) <=
             fusion::max_shifted_axes;
}

OperatorHandle stencil_convolution(const ErasedSpace::Handle& space, const Shape& kernel,
                                   const std::vector<complex<double>>& entries, Pad pad) {
  std::vector<ShiftedTerm> terms;
  for (Index position = 0; position < kernel.size(); ++position) {
    std::vector<int> offset(kernel.rank());
    Index rest = position;
    for (int axis = kernel.rank() - 1; axis >= 0; rest /= kernel[axis--]) {
      offset[axis] = static_cast<int>(kernel[axis] / 2 - rest % kernel[axis]);
    }
    terms.push_back({offset, entries[position]});
  }
  const auto op = std::make_shared<StencilOperator>(space, terms, pad);
  return op->constant_taps() <= most_convolution_taps ? op : nullptr;
}

}  // namespace tenspace::detail
