#pragma once

#include <locale>
#include <sstream>
#include <string>

#include <tenspace/core/error.hpp>

namespace tenspace::detail {

/// Joins the parts as a stream would, whatever the program's locale.
template <class... Parts>
std::string message(const Parts&... parts) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text.precision(10);
  (text << ... << parts);
  return text.str();
}

/// The items with `separator` between them.
template <class Items>
std::string joined(const Items& items, const char* separator = ", ") {
  std::string text;
  const char* before = "";
  for (const auto& item : items) {
    text += message(before, item);
    before = separator;
  }
  return text;
}

}  // namespace tenspace::detail
