#pragma once

#include <ostream>
#include <string>

#include <tenspace/array/eval.hpp>

namespace tenspace {
namespace detail {

template <class Exec>
std::string printed(const RawTensor& array, EntryType type);

}  // namespace detail

/// Formats `x` as NumPy prints it. Of more than 1000 entries, only three at each end of each axis
/// are shown, and only those leave the device.
template <Expression X>
std::string to_string(const X& x) {
  return detail::printed<detail::backend_t<X>>(raw_of(detail::stored("print", x)),
                                               detail::entry_type<value_t<X>>);
}

template <Expression X>
std::ostream& operator<<(std::ostream& stream, const X& x) {
  return stream << to_string(x);
}

}  // namespace tenspace
