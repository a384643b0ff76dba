#pragma once

// Inline PTX and optimisation barriers for the tile kernel on NVIDIA GPUs, with portable fallbacks.

#include <cmath>
#include <cstring>

#include <tenspace/core/shape.hpp>
#include <tenspace/kernel/values.hpp>

namespace tenspace::detail::gpu {

// `load_run` and `store_run` are predicated accesses to a run of entries `byte_stride` apart in
// global memory; `lanes` is the mask of those that exist. Written in C++, their addresses and
// predicates would be hoisted out of the kernel's loops, and the registers would spill.

#ifdef __CUDA_ARCH__
#define TENSPACE_IF_LANE(instruction)                                                    \
  "{ .reg .pred exists; .reg .b32 bit; and.b32 bit, %3, %4; setp.ne.u32 exists, bit, 0;" \
  "  @exists " instruction "; add.s64 %0, %0, %2; }"

// One instruction for the address. Of a `mad.wide`, ptxas would make three.
#define TENSPACE_IF_NEAR_LANE(instruction)                                                 \
  "{ .reg .pred exists; .reg .b32 low, high; .reg .b64 at; and.b32 low, %3, %4;"           \
  "  setp.ne.u32 exists, low, 0; mov.b64 {low, high}, %1; mad.lo.cc.u32 low, %2, %5, low;" \
  "  madc.hi.u32 high, %2, %5, high; mov.b64 at, {low, high}; @exists " instruction " %0, [at]; }"
#endif

/// Loads a run with a 64-bit stride. Masked-off lanes keep their values.
template <class T, int Count>
TENSPACE_INLINE void load_run(Vector<T, Count>& values, const T* global, Index byte_stride,
                              unsigned lanes) {
  repeat<Count>([&](int r) TENSPACE_FLAT {
#ifdef __CUDA_ARCH__
    if constexpr (sizeof(T) == 4) {
      asm volatile(TENSPACE_IF_LANE("ld.global.f32 %1, [%0]")
                   : "+l"(global), "+f"(values[r])
                   : "l"(byte_stride), "r"(lanes), "r"(1U << r)
                   : "memory");
    } else {
      asm volatile(TENSPACE_IF_LANE("ld.global.f64 %1, [%0]")
                   : "+l"(global), "+d"(values[r])
                   : "l"(byte_stride), "r"(lanes), "r"(1U << r)
                   : "memory");
    }
#else
    if ((lanes >> r & 1) != 0) values[r] = global[r * byte_stride / Index{sizeof(T)}];
#endif
  });
}

/// Loads a run with a 32-bit stride, which takes fewer instructions. Masked-off lanes keep their
/// values.
template <class T, int Count>
TENSPACE_INLINE void load_run(Vector<T, Count>& values, const T* global, std::uint32_t byte_stride,
                              unsigned lanes) {
#ifdef __CUDA_ARCH__
  repeat<Count>([&](int r) TENSPACE_FLAT {
    if constexpr (sizeof(T) == 4) {
      asm volatile(TENSPACE_IF_NEAR_LANE("ld.global.f32")
                   : "+f"(values[r])
                   : "l"(global), "r"(byte_stride), "r"(lanes), "r"(1U << r), "r"(r)
                   : "memory");
    } else {
      asm volatile(TENSPACE_IF_NEAR_LANE("ld.global.f64")
                   : "+d"(values[r])
                   : "l"(global), "r"(byte_stride), "r"(lanes), "r"(1U << r), "r"(r)
                   : "memory");
    }
  });
#else
  load_run(values, global, Index{byte_stride}, lanes);
#endif
}

template <class T, int Count>
TENSPACE_INLINE void store_run(T* global, Index byte_stride, const Vector<T, Count>& values,
                               unsigned lanes) {
  repeat<Count>([&](int r) TENSPACE_FLAT {
#ifdef __CUDA_ARCH__
    if constexpr (sizeof(T) == 4) {
      asm volatile(TENSPACE_IF_LANE("st.global.f32 [%0], %1")
                   : "+l"(global)
                   : "f"(values[r]), "l"(byte_stride), "r"(lanes), "r"(1U << r)
                   : "memory");
    } else {
      asm volatile(TENSPACE_IF_LANE("st.global.f64 [%0], %1")
                   : "+l"(global)
                   : "d"(values[r]), "l"(byte_stride), "r"(lanes), "r"(1U << r)
                   : "memory");
    }
#else
    if ((lanes >> r & 1) != 0) global[r * byte_stride / Index{sizeof(T)}] = values[r];
#endif
  });
}

#undef TENSPACE_IF_LANE
#undef TENSPACE_IF_NEAR_LANE

/// Marks values that are written before they are read, though no compiler can prove it. The host
/// zeroes them; a GPU skips that.
template <class T>
TENSPACE_INLINE void leave_unset([[maybe_unused]] T& values) {
#ifndef __CUDA_ARCH__
  values = {};
#endif
}

/// A 0 that ptxas cannot prove warp-uniform. It would read a table at a uniform index through a
/// smaller cache, which costs the interpreter a sixth of its speed.
TENSPACE_INLINE int zero_of_thread() {
  int zero = 0;
#ifdef __CUDA_ARCH__
  asm("{ .reg .b32 own, below; mov.u32 own, %%lanemask_eq; mov.u32 below, %%lanemask_lt; and.b32 "
      "%0, own, below; }"
      : "=r"(zero));
#endif
  return zero;
}

/// Prevents if-conversion: nvcc would turn the enclosing branch into a select for each value.
TENSPACE_INLINE void keep_branch() {
#ifdef __CUDA_ARCH__
  asm volatile("");
#endif
}

/// A kernel argument that is loaded early, in whole words, and unpacked on demand. Otherwise each
/// member is loaded at its use, and every branch of the interpreter stalls on that load.
template <class T>
class Prefetched {
 public:
  Prefetched() = default;

  TENSPACE_INLINE explicit Prefetched(const T& argument) {
#ifdef __CUDA_ARCH__
    words_ = reinterpret_cast<const Words&>(argument);
    repeat<count>([&](int k) TENSPACE_FLAT { asm volatile("" : "+r"(words_.each[k])); });
#else
    std::memcpy(&words_, &argument, sizeof(T));
#endif
  }

  TENSPACE_INLINE T operator*() const {
    T copy;
    std::memcpy(static_cast<void*>(&copy), &words_, sizeof(T));
    return copy;
  }

 private:
  static constexpr int count = sizeof(T) / sizeof(unsigned);

  struct alignas(T) Words {
    Vector<unsigned, count> each;
  };

  Words words_{};
};

/// Pins a shared memory address in a register. nvcc would rematerialise it at each use.
template <class T>
TENSPACE_INLINE T* kept_in_register(T* shared) {
#ifdef __CUDA_ARCH__
  auto address = static_cast<unsigned>(__cvta_generic_to_shared(shared));
  asm volatile("" : "+r"(address));
  return static_cast<T*>(__cvta_shared_to_generic(address));
#else
  return shared;
#endif
}

/// a / b, rounded correctly in all but rare cases. IEEE division of floats would branch, which
/// serialises the entries of a run.
template <class Real>
TENSPACE_INLINE Real quotient(Real a, Real b) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(Real) == 4) {
    const auto within_2_ulp = [b](float dividend) TENSPACE_FLAT {
      asm("div.full.f32 %0, %0, %1;" : "+f"(dividend) : "f"(b));
      return dividend;
    };
    const float rough = within_2_ulp(a);
    const float corrected = rough + within_2_ulp(fmaf(-rough, b, a));
    return corrected == corrected ? corrected : rough;
  } else {
    return a / b;
  }
#else
  return a / b;
#endif
}

/// 1 / √x within 2 ulp, for a normal x.
template <class Real>
TENSPACE_INLINE Real reciprocal_root(Real x) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(Real) == 4) {
    asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
  } else {
    double root = 0;  // has 20 bits, which one step of Halley's method triples
    asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(root) : "d"(x));
    const double error = fma(-x * root, root, 1.0);
    return fma(fma(error, 0.375, 0.5), error * root, root);
  }
#else
  return 1 / std::sqrt(x);
#endif
}

}  // namespace tenspace::detail::gpu
