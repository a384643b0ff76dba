#include <algorithm>
#include <cstdint>
#include <functional>
#include <numeric>

#include <tenspace/core/detail/raw_tensor.hpp>

namespace tenspace::detail {
namespace {

/// Decides whether a distance is a sum of byte strides, each taken a bounded number of times.
class StrideSum {
 public:
  StrideSum(const RawTensor& a, const RawTensor& b) {
    terms_[0] = {1, a.entry_bytes + b.entry_bytes - 2, 0, 0};
    for (const RawTensor* array : {&a, &b}) {
      for (int axis = 0; axis < array->shape.rank(); ++axis) {
        const Index stride = std::abs(array->strides[axis]) * array->entry_bytes;
        if (stride > 0) add(stride, array->shape[axis] - 1);
      }
    }
    for (std::size_t k = 1; k < count_; ++k) {
      const Term& smaller = terms_[k - 1];
      terms_[k].reach_of_smaller = smaller.reach_of_smaller + smaller.stride * smaller.most;
      terms_[k].divisor = std::gcd(smaller.divisor, terms_[k].stride);
    }
  }

  bool may_reach(Index distance) { return may_reach(distance, count_ - 1); }

 private:
  struct Term {
    Index stride;
    Index most;
    Index reach_of_smaller;
    Index divisor;  // of this stride and all smaller ones above 1
  };

  void add(Index stride, Index most) {
    Term* const end = terms_.data() + count_;
    Term* const place = std::ranges::lower_bound(terms_.data(), end, stride, {}, &Term::stride);
    if (place == end || place->stride != stride) {
      std::copy_backward(place, end, end + 1);
      *place = {stride, 0, 0, 0};
      ++count_;
    }
    place->most += most;
  }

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

  std::array<Term, 2 * max_rank + 1> terms_;  // ascending, from a stride of one byte
  std::size_t count_ = 1;
  int steps_left_ = 1000;  // the problem is NP-hard in general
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
