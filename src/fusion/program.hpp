#pragma once

#include <functional>
#include <optional>

#include "fusion/schedule.hpp"
#include "fusion/trace.hpp"

namespace tenspace::detail::fusion {

/// The kernels and calls that compute what a Trace has recorded. It may run many times, also on
/// several threads at once.
class Program {
 public:
  using Definition = std::function<void(Trace&)>;

  /// `call` names it in errors and profiles.
  Program(const char* call, const Definition& define);

  /// The same only if one pass over memory does all of it.
  static std::optional<Program> in_one_pass(const char* call, const Definition& define);

  /// The arrays are this rank's slabs, in the order of the trace. They may have any strides, and
  /// the outputs may overlap the inputs and the data. Waits only for totals, which are of all
  /// ranks.
  Totals run(std::span<const RawTensor> inputs, std::span<const RawTensor> outputs,
             std::span<const double> variables = {}) const;

  /// Whether it has kernels only.
  bool is_local() const;

  int kernel_count() const;

  /// Of its kernels.
  double estimated_time() const;

 private:
  /// When a step touches some entries of a storage.
  struct Touch {
    std::size_t step;
    Index begin;
    Index end;
    std::optional<int> lead;  ///< where a tile touches only the entries that it keeps
  };

  Program(const char* call, Dataflow flow, std::vector<Step> steps);

  static Dataflow traced(const Definition& define);
  void find_touches();
  bool may_overwrite(int output, int input) const;
  bool needs_own_memory(int storage, std::span<const RawTensor> memory) const;

  const char* call_;
  std::vector<Storage> storages_;
  std::vector<std::pair<const Engine*, RawTensor>> data_;
  std::vector<Step> steps_;
  std::vector<std::vector<Touch>> touches_;  // for each storage
  const Ranks* ranks_of_totals_ = nullptr;
};

}  // namespace tenspace::detail::fusion
