// The launchers along axes, and tiled maps. Host backends also run the GPU's kernels.

#include <thread>

#include "array/row_statistics.hpp"
#include "kernel_shapes.hpp"

namespace tests {
namespace {

namespace detail = ts::detail;

TYPED_SUITE(Lines, Doubles);

const std::vector<ts::Shape> line_shapes{{1, 1, 1},    {1, 70001, 1}, {3, 5, 7},
                                         {1, 3000, 3}, {2, 129, 65},  {700, 3, 20},
                                         {1, 2, 9000}, {5, 1100, 9},  {40, 33, 600}};

/// Calls `f(flat index, index of its line)` for all entries in order.
template <class F>
void for_each_entry(const ts::Shape& shape, detail::AxisSet axes, const F& f) {
  const auto strides = detail::row_major_strides(shape);
  const auto of_lines = detail::row_major_strides(detail::reduced_shape(shape, axes, ts::keepdims));
  for (Index flat = 0; flat < shape.size(); ++flat) {
    Index line = 0;
    for (int axis = 0; axis < shape.rank(); ++axis) {
      if (!axes[axis]) line += flat / strides[axis] % shape[axis] * of_lines[axis];
    }
    f(flat, line);
  }
}

TYPED_TEST(Lines, ReductionsVisitEveryEntryOnce) {
  USING_TYPES;
  for (const ts::Shape& shape : line_shapes) {
    const auto dense = this->random(shape, 16);
    for (const auto& x : {dense, ts::flip(dense, 1).transpose({2, 0, 1})}) {
      const auto values = x.to_vector();
      for (unsigned axes = 1; axes < 8; ++axes) {
        Exacts expected(detail::entries_along(x.shape(), ~axes));
        for_each_entry(x.shape(), axes,
                       [&](Index flat, Index line) { expected[line] += values[flat]; });
        in_each_kernel_shape<Exec>([&](auto gpu_shape) {
          const ts::Tensor<T, Exec> sums(detail::launch_reduce_axes<Exec, gpu_shape>(
              "test", x.shape(), axes, to_node(x), detail::Sum<T>{}));
          EXPECT_TRUE(equals(sums, expected)) << x.shape() << " along " << detail::AxisSet(axes);
        });
      }
    }
  }
}

/// A polynomial hash of the entries so far, which any other order of them changes.
struct Hash {
  using value_type = ts::Vector<std::uint32_t, 2>;

  KOKKOS_FUNCTION static value_type identity() { return {{0, 1}}; }
  KOKKOS_FUNCTION static value_type lift(double x) {
    return {{static_cast<std::uint32_t>(x), 1000003}};
  }
  KOKKOS_FUNCTION static std::uint32_t finish(const value_type& total) { return total[0]; }

  KOKKOS_FUNCTION static value_type join(const value_type& a, const value_type& b) {
    return {{a[0] * b[1] + b[0], a[1] * b[1]}};
  }
};

struct SequentialHash : Hash {
  using is_sequential = void;
};

TYPED_TEST(Lines, SequentialReductionsKeepTheOrder) {
  USING_TYPES;
  for (const ts::Shape& shape : line_shapes) {
    for (int axis = 0; axis < 3; ++axis) {
      const auto axes = detail::AxisSet().set(axis);
      std::vector<std::uint32_t> expected(shape.size() / shape[axis]);
      for_each_entry(shape, axes, [&](Index flat, Index line) {
        expected[line] = expected[line] * 1000003 + static_cast<std::uint32_t>(flat);
      });
      in_each_kernel_shape<Exec>([&](auto gpu_shape) {
        const ts::Tensor<std::uint32_t, Exec> hashes(detail::launch_reduce_axes<Exec, gpu_shape>(
            "test", shape, axes, to_node(this->counting(shape)), SequentialHash{}));
        EXPECT_TRUE(hashes.to_vector() == expected) << shape << " along " << axis;
      });
    }
  }
}

TYPED_TEST(Lines, ScansKeepTheOrder) {
  USING_TYPES;
  for (const ts::Shape& shape : line_shapes) {
    for (int axis = 0; axis < 3; ++axis) {
      const auto kind = axis == 0 ? ts::Scan::exclusive : ts::Scan::inclusive;
      std::vector<std::uint32_t> running(shape.size() / shape[axis]);
      Exacts expected;
      for_each_entry(shape, detail::AxisSet().set(axis), [&](Index flat, Index line) {
        const auto before = std::exchange(
            running[line], running[line] * 1000003 + static_cast<std::uint32_t>(flat));
        expected.emplace_back(kind == ts::Scan::exclusive ? before : running[line]);
      });
      const auto check = [&](auto gpu_shape, const auto& reducer) {
        const ts::Tensor<std::uint32_t, Exec> hashes(
            detail::launch_scan<Exec, decltype(gpu_shape)::value>(
                "test", shape, axis, to_node(this->counting(shape)), reducer, kind));
        EXPECT_TRUE(equals(hashes, expected)) << shape << " along " << axis;
      };
      in_each_kernel_shape<Exec>([&](auto gpu_shape) {
        check(gpu_shape, Hash{});
        check(gpu_shape, SequentialHash{});
      });
    }
  }
}

TYPED_TEST(Lines, RowsAreReducedAndUsedInOneKernel) {
  USING_TYPES;
  for (const int length : {1, 2, 7, 16, 30, 31, 100, 257, 512, 514, 9001}) {
    constexpr int count = 37;
    const auto base = this->random({count, length + 2});
    const auto x = base(whole, slice({}, length));
    const auto values = x.to_vector();
    Exacts shares;
    Exacts logs;
    Exacts variances;
    for (auto row = values.begin(); row != values.end(); row += length) {
      long double sum = 0;
      long double of_exp = 0;
      long double squares = 0;
      for (const long double value : std::span(row, length))
        sum += value, of_exp += std::exp(value);
      for (const long double value : std::span(row, length)) {
        shares.emplace_back(std::exp(value) / of_exp);
        squares += (value - sum / length) * (value - sum / length);
      }
      logs.emplace_back(std::log(of_exp));
      variances.emplace_back(squares / length);
    }
    in_each_kernel_shape<Exec>([&](auto gpu_shape) {
      const int threads = detail::team_size<Exec, detail::gpu::row_team_size>();
      if (gpu_shape && length > detail::longest_held_row<T> / detail::gpu::row_team_size * threads)
        return;
      const auto result_of = [&](const auto& work, Index size) {
        const auto results = ts::empty<T, Exec>(size);
        detail::launch_rows<Exec, decltype(gpu_shape)::value>(
            "test", detail::Rows<T>{x.data(), length + 2, count, length, results.data()}, work);
        return values_of(results);
      };
      EXPECT_TRUE(all_close(result_of(detail::SoftmaxOfRow<T>{}, x.size()), shares, 1e-13, 0));
      EXPECT_TRUE(all_close(result_of(detail::LogSumExpOfRow<T>{}, count), logs, 1e-13));
      EXPECT_TRUE(all_close(result_of(detail::VarianceOfRow<T, false>{1.0 * length}, count),
                            variances, 1e-13, 0));
    });
  }
}

TYPED_TEST(Lines, ManyLongLinesAreSharedByFewerThreads) {
  USING_TYPES;
  const auto row = this->counting(5001);
  const auto column = this->counting({2500, 1});
  Exacts expected;
  for (int k = 0; k < 2500; ++k) expected.emplace_back(5001.0L * (2500 + k));
  EXPECT_TRUE(equals(ts::sum(ts::eval(row + column), 1), expected));
}

TYPED_TEST(Lines, LogsumexpOfLongRowsKeepsTiesAndSpecialValues) {
  USING_TYPES;
  constexpr Index length = 9000;
  const auto x = ts::full<T, Exec>({6, length}, -infinity);
  x(0).assign(-1000);
  x(1).assign(-50);
  x(1, 4321).assign(0);
  x(2, slice(100, 103)).assign(7);
  x(3, slice({}, {}, 2)).assign(infinity);
  x(4, 4321).assign(std::nan(""));
  in_each_kernel_shape<Exec>([&](auto gpu_shape) {
    const auto logs = ts::Tensor<T, Exec>(detail::launch_reduce_axes<Exec, gpu_shape>(
                                              "test", x.shape(), detail::AxisSet().set(1),
                                              to_node(x), detail::LogSumExp<T>{}))
                          .to_vector();
    EXPECT_DOUBLE_EQ(logs[0], std::log(1.0 * length) - 1000);
    EXPECT_NEAR(logs[1] / std::exp(-50), length - 1, 1e-9);
    EXPECT_DOUBLE_EQ(logs[2], 7 + std::log(3));
    EXPECT_EQ(logs[3], infinity);
    EXPECT_TRUE(std::isnan(logs[4]));
    EXPECT_EQ(logs[5], -infinity);
  });
}

TYPED_TEST(Lines, ResultsDoNotDependOnThreadsOrRuns) {
  const auto x = this->random({100000, 3});
  const auto bits = [&] {
    return std::pair(ts::sum(x, 0).to_vector(), ts::cumsum(x, 0).to_vector());
  };
  decltype(bits()) on_one_thread;
  std::thread([&] { on_one_thread = bits(); }).join();
  EXPECT_TRUE(bits() == on_one_thread);
}

TYPED_TEST(Lines, TilesCoverCrossingOperands) {
  USING_TYPES;
  for (const ts::Shape& shape : {ts::Shape{16, 1, 16}, {64, 1, 128}, {77, 3, 131}}) {
    const auto y = this->counting(detail::reversed(shape)).transpose();
    Exacts expected;
    for (Index flat = 0; flat < shape.size(); ++flat) {
      const Index row = flat / shape[2];
      expected.emplace_back(flat + (flat % shape[2] * shape[1] + row % shape[1]) * shape[0] +
                            row / shape[1]);
    }
    in_each_kernel_shape<Exec>([&](auto gpu_shape) {
      const auto x = this->counting(shape);  // in place, so that a second visit would show
      map_into<gpu_shape>(x, x + y);
      EXPECT_TRUE(equals(x, expected)) << shape;
    });
  }
}

}  // namespace
}  // namespace tests
