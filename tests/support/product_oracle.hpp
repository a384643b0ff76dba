#pragma once

// What the tests of dense and of sparse products share.

#include "support.hpp"

namespace tests {

inline std::vector<std::pair<ts::Op, ts::Op>> operation_pairs() {
  const auto all = {ts::Op::none, ts::Op::transpose, ts::Op::conj_transpose};
  std::vector<std::pair<ts::Op, ts::Op>> pairs;
  for (const ts::Op first : all) {
    for (const ts::Op second : all) pairs.emplace_back(first, second);
  }
  return pairs;
}

/// The shape that `op` turns into `shape`, and back.
inline ts::Shape before(ts::Op op, const ts::Shape& shape) {
  return op == ts::Op::none ? shape : ts::Shape(shape[1], shape[0]);
}

/// By rows, by columns, with a pitch, and as no BLAS can take it. Their products are exact.
template <class C>
auto layouts(Typed<C>& test, const ts::Shape& shape) {
  const Index rows = shape[0];
  const Index columns = shape[1];
  return std::array{test.random(shape, 3), test.random({columns, rows}, 3).transpose(),
                    test.random({rows + 1, columns + 3}, 3)(slice(1, {}), slice(1, -2)),
                    test.random({rows, 2 * columns}, 3)(slice({}, {}, -1), slice({}, {}, 2))};
}

template <class T, class Exec>
Exacts operated_on(const ts::Tensor<T, Exec>& matrix, ts::Op op) {
  Exacts values = values_of(op == ts::Op::none ? matrix : matrix.transpose());
  for (Exact& value : values) value = op == ts::Op::conj_transpose ? std::conj(value) : value;
  return values;
}

/// Checks `gemm(a, b, c)`, for factors that equal two dense matrices, against its definition.
template <class C, class A, class B>
::testing::AssertionResult multiplies_into_any_layout(Typed<C>& test, const A& a,
                                                      const typename Typed<C>::Tensor& dense_a,
                                                      const B& b,
                                                      const typename Typed<C>::Tensor& dense_b,
                                                      ts::Op op_a, ts::Op op_b) {
  using T = typename C::T;
  const Index m = before(op_a, a.shape())[0];
  const Index k = before(op_a, a.shape())[1];
  const Index n = before(op_b, b.shape())[1];
  const Exacts left = operated_on(dense_a, op_a);
  const Exacts right = operated_on(dense_b, op_b);
  const T alpha = test.number(2, -1);
  for (const auto& c : layouts(test, {m, n})) {
    for (const T beta : {test.number(0.5, 3), T(0)}) {
      Exacts expected = values_of(c);
      for (Index at = 0; at < m * n; ++at) {
        expected[at] *= exact(beta);
        for (Index j = 0; j < k; ++j) {
          expected[at] += exact(alpha) * left[at / n * k + j] * right[j * n + at % n];
        }
      }
      if (beta == T(0)) c.assign(not_a_number);
      ts::gemm(a, b, c, {alpha, beta, op_a, op_b});
      if (auto result = equals(c, expected); !result) {
        return result << ", for " << a.shape() << " by " << b.shape() << ", operations "
                      << static_cast<int>(op_a) << " and " << static_cast<int>(op_b) << ", beta "
                      << exact(beta) << ", strides " << c.stride(0) << " and " << c.stride(1);
      }
    }
  }
  return ::testing::AssertionSuccess();
}

}  // namespace tests
