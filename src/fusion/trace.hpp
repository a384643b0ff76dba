#pragma once

// Tracing: records arithmetic on Fields as a Dataflow, the compiler's intermediate representation.

#include <optional>

#include "fusion/field.hpp"

namespace tenspace::detail::fusion {

/// Records the Fields between a Program's inputs and its outputs.
class Trace {
 public:
  Trace() = default;

  // Not copyable, since its Fields point to it.
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;
  ~Trace() = default;

  // Declares the next input array of a run.
  Field input(const ErasedSpace& space);
  /// Declares the next output array of a run, which receives `values`.
  void output(const ErasedSpace& space, const Field& values);

  /// Declares the next scalar variable of a run.
  Number variable() { return Number::variable(variable_count_++); }

  /// Adds Re Σ a conj(b) to the run's total (a fused reduction), in double precision.
  void add_to_total(const Field& a, const Field& b);

  /// Captures real or complex `values` by reference. They broadcast to this rank's slab.
  Field data(const ErasedSpace& space, const RawTensor& values);
  Field data(const ErasedElement& element) { return data(*element.space, element.values); }

  Field zero(const ErasedSpace& space);

  /// The element of a product that has these parts.
  Field product(const ErasedSpace& space, std::vector<Field> parts);

  using Operand = std::pair<ErasedSpace::Handle, Field>;

  /// Records an opaque call of `function` on whole elements. It runs between kernels, and receives
  /// `number`.
  Field call(Call::Function function, const std::vector<Operand>& inputs,
             const ErasedSpace::Handle& range, const Number& number = 0);

  /// Records an opaque call of a linear function. A scalar factor of the argument moves to the
  /// result, so the argument need not be scaled first.
  Field linear_call(Call::Function function, const Operand& input,
                    const ErasedSpace::Handle& range);

  /// Declares data that a called function reads.
  void share(const ErasedSpace& space, const RawTensor& data);

  /// Materialises a split Field in memory, as one array.
  Field joined(const Field& x);

  /// Appends a stage, and returns its leaf's outputs.
  std::vector<Sum> add_stage(const Grid& grid, Leaf leaf, std::vector<Sum> inputs,
                             std::size_t outputs, const Number& p = 0, const Number& q = 0);

  Dataflow finish() { return std::move(flow_); }

 private:
  /// A Field that is a multiple of contiguous memory.
  struct Stored {
    Address address;
    Number factor;
  };

  Address allocate(Storage::Kind kind, const ErasedSpace& space, int argument = -1);
  Field view(const ErasedSpace& space, Address address);
  Field view(const Grid& grid, int planes, Address address, Strides strides);
  std::optional<Stored> stored(const Field& x) const;
  void store(const Field& to, const Field& x);
  bool redirect_call(Address from, Address to, Index count);

  Dataflow flow_;
  int input_count_ = 0;
  int output_count_ = 0;
  int variable_count_ = 0;
};

}  // namespace tenspace::detail::fusion
