#include "fusion/reference.hpp"

namespace tests::reference {
namespace {

using ts::Differencing;

/// Applies the matrix `line` to each line along one axis.
Matrix along(const ts::Shape& shape, int axis, const Matrix& line) {
  Index stride = 1;
  for (int later = axis + 1; later < shape.rank(); ++later) stride *= shape[later];
  Matrix all(shape.size(), shape.size());
  for (Index entry = 0; entry < shape.size(); ++entry) {
    const Index own = entry / stride % shape[axis];
    for (const auto& [other, value] : line.rows[own])
      all.rows[entry][entry + (other - own) * stride] = value;
  }
  return all;
}

/// The entries that make up the value at `index`, which may lie outside.
std::map<Index, Exact> value_at(Index index, Index n, Pad pad) {
  if (index >= 0 && index < n) return {{index, 1}};
  const Index end = index < 0 ? 0 : n - 1;
  const Index inwards = index < 0 ? 1 : -1;
  if (pad == Pad::constant || pad == Pad::order2) return {};
  if (pad == Pad::periodic) return value_at(index + inwards * n, n, pad);
  if (pad == Pad::edge || n == 1) return {{end, 1}};
  if (pad == Pad::order1) return {{end, 2}, {end + inwards, -1}};
  return value_at(2 * end - index - (pad == Pad::symmetric ? inwards : 0), n, pad);
}

Matrix line_shift(Index n, int offset, Pad pad) {
  Matrix line(n, n);
  for (Index row = 0; row < n; ++row) line.rows[row] = value_at(row + offset, n, pad);
  return line;
}

Matrix line_difference(Index n, long double h, Differencing method, Pad pad) {
  const bool is_central = method == Differencing::central;
  const bool is_backward = method == Differencing::backward;
  if (pad == Pad::order0_adjoint || pad == Pad::order1_adjoint || pad == Pad::order2_adjoint) {
    const Pad under = pad == Pad::order0_adjoint   ? Pad::edge
                      : pad == Pad::order1_adjoint ? Pad::order1
                                                   : Pad::order2;
    return line_difference(n, -h,
                           is_central    ? method
                           : is_backward ? Differencing::forward
                                         : Differencing::backward,
                           under)
        .conj_transpose();
  }
  const long double width = is_central ? 2 * h : h;
  Matrix line(n, n);
  line.add(line_shift(n, is_backward ? 0 : 1, pad), 1 / width);
  line.add(line_shift(n, is_backward || is_central ? -1 : 0, pad), -1 / width);
  if (pad == Pad::order2) {
    line.rows[0] = {{0, -1.5L / h}, {1, 2 / h}, {2, -0.5L / h}};
    line.rows[n - 1] = {{n - 1, 1.5L / h}, {n - 2, -2 / h}, {n - 3, 0.5L / h}};
  }
  return line;
}

long double dot(const Exacts& x, const Exacts& y, const Weights& weights) {
  long double total = 0;
  for (std::size_t k = 0; k < x.size(); ++k) total += weights[k] * (x[k] * std::conj(y[k])).real();
  return total;
}

Exacts minus_adjoints(Exacts x, long double step, const std::vector<Term>& terms,
                      const std::vector<Exacts>& y) {
  for (std::size_t i = 0; i < terms.size(); ++i) x = combined(1, x, -step, terms[i].adjoint(y[i]));
  return x;
}

std::vector<Exacts> zero_duals(const std::vector<Term>& terms) {
  std::vector<Exacts> duals;
  for (const Term& term : terms) duals.emplace_back(term.op.rows.size());
  return duals;
}

}  // namespace

Matrix Matrix::diagonal(const Exacts& entries) {
  Matrix matrix(std::ssize(entries), std::ssize(entries));
  for (Index k = 0; k < matrix.columns; ++k) matrix.rows[k][k] = entries[k];
  return matrix;
}

Matrix Matrix::shift(const ts::Shape& shape, int axis, int offset, Pad pad) {
  return along(shape, axis, line_shift(shape[axis], offset, pad));
}

Matrix Matrix::difference(const ts::Shape& shape, int grid_rank, int axis, double spacing,
                          Differencing method, Pad pad) {
  Matrix result = along(shape, axis, line_difference(shape[axis], spacing, method, pad));
  for (int other = shape.rank() - grid_rank;
       method == Differencing::staggered && other < shape.rank(); ++other) {
    if (other == axis) continue;
    const Index n = shape[other];
    Matrix mean(n, n);
    for (const int offset : {0, 1}) mean.add(line_shift(n, offset, pad), 0.5);
    if (pad == Pad::symmetric) mean.rows.back().clear();
    result = result * along(shape, other, mean);
  }
  return result;
}

void Matrix::add(const Matrix& block, Exact factor, Index row, Index column) {
  for (const auto& entries : block.rows) {
    for (const auto& [own, value] : entries) rows[row][column + own] += factor * value;
    ++row;
  }
}

Matrix Matrix::conj_transpose() const {
  Matrix result(columns, std::ssize(rows));
  for (Index row = 0; row < std::ssize(rows); ++row) {
    for (const auto& [column, value] : rows[row]) result.rows[column][row] = std::conj(value);
  }
  return result;
}

Matrix Matrix::adjoint(const Weights& domain, const Weights& range) const {
  Matrix result = conj_transpose();
  for (Index row = 0; row < columns; ++row) {
    for (auto& [column, value] : result.rows[row]) value *= range[column] / domain[row];
  }
  return result;
}

Matrix Matrix::operator*(const Matrix& other) const {
  Matrix result(std::ssize(rows), other.columns);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (const auto& [middle, a] : rows[row]) {
      for (const auto& [column, b] : other.rows[middle]) result.rows[row][column] += a * b;
    }
  }
  return result;
}

Exacts Matrix::operator()(const Exacts& x) const {
  Exacts y(rows.size());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (const auto& [column, value] : rows[row]) y[row] += value * x[column];
  }
  return y;
}

Exacts combined(long double a, const Exacts& x, long double b, const Exacts& y) {
  Exacts sum(x.size());
  for (std::size_t k = 0; k < x.size(); ++k) sum[k] = a * x[k] + b * y[k];
  return sum;
}

Prox huber(const Weights& component_weights, long double gamma) {
  return [=](long double step, Exacts x) {
    const std::size_t points = x.size() / component_weights.size();
    for (std::size_t point = 0; point < points; ++point) {
      long double square = 0;
      for (std::size_t k = 0; k < component_weights.size(); ++k)
        square += component_weights[k] * std::norm(x[k * points + point]);
      const long double factor = 1 - step / std::max(std::sqrt(square), step + gamma);
      for (std::size_t k = 0; k < component_weights.size(); ++k) x[k * points + point] *= factor;
    }
    return x;
  };
}

Prox each_entry(const std::function<Exact(long double, Exact, std::size_t)>& prox) {
  return [=](long double step, Exacts x) {
    for (std::size_t k = 0; k < x.size(); ++k) x[k] = prox(step, x[k], k);
    return x;
  };
}

Prox multiple(long double factor, const Prox& f) {
  return [=](long double step, const Exacts& x) { return f(factor * step, x); };
}

Prox translated(const Prox& f, const Exacts& shift) {
  return [=](long double step, const Exacts& x) {
    return combined(1, shift, 1, f(step, combined(1, x, -1, shift)));
  };
}

Prox conjugate(const Prox& f) {
  return [=](long double step, const Exacts& y) {
    return combined(1, y, -step, f(1 / step, combined(1 / step, y, 0, y)));
  };
}

Exacts pdhg(Exacts x, const Prox& f, const std::vector<Term>& terms, long double step,
            long double convexity, int iterations) {
  std::vector<Exacts> y = zero_duals(terms);
  Exacts extrapolated = x;
  for (long double tau = step, sigma = step; iterations-- > 0;) {
    for (std::size_t i = 0; i < terms.size(); ++i)
      y[i] = conjugate(terms[i].g)(sigma, combined(1, y[i], sigma, terms[i].op(extrapolated)));
    const Exacts next = f(tau, minus_adjoints(x, tau, terms, y));
    const long double theta = 1 / std::sqrt(1 + 2 * convexity * tau);
    extrapolated = combined(1 + theta, next, -theta, x);
    x = next;
    tau *= theta;
    sigma /= theta;
  }
  return x;
}

Exacts admm(Exacts x, const Prox& f, const Term& term, long double tau, int iterations) {
  Exacts z(term.op.rows.size());
  Exacts u = z;
  while (iterations-- > 0) {
    x = f(tau,
          combined(1, x, -tau, term.adjoint(combined(1, term.op(x), 1, combined(1, u, -1, z)))));
    u = combined(1, u, 1, term.op(x));
    z = term.g(1, u);
    u = combined(1, u, -1, z);
  }
  return x;
}

Exacts douglas_rachford(Exacts x, const Prox& f, const std::vector<Term>& terms, long double step,
                        int iterations) {
  std::vector<Exacts> v = zero_duals(terms);
  Exacts p1;
  while (iterations-- > 0) {
    p1 = f(step, minus_adjoints(x, step / 2, terms, v));
    const Exacts w1 = combined(2, p1, -1, x);
    std::vector<Exacts> p2;
    std::vector<Exacts> w2;
    for (std::size_t i = 0; i < terms.size(); ++i) {
      p2.push_back(conjugate(terms[i].g)(step, combined(1, v[i], step / 2, terms[i].op(w1))));
      w2.push_back(combined(2, p2[i], -1, v[i]));
    }
    const Exacts z1 = minus_adjoints(w1, step / 2, terms, w2);
    x = combined(1, x, 1, combined(1, z1, -1, p1));
    for (std::size_t i = 0; i < terms.size(); ++i) {
      v[i] = combined(1, combined(1, v[i], -1, p2[i]), 1,
                      combined(1, w2[i], step / 2, terms[i].op(combined(2, z1, -1, w1))));
    }
  }
  return p1;
}

Exacts fista(Exacts x, const Prox& f, const Matrix& normal, long double step, int iterations) {
  Exacts y = x;
  for (long double t = 1; iterations-- > 0;) {
    const Exacts next = f(step, combined(1, y, -step, normal(y)));
    const long double next_t = (1 + std::sqrt(1 + 4 * t * t)) / 2;
    y = combined(1, next, (t - 1) / next_t, combined(1, next, -1, x));
    x = next;
    t = next_t;
  }
  return x;
}

Exacts cg(const Matrix& op, const Exacts& b, const Weights& weights, int iterations) {
  Exacts x(b.size());
  Exacts r = b;
  Exacts p = b;
  while (iterations-- > 0 && dot(r, r, weights) > 0) {
    const Exacts image = op(p);
    const long double before = dot(r, r, weights);
    const long double alpha = before / dot(p, image, weights);
    x = combined(1, x, alpha, p);
    r = combined(1, r, -alpha, image);
    p = combined(1, r, dot(r, r, weights) / before, p);
  }
  return x;
}

}  // namespace tests::reference
