#include <charconv>

#include <tenspace/io/matrix_market.hpp>

#include "core/message.hpp"
#include "io/matrix_market_reader.hpp"
#include "io/output_file.hpp"

namespace tenspace::detail {
namespace {

/// Appends the shortest decimal that round-trips.
template <class Number>
void append_number(std::string& text, Number number, char after) {
  std::array<char, 32> digits{};
  text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr);
  text += after;
}

}  // namespace

template <class T, class Exec>
CsrMatrix<T, Exec> MatrixMarket<T, Exec>::load(const std::filesystem::path& path,
                                               const MatrixMarketOptions& options) {
  const auto [shape, rows, columns, numbers] =
      read_matrix_market(path, entry_type<T>, options.max_empty_rows);
  std::vector<T> values(numbers.size());
  std::ranges::transform(numbers, values.begin(), [](const std::complex<double>& number) {
    if constexpr (is_complex<T>) {
      return convert<T>(complex<double>(number.real(), number.imag()));
    } else {
      return convert<T>(number.real());
    }
  });
  const Shape count(values.size());
  return CsrConversions<T, Exec>::from_triplets(
      "load_matrix_market", shape, tensor<Index, Exec>(count, rows),
      tensor<Index, Exec>(count, columns), tensor<T, Exec>(count, values));
}

template <class T, class Exec>
void MatrixMarket<T, Exec>::save(const std::filesystem::path& path,
                                 const CsrMatrix<T, Exec>& matrix) {
  constexpr std::size_t bytes_at_once = 1 << 20;
  const auto starts = matrix.row_starts().to_vector();
  const auto columns = matrix.column_indices().to_vector();
  const auto values = matrix.values().to_vector();
  OutputFile file(path);
  std::string text =
      message("%%MatrixMarket matrix coordinate ", is_complex<T> ? "complex" : "real", " general\n",
              matrix.shape()[0], ' ', matrix.shape()[1], ' ', matrix.nnz(), '\n');
  for (Index row = 0; row < matrix.shape()[0]; ++row) {
    for (Index k = starts[row]; k < starts[row + 1]; ++k) {
      append_number(text, row + 1, ' ');
      append_number(text, columns[k] + 1, ' ');
      if constexpr (is_complex<T>) {
        append_number(text, values[k].real(), ' ');
        append_number(text, values[k].imag(), '\n');
      } else {
        append_number(text, values[k], '\n');
      }
      if (text.size() >= bytes_at_once) {
        file.write(text.data(), text.size());
        text.clear();
      }
    }
  }
  file.write(text.data(), text.size());
  file.commit();
}

#define TENSPACE_INSTANTIATE(T, Exec) template struct MatrixMarket<T, Exec>;
#include "core/instantiate_for_scalars.inc"

}  // namespace tenspace::detail
