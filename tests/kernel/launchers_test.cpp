// The launchers on awkward layouts. Host backends also run the GPU's kernels, so that their index
// arithmetic is tested where there is no GPU.

#include <numeric>
#include <thread>

#include "calls.hpp"
#include "kernel_shapes.hpp"

namespace tests {
namespace {

namespace detail = ts::detail;

TYPED_SUITE(Launchers, AllTypes);
TYPED_SUITE(FloatLaunchers, OnEveryBackend<float>);

constexpr int exact_bits = 16;

/// A view of a larger tensor, which shows any write outside it.
template <class Tensor>
struct Layout {
  ts::Shape base;
  std::function<Tensor(const Tensor&)> view;
};

template <class Tensor>
std::vector<Layout<Tensor>> layouts_of_rank(int rank) {
  const auto same = [](const Tensor& t) { return t; };
  const auto transposed = [](const Tensor& t) { return t.transpose(); };
  switch (rank) {
    case 1:
      return {{0, same},
              {1, same},
              {2, same},
              {4, same},
              {31, same},
              {33, same},
              {40000, same},
              {70001, same},
              {1030, [](const Tensor& t) { return t(slice(1, -1)); }},
              {1030, [](const Tensor& t) { return t(slice(4, -3)); }},
              {999, [](const Tensor& t) { return t(slice({}, {}, -3)); }}};
    case 2:
      return {{{1, 1}, same},
              {{1, 8}, same},
              {{8, 1}, same},
              {{2, 4}, same},
              {{31, 33}, same},
              {{130, 260}, same},
              {{33, 20}, transposed},
              {{9, 24}, [](const Tensor& t) { return t(slice(1, -1), slice(4, -4)); }},
              {{300, 77}, [](const Tensor& t) { return t(slice({}, {}, -1), slice(1, -2)); }},
              {{50, 9}, [](const Tensor& t) { return t(slice(0, {}, 2), slice(0, {}, 3)); }}};
    case 3:
      return {{{1, 2, 4}, same},
              {{5, 6, 8}, same},
              {{7, 5, 3}, same},
              {{30, 29, 28}, same},
              {{3, 8, 32}, same},
              {{4, 21, 39},
               [](const Tensor& t) { return t(slice(1, {}), slice(1, -1), slice(2, {})); }},
              {{4, 5, 6}, transposed},
              {{6, 7, 9},
               [](const Tensor& t) { return t(slice(1, {}), slice(0, -1), slice(1, {}, 2)); }}};
    default:
      const ts::Slice cut = slice(1, {});
      return {{{}, same},
              {{3, 0, 2}, same},
              {{3, 4, 3, 5}, [=](const Tensor& t) { return t(cut, cut, cut, cut); }},
              {{3, 3, 3, 3, 3, 3, 3, 4},
               [=](const Tensor& t) { return t(cut, cut, cut, cut, cut, cut, cut, cut); }}};
  }
}

/// Where a view's entries lie in its base, worked out from the strides with no kernel.
template <class Tensor>
std::vector<Index> places(const Tensor& base, const Tensor& view) {
  const detail::RawTensor& raw = raw_of(view);
  std::vector<Index> result;
  for (Index flat = 0; flat < view.size(); ++flat) {
    Index place = (raw.data - raw_of(base).data) / raw.entry_bytes;
    Index rest = flat;
    for (int axis = view.rank() - 1; axis >= 0; rest /= view.shape()[axis--]) {
      place += rest % view.shape()[axis] * raw.strides[axis];
    }
    result.push_back(place);
  }
  return result;
}

template <class Tensor>
Exacts gathered(const Tensor& base, const Tensor& view) {
  const Exacts all = values_of(base);
  Exacts result;
  for (const Index place : places(base, view)) result.push_back(all[place]);
  return result;
}

/// Runs `launch(out)` on a view, and compares all of its base.
template <class Fixture, class Tensor, class Launch>
void expect_writes(Fixture& test, const Layout<Tensor>& layout, const Exacts& expected,
                   const Launch& launch) {
  const Tensor base = test.random(layout.base);
  const Tensor out = layout.view(base);
  Exacts all = values_of(base);
  const auto at = places(base, out);
  for (std::size_t k = 0; k < at.size(); ++k) all[at[k]] = expected[k];
  launch(out);
  EXPECT_TRUE(equals(base, all)) << "a view of shape " << out.shape() << " in " << layout.base;
}

TYPED_TEST(Launchers, MapAndReduceVisitEveryEntryOnce) {
  USING_TYPES;
  for (int rank = 1; rank <= 4; ++rank) {
    for (const auto& layout : layouts_of_rank<ts::Tensor<T, Exec>>(rank)) {
      const auto base = this->random(layout.base, exact_bits);
      const auto x = layout.view(base);
      const auto y = this->random(x.shape(), exact_bits);
      Exacts expected = gathered(base, x);
      const Exacts of_y = values_of(y);
      Exact total = 0;
      for (std::size_t k = 0; k < expected.size(); ++k) total += expected[k] += of_y[k];

      in_each_kernel_shape<Exec>([&](auto gpu_shape) {
        expect_writes(*this, layout, expected,
                      [&](const auto& out) { map_into<gpu_shape>(out, x + y); });
        const auto sum =
            detail::launch_reduce<Exec, gpu_shape>("test", {x.shape()}, x + y, detail::Sum<T>{});
        EXPECT_EQ(exact(sum), total) << x.shape();
      });
    }
  }
}

TYPED_TEST(FloatLaunchers, BandsOfLargeSlicesLeaveNothingOut) {
  USING_TYPES;
  for (const ts::Shape& shape : {ts::Shape(2, 65536), ts::Shape(19, 70001), ts::Shape(17, 60001)}) {
    const auto x = ts::zeros<T, Exec>({shape[0], shape[1] + 1})(whole, slice(1, {}));
    x += 1;
    EXPECT_TRUE(equals(x, Exacts(shape.size(), 1))) << shape;
    EXPECT_EQ(ts::sum(x), shape.size()) << shape;
  }
}

TYPED_TEST(FloatLaunchers, TilesMeetAtTheirEdges) {
  using Tensor = typename TestFixture::Tensor;
  const auto same = [](const Tensor& t) { return t; };
  const auto crossed = [](const Tensor& t) { return t.transpose(); };
  const auto repeated = [](const ts::Shape& shape) {
    return [shape](const Tensor& t) { return ts::broadcast_to(t, shape); };
  };
  const auto stepped = [](const Tensor& t) { return t(whole, slice({}, {}, -2)); };
  const auto narrowed = [](const Tensor& t) { return t(whole, slice(0, 3)); };
  const std::vector<std::pair<Layout<Tensor>, Layout<Tensor>>> outputs_and_inputs{
      {{{131, 523}, same}, {{523, 131}, crossed}},
      {{{19, 5, 530}, same}, {{530, 5, 19}, crossed}},
      {{{3, 34001}, stepped}, {{3, 1}, repeated({3, 17001})}},
      {{{6001, 4}, narrowed}, {3, repeated({6001, 3})}},
      {{{6001, 3}, same}, {{3, 6001}, crossed}},
      {{{2001, 3, 3}, same}, {{2001, 1, 3}, repeated({2001, 3, 3})}}};
  for (const auto& [output, input] : outputs_and_inputs) {
    const Tensor base = this->random(input.base, 4);
    const Tensor x = input.view(base);
    const Tensor y = this->random(x.shape(), 4);
    Exacts sums = gathered(base, x);
    Exacts with_positions = sums;
    const Exacts of_y = values_of(y);
    for (std::size_t k = 0; k < sums.size(); ++k) {
      sums[k] += of_y[k];
      with_positions[k] += static_cast<long double>(k);
    }
    using Exec = typename TestFixture::Exec;
    expect_writes(*this, output, sums, [&](const auto& out) { out.assign(x + y); });
    expect_writes(*this, output, with_positions, [&](const auto& out) {
      map_into<!detail::is_host<Exec>>(out, x + detail::Positions(x.shape()));
    });
    EXPECT_EQ(exact(detail::launch_reduce<Exec>("test", {x.shape()}, y + x, detail::Sum<float>{})),
              std::accumulate(sums.begin(), sums.end(), Exact(0)));
  }
}

TYPED_TEST(FloatLaunchers, BroadcastsAlongRowsReachEveryEntry) {
  using Tensor = typename TestFixture::Tensor;
  using Exec = typename TestFixture::Exec;
  for (const Index columns : {4, 36, 513, 768, 2048, 2100, 16385, 16644}) {
    for (const Index first : {4, 5}) {  // aligned for packets, and not
      const auto cut = [=](const Tensor& t) {
        return t(whole, slice(0, 2), slice(first, first + columns));
      };
      const Layout<Tensor> layout{{3, 3, columns + 8}, cut};
      const Tensor x = cut(this->random(layout.base, 8));
      const Tensor column = this->random({2, 3}, 8)(whole, slice(1, 2));
      const Tensor row = this->random({3, 1, columns}, 8);
      Exacts expected = values_of(x);
      const Exacts of_column = values_of(column);
      const Exacts of_row = values_of(row);
      for (Index k = 0; k < x.size(); ++k) {
        expected[k] += of_column[k / columns % 2] + of_row[k / columns / 2 * columns + k % columns];
      }
      in_each_kernel_shape<Exec>([&](auto gpu_shape) {
        expect_writes(*this, layout, expected,
                      [&](const auto& out) { map_into<gpu_shape>(out, x + column + row); });
      });
      EXPECT_EQ(exact(detail::total_of("test", x + column + row, detail::Sum<float>{})),
                std::accumulate(expected.begin(), expected.end(), Exact(0)));
    }
  }
}

TYPED_TEST(FloatLaunchers, SumsAndMaximaOfEveryShortLengthTakeEachEntryOnce) {
  const auto all = this->counting(100);
  for (Index count = 1; count <= all.size(); ++count) {
    EXPECT_EQ(2 * ts::sum(all(slice(0, count))), count * (count - 1));
    EXPECT_EQ(ts::max(all(slice(0, count))), count - 1);
  }
}

TYPED_TEST(FloatLaunchers, AFormulaOfTooManyOperandsForLanesVisitsEveryEntry) {
  using Tensor = typename TestFixture::Tensor;
  const auto cut = [](const Tensor& t) { return t(whole, slice(1, 4), slice(1, 6)); };
  const Tensor base = this->counting({2, 7, 9});
  const Tensor x = cut(base);
  const auto five = x + x + x + x + x;
  const auto all = five + five + five + five + five;
  static_assert(decltype(all)::operand_count > detail::gpu::most_operands_in_lanes);
  Exacts expected = values_of(x);
  for (Exact& value : expected) value *= 25;
  // With the operands' strides, with others in three loops, and with others in two.
  for (const ts::Shape& shape : {base.shape(), ts::Shape(2, 5, 8)}) {
    expect_writes(*this, Layout<Tensor>{shape, cut}, expected,
                  [&](const auto& out) { map_into<true>(out, all); });
  }
  const auto out = ts::zeros<float, typename TestFixture::Exec>({3, 5});
  map_into<true>(out, all(0));
  EXPECT_TRUE(equals(out, Exacts(expected.begin(), expected.begin() + out.size())));
}

/// Reads at near offsets both ways, and at a far one.
template <int Rank>
struct Probe {
  static constexpr int far = 6;

  template <class T>
  KOKKOS_FUNCTION T operator()(const ts::Neighbours<T, Rank>& u) const {
    if constexpr (Rank == 1) {
      return u(4) - u(-1) + u(-far);
    } else if constexpr (Rank == 2) {
      return u(4, 0) - u(-1, 0) + u(0, 4) - u(0, -1) + u(0, -far);
    } else {
      return u(4, 0, 0) - u(-1, 0, 0) + u(0, 4, 0) - u(0, -1, 0) + u(0, 0, 4) - u(0, 0, -1) +
             u(0, 0, -far);
    }
  }
};

/// What `Probe` gives on a periodic grid, or on one with `outside` around it.
Exacts probed(const Exacts& u, const ts::Shape& shape, std::optional<long double> outside) {
  Exacts result;
  const auto strides = detail::row_major_strides(shape);
  for (Index flat = 0; flat < shape.size(); ++flat) {
    const auto at = [&](int axis, Index offset) -> Exact {
      const Index n = shape[axis];
      const Index here = flat / strides[axis] % n;
      const Index there = (here + offset + 6 * n) % n;
      if (outside && there != here + offset) return *outside;
      return u[flat + (there - here) * strides[axis]];
    };
    Exact total = at(shape.rank() - 1, -6);
    for (int axis = 0; axis < shape.rank(); ++axis) total += at(axis, 4) - at(axis, -1);
    result.push_back(total);
  }
  return result;
}

template <int Rank, class Fixture>
void check_stencil(Fixture& test) {
  using Exec = typename Fixture::Exec;
  for (const auto& layout : layouts_of_rank<typename Fixture::Tensor>(Rank)) {
    const auto base = test.random(layout.base, exact_bits);
    const auto x = layout.view(base);
    for (const Pad pad : {Pad::periodic, Pad::constant}) {
      const auto stencil = ts::map(Probe<Rank>{}, ts::neighbours<Rank>(x, pad, 3));
      const Exacts expected = probed(gathered(base, x), x.shape(),
                                     pad == Pad::constant ? std::optional(3.0L) : std::nullopt);
      in_each_kernel_shape<Exec>([&](auto gpu_shape) {
        expect_writes(test, layout, expected,
                      [&](const auto& out) { map_into<gpu_shape>(out, stencil); });
      });
    }
  }
}

TYPED_TEST(FloatLaunchers, StencilsFindTheEdges) {
  check_stencil<1>(*this);
  check_stencil<2>(*this);
  check_stencil<3>(*this);
}

TYPED_TEST(FloatLaunchers, KokkosToolsSeeTheNameOfEachCall) {
  const auto expect_label = [](const char* label, const auto& call) {
    const Calls calls;
    call();
    EXPECT_EQ(calls.labels(), std::set<std::string>{label});
  };
  for (const Index side : {8, 512}) {
    const auto x = this->random({side, side});
    const auto y = this->random({side, side});
    expect_label("assign", [&] { y.assign(x + x); });
    expect_label("assign", [&] { y.assign(x.transpose()); });
    expect_label("sum", [&] { ts::sum(x); });
    expect_label("sum", [&] { ts::sum(x, 0); });
    expect_label("cumsum", [&] { ts::cumsum(x, 1); });
  }
}

TYPED_TEST(Launchers, SumsDoNotDependOnAlignmentOrThreads) {
  USING_TYPES;
  const auto x = this->random(300001);
  const auto shifted = ts::empty<T, Exec>(x.size() + 1)(slice(1, {}));
  shifted.assign(x);
  const auto bits = [](const auto& values) {
    return detail::total_of("test", values, detail::Sum<T>{});
  };
  EXPECT_TRUE(bits(x) == bits(shifted));
  if constexpr (detail::is_host<Exec>) {
    detail::wide_t<T> on_one_thread{};
    std::thread([&] { on_one_thread = bits(x); }).join();
    EXPECT_TRUE(bits(x) == on_one_thread);
  }
}

TYPED_TEST(FloatLaunchers, StencilsCanBeReducedOrSlicedOrRunInPlace) {
  const auto x = this->random({9, 12});
  const auto stencil = ts::map(Probe<2>{}, ts::neighbours<2>(x, Pad::periodic));
  const Exacts expected = probed(values_of(x), x.shape(), std::nullopt);
  EXPECT_TRUE(all_close({ts::sum(stencil)},
                        {std::accumulate(expected.begin(), expected.end(), Exact(0))}, 1e-5));
  EXPECT_TRUE(this->near(stencil(2, slice(3, {})), Exacts(&expected[27], &expected[36]), 32));
  x.assign(stencil);
  EXPECT_TRUE(this->near(x, expected, 32));
  EXPECT_ERROR(ts::neighbours<2>(x(0)), ShapeError, "rank 2", "(12,)");
}

TYPED_TEST(FloatLaunchers, AViewOfAStencilIsAddedOnceToEachEntry) {
  using Exec = typename TestFixture::Exec;
  const auto x = this->random({23, 40}, exact_bits);
  const auto stencil = ts::map(Probe<2>{}, ts::neighbours<2>(x, Pad::periodic));
  const Exacts all = probed(values_of(x), x.shape(), std::nullopt);
  for (const Index step : {1, 2}) {
    const auto view = stencil(slice(2, -2, step), slice(3, {}));
    Exacts expected;
    for (Index k = 0; k < view.shape().size(); ++k)
      expected.push_back(all[(2 + k / 37 * step) * 40 + 3 + k % 37] + 1.0L);
    in_each_kernel_shape<Exec>([&](auto gpu_shape) {
      const auto out = ts::ones<float, Exec>(view.shape());
      map_into<gpu_shape>(out, out + view);
      EXPECT_TRUE(equals(out, expected)) << step;
    });
  }
}

TYPED_TEST(FloatLaunchers, IndexBeyond32Bits) {
  USING_TYPES;
  // Broadcasting gives the size without the memory, but a CPU would still take seconds.
  if (detail::is_host<Exec>) GTEST_SKIP() << "only on a GPU";
  constexpr Index n = 70000;
  const auto row = ts::arange<T, Exec>(n);
  EXPECT_TRUE(this->near(ts::sum(row + row.reshape({n, 1})), 1.0L * n * n * (n - 1), 1));
}

TEST(FastDivisor, IsExactBelow2To31) {
  for (const std::uint32_t divisor :
       {1U, 2U, 3U, 7U, 641U, 65535U, 65536U, 1U << 30, (1U << 31) - 1}) {
    const detail::FastDivisor<std::uint32_t> fast(divisor);
    const std::uint32_t top = (1U << 31) - 1;
    const std::uint32_t multiple = top / divisor * divisor;
    for (const std::uint32_t n : {0U, 1U, divisor - 1, divisor, multiple - 1, multiple, top}) {
      EXPECT_EQ(fast.quotient(static_cast<int>(n)), static_cast<int>(n / divisor))
          << n << " / " << divisor;
    }
  }
}

template <class Formula>
using AssignmentOf = decltype(bind_assignment(std::declval<detail::Binder<5, std::int32_t>>(),
                                              std::declval<Formula>(), detail::Outputs<double>{}));

TEST(Closures, StayUnder512Bytes) {
  const ts::Tensor<double> x;
  using Assign = AssignmentOf<decltype(x * x + x * x + x * x)>;
  EXPECT_LT(sizeof(detail::MapLanes<Assign, 4, false, false>), 512U);
  EXPECT_TRUE(std::is_trivially_copyable_v<Assign>);
}

}  // namespace
}  // namespace tests
