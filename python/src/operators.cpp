// The functions that make local operators, blocks and matrices, and users' own operators.

#include <tenspace/operators/operators.hpp>

#include "sparse.hpp"

namespace tenspace::python {

template <>
struct Words<Differencing> {
  static constexpr auto names =
      nb::detail::const_name("'forward', 'backward', 'central', 'staggered'");
  static constexpr std::array values{Differencing::forward, Differencing::backward,
                                     Differencing::central, Differencing::staggered};
};

template <>
struct Words<LaplacianBoundary> {
  static constexpr auto names = nb::detail::const_name("'padded', 'second_order', 'curvature'");
  static constexpr std::array values{LaplacianBoundary::padded, LaplacianBoundary::second_order,
                                     LaplacianBoundary::curvature};
};

namespace {

using OtherSpace = const std::optional<Space>&;
using Map = Callback<Operand(Element)>;

/// Binds `make(space, own..., options)`, with the keywords that all differences take.
template <class... Own, class Make, class... Extra>
void def_difference(nb::module_& m, const char* name, const char* doc, const Make& make,
                    const Extra&... extra) {
  def(
      m, name,
      [make](const Space& X, Own... own, const Word<Differencing>& method, const Word<Pad>& pad,
             double pad_value, const Numbers& weights) {
        const DifferenceOptions options{method, pad, pad_value, listed(weights)};
        return dispatch(X, [&](const auto& U) { return make(U, own..., options); });
      },
      "space"_a, extra..., nb::kw_only(), "method"_a = "forward", "pad"_a = "constant",
      "pad_value"_a = 0, "channel_weights"_a = nb::none(), doc);
}

void bind_differences(nb::module_& m) {
  def_difference<int>(
      m, "partial_derivative", "The finite difference along an axis.",
      [](const auto& U, int axis, const auto& options) {
        return partial_derivative(U, axis, options);
      },
      "axis"_a);
  def_difference<OtherSpace>(
      m, "gradient", "The finite differences along every axis, into a power space.",
      [](const auto& U, OtherSpace range, const auto& options) {
        return range ? gradient(U, range->like(U), options) : gradient(U, options);
      },
      "range"_a = nb::none());
  def_difference<OtherSpace>(
      m, "divergence",
      "The sum of the differences of a vector field. For minus the adjoint of a gradient, take its "
      "`H`.",
      [](const auto& V, OtherSpace range, const auto& options) {
        return range ? divergence(V, range->like(V), options) : divergence(V, options);
      },
      "range"_a = nb::none());
  def_difference<>(
      m, "symmetrized_gradient",
      "The strain of a vector field: the diagonal, and then the entries above it.",
      [](const auto& V, const auto& options) { return symmetrized_gradient(V, options); });
  def(
      m, "laplacian",
      [](const Space& X, const Word<Pad>& pad, double pad_value,
         const Word<LaplacianBoundary>& boundary) {
        return dispatch(X, [&](const auto& U) {
          return laplacian(U, LaplacianOptions{pad, pad_value, boundary});
        });
      },
      "space"_a, nb::kw_only(), "pad"_a = "constant", "pad_value"_a = 0, "boundary"_a = "padded",
      "The sum of the second differences along the axes.");
  def(
      m, "stencil_operator",
      [](const Space& X, const std::map<Extents, Operand>& terms, const Word<Pad>& pad) {
        return dispatch(X, [&]<class T, class Exec>(const TensorSpace<T, Exec>& U) {
          std::vector<StencilTerm<T, Exec>> all;
          for (const auto& [shifts, c] : terms) {
            std::vector<int> offset;
            for (const Index shift : listed(shifts))
              offset.push_back(detail::number_as<int>("stencil_operator", shift));
            c.number() ? all.emplace_back(offset, as_entry<T>(*c.number()))
                       : all.emplace_back(offset, c.tensor_like(U));
          }
          return stencil_operator(U, all, {pad});
        });
      },
      "space"_a, "terms"_a, nb::kw_only(), "pad"_a = "constant",
      "x -> the sum of c[i] x[i + offset], as in `{(0, 1): c, (0, 0): -1}`. Each c is a number or "
      "an array.");
}

void bind_diagonals(nb::module_& m) {
  def(
      m, "identity", [](const Space& X) { return Operator{detail::scaling_by(X.handle, 1)}; },
      "space"_a, "x -> x.");
  def(
      m, "scaling",
      [](const Space& X, std::complex<double> factor) {
        return Operator{detail::scaling_by(X.handle, coefficient_for(X->type, factor))};
      },
      "space"_a, "factor"_a, "x -> factor x.");
  def(
      m, "zero_operator",
      [](const Space& domain, const Space& range) {
        require_alike(domain, range);
        return Operator{detail::zero_between(domain.handle, range.handle)};
      },
      "domain"_a, "range"_a, "x -> 0.");
  def(
      m, "multiplication",
      [](const Space& X, const Operand& factors) {
        return dispatch(X,
                        [&](const auto& U) { return multiplication(U, factors.tensor_like(U)); });
      },
      "space"_a, "factors"_a,
      "x -> factors x. They broadcast, and are shared. With one more axis in front, the range is "
      "that power of the space.");
  def(
      m, "multiplication",
      [](const Element& factors) {
        return Operator{detail::multiplication_by(factors.space.handle, factors.values)};
      },
      "factors"_a, "x -> factors x, in the factors' own space.");
  def(
      m, "real_part",
      [](const Space& X) { return dispatch(X, [](const auto& U) { return real_part(U); }); },
      "space"_a, "z -> Re z.");
  def(
      m, "imag_part",
      [](const Space& X) { return dispatch(X, [](const auto& U) { return imag_part(U); }); },
      "space"_a, "z -> Im z.");
  def(
      m, "complex_embedding",
      [](const Space& X) {
        return dispatch(X, [](const auto& U) { return complex_embedding(U); });
      },
      "space"_a, "x -> x + 0i.");
  def(
      m, "pointwise_inner",
      [](const Element& field, const Numbers& weights) {
        return dispatch(field,
                        [&](const auto& g) { return pointwise_inner(g, {listed(weights)}); });
      },
      "field"_a, nb::kw_only(), "weights"_a = nb::none(),
      "v -> the weighted sum of v_j conj(field_j) at each point.");
  def(
      m, "pointwise_sum",
      [](const Space& X, const Numbers& weights) {
        return dispatch(X, [&](const auto& V) { return pointwise_sum(V, {listed(weights)}); });
      },
      "space"_a, nb::kw_only(), "weights"_a = nb::none(),
      "v -> the weighted sum of its components at each point.");
}

using Rows = std::vector<std::vector<std::optional<Operator>>>;

/// The product of one side of a block in each row or column.
Space side_of(const std::vector<detail::Block>& blocks, Index detail::Block::* place, Index count,
              Space (Operator::*side)() const) {
  std::vector<Space> spaces;
  for (Index k = 0; k < count; ++k) {
    const auto found = std::ranges::find(blocks, k, place);
    if (found == blocks.end())
      detail::refuse(Call::name(),
                     "a row or a column has no block, so give the domain and the range");
    spaces.push_back((Operator{found->op}.*side)());
  }
  return product_of(spaces);
}

Operator blocks_of(const Rows& rows, OtherSpace domain, OtherSpace range) {
  std::vector<std::size_t> lengths;
  std::vector<detail::Block> blocks;
  for (Index i = 0; i < std::ssize(rows); ++i) {
    lengths.push_back(rows[i].size());
    for (Index j = 0; j < std::ssize(rows[i]); ++j) {
      if (const auto& op = rows[i][j]) blocks.push_back({i, j, op->node});
    }
  }
  detail::require_rectangle(lengths);
  const Index height = std::ssize(rows);
  const Index width = std::ssize(rows[0]);
  const Space from =
      domain ? *domain : side_of(blocks, &detail::Block::column, width, &Operator::domain);
  const Space to = range ? *range : side_of(blocks, &detail::Block::row, height, &Operator::range);
  require_alike(from, to);
  const bool takes_all =
      width == 1 && (blocks.empty() || blocks[0].op->domain->equals(*from.handle));
  const bool fills_all = height == 1 && (blocks.empty() || blocks[0].op->range->equals(*to.handle));
  return {
      detail::matrix_of({from.handle, width, !takes_all}, {to.handle, height, !fills_all}, blocks)};
}

void bind_blocks(nb::module_& m) {
  using List = const std::vector<Operator>&;
  def(
      m, "block_operator",
      [](const Rows& rows, OtherSpace domain, OtherSpace range) {
        return blocks_of(rows, domain, range);
      },
      "rows"_a, nb::kw_only(), "domain"_a = nb::none(), "range"_a = nb::none(),
      "y_i = the sum of A_ij(x_j), where None stands for 0. By default the spaces are unweighted "
      "products.");
  def(
      m, "block_column",
      [](List operators) {
        Rows rows;
        for (const Operator& op : operators) rows.push_back({op});
        return blocks_of(
            rows, operators.empty() ? std::nullopt : std::optional(operators[0].domain()), {});
      },
      "operators"_a, "x -> (A_0(x), A_1(x), ...).");
  def(
      m, "block_row",
      [](List operators) {
        return blocks_of({{operators.begin(), operators.end()}}, {},
                         operators.empty() ? std::nullopt : std::optional(operators[0].range()));
      },
      "operators"_a, "(x_0, x_1, ...) -> the sum of A_j(x_j).");
  def(
      m, "block_diagonal",
      [](List operators) {
        Rows rows;
        for (std::size_t k = 0; k < operators.size(); ++k)
          rows.emplace_back(operators.size())[k] = operators[k];
        return blocks_of(rows, {}, {});
      },
      "operators"_a, "(x_0, x_1, ...) -> (A_0(x_0), A_1(x_1), ...).");
  def(
      m, "component_projection",
      [](const Space& X, Index index) {
        return dispatch(X, [&](const auto& V) { return component_projection(V, index); });
      },
      "product"_a, "index"_a, "x -> one of its parts.");
  def(
      m, "entrywise_product",
      [](const Operator& A, const Operator& B) {
        return Operator{detail::entrywise_product_of(A.node, B.node)};
      },
      "a"_a, "b"_a, "x -> A(x) B(x), entry by entry.");
  def(
      m, "with_inverse",
      [](const Operator& A, const Operator& inverse) {
        return Operator{detail::with_inverse_of(A.node, inverse.node), A.formula};
      },
      "op"_a, "inverse"_a, "A copy of an operator whose `inverse()` is that one.");
}

void bind_matrices(nb::module_& m) {
  def(
      m, "matrix_operator",
      [](const Matrix& matrix, const Space& domain, const Space& range, std::optional<int> axis) {
        return operator_of(matrix, domain, range, axis);
      },
      "matrix"_a, "domain"_a, "range"_a, nb::kw_only(), "axis"_a = nb::none(),
      "x -> M x, on all entries as one vector or along an axis. The matrix is shared.");
  def(
      m, "right_multiplication",
      [](const Operand& matrix, const Space& domain, OtherSpace range) {
        return dispatch(domain, [&](const auto& U) {
          const auto A = matrix.tensor_like(U);
          return range ? right_multiplication(A, U, range->like(U)) : right_multiplication(A, U);
        });
      },
      "matrix"_a, "domain"_a, "range"_a = nb::none(), "X -> X A, on the last two axes.");
  def(
      m, "sampling",
      [](const Space& domain, const Operand& positions, OtherSpace range) {
        return dispatch(domain, [&](const auto& U) {
          const auto places = positions.indices_like(U);
          return range ? sampling(U, range->like(U), places) : sampling(U, places);
        });
      },
      "domain"_a, "positions"_a, nb::kw_only(), "range"_a = nb::none(),
      "x -> its entries at these row-major positions, which may repeat.");
  def(
      m, "indexed_multiplication",
      [](const Operand& matrices, const Operand& columns, const Space& domain, OtherSpace range) {
        return dispatch(domain, [&](const auto& U) {
          const auto B = matrices.tensor_like(U);
          const auto places = columns.indices_like(U);
          return range ? indexed_multiplication(B, places, U, range->like(U))
                       : indexed_multiplication(B, places, U);
        });
      },
      "matrices"_a, "columns"_a, "domain"_a, "range"_a = nb::none(),
      "x -> y, with y[j, i, m] = minus the sum over l of matrices[j, m, l] x[i, columns[j, l]].");
}

void bind_users_operators(nb::module_& m) {
  def(
      m, "linear_operator",
      [](const Space& domain, const Space& range, const Map& forward,
         const std::optional<Map>& conj_transpose) {
        require_alike(domain, range);
        detail::OperatorFunctions functions{.forward = map_by(forward, domain, range),
                                            .is_linear = true};
        if (conj_transpose) functions.conj_transpose = map_by(*conj_transpose, range, domain);
        return Operator{detail::operator_from(domain.handle, range.handle, functions), Call::name(),
                        given_among(std::optional(forward), conj_transpose)};
      },
      "domain"_a, "range"_a, "forward"_a, "conj_transpose"_a = nb::none(),
      "A linear operator from functions that return M x and the unweighted M^H y.\n\n"
      "The library applies the spaces' weights, which makes the adjoint exact.");
  def(
      m, "nonlinear_operator",
      [](const Space& domain, const Space& range, const Map& forward,
         const std::optional<Callback<Operator(Element)>>& derivative) {
        require_alike(domain, range);
        detail::OperatorFunctions functions{map_by(forward, domain, range)};
        if (derivative) {
          functions.derivative = [function = *derivative](const ErasedElement& x) {
            const Element point = lent(x.copy());  // which the result may keep
            const WithGil gil;
            const nb::object result = function(point);
            if (!nb::isinstance<Operator>(result))
              refuse_type("your derivative must return an Operator");
            withdraw_claims(result);
            return nb::cast<const Operator&>(result).node;
          };
        }
        return Operator{detail::operator_from(domain.handle, range.handle, functions), Call::name(),
                        given_among(std::optional(forward), derivative)};
      },
      "domain"_a, "range"_a, "forward"_a, "derivative"_a = nb::none(),
      "An operator from a function that returns A(x), and one that returns its derivative as a "
      "linear Operator.");
}

}  // namespace

void bind_operators(nb::module_& m) {
  bind_differences(m);
  bind_diagonals(m);
  bind_blocks(m);
  bind_matrices(m);
  bind_users_operators(m);
}

}  // namespace tenspace::python
