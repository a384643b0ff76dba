#include "calls.hpp"
#include "product_oracle.hpp"
#include "support.hpp"

namespace tests {
namespace {

TYPED_SUITE(Matmul, AllTypes);

TYPED_TEST(Matmul, TreatsVectorsAsNumPyDoes) {
  const auto a = this->tensor({2, 3}, {1, 2, 3, 4, 5, 6});
  EXPECT_TRUE(equals(ts::matmul(a, a.transpose()), {14, 32, 32, 77}));
  EXPECT_TRUE(equals(ts::matmul(a, a(0)), {14, 32}));
  EXPECT_TRUE(equals(ts::matmul(a(whole, 0), a), {17, 22, 27}));
  EXPECT_TRUE(equals(ts::matmul(a(0), a(1)), {32}));
  EXPECT_EQ(ts::matmul(a, a(0)).shape(), ts::Shape(2));
  EXPECT_EQ(ts::matmul(a(0), a(1)).shape(), ts::Shape{});
}

TYPED_TEST(Matmul, GivesTheWorkedAnswers) {
  USING_TYPES;
  const auto x = this->tensor({2, 3}, {1, 2, 3, 4, 5, 6});
  const auto c = ts::ones<T, Exec>({3, 2});
  ts::gemm(x, this->tensor({2, 2}, {1, 0, 1, 1}), c, {.beta = 1, .op_a = ts::Op::transpose});
  EXPECT_TRUE(equals(c, {6, 5, 8, 6, 10, 7}));

  const auto batch = this->tensor({2, 2, 3}, {1, 2, 3, 4, 5, 6, 2, 4, 6, 8, 10, 12});
  EXPECT_TRUE(
      equals(ts::matvec(batch, this->tensor({2, 3}, {1, 0, -1, 0, 1, 0})), {-2, -2, 4, 10}));
  EXPECT_TRUE(equals(ts::matvec(batch, this->tensor({2, 2}, {1, 1, 1, 0}), ts::Op::transpose),
                     {5, 7, 9, 2, 4, 6}));

  const auto a = this->tensor({2}, {3, 4});
  const auto b = this->tensor({2}, {4, 3});
  EXPECT_TRUE(this->near(ts::dot(a, b) / (ts::nrm2(a) * ts::nrm2(b)), 0.96L));
}

TYPED_TEST(Matmul, TakesAnyLayoutAndOperation) {
  USING_TYPES;
  for (const auto& [m, k, n] : {std::array<Index, 3>{1, 1, 1},
                                {5, 1, 3},
                                {3, 7, 1},
                                {1, 4, 6},
                                {13, 7, 11},
                                {4, 0, 2},
                                {0, 3, 2}}) {
    for (const auto& [op_a, op_b] : operation_pairs()) {
      for (const auto& a : layouts(*this, before(op_a, {m, k}))) {
        for (const auto& b : layouts(*this, before(op_b, {k, n}))) {
          ASSERT_TRUE(multiplies_into_any_layout(*this, a, a, b, b, op_a, op_b));
        }
      }
    }
  }
}

TYPED_TEST(Matmul, MultipliesLargeMatricesWithAnyOperation) {
  for (const auto& [op_a, op_b] : operation_pairs()) {
    const auto a = layouts(*this, before(op_a, {67, 33}))[2];
    const auto b = layouts(*this, before(op_b, {33, 50}))[2];
    ASSERT_TRUE(multiplies_into_any_layout(*this, a, a, b, b, op_a, op_b));
  }
}

TYPED_TEST(Matmul, HandsViewsToTheVendorWithoutCopies) {
  USING_TYPES;
  const bool has_binding = ts::blas_description<Exec>().ends_with("under Kokkos Kernels");
  const auto path_of = [](const std::function<void()>& product) {
    ts::reset_peak_memory<Exec>();
    const Calls calls;
    product();
    const auto usage = ts::memory_usage<Exec>();
    return std::to_string(calls.regions("::gemm[TPL_")) + " gemm, " +
           std::to_string(calls.regions("::gemv[TPL_")) + " gemv, " +
           std::to_string(calls.regions("::gemm_batched")) + " batched" +
           (usage.peak_bytes > usage.current_bytes ? ", copied" : "");
  };
  const std::string batched = "0 gemm, 0 gemv, 1 batched";
  const std::string gemm = has_binding ? "1 gemm, 0 gemv, 0 batched" : batched;
  const std::string gemv = has_binding ? "0 gemm, 1 gemv, 0 batched" : batched;

  const auto stack = this->random({4, 70, 70});
  const auto outputs = ts::empty<T, Exec>({4, 70, 70});
  const auto a = stack(0, slice(5, 65), slice({}, 60));
  const auto out = outputs(0, slice({}, 60), slice(10, {}));
  EXPECT_EQ(path_of([&] { ts::matmul(a, a, out); }), gemm);
  EXPECT_EQ(path_of([&] { ts::matmul(a.transpose(), a, out.transpose()); }), gemm);
  EXPECT_EQ(path_of([&] { ts::gemm(a, a, out, {.op_a = ts::Op::conj_transpose}); }), gemm);
  EXPECT_EQ(path_of([&] { ts::matmul(a, a(0), out(0)); }), gemv);
  EXPECT_EQ(path_of([&] { ts::matmul(a.transpose(), a(0), out(0)); }), gemv);
  EXPECT_EQ(path_of([&] { ts::matmul(stack, stack(0), outputs); }), gemm);  // one tall matrix
  EXPECT_EQ(path_of([&] { ts::matmul(stack(0), stack, outputs); }), batched);
  EXPECT_EQ(path_of([&] { ts::matmul(stack, ts::swapaxes(stack, 1, 2), outputs); }), batched);
  EXPECT_EQ(path_of([&] { ts::matmul(ts::flip(a), a, out); }), gemm + ", copied");
}

TYPED_TEST(Matmul, CopiesASharedOperandAtMostOnce) {
  USING_TYPES;
  const auto shared = ts::flip(this->random({32, 32}));
  const auto stack = this->random({50, 32, 32});
  const auto out = ts::empty_like(stack);
  ts::release_cached_memory<Exec>();
  ts::reset_peak_memory<Exec>();
  ts::matmul(ts::broadcast_to(shared, stack.shape()), stack, out);
  const auto usage = ts::memory_usage<Exec>();
  EXPECT_EQ(usage.peak_bytes - usage.current_bytes, shared.size() * sizeof(T));
}

TYPED_TEST(Matmul, TakesMoreItemsThanALaunchGridHasLayers) {
  constexpr Index count = 100000;
  const auto a = this->random({count, 2, 2}, 4);
  const auto b = this->random({count, 2, 2}, 4);
  const Exacts left = values_of(a);
  const Exacts right = values_of(b);
  Exacts expected(left.size());
  for (Index at = 0; at < 4 * count; ++at) {
    for (Index j = 0; j < 2; ++j) {
      expected[at] += left[at / 2 * 2 + j] * right[at / 4 * 4 + 2 * j + at % 2];
    }
  }
  EXPECT_TRUE(equals(ts::matmul(a, b), expected));
}

TYPED_TEST(Matmul, HasTheVectorRoutinesOfBlas) {
  USING_TYPES;
  const T alpha = this->number(0.5, -2);
  for (const Index size : {0, 1, 1000}) {
    for (const Index step : {1, -2}) {
      const auto x = this->random(size * std::abs(step), 4)(slice({}, {}, step));
      const auto y = this->random(size, 4);
      const Exacts xs = values_of(x);
      Exacts ys = values_of(y);
      Exact plain;
      Exact conjugated;
      long double squares = 0;
      for (Index k = 0; k < size; ++k) {
        plain += xs[k] * ys[k];
        conjugated += std::conj(xs[k]) * ys[k];
        squares += std::norm(xs[k]);
        ys[k] = exact(alpha) * (exact(alpha) * xs[k] + ys[k]);
      }
      EXPECT_EQ(exact(ts::dot(x, y)), plain);
      EXPECT_EQ(exact(ts::vdot(x, y)), conjugated);
      EXPECT_TRUE(this->near(ts::nrm2(x), std::sqrt(squares)));
      ts::axpy(alpha, x, y);
      ts::scal(alpha, y);
      EXPECT_TRUE(equals(y, ys));
    }
  }
  const Real large = std::numeric_limits<Real>::max() / 8;
  const auto y = this->tensor({3}, {3 * large, 0, 4 * large});
  EXPECT_TRUE(this->near(ts::nrm2(y), 5.0L * large));
  EXPECT_TRUE(this->near(ts::nrm2(y(slice({}, {}, 2))), 5.0L * large));
  y.assign(not_a_number);
  ts::scal(0, y);
  EXPECT_TRUE(equals(y, {0, 0, 0}));
}

TYPED_TEST(Matmul, SendsVectorRoutinesToTheVendor) {
  USING_TYPES;
  if (!ts::blas_description<Exec>().ends_with("under Kokkos Kernels")) GTEST_SKIP();
  const auto x = this->random(100);
  const auto y = this->random(100);
  const Calls calls;
  ts::nrm2(x), ts::axpy(2, x, y), ts::scal(2, y);
  for (const char* routine : {"::nrm2[TPL_", "::axpby[TPL_", "::scal[TPL_"}) {
    EXPECT_EQ(calls.regions(routine), 1) << routine;
  }
}

TYPED_TEST(Matmul, RefusesWhatDoesNotFit) {
  const auto a = this->random({2, 3});
  const auto square = this->random({3, 3});
  EXPECT_ERROR(ts::matmul(a, a), ShapeError, "inner sizes", "(2, 3)");
  EXPECT_ERROR(ts::matmul(a(0, 0), a), ShapeError, "()");
  EXPECT_ERROR(ts::matmul(a, square, square), ShapeError, "(2, 3)", "(3, 3)");
  EXPECT_ERROR(ts::matmul(a, square, a), ValueError, "shares memory");
  EXPECT_ERROR(ts::gemv(square, a(0), square(0)), ValueError, "gemv", "shares memory");
  EXPECT_ERROR(ts::gemm(a, square, a.copy(), {.op_a = ts::Op::transpose}), ShapeError,
               "(2, 3) transposed");
  EXPECT_ERROR(ts::matmul(this->random({2, 3, 3}), this->random({3, 3, 3})), ShapeError,
               "do not broadcast");
  EXPECT_ERROR(ts::dot(a, a), ShapeError, "two vectors");
  EXPECT_ERROR(ts::axpy(1, a, square), ShapeError, "(2, 3)", "(3, 3)");
  const auto endless = ts::broadcast_to(a(0, 0), Index{1} << 31);
  EXPECT_ERROR(ts::matmul(endless, endless), ShapeError, "32-bit");
}

TYPED_SUITE(Layers, Doubles);

TYPED_TEST(Layers, SumOverBatches) {
  const auto batch = this->tensor({2, 2, 3}, {1, 2, 3, 4, 5, 6, 2, 4, 6, 8, 10, 12});
  EXPECT_TRUE(equals(ts::sum(batch(0), 0), {5, 7, 9}));
  EXPECT_TRUE(equals(ts::sum(batch, {1, 2}), {21, 42}));
}

TYPED_TEST(Layers, ScaleAlongANamedAxis) {
  using C = ts::complex<double>;
  const auto a = this->template of<C>({2, 2}, {{1, 2}, 3, {0, 1}, {1, -1}});
  const auto f = this->template of<C>({2}, {{2, -1}, {0, 1}});
  EXPECT_TRUE(equals(ts::sum(ts::conj(a), 0), {{1, -3}, {4, 1}}));  // ∂f for a gradient of ones
  EXPECT_TRUE(equals(ts::scale_axis(a, f, 0), {{4, 3}, {6, -3}, -1, {1, 1}}));
  a.assign(ts::scale_axis(a, f, -1));
  EXPECT_TRUE(equals(a, {{4, 3}, {0, 3}, {1, 2}, {1, 1}}));
  EXPECT_TRUE(equals(ts::scale_axis(a, this->reals({2}, {2, 0}), 1), {{8, 6}, 0, {2, 4}, 0}));
  EXPECT_ERROR(ts::scale_axis(a, f(slice(1, {})), 0), ShapeError, "needs 2 factors");
  EXPECT_ERROR(ts::scale_axis(a, f, 2), IndexError, "axis 2");
}

TYPED_TEST(Layers, ApplyADenseLayerAndSoftmax) {
  const auto x = this->tensor({2, 3}, {1, 2, 3, 4, 5, 6});
  const auto w = this->tensor({2, 3}, {1, 0, -1, 0.5, 0.5, 0.5});
  const auto y =
      ts::eval(ts::maximum(ts::matmul(x, w.transpose()) + this->tensor({2}, {3, -2}), 0));
  EXPECT_TRUE(equals(y, {1, 1, 1, 5.5}));
  EXPECT_TRUE(all_close(values_of(ts::softmax(y, 1)), {0.5, 0.5, 0.010987, 0.989013}, 5e-7));
  EXPECT_TRUE(equals(ts::softmax(this->tensor({1, 2}, {1000, 1000}), 1), {0.5, 0.5}));
}

}  // namespace
}  // namespace tests
