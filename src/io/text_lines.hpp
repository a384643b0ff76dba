#pragma once

#include <vector>

#include <tenspace/core/shape.hpp>

#include "io/file.hpp"

namespace tenspace::detail {

/// A text file as lines of words. Lines end in LF, CRLF or CR, and a UTF-8 byte order mark is
/// skipped. The file may be compressed by gzip.
class TextLines {
 public:
  explicit TextLines(const std::filesystem::path& path);

  /// Goes to the next line that has words before any of `comment_marks`. False at the end.
  bool next(std::string_view comment_marks);

  const std::vector<std::string_view>& words() const { return words_; }

  Index integer(std::string_view word) const;

  /// Parses a real number, rounding once. Takes a leading plus, Fortran's exponents with D, `inf`
  /// and `nan`.
  template <class Real>
  Real real(std::string_view word) const;

  /// Throws IoError with the file's name, and the line's number unless the file has ended.
  [[noreturn]] void fail(const std::string& why) const;

 private:
  InputFile file_;
  std::string text_;
  std::size_t next_line_ = 0;
  Index line_number_ = 0;
  std::vector<std::string_view> words_;
};

/// For a message: in quotes, cut short, and without control characters.
std::string quoted_word(std::string_view word);

}  // namespace tenspace::detail
