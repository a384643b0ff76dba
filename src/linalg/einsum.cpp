#include <map>

#include <tenspace/array/reductions/statistics.hpp>
#include <tenspace/linalg/einsum.hpp>
#include <tenspace/linalg/matmul.hpp>

#include "core/message.hpp"
#include "linalg/vendor_blas.hpp"

namespace tenspace::detail {
namespace {

/// An array with a different label on each axis, none of which has extent 1.
struct Labelled {
  RawTensor array;
  std::string labels;
};

bool has_label(std::string_view labels, char label) {
  return labels.find(label) != std::string::npos;
}

std::string shared_labels(std::string labels, std::string_view others) {
  std::erase_if(labels, [&](char label) { return !has_label(others, label); });
  return labels;
}

std::string labels_without(std::string labels, std::string_view others) {
  std::erase_if(labels, [&](char label) { return has_label(others, label); });
  return labels;
}

/// What does not depend on the entry type: the operands that are left, and each label's extent.
class Network {
 public:
  Network(const char* call, std::string output) : call_(call), output_(std::move(output)) {}

  /// Takes the diagonal of repeated labels, and drops axes that broadcast.
  void add(const RawTensor& array, const std::string& labels) {
    Labelled operand{array, {}};
    operand.array.strides = {};
    for (int axis = 0; axis < array.shape.rank(); ++axis) {
      const char label = labels[axis];
      const Index extent = array.shape[axis];
      Index& known = extents_.try_emplace(label, 1).first->second;
      const Index in_operand = array.shape[static_cast<int>(labels.find(label))];
      if (extent != in_operand || (extent != 1 && known != 1 && extent != known)) {
        throw ShapeError(message(call_, ": axis ", axis, " of shape ", array.shape, " must have ",
                                 extent != in_operand ? in_operand : known,
                                 " entries, like the others of its subscript"));
      }
      if (extent == 1) continue;
      known = extent;
      if (!has_label(operand.labels, label)) operand.labels += label;
      operand.array.strides[operand.labels.find(label)] += array.strides[axis];
    }
    operand.array.shape = shape_of(operand.labels);
    operands.push_back(operand);
  }

  Shape shape_of(std::string_view labels) const {
    std::vector<Index> extents;
    for (const char label : labels) extents.push_back(extents_.at(label));
    return Shape(extents);
  }

  /// The labels that the result needs, or an operand other than these two.
  std::string needed_beside(std::size_t first, std::size_t second) const {
    std::string labels = output_;
    for (std::size_t k = 0; k < operands.size(); ++k) {
      if (k != first && k != second) labels += operands[k].labels;
    }
    return labels;
  }

  /// The pair whose result is smallest. Outer products come last.
  std::pair<std::size_t, std::size_t> next_pair() const {
    std::multimap<std::pair<bool, double>, std::pair<std::size_t, std::size_t>> by_cost;
    for (std::size_t j = 1; j < operands.size(); ++j) {
      for (std::size_t i = 0; i < j; ++i) {
        const std::string& left = operands[i].labels;
        const std::string only_right = labels_without(operands[j].labels, left);
        double size = 1;
        for (const char label : shared_labels(left + only_right, needed_beside(i, j))) {
          size *= static_cast<double>(extents_.at(label));
        }
        by_cost.insert({{only_right == operands[j].labels, size}, {i, j}});
      }
    }
    return by_cost.begin()->second;
  }

  std::vector<Labelled> operands;

 private:
  const char* call_;
  std::string output_;
  std::map<char, Index> extents_;
};

RawTensor in_label_order(const Labelled& operand, std::string_view labels) {
  std::vector<int> axes;
  for (const char label : labels) axes.push_back(static_cast<int>(operand.labels.find(label)));
  return permute(operand.array, Axes(axes));
}

struct Times {
  template <class T>
  TENSPACE_INLINE T operator()(const T& a, const T& b) const {
    return math::multiply(a, b);
  }
};

template <class T, class Exec>
struct Contractor {
  using Input = Tensor<const T, Exec>;

  const char* call;
  Network& network;

  /// Sums over the labels that nothing else needs.
  Labelled summed(const Labelled& operand, std::string_view needed) const {
    const std::string kept = shared_labels(operand.labels, needed);
    if (kept == operand.labels) return operand;
    AxisSet axes;
    for (const char label : labels_without(operand.labels, kept))
      axes.set(operand.labels.find(label));
    const AxisReduction scope(call, operand.array.shape, axes);
    const auto totals = scope.reduce(
        pointwise(call, Times{}, Input(operand.array), Input(ones<T, Exec>({}))), Sum<T>{});
    return {reshape(raw_of(totals), network.shape_of(kept)), kept};
  }

  /// With one axis for each of three groups of labels.
  Input as_stack(const Labelled& operand, const std::array<std::string, 3>& groups) const {
    const Input moved(in_label_order(operand, groups[0] + groups[1] + groups[2]));
    const auto size = [&](int k) { return network.shape_of(groups[k]).size(); };
    const Shape shape{size(0), size(1), size(2)};
    const auto view = try_reshape(raw_of(moved), shape);
    return view ? Input(*view) : Input(moved.copy().reshape(shape));
  }

  /// `a bᵀ` for stacks of matrices.
  Tensor<T, Exec> product(const Input& a, const Input& b) const {
    const auto [batch, m, k] = a.shape().template extents<3>();
    const Index n = b.shape()[1];
    if constexpr (Floating<T>) {
      constexpr double worth_a_call = 512;
      const double work = static_cast<double>(m) * static_cast<double>(n) * static_cast<double>(k);
      if (k > 1 && m * n > 1 && work >= worth_a_call && std::max({batch, m, n, k}) < blas_limit) {
        return matmul(a, swapaxes(b, 1, 2));
      }
    }
    const auto terms = pointwise(call, Times{}, a(whole, whole, newaxis), b(whole, newaxis));
    return k == 1 ? evaluated(call, terms) : AxisReduction(call, terms, 3).reduce(terms, Sum<T>{});
  }

  Labelled contracted(const Labelled& a, const Labelled& b, std::string_view needed) const {
    const std::string common = shared_labels(a.labels, b.labels);
    const std::string batch = shared_labels(common, needed);
    const std::string inner = labels_without(common, batch);
    const std::string rows = labels_without(a.labels, common);
    const std::string columns = labels_without(b.labels, common);
    const std::string labels = batch + rows + columns;
    const Shape shape = network.shape_of(labels);
    const auto values =
        product(as_stack(a, {batch, rows, inner}), as_stack(b, {batch, columns, inner}));
    return {reshape(raw_of(values), shape), labels};
  }
};

}  // namespace

template <class T, class Exec>
Tensor<T, Exec> contract(const char* call, const Contraction& labels,
                         const std::vector<Tensor<const T, Exec>>& operands) {
  Network network(call, labels.output);
  for (std::size_t k = 0; k < operands.size(); ++k)
    network.add(raw_of(operands[k]), labels.inputs[k]);
  const Shape shape = network.shape_of(labels.output);
  const Contractor<T, Exec> contractor{call, network};
  auto& left = network.operands;
  for (std::size_t k = 0; k < left.size(); ++k)
    left[k] = contractor.summed(left[k], network.needed_beside(k, k));
  while (left.size() > 1) {
    const auto [first, second] = network.next_pair();
    left[first] =
        contractor.contracted(left[first], left[second], network.needed_beside(first, second));
    left.erase(left.begin() + static_cast<Index>(second));
  }
  const Tensor<T, Exec> result(
      in_label_order(left[0], shared_labels(labels.output, left[0].labels)));
  const bool is_new = raw_of(result).buffer != raw_of(operands[0]).buffer;
  return (is_new ? contiguous(result) : result.copy()).reshape(shape);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define TENSPACE_INSTANTIATE(T, Exec)                                \
  template Tensor<T, Exec> contract(const char*, const Contraction&, \
                                    const std::vector<Tensor<const T, Exec>>&);
// NOLINTEND(bugprone-macro-parentheses)
#define TENSPACE_FOR_INTEGERS(Exec) TENSPACE_INSTANTIATE(Index, Exec)
TENSPACE_FOR_EACH_BACKEND(TENSPACE_FOR_INTEGERS)
#undef TENSPACE_FOR_INTEGERS
#include "core/instantiate_for_scalars.inc"

}  // namespace tenspace::detail
