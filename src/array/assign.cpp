#include <tenspace/array/detail/assign.hpp>

#include "core/message.hpp"

namespace tenspace::detail {
namespace {

/// Throws unless values of `shape` fit the outputs, and those are distinct arrays of one shape.
void check_outputs(const char* call, std::span<const Operand> outputs, const Shape& shape) {
  const RawTensor& first = *outputs.front().array;
  require_broadcastable(call, shape, first.shape);
  require_writable(call, first);
  for (std::size_t k = 1; k < outputs.size(); ++k) {
    require_writable(call, *outputs[k].array);
    require_same_shape(call, first.shape, outputs[k].array->shape);
    for (std::size_t before = 0; before < k; ++before) {
      if (shares_memory(*outputs[before].array, *outputs[k].array)) {
        throw ValueError(message(call, ": outputs ", before, " and ", k,
                                 " share memory; give each its own array"));
      }
    }
  }
}

/// Whether an output aliases an input so that a store could change an entry not yet read.
bool is_unsafe_in_place(std::span<const Operand> outputs, std::span<const Operand> inputs) {
  for (const Operand& output : outputs) {
    for (const Operand& input : inputs) {
      if (input.is_streamed() && same_entries(*input.array, *output.array)) continue;
      if (input.reads(*output.array)) return true;
    }
  }
  return false;
}

}  // namespace

template <class Exec>
void run_assignment(const char* call, const Shape& shape, std::span<Operand> operands,
                    int output_count, FunctionRef<> launch) {
  const std::span<Operand> outputs = operands.first(output_count);
  check_outputs(call, outputs, shape);
  if (!is_unsafe_in_place(outputs, operands.subspan(output_count))) return launch();

  const std::vector<Operand> targets(outputs.begin(), outputs.end());
  std::vector<RawTensor> staged(output_count);
  for (int k = 0; k < output_count; ++k) {
    staged[k] = allocate<Exec>(targets[k].array->shape, targets[k].array->entry_bytes);
    outputs[k].array = &staged[k];
  }
  launch();
  for (int k = 0; k < output_count; ++k) copy_entries<Exec>(call, staged[k], *targets[k].array);
}

void relayout_operands(std::span<const Operand> operands, Relayout relayout) {
  for (const Operand& operand : operands) {
    if (operand.use != Use::anywhere) relayout(const_cast<RawTensor&>(*operand.array));
  }
}

#define TENSPACE_INSTANTIATE(Exec)                                                       \
  template void run_assignment<Exec>(const char*, const Shape&, std::span<Operand>, int, \
                                     FunctionRef<>);
TENSPACE_FOR_EACH_BACKEND(TENSPACE_INSTANTIATE)
#undef TENSPACE_INSTANTIATE

}  // namespace tenspace::detail
