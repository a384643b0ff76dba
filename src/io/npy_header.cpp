#include "io/npy_header.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <set>
#include <vector>

#include "core/message.hpp"
#include "io/npz.hpp"

namespace tenspace::detail {
namespace {

constexpr std::string_view kind_letters = "buifc";  // in the order of Kind
constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';
constexpr std::size_t longest_header = 10000;  // NumPy's own limit

/// Reads the Python dictionary of a header.
class HeaderParser {
 public:
  HeaderParser(const InputFile& file, std::string_view text) : file_(file), rest_(text) {}

  NpyHeader parse() {
    NpyHeader header;
    std::set<std::string_view> keys;
    expect("{");
    while (!accept("}")) {
      const std::string_view key = quoted();
      expect(":");
      if (key == "descr") {
        parse_type(header);
      } else if (key == "fortran_order") {
        header.is_fortran_order = accept("True");
        if (!header.is_fortran_order) expect("False");
      } else if (key == "shape") {
        header.shape = parse_shape();
      } else {
        damaged("it has an unknown key");
      }
      keys.insert(key);
      accept(",");
    }
    if (keys.size() != 3) damaged("it lacks descr, fortran_order or shape");
    return header;
  }

 private:
  [[noreturn]] void damaged(const std::string& why) const {
    file_.fail("the .npy header is damaged: " + why);
  }

  void skip_spaces() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  bool accept(std::string_view token) {
    skip_spaces();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) damaged(message("expected ", token));
  }

  std::string_view quoted() {
    const char quote = accept("\"") ? '"' : '\'';
    if (quote == '\'') expect("'");
    const std::size_t end = rest_.find(quote);
    if (end == std::string_view::npos) damaged("a quote is not closed");
    const std::string_view text = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    return text;
  }

  void parse_type(NpyHeader& header) {
    if (accept("["))
      file_.fail(
          "it holds records with named fields, not plain numbers; save each field as its own "
          "array");
    const std::string_view name = quoted();
    std::string_view type = name;
    if (type.find_first_of("<>|=") == 0) {
      header.is_byte_swapped = (type[0] == '<' || type[0] == '>') && type[0] != native_order;
      type.remove_prefix(1);
    }
    const std::set<std::string_view> supported{"b1", "i1", "i2", "i4", "i8", "u1", "u2",
                                               "u4", "u8", "f2", "f4", "f8", "c8", "c16"};
    if (!supported.contains(type)) {
      file_.fail(
          message("its type '", name,
                  "' is not a number type that tenspace reads; convert it in NumPy with astype"));
    }
    header.type = {static_cast<Kind>(kind_letters.find(type[0])),
                   std::stoi(std::string(type.substr(1)))};
  }

  Shape parse_shape() {
    std::vector<Index> extents;
    expect("(");
    while (!accept(")")) {
      Index extent = 0;
      const auto [end, status] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), extent);
      if (status != std::errc()) damaged("an extent is not a 64-bit number");
      rest_.remove_prefix(end - rest_.data());
      extents.push_back(extent);
      accept("L");  // as Python 2 wrote them
      accept(",");
    }
    try {
      return Shape(extents);
    } catch (const ShapeError& error) {
      file_.fail(error.what());
    }
  }

  const InputFile& file_;
  std::string_view rest_;
};

}  // namespace

InputFile open_npy(const std::filesystem::path& path) {
  InputFile file(path);
  if (file.read_up_to(zip_signature.size()) == zip_signature)
    return open_member(file, std::nullopt);
  file.seek(0);
  return file;
}

NpyHeader read_npy_header(InputFile& file) {
  const std::string signature = file.read_up_to(npy_signature.size());
  if (!npy_signature.starts_with(signature)) file.fail("it is not a .npy file");
  std::array<unsigned char, 2> version{};
  file.read(version.data(), version.size());
  if (version[0] < 1 || version[0] > 3) {
    file.fail(message("its .npy format version ", int{version[0]}, " is not known"));
  }
  std::array<unsigned char, 4> digits{};
  file.read(digits.data(), version[0] == 1 ? 2 : 4);
  std::size_t length = 0;
  for (std::size_t k = 0; k < digits.size(); ++k) length |= std::size_t{digits[k]} << 8 * k;
  if (length > longest_header) {
    file.fail(message("its header of ", length, " bytes is over the limit of ", longest_header));
  }
  std::string text(length, '\0');
  file.read(text.data(), length);
  return HeaderParser(file, text).parse();
}

std::string format_npy_header(EntryType type, const Shape& shape) {
  constexpr std::size_t alignment = 64;
  constexpr std::size_t preamble = npy_signature.size() + 4;
  std::string text = message("{'descr': '", type.bytes == 1 ? '|' : native_order,
                             kind_letters[static_cast<int>(type.kind)], type.bytes,
                             "', 'fortran_order': False, 'shape': ", shape, ", }");
  text.append(alignment - 1 - (preamble + text.size()) % alignment, ' ') += '\n';
  return message(npy_signature, '\1', '\0', static_cast<char>(text.size() % 256),
                 static_cast<char>(text.size() / 256), text);
}

}  // namespace tenspace::detail
