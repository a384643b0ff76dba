#include "io/text_lines.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include <zlib.h>

#include <tenspace/core/entry_type.hpp>

#include "core/message.hpp"

namespace tenspace::detail {
namespace {

bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\f' || c == '\v' || c == '\x1a'; }
bool is_line_end(char c) { return c == '\n' || c == '\r'; }

template <class Number>
std::errc parse_whole(std::string_view word, Number& number) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  return end == word.data() + word.size() ? error : std::errc::invalid_argument;
}

/// The uncompressed size in a gzip trailer (ISIZE). It wraps around at 4 GiB.
std::size_t stated_size(InputFile& file) {
  std::array<unsigned char, 4> digits{};
  if (file.bytes_left() < digits.size()) return 0;
  file.seek(static_cast<std::ptrdiff_t>(file.bytes_left() - digits.size()));
  file.read(digits.data(), digits.size());
  std::size_t size = 0;
  for (std::size_t k = 0; k < digits.size(); ++k) size |= std::size_t{digits[k]} << 8 * k;
  return size;
}

/// zlib passes a file that is not compressed through as it is.
std::string whole_text(InputFile& file) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> stream(gzopen(file.path().c_str(), "rb"),
                                                          gzclose);
  if (!stream) file.fail(last_error());
  std::string text;
  text.reserve(file.bytes_left());
  // A truncated file has an arbitrary ISIZE, which is usually more than deflate can give.
  constexpr std::size_t best_deflate_ratio = 1032;
  const std::size_t most = best_deflate_ratio * file.bytes_left();
  if (gzdirect(stream.get()) == 0) {
    if (const std::size_t stated = stated_size(file); stated <= most)
      file.require_may_unpack(stated);
  }
  std::string block(1 << 16, '\0');
  for (int count = 0; (count = gzread(stream.get(), block.data(), block.size())) > 0;) {
    file.require_may_unpack(text.size() + count);
    text.append(block, 0, count);
  }
  int status = Z_OK;
  gzerror(stream.get(), &status);
  if (status == Z_BUF_ERROR) file.fail("the file is cut short");
  if (status != Z_OK)
    file.fail(status == Z_ERRNO ? last_error() : "its compressed data is damaged");
  return text;
}

}  // namespace

TextLines::TextLines(const std::filesystem::path& path) : file_(path), text_(whole_text(file_)) {
  if (text_.starts_with("\xff\xfe") || text_.starts_with("\xfe\xff")) {
    fail("it is UTF-16 text; save it as UTF-8");
  }
  constexpr std::string_view utf8_mark = "\xef\xbb\xbf";
  if (text_.starts_with(utf8_mark)) next_line_ = utf8_mark.size();
}

bool TextLines::next(std::string_view comment_marks) {
  words_.clear();
  while (words_.empty() && next_line_ < text_.size()) {
    const std::string_view rest = std::string_view(text_).substr(next_line_);
    const std::string_view line(rest.begin(), std::ranges::find_if(rest, is_line_end));
    next_line_ += line.size() + (rest.substr(line.size()).starts_with("\r\n") ? 2 : 1);
    ++line_number_;
    const auto* const end = std::ranges::find_first_of(line, comment_marks);
    for (const auto* at = line.begin(); (at = std::find_if_not(at, end, is_blank)) != end;) {
      at += words_.emplace_back(at, std::find_if(at, end, is_blank)).size();
    }
  }
  return !words_.empty();
}

Index TextLines::integer(std::string_view word) const {
  Index number = 0;
  if (parse_whole(word, number) != std::errc{}) {
    fail(message(quoted_word(word), " is not a whole number of 64 bits"));
  }
  return number;
}

template <class Real>
Real TextLines::real(std::string_view word) const {
  Real number = 0;
  if (parse_whole(word, number) == std::errc{}) return number;

  std::string plain(word);
  std::ranges::replace_if(plain, [](char c) { return c == 'd' || c == 'D'; }, 'e');
  const std::errc error = parse_whole(plain, number);
  if (error == std::errc{}) return number;
  if (error == std::errc::invalid_argument) fail(message(quoted_word(word), " is not a number"));
  long double wide = 0;
  if (parse_whole(plain, wide) != std::errc{} || std::abs(wide) > 1) {
    fail(message(quoted_word(word), " does not fit ", scalar_name<Real>()));
  }
  return static_cast<Real>(wide);  // too small to tell from 0
}

template float TextLines::real(std::string_view) const;
template double TextLines::real(std::string_view) const;

void TextLines::fail(const std::string& why) const {
  file_.fail(words_.empty() ? why : message("line ", line_number_, ": ", why));
}

std::string quoted_word(std::string_view word) {
  constexpr std::size_t longest = 40;
  std::string shown(word.substr(0, longest));
  std::ranges::replace_if(shown, [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
  return message('\'', shown, word.size() > longest ? "...'" : "'");
}

}  // namespace tenspace::detail
