#include <tenspace/core/entry_type.hpp>

#include "core/message.hpp"

namespace tenspace::detail {

std::string to_string(const EntryType& type) {
  const auto real_name = [](int bytes) {
    return bytes == 4 ? "float" : bytes == 8 ? "double" : message("float", 8 * bytes);
  };
  switch (type.kind) {
    case Kind::boolean:
      return "bool";
    case Kind::real:
      return real_name(type.bytes);
    case Kind::complex:
      return message("complex<", real_name(type.bytes / 2), '>');
    default:
      return message(type.kind == Kind::signed_integer ? "int" : "uint", 8 * type.bytes);
  }
}

void refuse_number(const char* call, const std::string& number, EntryType type) {
  throw ValueError(message(call, ": ", number, " is out of range for ", to_string(type)));
}

}  // namespace tenspace::detail
