#pragma once

#include <tenspace/operators/detail/operator_node.hpp>

#include "fusion/trace.hpp"

namespace tenspace::detail {

/// The trace of y = A(x). An operator is local if this has no calls.
inline fusion::Dataflow dataflow_of(const OperatorNode& op) {
  fusion::Trace trace;
  const fusion::Field y = op.forward(trace.input(*op.domain));
  trace.output(*op.range, y);
  return trace.finish();
}

}  // namespace tenspace::detail
