#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <tenspace/array/tensor.hpp>

namespace tenspace {

/// The weights along one axis: one number for all of it, or one for each index.
class AxisWeights {
 public:
  AxisWeights(double weight) : values_{weight} {}  // NOLINT(google-explicit-constructor)

  AxisWeights(std::vector<double> weights)  // NOLINT(google-explicit-constructor)
      : values_(std::move(weights)), is_uniform_(false) {}

  AxisWeights(std::initializer_list<double> weights) : AxisWeights(std::vector<double>(weights)) {}

  /// Whether one weight applies to the whole axis.
  bool is_uniform() const { return is_uniform_; }
  /// The single weight of a uniform axis, or else one weight for each index.
  const std::vector<double>& values() const { return values_; }
  double operator[](Index index) const { return values_[is_uniform_ ? 0 : index]; }

  bool operator==(const AxisWeights&) const = default;

 private:
  std::vector<double> values_;
  bool is_uniform_ = true;
};

namespace detail {

/// The weights of a space as its user gave them: checked, immutable, and compared on the host.
template <class Real, class Exec>
struct Weighting {
  enum class Kind { constant, per_axis, array };

  static Weighting from_constant(double weight);
  static Weighting from_axes(const Shape& shape, std::vector<AxisWeights> axes,
                             double constant = 1);

  /// Keeps `weights` without a copy, so nothing else may write them. They are this rank's slab.
  static Weighting from_array(const Tensor<const Real, Exec>& weights,
                              const Partition* partition = nullptr);

  Weighting selected(const Shape& shape, const Selection& selection,
                     const Partition* partition = nullptr) const;
  std::string describe() const;

  /// Whether they are equal, with those of each axis within the relative `tolerance`.
  bool matches(const Weighting& other, double tolerance) const;

  bool operator==(const Weighting& other) const { return matches(other, 0); }

  Kind kind = Kind::constant;
  double constant = 1;
  std::vector<AxisWeights> axes;
  Tensor<const Real, Exec> array;
  std::array<std::uint64_t, 2> array_hash{};
  double array_min = 1;
  double array_max = 1;
};

/// All weights of a space in factored form, for kernels: a constant times at most two tensors that
/// broadcast to its shape.
template <class Real, class Exec>
struct FlatWeights {
  double constant = 1;
  std::vector<Tensor<const Real, Exec>> factors;
  double factor_bound = 1;  ///< no product of the factors is larger

  bool is_constant() const { return factors.empty(); }
};

/// Multiplies out per-axis weights, and an array over the axes after them if there is one, for the
/// entries that this rank holds.
template <class Real, class Exec>
FlatWeights<Real, Exec> flatten(const Shape& shape, const Partition* partition,
                                const std::vector<AxisWeights>& axes, double constant,
                                const Weighting<Real, Exec>* trailing_array);

}  // namespace detail
}  // namespace tenspace
