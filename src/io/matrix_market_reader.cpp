#include "io/matrix_market_reader.hpp"

#include <algorithm>

#include "core/message.hpp"
#include "io/text_lines.hpp"
#include "linalg/sparse_limit.hpp"

namespace tenspace::detail {
namespace {

constexpr std::string_view comment_marks = "%#";

enum class Symmetry { general, symmetric, skew, hermitian };

struct Banner {
  bool is_dense;
  int numbers_per_value;
  Symmetry symmetry;
};

std::string in_lower_case(std::string_view word) {
  std::string lower(word);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

template <class Meaning>
Meaning keyword(const TextLines& lines, std::size_t place, const char* what,
                std::initializer_list<std::pair<std::string_view, Meaning>> choices) {
  const std::string_view word = place < lines.words().size() ? lines.words()[place] : "";
  std::vector<std::string_view> names;
  for (const auto& [name, meaning] : choices) {
    if (name == in_lower_case(word)) return meaning;
    if (!name.empty()) names.push_back(name);
  }
  lines.fail(message("the ", what, " is ", quoted_word(word), ", not one of ", joined(names)));
}

Banner read_banner(TextLines& lines) {
  std::string first;
  do {
    if (!lines.next("")) lines.fail("it has no line that begins with '%%MatrixMarket'");
    first = in_lower_case(lines.words()[0]);
  } while (first.find_first_of(comment_marks) == 0 && first.find("%matrixmarket") > 1);
  if (first != "%%matrixmarket" && first != "%matrixmarket") {
    lines.fail(
        message("the first word is ", quoted_word(lines.words()[0]), ", not '%%MatrixMarket'"));
  }
  keyword<bool>(lines, 1, "object", {{"matrix", true}});
  const Banner banner{keyword<bool>(lines, 2, "format", {{"coordinate", false}, {"array", true}}),
                      keyword<int>(lines, 3, "field",
                                   {{"real", 1},
                                    {"double", 1},
                                    {"integer", 1},
                                    {"unsigned-integer", 1},
                                    {"complex", 2},
                                    {"pattern", 0}}),
                      keyword<Symmetry>(lines, 4, "symmetry",
                                        {{"general", Symmetry::general},
                                         {"", Symmetry::general},
                                         {"symmetric", Symmetry::symmetric},
                                         {"skew-symmetric", Symmetry::skew},
                                         {"hermitian", Symmetry::hermitian}})};
  if (banner.is_dense && banner.numbers_per_value == 0) lines.fail("an array cannot be a pattern");
  return banner;
}

class MatrixMarketReader {
 public:
  MatrixMarketReader(const std::filesystem::path& path, EntryType type)
      : lines_(path), banner_(read_banner(lines_)) {
    if (banner_.numbers_per_value == 2 && type.kind != Kind::complex) {
      lines_.fail("it holds complex numbers, and real ones are needed");
    }
    is_single_ = type.bytes == (type.kind == Kind::complex ? 8 : 4);
  }

  Triplets read(Index max_empty_rows) && {
    read_sizes();
    banner_.is_dense ? read_array() : read_coordinates();
    if (lines_.next(comment_marks)) {
      lines_.fail(message("there are more entries than the ", promised_, " that the sizes give"));
    }
    if (banner_.symmetry != Symmetry::general) add_mirror_images();
    const Index count = std::max(read_, std::ssize(entries_.values));
    if (entries_.shape[0] - count > max_empty_rows) {
      lines_.fail(message("it claims ", entries_.shape[0], " rows for ", count,
                          " entries; if that is right, raise max_empty_rows from ",
                          max_empty_rows));
    }
    return std::move(entries_);
  }

 private:
  void require_words(std::size_t count, const char* what) const {
    if (lines_.words().size() != count) {
      lines_.fail(message(what, " needs ", count, " numbers with spaces between them, and has ",
                          lines_.words().size()));
    }
  }

  Index bounded(std::size_t place, const char* what, Index lowest, Index highest) const {
    const Index number = lines_.integer(lines_.words()[place]);
    if (number < lowest || number > highest) {
      lines_.fail(message(what, ' ', number, " is not between ", lowest, " and ", highest));
    }
    return number;
  }

  void read_sizes() {
    if (!lines_.next(comment_marks)) lines_.fail("the file ends before the sizes");
    require_words(banner_.is_dense ? 2 : 3, "the line of sizes");
    const Index rows = bounded(0, "the number of rows", 0, sparse_limit);
    const Index columns = bounded(1, "the number of columns", 0, sparse_limit);
    entries_.shape = {rows, columns};
    if (banner_.symmetry != Symmetry::general && rows != columns) {
      lines_.fail(message("a matrix of shape ", entries_.shape, " can have no symmetry"));
    }
    if (!banner_.is_dense) {
      promised_ = bounded(2, "the number of entries", 0, sparse_limit);
    } else if (banner_.symmetry == Symmetry::general) {
      promised_ = rows * columns;
    } else {
      promised_ = rows * (rows + (banner_.symmetry == Symmetry::skew ? -1 : 1)) / 2;
    }
  }

  /// Goes to the next entry, and returns the value that follows its `indices`.
  std::complex<double> next_value(std::size_t indices) {
    if (!lines_.next(comment_marks)) {
      lines_.fail(message("the file is cut short: it has ", read_, " of ", promised_, " entries"));
    }
    ++read_;
    require_words(indices + banner_.numbers_per_value, "an entry");
    const auto part = [&](std::size_t k) -> double {
      const std::string_view word = lines_.words()[indices + k];
      return is_single_ ? lines_.real<float>(word) : lines_.real<double>(word);
    };
    if (banner_.numbers_per_value == 0) return 1;
    return {part(0), banner_.numbers_per_value == 2 ? part(1) : 0};
  }

  void read_coordinates() {
    while (read_ < promised_) {
      const auto value = next_value(2);
      const Index row = bounded(0, "row", 1, entries_.shape[0]);
      add(row - 1, bounded(1, "column", 1, entries_.shape[1]) - 1, value);
    }
  }

  /// Column by column; with a symmetry, only the lower triangle.
  void read_array() {
    for (Index column = 0; read_ < promised_; ++column) {
      Index row = banner_.symmetry == Symmetry::general ? 0 : column;
      if (banner_.symmetry == Symmetry::skew) ++row;
      for (; row < entries_.shape[0]; ++row) {
        if (const auto value = next_value(0); value != 0.0) add(row, column, value);
      }
    }
  }

  void add(Index row, Index column, const std::complex<double>& value) {
    if (row == column && banner_.symmetry == Symmetry::skew && value != 0.0) {
      lines_.fail("the diagonal of a skew-symmetric matrix must be 0");
    }
    if (row == column && banner_.symmetry == Symmetry::hermitian && value.imag() != 0) {
      lines_.fail("the diagonal of a Hermitian matrix must be real");
    }
    entries_.rows.push_back(row);
    entries_.columns.push_back(column);
    entries_.values.push_back(value);
  }

  /// Either triangle may hold an entry, but for one in both, adding and ignoring are both guesses.
  void refuse_mirrored_pairs() const {
    std::vector<std::pair<Index, Index>> upper;
    for (std::size_t k = 0; k < entries_.rows.size(); ++k) {
      if (entries_.rows[k] < entries_.columns[k]) {
        upper.emplace_back(entries_.rows[k], entries_.columns[k]);
      }
    }
    std::ranges::sort(upper);
    for (std::size_t k = 0; k < entries_.rows.size(); ++k) {
      const std::pair mirror(entries_.columns[k], entries_.rows[k]);
      if (std::ranges::binary_search(upper, mirror)) {
        lines_.fail(message("it lists both (", mirror.first + 1, ", ", mirror.second + 1,
                            ") and its mirror image; keep one triangle, or call it 'general'"));
      }
    }
  }

  void add_mirror_images() {
    refuse_mirrored_pairs();
    for (std::size_t k = 0, listed = entries_.values.size(); k < listed; ++k) {
      auto value = entries_.values[k];
      if (banner_.symmetry == Symmetry::skew) value = -value;
      if (banner_.symmetry == Symmetry::hermitian) value = std::conj(value);
      if (entries_.rows[k] != entries_.columns[k])
        add(entries_.columns[k], entries_.rows[k], value);
    }
  }

  TextLines lines_;
  Banner banner_;
  bool is_single_;
  Index promised_ = 0;
  Index read_ = 0;
  Triplets entries_;
};

}  // namespace

Triplets read_matrix_market(const std::filesystem::path& path, EntryType type,
                            Index max_empty_rows) {
  return MatrixMarketReader(path, type).read(max_empty_rows);
}

}  // namespace tenspace::detail
