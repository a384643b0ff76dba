#pragma once

// The fusion compiler's driver and its result: trace, simplify, schedule and lower once, then run.

#include <functional>
#include <optional>

#include "fusion/schedule.hpp"
#include "fusion/trace.hpp"

namespace tenspace::detail::fusion {

/// A compiled trace: a sequence of fused kernels and opaque calls. It may run many times, also on
/// several threads at once.
class Program {
 public:
  using Definition = std::function<void(Trace&)>;

  /// Traces and compiles `define`. `call` names the program in errors and profiles.
  Program(const char* call, const Definition& define);

  /// Traces and compiles `define` if it fuses into one pass over memory, or else returns nothing.
  static std::optional<Program> in_one_pass(const char* call, const Definition& define);

  /// Runs the program on this rank's slabs, given in the order of the trace. They may have any
  /// strides, and the outputs may alias the inputs and the captured data. Synchronises only for
  /// a total, which it returns reduced over all ranks.
  double run(std::span<const RawTensor> inputs, std::span<const RawTensor> outputs,
             std::span<const double> variables = {}) const;

  /// Whether the program has only kernels, and no opaque calls.
  bool is_local() const;

  int kernel_count() const;

  /// The cost model's time for the kernels, in microseconds. Calls are not counted.
  double estimated_time() const;

 private:
  /// One step's access to a range of a storage, for alias analysis and the liveness of temporaries.
  struct StorageAccess {
    std::size_t step;
    Index begin;
    Index end;
    std::optional<int> lead;  ///< set only for a kernel's access without a halo
  };

  Program(const char* call, Dataflow flow, std::vector<Step> steps);

  static Dataflow traced(const Definition& define);
  void find_accesses();
  bool may_overwrite(int output, int input) const;
  void find_lenders();
  RawTensor memory_for(int temporary, std::span<const RawTensor> memory) const;
  bool needs_own_memory(int storage, std::span<const RawTensor> memory) const;

  const char* call_;
  std::vector<Storage> storages_;
  std::vector<std::pair<const Engine*, RawTensor>> data_;
  std::vector<Step> steps_;
  std::vector<std::vector<StorageAccess>> accesses_;  // for each storage

  // For each temporary, an output that it can live in until that is written, or -1. So scaling
  // the result of a call takes no second array.
  std::vector<int> lenders_;

  const Ranks* ranks_of_total_ = nullptr;
};

/// A new element of `space`, with the values of the Field `define(trace)`.
ErasedElement computed(const char* call, const ErasedSpace::Handle& space,
                       const std::function<Field(Trace&)>& define);

}  // namespace tenspace::detail::fusion
