#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <numeric>
#include <vector>

#include <tenspace/core/detail/raw_tensor.hpp>

namespace tenspace::detail {
namespace {

/// Decides whether a distance is a sum of byte strides, each taken a bounded number of times.
class StrideSum {
 public:
  StrideSum(const RawTensor& a, const RawTensor& b) {
    std::map<Index, Index> most_by_stride;
    for (const RawTensor* array : {&a, &b}) {
      most_by_stride[1] += array->entry_bytes - 1;
      for (int axis = 0; axis < array->shape.rank(); ++axis) {
        const Index stride = std::abs(array->strides[axis]) * array->entry_bytes;
        if (stride > 0) most_by_stride[stride] += array->shape[axis] - 1;
      }
    }
    Index reach = 0;
    Index divisor = 0;
    for (const auto& [stride, most] : most_by_stride) {
      if (stride > 1) divisor = std::gcd(divisor, stride);
      terms_.push_back({stride, most, reach, divisor});
      reach += stride * most;
    }
  }

  bool may_reach(Index distance) { return may_reach(distance, terms_.size() - 1); }

 private:
  struct Term {
    Index stride;
    Index most;
    Index reach_of_smaller;
    Index divisor;  // of this stride and all smaller ones above 1
  };

  bool may_reach(Index distance, std::size_t level) {
    const Term& term = terms_[level];
    if (level == 0) return distance <= term.most;
    if (distance % term.divisor > terms_.front().most) return false;
    for (Index count = std::min(term.most, distance / term.stride);
         count >= 0 && distance - count * term.stride <= term.reach_of_smaller; --count) {
      if (--steps_left_ < 0 || may_reach(distance - count * term.stride, level - 1)) return true;
    }
    return false;
  }

  std::vector<Term> terms_;  // ascending, from a stride of one byte
  int steps_left_ = 1000;    // the problem is NP-hard in general
};

}  // namespace

ByteRange byte_range(const RawTensor& array) {
  const auto origin = static_cast<Index>(reinterpret_cast<std::uintptr_t>(array.data));
  ByteRange range{origin, origin + array.entry_bytes - 1};
  for (int axis = 0; axis < array.shape.rank(); ++axis) {
    const Index reach = (array.shape[axis] - 1) * array.strides[axis] * array.entry_bytes;
    (reach < 0 ? range.first : range.last) += reach;
  }
  return range;
}

bool same_entries(const RawTensor& input, const RawTensor& output) {
  if (input.data != output.data || input.entry_bytes != output.entry_bytes) return false;
  const int rank = output.shape.rank();
  for (int axis = 0; axis < rank; ++axis) {
    if (input.broadcast_stride(axis, rank) != output.broadcast_stride(axis, rank)) return false;
  }
  return true;
}

bool shares_memory(const RawTensor& a, const RawTensor& b) {
  if (a.data == nullptr || b.data == nullptr) return false;
  if (a.shape.size() == 0 || b.shape.size() == 0) return false;
  const ByteRange of_a = byte_range(a);
  const ByteRange of_b = byte_range(b);
  if (of_a.last < of_b.first || of_b.last < of_a.first) return false;
  // Walking up from a's first byte and down from b's last, the two meet iff they share a byte.
  return StrideSum(a, b).may_reach(of_b.last - of_a.first);
}

}  // namespace tenspace::detail
