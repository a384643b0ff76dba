#pragma once

// A GPU thread's share of a VectorPass: a run of entries that lie a warp apart. It must fit 64
// registers, since spills halve the speed and fewer threads keep too few loads in flight.

#include <tenspace/kernel/detail/gpu/tuning.hpp>
#include <tenspace/math/complex.hpp>

#include "operators/krylov/stencil_thread.hpp"

namespace tenspace::detail::krylov {

template <class T>
inline constexpr int pass_run = 32 / sizeof(T);

/// Unless the run `IsWhole`, some of it lies beyond the vectors' end.
template <class T, bool IsWhole>
class PassThread {
  static constexpr int run = pass_run<T>;
  static constexpr int step = gpu::warp_size;
  static constexpr int planes = is_complex<T> ? 2 : 1;
  static constexpr bool is_single =
      sizeof(real_t<T>) == 4;  // then no product can overflow a double

  using Wide = wide_t<T>;
  using Run = Vector<T, run>;
  using Code = VectorPass::Code;
  using Instruction = VectorPass::Instruction;

 public:
  TENSPACE_INLINE PassThread(const VectorPass& pass, Index first) : pass_(pass), first_(first) {}

  /// `add_to_sums(k, terms)` receives this thread's terms of the sums from k on.
  template <class AddToSums>
  TENSPACE_INLINE void interpret(const AddToSums& add_to_sums) {
    if (pass_.instructions[0].code == Code::stencil) {
      const Instruction& first = pass_.instructions[next_++];
      const StencilThread<T, run> stencil(pass_.stencil, first_,
                                          [&](int r) TENSPACE_FLAT { return has(r); });
      const Run value =
          pass_.coefficient<T>(first) * stencil.apply(first.operand, load(first.operand));
      evaluate(value, first.other);
    }
    TENSPACE_DO_NOT_UNROLL
    while (next_ < pass_.count) {
      const Instruction& next = pass_.instructions[next_];
      if (next.code != Code::dot) {
        evaluate({}, nullptr);
      } else if (next.starts_block) {
        take_dots<2>(add_to_sums);
      } else {
        take_dots<1>(add_to_sums);
      }
    }
  }

 private:
  TENSPACE_INLINE bool has(int r) const { return IsWhole || first_ + Index{r} * step < pass_.size; }

  TENSPACE_INLINE Run load(const void* vector) const {
    const T* const own = static_cast<const T*>(vector) + first_;
    return tabulate<run>([&](int r) TENSPACE_FLAT { return has(r) ? own[Index{r} * step] : T(0); });
  }

  TENSPACE_INLINE void store(void* vector, const Run& values) const {
    T* const own = static_cast<T*>(vector) + first_;
    repeat<run>([&](int r) TENSPACE_FLAT {
      if (has(r)) own[Index{r} * step] = values[r];
    });
  }

  TENSPACE_INLINE void accumulate(Run& value, const Instruction& instruction, const Run& x) const {
    if (instruction.code == Code::multiply) {
      repeat<run>([&](int r) TENSPACE_FLAT { value[r] *= x[r]; });
    } else {
      const T coefficient = pass_.coefficient<T>(instruction);
      repeat<run>([&](int r) TENSPACE_FLAT { value[r] += coefficient * x[r]; });
    }
  }

  /// Runs the instructions up to the next store, with the loads of two in flight.
  TENSPACE_INLINE void evaluate(Run value, void* out) {
    TENSPACE_DO_NOT_UNROLL
    while (out == nullptr) {
      const Instruction& first = pass_.instructions[next_++];
      const Run x = load(first.operand);
      if (first.other != nullptr) {
        accumulate(value, first, x), out = first.other;
      } else {
        const Instruction& second = pass_.instructions[next_++];
        const Run y = load(second.operand);
        accumulate(value, first, x), accumulate(value, second, y), out = second.other;
      }
    }
    store(out, value);
  }

  /// The inner products of `Side` vectors with `Side` others. A block shares its conversions to
  /// double, which are slow on a GPU.
  template <int Side, class AddToSums>
  TENSPACE_INLINE void take_dots(const AddToSums& add_to_sums) {
    const Instruction* const dots = &pass_.instructions[next_];
    const auto a = tabulate<Side>([&](int k) TENSPACE_FLAT { return load(dots[k].operand); });
    const auto b =
        tabulate<Side>([&](Index k) TENSPACE_FLAT { return load(dots[Side * k].other); });
    Vector<Wide, Side * Side> sums{};
    const auto add_up = [&](const auto& weight_of) TENSPACE_FLAT {
      repeat<run>([&](int r) TENSPACE_FLAT {
        repeat<Side>([&](int i) TENSPACE_FLAT {
          const Wide own = (is_single ? 1 : dots[i].factor) * weight_of(r) * convert<Wide>(a[i][r]);
          repeat<Side>([&](int j) TENSPACE_FLAT {
            sums[Side * j + i] += own * math::conj(convert<Wide>(b[j][r]));
          });
        });
      });
    };
    if (const T* const weights = static_cast<const T*>(pass_.weights); weights == nullptr) {
      add_up([](int /*r*/) TENSPACE_FLAT { return 1.0; });
    } else {
      add_up([&](int r) TENSPACE_FLAT {
        return has(r) ? math::real(weights[first_ + Index{r} * step]) : 0.0;
      });
    }
    if constexpr (is_single)
      repeat<Side * Side>([&](int k) TENSPACE_FLAT { sums[k] *= dots[k].factor; });
    next_ += Side * Side;
    add_to_sums(sum_, tabulate<Side * Side * planes>([&](int k) TENSPACE_FLAT {
                  return k % planes == 0 ? math::real(sums[k / planes])
                                         : math::imag(sums[k / planes]);
                }));
    sum_ += Side * Side * planes;
  }

  const VectorPass& pass_;
  Index first_;
  int next_ = 0;  // instruction
  int sum_ = 0;
};

/// Runs a pass on the entries of one thread of a warp.
template <class T, class AddToSums>
TENSPACE_INLINE void run_pass_thread(const VectorPass& pass, Index warp, int lane,
                                     const AddToSums& add_to_sums) {
  constexpr Index entries = Index{gpu::warp_size} * pass_run<T>;
  if ((warp + 1) * entries <= pass.size) {
    PassThread<T, true>(pass, warp * entries + lane).interpret(add_to_sums);
  } else if (warp * entries < pass.size) {
    PassThread<T, false>(pass, warp * entries + lane).interpret(add_to_sums);
  }
}

}  // namespace tenspace::detail::krylov
