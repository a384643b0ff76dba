// The iterations that SciPy needs, from scipy/count_iterations.py.

#include "krylov.hpp"

namespace tests {
namespace {

TYPED_SUITE(KrylovCounts, Doubles);

constexpr int model_side = 32;

template <class Exec>
ts::CsrMatrix<double, Exec> model_matrix(double drift, double shift) {
  std::vector<int> rows;
  std::vector<int> columns;
  std::vector<double> values;
  for (int row = 0; row < model_side * model_side; ++row) {
    const auto add = [&](int column, double value) {
      rows.push_back(row), columns.push_back(column), values.push_back(value);
    };
    const auto [i, j] = std::div(row, model_side);
    add(row, shift);
    for (const auto& [di, dj] : {std::pair(-1, 0), {0, -1}, {0, 1}, {1, 0}}) {
      const double k =
          std::pow(10, 1 + std::sin(0.3 * (i + di / 2.0)) * std::cos(0.2 * (j + dj / 2.0)));
      add(row, k);
      if (std::min(i + di, j + dj) >= 0 && std::max(i + di, j + dj) < model_side)
        add(row + di * model_side + dj, drift * dj - k);
    }
  }
  return ts::csr_from_triplets<Exec>({model_side * model_side, model_side * model_side}, rows,
                                     columns, values);
}

TYPED_TEST(KrylovCounts, AreAtMostATenthAboveSciPys) {
  USING_TYPES;
  const auto b = ts::eval(ts::cos(ts::square(ts::arange<T, Exec>(model_side * model_side))));
  const auto zero = [&] { return ts::zeros<T, Exec>(b.shape()); };
  const auto check = [](const ts::SolverReport& report, double scipy) {
    EXPECT_EQ(report.stop_reason, ts::StopReason::converged);
    EXPECT_LE(report.iterations, 1.1 * scipy);
  };
  const KrylovRun run{2000, 1e-8};
  using Counts = std::pair<std::string_view, std::array<int, 4>>;
  for (const auto& [solver, counts] :
       {Counts{"cg", {341, 106, 38, 33}}, Counts{"minres", {331, 105, 38, 33}},
        Counts{"gmres", {777, 344, 57, 48}}, Counts{"bicgstab", {211, 94, 26, 20}}}) {
    SCOPED_TRACE(solver);
    const auto A = model_matrix<Exec>(needs_symmetry(solver) ? 0 : 2, 0);
    check(krylov(solver, zero(), A, b, run), counts[0]);
    check(krylov(solver, zero(), A, b, run, ts::jacobi(A)), counts[1]);
    check(krylov(solver, zero(), A, b, run, ts::symmetric_gauss_seidel(A)), counts[2]);
    check(krylov(solver, zero(), A, b, run, ts::ilu0(A)), counts[3]);
  }
  check(krylov("minres", zero(), model_matrix<Exec>(0, -1), b, run), 959);
  check(ts::lsqr(zero(), model_matrix<Exec>(2, 0), b, {.tolerance = 1e-8, .damping = 20}), 215);
}

}  // namespace
}  // namespace tests
