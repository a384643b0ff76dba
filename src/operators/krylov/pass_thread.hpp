#pragma once

// A GPU thread's share of a VectorPass: a run of entries that lie a warp apart.

#include <tenspace/kernel/detail/gpu/tuning.hpp>
#include <tenspace/math/complex.hpp>

#include "operators/krylov/vector_pass.hpp"

namespace tenspace::detail::krylov {

template <class T>
inline constexpr int pass_run = sizeof(T) == 4 ? 8 : 64 / int{sizeof(T)} / (is_complex<T> ? 2 : 1);

/// Unless the run `IsWhole`, some of it lies beyond the vectors' end.
template <class T, bool IsWhole>
class PassThread {
  static constexpr int run = pass_run<T>;
  static constexpr int step = gpu::warp_size;
  static constexpr int planes = is_complex<T> ? 2 : 1;

  using Real = real_t<T>;
  using Wide = wide_t<T>;
  using Run = Vector<T, run>;
  using Reals = Vector<Real, run>;
  using Masks = Vector<std::uint32_t, run>;
  using Code = VectorPass::Code;
  using Instruction = VectorPass::Instruction;

 public:
  TENSPACE_INLINE PassThread(const VectorPass& pass, Index first) : pass_(pass), first_(first) {}

  /// `add_to_sum(k, value)` receives this thread's term of each sum.
  template <class AddToSum>
  TENSPACE_INLINE void interpret(const AddToSum& add_to_sum) {
    int sum = 0;
    TENSPACE_DO_NOT_UNROLL
    while (next_ < pass_.count) is_dot_next() ? take_dots(sum, add_to_sum) : evaluate();
  }

 private:
  TENSPACE_INLINE bool is_dot_next() const { return pass_.instructions[next_].code == Code::dot; }
  TENSPACE_INLINE bool has(int r) const { return IsWhole || first_ + r * step < pass_.size; }

  TENSPACE_INLINE Run load(const void* vector) const {
    if (vector == latest_vector_) return latest_;
    const T* const own = static_cast<const T*>(vector) + first_;
    return tabulate<run>([&](int r) TENSPACE_FLAT { return has(r) ? own[r * step] : T(0); });
  }

  /// Runs the instructions up to the next store.
  TENSPACE_INLINE void evaluate() {
    Run value{};
    void* out = nullptr;
    TENSPACE_DO_NOT_UNROLL
    while (out == nullptr) {
      const Instruction& instruction = pass_.instructions[next_++];
      out = instruction.other;
      if (instruction.code == Code::stencil) {
        value = stencil_of(instruction.operand);
        continue;
      }
      const Run x = load(instruction.operand);
      if (instruction.code == Code::multiply) {
        repeat<run>([&](int r) TENSPACE_FLAT { value[r] *= x[r]; });
      } else {
        const T coefficient = pass_.coefficient<T>(instruction);
        repeat<run>([&](int r) TENSPACE_FLAT { value[r] += coefficient * x[r]; });
      }
    }
    T* const own = static_cast<T*>(out) + first_;
    repeat<run>([&](int r) TENSPACE_FLAT {
      if (has(r)) own[r * step] = value[r];
      latest_[r] = has(r) ? value[r] : T(0);
    });
    latest_vector_ = out;
  }

  /// Consecutive inner products share their conversions to double, which are slow on a GPU: two
  /// first operands and one second stay in registers.
  template <class AddToSum>
  TENSPACE_INLINE void take_dots(int& sum, const AddToSum& add_to_sum) {
    Vector<Vector<Wide, run>, 2> held{};
    Vector<const void*, 2> held_vectors{};
    Vector<Wide, run> other{};
    const void* other_vector = nullptr;
    TENSPACE_DO_NOT_UNROLL
    for (; next_ < pass_.count && is_dot_next(); ++next_) {
      const Instruction& dot = pass_.instructions[next_];
      const bool is_first = held_vectors[0] == nullptr || held_vectors[0] == dot.operand;
      Wide total = 0;
      repeat<2>([&](int k) TENSPACE_FLAT {
        if (is_first != (k == 0)) return;
        const bool is_held = held_vectors[k] == dot.operand;
        const Run a = is_held ? Run{} : load(dot.operand);
        if (other_vector != dot.other) other = widened(load(dot.other));
        if (!is_held) held[k] = weighed(dot.factor * widened(a));
        held_vectors[k] = dot.operand, other_vector = dot.other;
        repeat<run>([&](int r) TENSPACE_FLAT { total += held[k][r] * math::conj(other[r]); });
      });
      add_to_sum(sum++, math::real(total));
      if (is_complex<T> && dot.has_imag) add_to_sum(sum++, math::imag(total));
    }
  }

  TENSPACE_INLINE static Vector<Wide, run> widened(const Run& x) {
    return tabulate<run>([&](int r) TENSPACE_FLAT { return convert<Wide>(x[r]); });
  }

  TENSPACE_INLINE Vector<Wide, run> weighed(Vector<Wide, run> x) const {
    if (pass_.weights == nullptr) return x;
    const Run weights = load(pass_.weights);
    repeat<run>([&](int r) TENSPACE_FLAT { x[r] *= double{math::real(weights[r])}; });
    return x;
  }

  /// The boxes that contain each entry, and those that contain all or any of them.
  struct Boxes {
    Masks each;
    std::uint32_t all;
    std::uint32_t any;
  };

  TENSPACE_INLINE Boxes find_boxes() const {
    const FlatStencil& stencil = pass_.stencil;
    Boxes boxes{{}, ~0U, 0};
    repeat<run>([&](int r) TENSPACE_FLAT {
      const auto position = static_cast<std::uint32_t>(first_) + r * step;
      const std::uint32_t row = stencil.divisors[0].quotient(position);
      const std::uint32_t slice = stencil.divisors[1].quotient(row);
      if (has(r)) {
        boxes.each[r] = stencil.boxes[0][position - row * stencil.extents[0]] &
                        stencil.boxes[1][row - slice * stencil.extents[1]] &
                        stencil.boxes[2][slice];
      }
      boxes.all &= boxes.each[r], boxes.any |= boxes.each[r];
    });
    return boxes;
  }

  /// Reads the entries that lie in any of the boxes `wanted`, and gives 0 for the others.
  template <class Stride>
  TENSPACE_INLINE static Reals read(const Real* from, Stride stride, const Boxes& boxes,
                                    std::uint32_t wanted) {
    if ((boxes.all & wanted) != 0)
      return tabulate<run>([&](int r) TENSPACE_FLAT { return from[r * step * stride]; });
    return tabulate<run>([&](int r) TENSPACE_FLAT {
      return (boxes.each[r] & wanted) != 0 ? from[r * step * stride] : 0;
    });
  }

  TENSPACE_INLINE Reals add_taps(const Real* x, int begin, int end, const Boxes& boxes) const {
    Reals sum{};
    TENSPACE_DO_NOT_UNROLL
    for (int k = begin; k < end; ++k) {
      const FlatStencil::Tap& tap = pass_.stencil.taps[k];
      const std::uint32_t first = 1U << tap.boxes[0];
      const std::uint32_t second = 1U << tap.boxes[1];
      if ((boxes.any & (first | second)) == 0) continue;
      const auto coefficient = static_cast<Real>(tap.coefficient);
      Reals factors = tabulate<run>([](int /*r*/) TENSPACE_FLAT { return Real(1); });
      if (tap.factor != FlatStencil::no_factor) {
        const FlatStencil::Factor& factor = pass_.stencil.factors[tap.factor];
        const int stride = is_complex<T> ? factor.stride : 1;
        factors =
            read(static_cast<const Real*>(factor.values) + first_ * stride + tap.factor_offset,
                 stride, boxes, first | second);
      }
      const Reals a = read(x + tap.offsets[0], planes, boxes, first);
      const Reals b = read(x + tap.offsets[1], planes, boxes, second);
      repeat<run>([&](int r)
                      TENSPACE_FLAT { sum[r] += coefficient * (factors[r] * (a[r] - b[r])); });
    }
    return sum;
  }

  TENSPACE_INLINE Run stencil_of(const void* vector) const {
    const Boxes boxes = find_boxes();
    const Real* const x = static_cast<const Real*>(vector) + first_ * planes;
    const Vector<int, 2>& ends = pass_.stencil.ends;
    const Reals real = add_taps(x, 0, ends[0], boxes);
    if constexpr (is_complex<T>) {
      const Reals imag = add_taps(x, ends[0], ends[1], boxes);
      return tabulate<run>([&](int r) TENSPACE_FLAT { return T(real[r], imag[r]); });
    } else {
      return real;
    }
  }

  const VectorPass& pass_;
  Index first_;
  int next_ = 0;  // instruction
  Run latest_{};  // what was stored last, which spares reading it back
  const void* latest_vector_ = nullptr;
};

/// Runs a pass on the entries of one thread of a warp.
template <class T, class AddToSum>
TENSPACE_INLINE void run_pass_thread(const VectorPass& pass, Index warp, int lane,
                                     const AddToSum& add_to_sum) {
  constexpr Index entries = Index{gpu::warp_size} * pass_run<T>;
  if ((warp + 1) * entries <= pass.size) {
    PassThread<T, true>(pass, warp * entries + lane).interpret(add_to_sum);
  } else if (warp * entries < pass.size) {
    PassThread<T, false>(pass, warp * entries + lane).interpret(add_to_sum);
  }
}

}  // namespace tenspace::detail::krylov
