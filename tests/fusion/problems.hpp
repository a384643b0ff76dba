#pragma once

// A table of local problems. Each piece is built twice: by the library, and by the reference.

#include "fusion/reference.hpp"

namespace tests {

template <class Fixture>
class Problems {
  using T = typename Fixture::T;
  using Exec = typename Fixture::Exec;
  using Space = typename Fixture::Space;
  using Matrix = reference::Matrix;
  using Differencing = ts::Differencing;

 public:
  struct Op {
    ts::Operator<T, Exec> own;
    Matrix matrix;

    Op adjoint() const {
      return {own.adjoint(), matrix.adjoint(weights_of(own.domain()), weights_of(own.range()))};
    }
    Op operator*(const Op& other) const { return {own * other.own, matrix * other.matrix}; }

    Op plus(const T& factor, const Op& other) const {
      Matrix sum = matrix;
      sum.add(other.matrix, exact(factor));
      return {own + factor * other.own, sum};
    }
  };

  struct Fn {
    ts::Functional<T, Exec> own;
    reference::Prox prox;

    Fn times(double factor) const { return {factor * own, reference::multiple(factor, prox)}; }
    Fn conjugate() const { return {own.conjugate(), reference::conjugate(prox)}; }
  };

  struct Problem {
    std::string name;
    Fn f;
    std::vector<std::pair<Fn, Op>> terms;
  };

  /// The data and the solutions have about the size `unit`.
  Problems(Fixture& test, const ts::Shape& shape, double unit = 1)
      : test_(test),
        unit_(unit),
        rank_(shape.rank()),
        grid_(ts::uniform_grid<T, Exec>(std::vector<double>(rank_, 0), corner_of(shape), shape)) {}

  static reference::Weights weights_of(const Space& space) {
    const auto weights = space.weights().to_vector();
    return {weights.begin(), weights.end()};
  }

  ts::Element<T, Exec> data_in(const Space& space) {
    const auto values = test_.random_in(space);
    ts::lincomb(unit_, values, 0, values, values);
    return values;
  }

  /// Total variation, with each method and boundary rule.
  std::vector<Problem> of_every_boundary() {
    std::vector<Problem> all;
    for (const auto method : {Differencing::forward, Differencing::backward, Differencing::central,
                              Differencing::staggered}) {
      for (const Pad pad :
           {Pad::constant, Pad::symmetric, Pad::periodic, Pad::reflect, Pad::order1, Pad::order2,
            Pad::order0_adjoint, Pad::order1_adjoint, Pad::order2_adjoint}) {
        const bool is_simple =
            pad == Pad::constant || pad == Pad::symmetric || pad == Pad::periodic;
        if (!is_simple &&
            (method == Differencing::staggered || std::ranges::min(grid_.shape()) < 3))
          continue;
        const std::string name = "method " + std::to_string(static_cast<int>(method)) + ", pad " +
                                 std::to_string(static_cast<int>(pad));
        all.push_back({name, fit(grid_), {variation(gradient(grid_, pad, method))}});
      }
    }
    return all;
  }

  std::vector<Problem> of_every_kind() {
    const Space& U = grid_;
    const Op G = gradient(U);
    const Space V = G.own.range();
    const Space C = test_.uneven(ts::power_space(U, 3));
    const Space W = test_.uneven(U);
    const Space many = ts::power_space(U, 17);
    const Op laplacian = G.adjoint() * G;
    std::vector<Problem> all{
        {"a second term", sparsity(U), {{fit(U), identity(U)}, variation(G)}},
        {"a mask", zero(U), {{fit(U), multiplication(U)}, variation(G)}},
        {"array weights", fit(W), {variation(gradient(W))}},
        {"channels", fit(C), {variation(gradient(C))}},
        {"coupled channels", fit(C), {variation(gradient(C), 2)}},
        {"many coupled channels", fit(many), {variation(gradient(many), 2)}},
        {"Huber's function", fit(U), {{huber(V, 1, 0.3), G}}},
        {"a ball",
         sparsity(U).conjugate(),
         {{fit(U), laplacian.plus(Fixture::number(0.5, 0.25), multiplication(U))}}},
        {"a blur", zero(U), {{fit(U), blur(Pad::constant)}, variation(G)}},
        {"a mirrored blur", sparsity(U), {{fit(U), blur(Pad::symmetric)}, variation(G)}},
        {"a periodic blur", zero(U), {{fit(U), blur(Pad::periodic)}, variation(G)}},
        {"a varying stencil", fit(W), {{sparsity(W), stencil(W, Pad::reflect)}}},
        generalised_variation()};
    if constexpr (!ts::is_complex<T>) {
      all.push_back({"a box", box(U), {{fit(U), identity(U)}, variation(G)}});
      all.push_back({"counts", box(U), {{poisson(U), blur(Pad::edge)}, variation(G)}});
    }
    return all;
  }

 private:
  static std::vector<double> corner_of(const ts::Shape& shape) {
    std::vector<double> corner;
    for (const Index extent : shape)
      corner.push_back(static_cast<double>(extent) *
                       (1 + 0.25 * static_cast<double>(corner.size())));
    return corner;
  }

  static Op identity(const Space& space) {
    return {ts::identity(space), Matrix::identity(space.size())};
  }

  Op multiplication(const Space& space) {
    const auto factors = test_.random_in(space);
    return {ts::multiplication(factors), Matrix::diagonal(values_of(factors))};
  }

  Matrix derivative(const Space& space, int axis, Pad pad, Differencing method) const {
    return Matrix::difference(space.shape(), rank_, space.rank() - rank_ + axis,
                              grid_.cell_side(axis), method, pad);
  }

  Op gradient(const Space& space, Pad pad = Pad::symmetric,
              Differencing method = Differencing::forward) const {
    Matrix stacked(rank_ * space.size(), space.size());
    for (int axis = 0; axis < rank_; ++axis)
      stacked.add(derivative(space, axis, pad, method), 1, axis * space.size());
    return {ts::gradient(space, {method, pad}), stacked};
  }

  Op blur(Pad pad) {
    Matrix all = Matrix::identity(grid_.size());
    std::vector<ts::Tensor<const T, Exec>> kernels;
    for (int axis = 0; axis < rank_; ++axis) {
      kernels.push_back(ts::eval(ts::absolute(test_.random(5 - axis)) * Fixture::number(0.3, 0.1)));
      Matrix line(grid_.size(), grid_.size());
      int offset = static_cast<int>(kernels.back().size()) / 2;
      for (const Exact& weight : values_of(kernels.back()))
        line.add(Matrix::shift(grid_.shape(), axis, offset--, pad), weight);
      all = line * all;
    }
    return {ts::separable_convolution(grid_, kernels, {pad}), all};
  }

  Op stencil(const Space& space, Pad pad) {
    Matrix matrix(space.size(), space.size());
    std::vector<ts::StencilTerm<T, Exec>> terms;
    for (const int reach : {0, 1, -2, 8}) {
      std::vector<int> offset(rank_, reach == 8 ? -1 : reach);
      offset.back() = reach;
      Matrix shift = Matrix::identity(space.size());
      for (int axis = 0; axis < rank_; ++axis)
        shift = Matrix::shift(space.shape(), axis, offset[axis], pad) * shift;
      const auto varying = test_.random_in(space);
      const T constant = Fixture::number(0.5, -0.25);
      terms.insert(terms.end(), {{offset, varying}, {offset, constant}});
      matrix.add(Matrix::diagonal(values_of(varying)) * shift);
      matrix.add(shift, exact(constant));
    }
    return {ts::stencil_operator(space, terms, {pad}), matrix};
  }

  static Fn zero(const Space& space) {
    return {ts::zero_functional(space), [](long double /*step*/, const Exacts& x) { return x; }};
  }

  Fn fit(const Space& space) {
    const auto data = data_in(space);
    const auto half_square = reference::each_entry(
        [](long double step, Exact x, std::size_t /*k*/) { return x / (1 + step); });
    return {0.5 * ts::l2_squared(space).translated(data),
            reference::translated(half_square, values_of(data))};
  }

  Fn sparsity(const Space& space) const {
    return Fn{ts::l1(space), reference::huber({1}, 0)}.times(0.2 * unit_);
  }

  Fn huber(const Space& space, int axes, double gamma) const {
    const Space point = axes == 1 ? space.part(0) : space.part(0).part(0);
    const auto all = weights_of(space);
    reference::Weights components;
    for (Index k = 0; k < space.size(); k += point.size())
      components.push_back(all[k] / weights_of(point)[0]);
    const auto own = gamma > 0 ? ts::group_huber(space, gamma * unit_)
                               : ts::group_l1(space, {.component_axes = axes});
    return Fn{own, reference::huber(components, gamma * unit_)}.times(0.1 * unit_);
  }

  std::pair<Fn, Op> variation(const Op& op, int axes = 1) const {
    return {huber(op.own.range(), axes, 0), op};
  }

  Fn box(const Space& space) {
    const auto upper = ts::eval(ts::absolute(data_in(space)));
    return {ts::box(space, 0, upper),
            reference::each_entry(
                [bounds = values_of(upper)](long double /*step*/, Exact x, std::size_t k) {
                  return std::clamp(x.real(), 0.0L, bounds[k].real());
                })};
  }

  Fn poisson(const Space& space) {
    const auto counts = ts::eval(ts::absolute(data_in(space)));
    const auto root = [g = values_of(counts)](long double step, Exact x, std::size_t k) {
      const long double half = (x.real() - step) / 2;
      return half + std::sqrt(half * half + step * g[k].real());
    };
    return Fn{ts::kullback_leibler(space, counts), reference::each_entry(root)}.times(unit_);
  }

  Problem generalised_variation() {
    const Op G = gradient(grid_);
    const Space V = G.own.range();
    const Space P = ts::product_space({grid_, V});
    const Index n = grid_.size();
    Op u{ts::component_projection(P, 0), Matrix(n, P.size())};
    Op v{ts::component_projection(P, 1), Matrix(V.size(), P.size())};
    u.matrix.add(Matrix::identity(n));
    v.matrix.add(Matrix::identity(V.size()), 1, 0, n);

    const auto symmetrized = ts::symmetrized_gradient(V, {Differencing::backward});
    Op E{symmetrized, Matrix(symmetrized.range().size(), V.size())};
    for (int i = 0, off_diagonal = rank_; i < rank_; ++i) {
      for (int j = i; j < rank_; ++j) {
        const Index row = n * (i == j ? i : off_diagonal++);
        E.matrix.add(derivative(grid_, i, Pad::constant, Differencing::backward), 0.5, row, j * n);
        E.matrix.add(derivative(grid_, j, Pad::constant, Differencing::backward), 0.5, row, i * n);
      }
    }

    const Fn first = fit(grid_);
    const auto of_first = [n, prox = first.prox](long double step, Exacts x) {
      std::ranges::copy(prox(step, Exacts(x.begin(), x.begin() + n)), x.begin());
      return x;
    };
    return {"TGV",
            {ts::separable_sum(first.own, ts::zero_functional(V)), of_first},
            {variation((G * u).plus(T(-1), v)), variation(E * v)}};
  }

  Fixture& test_;
  double unit_;
  int rank_;
  Space grid_;
};

}  // namespace tests
