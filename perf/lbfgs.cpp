// Counts the evaluations that L-BFGS needs to bring f down to 10⁻¹⁰ of its first value, on ten
// problems of Moré, Garbow and Hillstrom. lbfgs.py sets SciPy's counts beside them.

#include <cmath>
#include <complex>
#include <iostream>
#include <numbers>

#include <tenspace/tenspace.hpp>

namespace {

namespace ts = tenspace;

// Complex, since a tiny imaginary step gives a derivative to the last digit.
using Number = std::complex<double>;
using Point = std::vector<Number>;

/// The sum of the squares of its residuals, whose least is 0.
struct Problem {
  const char* name;
  std::vector<double> start;
  Point (*residuals)(const Point& x);
};

template <class F>
std::vector<double> tabulated(int count, const F& entry) {
  std::vector<double> values(count);
  for (int i = 0; i < count; ++i) values[i] = entry(i);
  return values;
}

Point rosenbrock(const Point& x) {
  Point r;
  for (std::size_t i = 0; i + 1 < x.size(); ++i)
    r.insert(r.end(), {10.0 * (x[i + 1] - x[i] * x[i]), 1.0 - x[i]});
  return r;
}

Point powell(const Point& x) {
  Point r;
  for (std::size_t i = 0; i < x.size(); i += 4) {
    const Number a = x[i + 1] - 2.0 * x[i + 2];
    const Number b = x[i] - x[i + 3];
    r.insert(r.end(), {x[i] + 10.0 * x[i + 1], std::sqrt(5.0) * (x[i + 2] - x[i + 3]), a * a,
                       std::sqrt(10.0) * b * b});
  }
  return r;
}

Point wood(const Point& x) {
  return {10.0 * (x[1] - x[0] * x[0]),
          1.0 - x[0],
          std::sqrt(90.0) * (x[3] - x[2] * x[2]),
          1.0 - x[2],
          std::sqrt(10.0) * (x[1] + x[3] - 2.0),
          (x[1] - x[3]) / std::sqrt(10.0)};
}

Point beale(const Point& x) {
  return {1.5 - x[0] * (1.0 - x[1]), 2.25 - x[0] * (1.0 - x[1] * x[1]),
          2.625 - x[0] * (1.0 - x[1] * x[1] * x[1])};
}

Point helical_valley(const Point& x) {
  const Number turn = std::atan(x[1] / x[0]) / (2 * std::numbers::pi) + (x[0].real() < 0 ? 0.5 : 0);
  return {10.0 * (x[2] - 10.0 * turn), 10.0 * (std::sqrt(x[0] * x[0] + x[1] * x[1]) - 1.0), x[2]};
}

Point brown(const Point& x) { return {x[0] - 1e6, x[1] - 2e-6, x[0] * x[1] - 2.0}; }

Point variably_dimensioned(const Point& x) {
  Point r;
  Number sum = 0;
  for (const Number& entry : x) {
    r.push_back(entry - 1.0);
    sum += static_cast<double>(r.size()) * r.back();
  }
  r.insert(r.end(), {sum, sum * sum});
  return r;
}

/// `residual(i, before, entry, after)` for each entry, with zeros beyond the ends.
template <class F>
Point tridiagonal(const Point& x, const F& residual) {
  Point r;
  for (std::size_t i = 0; i < x.size(); ++i) {
    r.push_back(residual(static_cast<double>(i), i > 0 ? x[i - 1] : Number(), x[i],
                         i + 1 < x.size() ? x[i + 1] : Number()));
  }
  return r;
}

Point broyden(const Point& x) {
  return tridiagonal(x, [](double /*i*/, Number before, Number entry, Number after) {
    return (3.0 - 2.0 * entry) * entry - before - 2.0 * after + 1.0;
  });
}

Point boundary_value(const Point& x) {
  const double h = 1 / static_cast<double>(x.size() + 1);
  return tridiagonal(x, [&](double i, Number before, Number entry, Number after) {
    const Number sum = entry + (i + 1) * h + 1.0;
    return 2.0 * entry - before - after + h * h * sum * sum * sum / 2.0;
  });
}

ts::Index evaluations(const Problem& problem) {
  const auto value_at = [&](const Point& x) {
    Number total = 0;
    for (const Number& residual : problem.residuals(x)) total += residual * residual;
    return total;
  };
  const auto point_of = [](const auto& x) {
    const std::vector<double> entries = x.to_vector();
    return Point(entries.begin(), entries.end());
  };
  const ts::TensorSpace<double> X({std::ssize(problem.start)});
  const auto x = X.element(ts::tensor<double>(X.shape(), problem.start));
  const double goal = 1e-10 * value_at(point_of(x)).real();
  ts::Index count = 0;
  ts::Index needed = 0;
  const auto f =
      ts::custom_functional(X, {.value =
                                    [&](const auto& at) {
                                      const double value = value_at(point_of(at)).real();
                                      ++count;
                                      if (needed == 0 && value <= goal) needed = count;
                                      return value;
                                    },
                                .partial_derivatives =
                                    [&](const auto& at, const auto& out) {
                                      const auto slope = [point = point_of(at), &value_at](int i) {
                                        Point stepped = point;
                                        stepped[i] += Number(0, 1e-100);
                                        return value_at(stepped).imag() * 1e100;
                                      };
                                      out.assign(ts::tensor<double>(
                                          X.shape(), tabulated(static_cast<int>(X.size()), slope)));
                                    }});
  ts::lbfgs(x, f, {.max_iterations = 10000},
            [&](const auto& /*x*/, const ts::Progress& /*progress*/) { return needed == 0; });
  return needed;
}

}  // namespace

int main() try {
  const ts::Runtime runtime;
  const auto zigzag = [](int i) { return i % 2 == 0 ? -1.2 : 1; };
  const std::vector<Problem> problems{
      {"rosenbrock_2", tabulated(2, zigzag), rosenbrock},
      {"rosenbrock_100", tabulated(100, zigzag), rosenbrock},
      {"powell_20", tabulated(20, [](int i) { return std::array{3, -1, 0, 1}[i % 4]; }), powell},
      {"wood", {-3, -1, -3, -1}, wood},
      {"beale", {1, 1}, beale},
      {"helical_valley", {-1, 0, 0}, helical_valley},
      {"brown", {1, 1}, brown},
      {"variably_dimensioned_10", tabulated(10, [](int i) { return 1 - (i + 1) / 10.0; }),
       variably_dimensioned},
      {"broyden_50", std::vector(50, -1.0), broyden},
      {"boundary_value_10", tabulated(10, [](int i) { return (i + 1) * (i - 10) / 121.0; }),
       boundary_value}};
  for (const Problem& problem : problems)
    std::cout << problem.name << ' ' << evaluations(problem) << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
