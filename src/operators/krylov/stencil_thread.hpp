#pragma once

// A GPU thread's share of a FlatStencil: `Run` entries that lie a warp apart.

#include <tenspace/kernel/detail/gpu/tuning.hpp>
#include <tenspace/math/complex.hpp>

#include "kernel/warp.hpp"
#include "operators/krylov/vector_pass.hpp"

namespace tenspace::detail::krylov {

template <class T, int Run>
class StencilThread {
  static constexpr int step = gpu::warp_size;
  static constexpr int planes = is_complex<T> ? 2 : 1;

  using Real = real_t<T>;
  using Reals = Vector<Real, Run>;
  using Tap = FlatStencil::Tap;

 public:
  /// `exists(r)` tells whether entry r of the run lies in the grid.
  template <class Exists>
  TENSPACE_INLINE StencilThread(const FlatStencil& stencil, Index first, const Exists& exists)
      : stencil_(stencil), first_(static_cast<int>(first)) {
    const Place place = place_of(first_);
    if (exists(0) && place.column + (Run - 1) * step < stencil.extents[0]) {
      repeat<Run>([&](int r) TENSPACE_FLAT {
        boxes_[r] = boxes_at({place.column + r * step, place.row, place.slice});
      });
    } else {
      repeat<Run>([&](int r) TENSPACE_FLAT {
        boxes_[r] = exists(r) ? boxes_at(place_of(first_ + r * step)) : 0;
      });
    }
    repeat<Run>([&](int r) TENSPACE_FLAT { in_all_ &= boxes_[r], in_any_ |= boxes_[r]; });
  }

  /// `own` has this thread's entries of `vector`. All threads of a warp must call this.
  TENSPACE_INLINE Vector<T, Run> apply(const void* vector, const Vector<T, Run>& own) const {
    const Real* const x = static_cast<const Real*>(vector) + Index{first_} * planes;
    const auto parts = tabulate<planes>([&](int part) TENSPACE_FLAT {
      Reals sum{};
      TENSPACE_DO_NOT_UNROLL
      for (int source = 0; source < planes; ++source) {
        const Reals centre = tabulate<Run>([&](int r) TENSPACE_FLAT {
          return source == 0 ? math::real(own[r]) : math::imag(own[r]);
        });
        const int* const starts = &stencil_.starts[2 * (planes * part + source)];
        add_taps<FlatStencil::taps_at_once, false>(sum, starts[0], starts[1], x, centre);
        add_taps<1, true>(sum, starts[1], starts[2], x, centre);
      }
      return sum;
    });
    if constexpr (is_complex<T>) {
      return tabulate<Run>([&](int r) TENSPACE_FLAT { return T(parts[0][r], parts[1][r]); });
    } else {
      return parts[0];
    }
  }

 private:
  struct Place {
    int column;
    int row;
    int slice;
  };

  TENSPACE_INLINE Place place_of(int position) const {
    const int rows = stencil_.divisors[0].quotient(position);
    const int slice = stencil_.divisors[1].quotient(rows);
    return {position - rows * stencil_.extents[0], rows - slice * stencil_.extents[1], slice};
  }

  TENSPACE_INLINE std::uint32_t boxes_at(const Place& place) const {
    return stencil_.boxes[0][place.column] & stencil_.boxes[1][place.row] &
           stencil_.boxes[2][place.slice];
  }

  template <int Count, bool HasFactors>
  TENSPACE_INLINE void add_taps(Reals& sum, int begin, int end, const Real* x,
                                const Reals& centre) const {
    TENSPACE_DO_NOT_UNROLL
    for (int k = begin; k < end; k += Count) {
      const Tap* const taps = &stencil_.taps[k];
      std::uint32_t boxes = 0;
      repeat<Count>([&](int j)
                        TENSPACE_FLAT { boxes |= 1U << taps[j].box | 1U << taps[j].centre_box; });
      if (!HasFactors && gpu::holds_in_warp((in_all_ & boxes) == boxes)) {
        add_group<Count, HasFactors, false>(sum, taps, x, centre);
      } else if ((in_any_ & boxes) != 0) {
        add_group<Count, HasFactors, true>(sum, taps, x, centre);
      }
    }
  }

  /// Has no branch, so that all its loads are in flight together.
  template <int Count, bool HasFactors, bool TestsBoxes>
  TENSPACE_INLINE void add_group(Reals& sum, const Tap* taps, const Real* x,
                                 const Reals& centre) const {
    const auto is_in = [&](std::uint32_t boxes, int r)
                           TENSPACE_FLAT { return !TestsBoxes || (boxes_[r] & boxes) != 0; };
    const auto read = [&](const Real* from, Index stride, std::uint32_t boxes) TENSPACE_FLAT {
      return tabulate<Run>(
          [&](int r) TENSPACE_FLAT { return is_in(boxes, r) ? from[stride * r * step] : 0; });
    };
    const auto values = tabulate<Count>(
        [&](int k) TENSPACE_FLAT { return read(x + taps[k].offset, planes, 1U << taps[k].box); });
    repeat<Count>([&](int k) TENSPACE_FLAT {
      const Tap& tap = taps[k];
      Reals factors{};
      if constexpr (HasFactors) {
        const FlatStencil::Factor& factor = stencil_.factors[tap.factor];
        const Index stride = is_complex<T> ? factor.stride : 1;
        factors =
            read(static_cast<const Real*>(factor.values) + first_ * stride + tap.factor_offset,
                 stride, 1U << tap.box | 1U << tap.centre_box);
      }
      const auto coefficient = static_cast<Real>(tap.coefficient);
      repeat<Run>([&](int r) TENSPACE_FLAT {
        const Real difference =
            is_in(1U << tap.centre_box, r) ? values[k][r] - centre[r] : values[k][r];
        sum[r] += coefficient * (HasFactors ? factors[r] * difference : difference);
      });
    });
  }

  const FlatStencil& stencil_;
  int first_;
  Vector<std::uint32_t, Run> boxes_;  // for each entry, a bit mask of those that contain it
  std::uint32_t in_all_ = ~0U;
  std::uint32_t in_any_ = 0;
};

}  // namespace tenspace::detail::krylov
