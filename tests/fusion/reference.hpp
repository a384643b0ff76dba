#pragma once

// Operators, proximals and solvers without any fusion: sparse matrices and whole vectors in long
// double, written from the manual's formulas.

#include <functional>
#include <map>

#include "support.hpp"

namespace tests::reference {

using Weights = std::vector<long double>;

struct Matrix {
  Matrix(Index row_count, Index column_count) : rows(row_count), columns(column_count) {}

  static Matrix diagonal(const Exacts& entries);
  static Matrix identity(Index size) { return diagonal(Exacts(size, 1)); }

  /// x ↦ x[i + offset] along one axis of an array.
  static Matrix shift(const ts::Shape& shape, int axis, int offset, Pad pad);

  /// A finite difference along one of the last `grid_rank` axes.
  static Matrix difference(const ts::Shape& shape, int grid_rank, int axis, double spacing,
                           ts::Differencing method, Pad pad);

  /// Adds `factor` times a block whose first entry lies at this row and column.
  void add(const Matrix& block, Exact factor = 1, Index row = 0, Index column = 0);

  Matrix conj_transpose() const;
  Matrix adjoint(const Weights& domain, const Weights& range) const;
  Matrix operator*(const Matrix& other) const;
  Exacts operator()(const Exacts& x) const;

  std::vector<std::map<Index, Exact>> rows;
  Index columns;
};

/// a x + b y.
Exacts combined(long double a, const Exacts& x, long double b, const Exacts& y);

using Prox = std::function<Exacts(long double step, const Exacts& x)>;

/// The proximal of Huber's function of vectors, whose components lie in one slice for each weight.
Prox huber(const Weights& component_weights, long double gamma);

Prox each_entry(const std::function<Exact(long double step, Exact x, std::size_t index)>& prox);
Prox multiple(long double factor, const Prox& f);
Prox translated(const Prox& f, const Exacts& shift);
Prox conjugate(const Prox& f);

struct Term {
  Prox g;
  Matrix op;
  Matrix adjoint;
};

// Each returns x after so many iterations.
Exacts pdhg(Exacts x, const Prox& f, const std::vector<Term>& terms, long double step,
            long double convexity, int iterations);
Exacts admm(Exacts x, const Prox& f, const Term& term, long double tau, int iterations);
Exacts douglas_rachford(Exacts x, const Prox& f, const std::vector<Term>& terms, long double step,
                        int iterations);

/// Minimises f(x) + ‖A x‖² / 2, where `normal` is A* A.
Exacts fista(Exacts x, const Prox& f, const Matrix& normal, long double step, int iterations);

/// Conjugate gradients, starting from 0.
Exacts cg(const Matrix& op, const Exacts& b, const Weights& weights, int iterations);

}  // namespace tests::reference
