// Its incomplete factorisations are marked as deprecated, and have no successor.
#define DISABLE_CUSPARSE_DEPRECATED
#include <cusparse.h>

#include "libraries.hpp"
#include "linalg/vendor_sparse.hpp"

namespace tenspace::detail {
namespace gpu {
namespace {

void check(cusparseStatus_t status, const char* routine) {
  if (status == CUSPARSE_STATUS_SUCCESS) return;
  fail("cuSPARSE", routine, cusparseGetErrorString(status), status == CUSPARSE_STATUS_ALLOC_FAILED);
}

/// An RAII owner of the object that `create(&object, arguments...)` makes.
template <class Object, class... Parameters, class Destroy, class... Arguments>
auto made(cusparseStatus_t (*create)(Object**, Parameters...), Destroy* destroy,
          Arguments... arguments) {
  Object* object = nullptr;
  check(create(&object, arguments...), "making a handle or a descriptor");
  return std::unique_ptr<Object, Destroy*>(object, destroy);
}

struct SparseHandle {
  explicit SparseHandle(const CudaQueue& queue) {
    check(cusparseSetStream(handle.get(), queue.exec().cuda_stream()), "cusparseSetStream");
  }

  std::shared_ptr<cusparseContext> handle = made(cusparseCreate, cusparseDestroy);
};

template <class T>
constexpr cudaDataType data_type() {
  constexpr bool is_double = std::same_as<real_t<T>, double>;
  if (is_complex<T>) return is_double ? CUDA_C_64F : CUDA_C_32F;
  return is_double ? CUDA_R_64F : CUDA_R_32F;
}

/// cuSPARSE has no conjugate transpose for real types.
template <class T>
cusparseOperation_t sparse_operation(Op op) {
  if (op == Op::none) return CUSPARSE_OPERATION_NON_TRANSPOSE;
  return is_complex<T> && op == Op::conj_transpose ? CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE
                                                   : CUSPARSE_OPERATION_TRANSPOSE;
}

struct DenseLayout {
  cusparseOrder_t order;
  Index pitch;
};

template <class T>
DenseLayout dense_layout(const DenseBlock<T>& block) {
  const Index column_pitch = block.columns == 1 ? block.rows : block.column_stride;
  if ((block.rows == 1 || block.row_stride == 1) && column_pitch >= block.rows) {
    return {CUSPARSE_ORDER_COL, column_pitch};
  }
  return {CUSPARSE_ORDER_ROW, block.rows == 1 ? block.columns : block.row_stride};
}

/// Asks `size` for the workspace, and then runs `routine` with the same arguments.
template <class Size, class Routine, class... Arguments>
void with_buffer(const char* name, Size* size, Routine* routine, Arguments... arguments) {
  std::size_t bytes = 0;
  check(size(arguments..., &bytes), name);
  const Scratch buffer(bytes);
  check(routine(arguments..., buffer.data()), name);
}

template <class T>
void multiply_sparse(const SparseProduct<T>& p) {
  constexpr cudaDataType type = data_type<T>();
  const auto sparse = own_handle<SparseHandle>();
  const auto w = made(cusparseCreateConstCsr, cusparseDestroySpMat, p.w.rows, p.columns, p.w.nnz,
                      p.w.row_starts, p.w.columns, p.w.values, CUSPARSE_INDEX_32I,
                      CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, type);
  const DenseLayout of_x = dense_layout(p.x);
  const DenseLayout of_y = dense_layout(p.y);
  if (p.y.columns == 1 && of_x.order == CUSPARSE_ORDER_COL && of_y.order == CUSPARSE_ORDER_COL) {
    const auto x = made(cusparseCreateConstDnVec, cusparseDestroyDnVec, p.x.rows, p.x.data, type);
    const auto y = made(cusparseCreateDnVec, cusparseDestroyDnVec, p.y.rows, p.y.data, type);
    return with_buffer("SpMV", cusparseSpMV_bufferSize, cusparseSpMV, sparse->handle.get(),
                       sparse_operation<T>(p.op), &p.alpha, w.get(), x.get(), &p.beta, y.get(),
                       type, CUSPARSE_SPMV_ALG_DEFAULT);
  }
  // Both are described in the order of `y`, in which the other order is a transpose.
  const bool is_crossed = of_x.order != of_y.order;
  const auto x =
      made(cusparseCreateConstDnMat, cusparseDestroyDnMat, is_crossed ? p.x.columns : p.x.rows,
           is_crossed ? p.x.rows : p.x.columns, of_x.pitch, p.x.data, type, of_y.order);
  const auto y = made(cusparseCreateDnMat, cusparseDestroyDnMat, p.y.rows, p.y.columns, of_y.pitch,
                      p.y.data, type, of_y.order);
  with_buffer("SpMM", cusparseSpMM_bufferSize, cusparseSpMM, sparse->handle.get(),
              sparse_operation<T>(p.op), sparse_operation<T>(is_crossed ? Op::transpose : Op::none),
              &p.alpha, w.get(), x.get(), &p.beta, y.get(), type, CUSPARSE_SPMM_ALG_DEFAULT);
}

template <class T>
void factor_incompletely(const CsrMatrix<T, Kokkos::Cuda>& matrix) {
  const CsrArrays<T> a = arrays_of<T>(matrix);
  const auto sparse = own_handle<SparseHandle>();
  const auto general = made(cusparseCreateMatDescr, cusparseDestroyMatDescr);
  const auto info = made(cusparseCreateCsrilu02Info, cusparseDestroyCsrilu02Info);
  const auto run = [&](auto* routine, auto... rest) {
    check(routine(sparse->handle.get(), static_cast<int>(a.rows), static_cast<int>(a.nnz),
                  general.get(), native(a.values), a.row_starts, a.columns, info.get(), rest...),
          "csrilu02");
  };
  int bytes = 0;
  run(routine_for<T>(cusparseScsrilu02_bufferSize, cusparseDcsrilu02_bufferSize,
                     cusparseCcsrilu02_bufferSize, cusparseZcsrilu02_bufferSize),
      &bytes);
  const Scratch buffer(bytes);
  run(routine_for<T>(cusparseScsrilu02_analysis, cusparseDcsrilu02_analysis,
                     cusparseCcsrilu02_analysis, cusparseZcsrilu02_analysis),
      CUSPARSE_SOLVE_POLICY_USE_LEVEL, buffer.data());
  run(routine_for<T>(cusparseScsrilu02, cusparseDcsrilu02, cusparseCcsrilu02, cusparseZcsrilu02),
      CUSPARSE_SOLVE_POLICY_USE_LEVEL, buffer.data());
  current_queue_state<Kokkos::Cuda>().wait();  // before `info` goes
}

/// cuSPARSE's analysis of a triangle, and the memory that it refers to.
template <class T>
class TriangularPlan {
 public:
  TriangularPlan(const CsrMatrix<T, Kokkos::Cuda>& matrix, bool is_lower, bool has_unit_diagonal)
      : matrix_(matrix) {
    const CsrArrays<T> a = arrays_of<T>(matrix);
    triangle_ = made(cusparseCreateCsr, cusparseDestroySpMat, a.rows, a.rows, a.nnz,
                     const_cast<std::int32_t*>(a.row_starts), const_cast<std::int32_t*>(a.columns),
                     a.values, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
                     data_type<T>());
    set(CUSPARSE_SPMAT_FILL_MODE, is_lower ? CUSPARSE_FILL_MODE_LOWER : CUSPARSE_FILL_MODE_UPPER);
    set(CUSPARSE_SPMAT_DIAG_TYPE,
        has_unit_diagonal ? CUSPARSE_DIAG_TYPE_UNIT : CUSPARSE_DIAG_TYPE_NON_UNIT);
    const Scratch<T> vectors(2 * a.rows);
    std::size_t bytes = 0;
    run(cusparseSpSV_bufferSize, vectors.data(), vectors.data() + a.rows, &bytes);
    buffer_ = allocate<Kokkos::Cuda>(bytes, 1);
    acquire<Kokkos::Cuda>(buffer_, Access::write);
    run(cusparseSpSV_analysis, vectors.data(), vectors.data() + a.rows, buffer_.data);
  }

  void solve(const T* b, T* x) const {
    arrays_of<const T>(matrix_);
    acquire<Kokkos::Cuda>(buffer_, Access::write);
    run(cusparseSpSV_solve, b, x);
  }

 private:
  template <class Value>
  void set(cusparseSpMatAttribute_t attribute, Value value) {
    check(cusparseSpMatSetAttribute(triangle_.get(), attribute, &value, sizeof value), "SpSV");
  }

  template <class Routine, class... Rest>
  void run(Routine* routine, const T* b, T* x, Rest... rest) const {
    constexpr cudaDataType type = data_type<T>();
    alignas(sizeof(T)) const T one = 1;
    const Index size = matrix_.shape()[0];
    const auto from = made(cusparseCreateConstDnVec, cusparseDestroyDnVec, size, b, type);
    const auto to = made(cusparseCreateDnVec, cusparseDestroyDnVec, size, x, type);
    check(routine(own_handle<SparseHandle>()->handle.get(), CUSPARSE_OPERATION_NON_TRANSPOSE, &one,
                  triangle_.get(), from.get(), to.get(), type, CUSPARSE_SPSV_ALG_DEFAULT,
                  analysis_.get(), rest...),
          "SpSV");
  }

  CsrMatrix<T, Kokkos::Cuda> matrix_;
  RawTensor buffer_;
  std::shared_ptr<cusparseSpMatDescr> triangle_;
  std::shared_ptr<cusparseSpSVDescr> analysis_ =
      made(cusparseSpSV_createDescr, cusparseSpSV_destroyDescr);
};

/// The columns become an axis of a launch grid, which has at most 65535 blocks.
constexpr Index most_columns_in_a_call = 65535;

}  // namespace
}  // namespace gpu

template <class T, class Exec>
void VendorSparse<T, Exec>::multiply(const SparseProduct<T>& product) {
  for (Index first = 0; first < product.y.columns; first += gpu::most_columns_in_a_call) {
    SparseProduct<T> part = product;
    part.x.data = &product.x(0, first);
    part.y.data = &product.y(0, first);
    part.x.columns = part.y.columns =
        std::min(gpu::most_columns_in_a_call, product.y.columns - first);
    gpu::multiply_sparse(part);
  }
}

template <class T, class Exec>
void VendorSparse<T, Exec>::factor_ilu0(const CsrMatrix<T, Exec>& matrix) {
  gpu::factor_incompletely(matrix);
}

template <class T, class Exec>
auto VendorSparse<T, Exec>::plan_substitution(const CsrMatrix<T, Exec>& matrix, bool is_lower,
                                              bool has_unit_diagonal) -> Substitution {
  const auto plan =
      std::make_shared<const gpu::TriangularPlan<T>>(matrix, is_lower, has_unit_diagonal);
  return [plan](const T* b, T* x) { plan->solve(b, x); };
}

#define TENSPACE_INSTANTIATE(T, Exec) template struct VendorSparse<T, Exec>;
#define TENSPACE_OWN_BACKENDS(X) X(Kokkos::Cuda)
#include "core/instantiate_for_scalars.inc"

}  // namespace tenspace::detail
