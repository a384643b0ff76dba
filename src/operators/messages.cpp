#include <ostream>

#include <tenspace/operators/block.hpp>
#include <tenspace/operators/checks.hpp>
#include <tenspace/operators/matrix.hpp>

#include "core/message.hpp"

namespace tenspace {
namespace detail {

void require_line_product(const char* call, const Shape& matrices, const Shape& domain, int axis,
                          const Shape& range) {
  axis = resolve_axis(domain, axis);
  const Shape others = reduced_shape(domain, axis_set(call, axis, domain.rank()), {});
  if (matrices.rank() < 2 || matrices[-1] != domain[axis]) {
    throw ShapeError(message(call, ": matrices of shape ", matrices, " cannot multiply axis ", axis,
                             " of shape ", domain));
  }
  require_broadcastable(call, Shape(std::span(matrices.begin(), matrices.rank() - 2)), others);
  require_same_shape(message(call, " (the range)").c_str(), with_extent(domain, axis, matrices[-2]),
                     range);
}

}  // namespace detail

std::ostream& operator<<(std::ostream& stream, const CheckResult& result) {
  return stream << (result ? "passed" : "failed") << " with a relative error of " << result.error
                << " against a tolerance of " << result.tolerance;
}

}  // namespace tenspace
