#include "io/text_lines.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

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

}  // namespace

TextLines::TextLines(const std::filesystem::path& path)
    : file_(path), text_(file_.read_up_to(file_.bytes_left())) {
  if (text_.starts_with("\x1f\x8b")) fail("it is compressed; unpack it with gunzip");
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
