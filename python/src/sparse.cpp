// CsrMatrix, and matrices as operators.

#include "sparse.hpp"

#include <tenspace/linalg/matmul.hpp>
#include <tenspace/linalg/sparse_algebra.hpp>
#include <tenspace/operators/matrix.hpp>

namespace tenspace::python {

template <>
struct Words<Op> {
  static constexpr auto names = nb::detail::const_name("'none', 'transpose', 'conj_transpose'");
  static constexpr std::array values{Op::none, Op::transpose, Op::conj_transpose};
};

namespace {

using MatrixClass = nb::class_<CsrMatrix>;

/// Returns `make(values)` for the tensor of the chosen type and device, or else of its own.
template <class Make>
CsrMatrix matrix_of_values(const Operand& values, const std::optional<TypeName>& type,
                           const std::optional<DeviceName>& device, const Make& make) {
  const Array own = values.as_it_is();
  return with_types(type ? *type : floating_type_of(own), device ? *device : own.device,
                    [&]<class T, class Exec>(T, Backend<Exec>) {
                      return wrapped(make(values.tensor<T, Exec>()));
                    });
}

template <class Typed>
auto integers_like(const Operand& indices, const Typed& /*other*/) {
  return indices.tensor<Index, BackendOf<Typed>>();
}

CsrMatrix multiple_of(const CsrMatrix& a, std::complex<double> factor) {
  return dispatch(a, [&](const auto& A) { return as_entry<EntryOf<decltype(A)>>(factor) * A; });
}

void bind_entries(MatrixClass& matrix) {
  matrix
      .def_prop_ro(
          "shape",
          [](const CsrMatrix& a) {
            return tuple_of(dispatch(a, [](const auto& A) { return A.shape(); }));
          },
          "The rows and the columns.")
      .def_prop_ro(
          "nnz",
          [](const CsrMatrix& a) { return dispatch(a, [](const auto& A) { return A.nnz(); }); },
          "The number of stored entries.")
      .def_prop_ro(
          "dtype", [](const CsrMatrix& a) { return name_of(a.type); },
          "NumPy's name of the entry type.")
      .def_prop_ro(
          "device", [](const CsrMatrix& a) { return name_of(a.device); }, "'cpu' or 'cuda'.")
      .def_prop_ro(
          "values",
          [](const CsrMatrix& a) { return dispatch(a, [](const auto& A) { return A.values(); }); },
          "The stored entries, by row and then by column. Writing them changes the matrix.")
      .def_prop_ro(
          "row_starts",
          [](const CsrMatrix& a) {
            return dispatch(a, [](const auto& A) { return A.row_starts(); }).copied_to(a.device);
          },
          "A copy of where each row starts in `values`, and of their number.")
      .def_prop_ro(
          "column_indices",
          [](const CsrMatrix& a) {
            return dispatch(a, [](const auto& A) { return A.column_indices(); })
                .copied_to(a.device);
          },
          "A copy of the column of each stored entry.")
      .def("__repr__", [](const CsrMatrix& a) {
        return dispatch(a, [&](const auto& A) {
          return message("<CsrMatrix of ", name_of(a.type), " on ", name_of(a.device), ", shape ",
                         A.shape(), ", ", A.nnz(), " stored>");
        });
      });
  def(
      matrix, "with_values",
      [](const CsrMatrix& a, const Operand& values) {
        return dispatch(a, [&](const auto& A) { return A.with_values(values.tensor_like(A)); });
      },
      "values"_a, "A matrix with this pattern and a copy of other values.");
  def(
      matrix, "transpose",
      [](const CsrMatrix& a) { return dispatch(a, [](const auto& A) { return A.transpose(); }); },
      "The transpose, as a new matrix.");
  matrix.def_prop_ro(
      "T", [](nb::handle a) { return nb::typed<nb::object, CsrMatrix>(a.attr("transpose")()); },
      "`transpose()`.");
  def(
      matrix, "rows",
      [](const CsrMatrix& a, std::optional<Index> start, std::optional<Index> stop, Index step) {
        return dispatch(a, [&](const auto& A) { return A.rows({start, stop, step}); });
      },
      "start"_a, "stop"_a, "step"_a = 1, "A copy of a slice of the rows.");
  def(
      matrix, "diagonal",
      [](const CsrMatrix& a, Index offset) {
        return dispatch(a, [&](const auto& A) { return A.diagonal(offset); });
      },
      "offset"_a = 0, "A copy of the diagonal that lies `offset` above the main one.");
  def(
      matrix, "to_dense",
      [](const CsrMatrix& a) { return dispatch(a, [](const auto& A) { return A.to_dense(); }); },
      "All entries, in a new array.");
  def(
      matrix, "to",
      [](const CsrMatrix& a, const DeviceName& device) {
        return dispatch(a, [&](const auto& A) {
          return with_device(
              device, [&]<class Exec>(Backend<Exec>) { return wrapped(A.template to<Exec>()); });
        });
      },
      "device"_a, "A copy on a device.");
  def_in_python(matrix, "to_scipy", "tenspace._scipy", "matrix_to_scipy",
                "def to_scipy(self) -> typing.Any",
                "A copy as SciPy's `csr_array`, or on a GPU as CuPy's `csr_matrix`.");
}

void bind_sparse_algebra(MatrixClass& matrix) {
  const nb::is_operator op;
  matrix.attr("__array_ufunc__") = nb::none();
  def(
      matrix, "__add__",
      [](const CsrMatrix& a, const CsrMatrix& b) {
        return dispatch(a, [&](const auto& A) { return A + matrix_like(b, A); });
      },
      op);
  def(
      matrix, "__sub__",
      [](const CsrMatrix& a, const CsrMatrix& b) {
        return dispatch(a, [&](const auto& A) { return A - matrix_like(b, A); });
      },
      op);
  def(matrix, "__neg__", [](const CsrMatrix& a) { return multiple_of(a, -1); });
  for (const char* const name : {"__mul__", "__rmul__"})
    def(
        matrix, name,
        [](const CsrMatrix& a, std::complex<double> factor) { return multiple_of(a, factor); }, op);
  def(
      matrix, "__truediv__",
      [](const CsrMatrix& a, std::complex<double> divisor) {
        return multiple_of(a, reciprocal_of(divisor));
      },
      op);
  def(
      matrix, "__matmul__",
      [](const CsrMatrix& a, const CsrMatrix& b) {
        return dispatch(a, [&](const auto& A) { return matmul(A, matrix_like(b, A)); });
      },
      op);
  def(
      matrix, "__matmul__",
      [](const CsrMatrix& a, const Operand& x) {
        return dispatch(a,
                        [&](const auto& A) { return matmul(A, x.tensor_like(A, Use::argument)); });
      },
      op);
  def(
      matrix, "__rmatmul__",
      [](const CsrMatrix& a, const Operand& x) {
        return dispatch(a,
                        [&](const auto& A) { return matmul(x.tensor_like(A, Use::argument), A); });
      },
      op);
}

void bind_sparse_factories(nb::module_& m) {
  using Type = const std::optional<TypeName>&;
  using Place = const std::optional<DeviceName>&;
  const auto dtype = "dtype"_a = nb::none();
  const auto device = "device"_a = nb::none();
  def(
      m, "csr_from_triplets",
      [](const Extents& shape, const Operand& rows, const Operand& columns, const Operand& values,
         Type type, Place place) {
        return matrix_of_values(values, type, place, [&](const auto& v) {
          return csr_from_triplets(shape_of(shape), integers_like(rows, v),
                                   integers_like(columns, v), v);
        });
      },
      "shape"_a, "rows"_a, "columns"_a, "values"_a, nb::kw_only(), dtype, device,
      "The matrix with values[k] at (rows[k], columns[k]). Duplicates are summed.");
  def(
      m, "csr_from_arrays",
      [](const Extents& shape, const Operand& starts, const Operand& columns, const Operand& values,
         Type type, Place place) {
        return matrix_of_values(values, type, place, [&](const auto& v) {
          return csr_from_arrays(shape_of(shape), integers_like(starts, v),
                                 integers_like(columns, v), v);
        });
      },
      "shape"_a, "row_starts"_a, "columns"_a, "values"_a, nb::kw_only(), dtype, device,
      "A copy of the three arrays of a CSR matrix.");
  def(
      m, "csr_from_dense",
      [](const Operand& dense, Type type, Place place) {
        return matrix_of_values(dense, type, place,
                                [](const auto& v) { return csr_from_dense(v); });
      },
      "dense"_a, nb::kw_only(), dtype, device, "A copy of the entries of a matrix that are not 0.");
  def(
      m, "csr_from_diagonal",
      [](const Operand& values, Type type, Place place) {
        return matrix_of_values(values, type, place,
                                [](const auto& v) { return csr_from_diagonal(v); });
      },
      "values"_a, nb::kw_only(), dtype, device,
      "The square matrix with a copy of a vector on its diagonal.");
  def(
      m, "solve_triangular",
      [](const CsrMatrix& a, const Operand& b, bool lower, bool unit_diagonal, const Word<Op>& op) {
        return dispatch(a, [&](const auto& A) {
          return solve_triangular(A, b.tensor_like(A, Use::argument), {lower, unit_diagonal, op});
        });
      },
      "a"_a, "b"_a, nb::kw_only(), "lower"_a = false, "unit_diagonal"_a = false, "op"_a = "none",
      "Solves op(a) x = b by substitution, for one triangle of a sparse matrix.");
}

}  // namespace

Operator operator_of(const Matrix& matrix, const Space& domain, const Space& range,
                     std::optional<int> axis) {
  return dispatch(domain, [&](const auto& U) {
    const auto* const sparse = std::get_if<CsrMatrix>(&matrix);
    return sparse != nullptr ? matrix_operator(matrix_like(*sparse, U), U, range.like(U), {axis})
                             : matrix_operator(std::get<Operand>(matrix).tensor_like(U), U,
                                               range.like(U), {axis});
  });
}

void bind_sparse(nb::module_& m) {
  MatrixClass matrix(m, "CsrMatrix",
                     "A sparse matrix in compressed rows. The `csr_from_` functions make one.");
  bind_entries(matrix);
  bind_sparse_algebra(matrix);
  bind_sparse_factories(m);
}

}  // namespace tenspace::python
