#include "support.hpp"

namespace tests {
namespace {

TYPED_SUITE(UserKernels, Doubles);

struct TagWithIndex {
  KOKKOS_FUNCTION double operator()(ts::Vector<Index, 2> index, double x, int scale) const {
    return static_cast<double>(scale * index[0] + index[1]) + x;
  }
};

TYPED_TEST(UserKernels, AMapKnowsItsIndex) {
  const auto x = this->counting({4, 2}).transpose();
  const auto tagged = ts::map(TagWithIndex{}, ts::coordinates<2>(x.shape()), x / 8, 10);
  EXPECT_TRUE(equals(tagged, {0, 1.25, 2.5, 3.75, 10.125, 11.375, 12.625, 13.875}));
  EXPECT_ERROR(ts::coordinates<2>({3}), ShapeError, "rank 2", "(3,)");
}

struct Apply {
  KOKKOS_FUNCTION ts::Vector<double, 2> operator()(const ts::Matrix<double, 2, 3>& m,
                                                   const ts::Vector<double, 3>& v) const {
    ts::Vector<double, 2> result{};
    for (int k = 0; k < 6; ++k) result[k / 3] += m[k / 3][k % 3] * v[k % 3];
    return result;
  }
};

struct Transpose {
  KOKKOS_FUNCTION ts::Matrix<double, 2, 2> operator()(const ts::Matrix<double, 2, 2>& m) const {
    return {{{{m[0][0], m[1][0]}}, {{m[0][1], m[1][1]}}}};
  }
};

TYPED_TEST(UserKernels, AMapTakesAndGivesBlocks) {
  const auto out = this->counting({2, 2});
  ts::blocks<2>(out).assign(ts::map(Apply{}, ts::blocks<2, 3>(this->counting({2, 2, 3})),
                                    ts::blocks<3>(this->tensor(3, {1, 10, 100}))));
  EXPECT_TRUE(equals(out, {210, 543, 876, 1209}));

  const auto m = this->counting({2, 2, 2});
  ts::blocks<2, 2>(m).assign(ts::map(Transpose{}, ts::blocks<2, 2>(m)));
  EXPECT_TRUE(equals(m, {0, 2, 1, 3, 4, 6, 5, 7}));
  EXPECT_ERROR(ts::blocks<3>(m), ShapeError, "(2, 2, 2)", "(3,)");
}

struct Shifted {
  int rows;
  int columns;

  KOKKOS_FUNCTION double operator()(const ts::Neighbours<double, 2>& u) const {
    return u(rows, columns);
  }
};

TYPED_TEST(UserKernels, NeighboursAgreeWithPadding) {
  const auto x = this->random({4, 3}).transpose();
  for (const auto pad : {ts::Pad::constant, ts::Pad::edge, ts::Pad::symmetric, ts::Pad::reflect,
                         ts::Pad::periodic}) {
    const auto padded = ts::pad(x, 9, pad, 7);
    for (const Shifted by : {Shifted{1, 0}, {-1, 2}, {9, -9}}) {
      const auto expected =
          padded(slice(9 + by.rows, 12 + by.rows), slice(9 + by.columns, 13 + by.columns));
      const auto in_place = x.copy();
      in_place.assign(ts::map(by, ts::neighbours<2>(in_place, pad, 7)));
      EXPECT_TRUE(equals(in_place, values_of(expected)));
    }
  }
}

/// The distance from the least to the largest entry.
struct PeakToPeak {
  using value_type = ts::Vector<double, 2>;

  KOKKOS_FUNCTION value_type identity() const { return {{1e300, -1e300}}; }
  KOKKOS_FUNCTION value_type lift(double x) const { return {{x, x}}; }
  KOKKOS_FUNCTION double finish(const value_type& ends) const { return ends[1] - ends[0]; }

  KOKKOS_FUNCTION value_type join(const value_type& a, const value_type& b) const {
    return {{std::fmin(a[0], b[0]), std::fmax(a[1], b[1])}};
  }
};

struct Larger {
  KOKKOS_FUNCTION double operator()(double a, double b) const { return a > b ? a : b; }
};

TYPED_TEST(UserKernels, ReducersAndBinaryFunctionsFold) {
  const auto x = this->tensor({2, 3}, {1, 5, 2, 0, 9, 2});
  EXPECT_EQ(ts::reduce(PeakToPeak{}, x), 9);
  EXPECT_TRUE(equals(ts::reduce(PeakToPeak{}, x, 0), {1, 4, 0}));
  EXPECT_TRUE(equals(ts::scan(PeakToPeak{}, x, 1), {0, 4, 4, 0, 9, 9}));
  const auto larger = ts::entrywise(Larger{}, ts::associative);
  EXPECT_EQ(larger.reduce(x, ts::all_axes).item(), 9);
  EXPECT_TRUE(equals(larger(x(0), 3.0), {3, 5, 3}));
}

/// Shares a value between the two entries around a position.
struct Share {
  KOKKOS_FUNCTION void operator()(const ts::Adder<double, 1>& add, double position,
                                  double value) const {
    const double left = std::floor(position);
    add((left + 1 - position) * value, static_cast<Index>(left));
    add((position - left) * value, static_cast<Index>(left) + 1);
  }
};

TYPED_TEST(UserKernels, ScatterAddTakesComputedIndices) {
  const auto out = ts::zeros_like(this->counting(3));
  const auto positions = ts::tile(this->tensor(2, {0.25, 1.5}), 50000);
  ts::scatter_add<1>(out, Share{}, positions, ts::ones_like(positions));
  EXPECT_TRUE(equals(out, {37500, 37500, 25000}));

  out.assign(4);
  const auto beyond = this->tensor(3, {-0.5, 1, 2.25});
  EXPECT_ERROR(ts::scatter_add<1>(out, Share{}, beyond, out), IndexError, "2 of the indices",
               "(3,)");
  EXPECT_TRUE(equals(out, {4, 4, 4}));
  ts::scatter_add<1>(out, ts::OutOfRange::skip, Share{}, beyond, out);  // reads `out` first
  EXPECT_TRUE(equals(out, {6, 8, 7}));
}

}  // namespace
}  // namespace tests
