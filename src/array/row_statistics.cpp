#include "array/row_statistics.hpp"

namespace tenspace::detail {
namespace {

/// `array` as a matrix with contiguous rows along `axes`, if that is a view and `launch_rows`
/// suits their length.
template <class T, class Exec>
std::optional<RawTensor> as_matrix_of_rows(const RawTensor& array, AxisSet axes) {
  const int rank = array.shape.rank();
  if (array.shape.size() == 0 || (axes >> (rank - axes.count())).count() != axes.count()) return {};
  const Index length = entries_along(array.shape, axes);
  const Index count = array.shape.size() / length;
  const bool suits =
      is_host<Exec>
          ? length >= host::short_row && length < Index{1} << 31 &&
                (length <= host::chunk_entries || count >= host::enough_line_chunks)
          : length > gpu::short_line && length <= longest_held_row<T> && count < Index{1} << 31;
  const auto matrix = suits ? try_reshape(array, {count, length}) : std::nullopt;
  return matrix && matrix->strides[1] == 1 ? matrix : std::nullopt;
}

}  // namespace

template <class T, class Exec>
std::optional<Tensor<T, Exec>> statistic_of_rows(const Scope& scope, RowStatistic which,
                                                 const RawTensor& array, double degrees) {
  const auto matrix = as_matrix_of_rows<T, Exec>(array, scope.axes);
  if (!matrix) return {};
  if (!is_host<Exec> && which == RowStatistic::logsumexp &&
      matrix->shape[1] > gpu::longest_row_worth_holding) {
    return {};
  }
  const Tensor<T, Exec> results(allocate<Exec>(
      which == RowStatistic::softmax ? array.shape
                                     : reduced_shape(array.shape, scope.axes, keepdims),
      sizeof(T)));
  const Rows<T> rows{Tensor<const T, Exec>(*matrix).data(), matrix->strides[0], matrix->shape[0],
                     static_cast<int>(matrix->shape[1]), results.data()};
  switch (which) {
    case RowStatistic::softmax:
      launch_rows<Exec>(scope.call, rows, SoftmaxOfRow<T>{});
      break;
    case RowStatistic::logsumexp:
      launch_rows<Exec>(scope.call, rows, LogSumExpOfRow<T>{});
      break;
    case RowStatistic::variance:
      launch_rows<Exec>(scope.call, rows, VarianceOfRow<T, false>{degrees});
      break;
    case RowStatistic::deviation:
      launch_rows<Exec>(scope.call, rows, VarianceOfRow<T, true>{degrees});
  }
  return results;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define TENSPACE_INSTANTIATE(Real, Exec)                                                   \
  template std::optional<Tensor<Real, Exec>> statistic_of_rows(const Scope&, RowStatistic, \
                                                               const RawTensor&, double);
// NOLINTEND(bugprone-macro-parentheses)
#include "core/instantiate_for_reals.inc"

}  // namespace tenspace::detail
