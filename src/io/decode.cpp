#include "io/decode.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include <tenspace/io/npy.hpp>
#include <tenspace/math/complex.hpp>

#include "core/message.hpp"
#include "io/file.hpp"

namespace tenspace::detail {
namespace {

template <class Stored>
Stored load(const char* bytes) {
  if constexpr (std::same_as<Stored, bool>) return *bytes != 0;
  Stored value;
  std::memcpy(static_cast<void*>(&value), bytes, sizeof value);
  return value;
}

float from_half(std::uint16_t bits) {
  const int exponent = bits >> 10 & 31;
  const auto fraction = static_cast<float>(bits & 1023);
  float size =
      exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
  if (exponent == 31) {
    size = fraction == 0 ? std::numeric_limits<float>::infinity()
                         : std::numeric_limits<float>::quiet_NaN();
  }
  return (bits & 0x8000) != 0 ? -size : size;
}

/// Converts `value`, and says whether that worked: integral types must hold it exactly, and
/// floating ones without overflow.
template <class T, class Stored>
bool convert_exactly(const Stored& value, T& entry) {
  entry = Cast<T>{}(value);
  if constexpr (Floating<T>) {
    return math::isfinite(entry) || !math::isfinite(convert<wide_t<T>>(value));
  } else if constexpr (std::integral<Stored>) {
    return math::equal(entry, value);
  } else {
    // The largest value of a wide type rounds up to a power of two, which is out of its range.
    return static_cast<double>(entry) == value && value < static_cast<double>(math::largest<T>) + 1;
  }
}

template <class T>
void decode(const std::filesystem::path& path, EntryType stored, std::span<const char> bytes,
            T* entries) {
  const auto decode_with = [&](const auto& value_at) {
    if constexpr (is_complex<T> || !is_complex<decltype(value_at(nullptr))>) {
      for (std::size_t at = 0; at < bytes.size(); at += stored.bytes) {
        if (!convert_exactly(value_at(&bytes[at]), *entries++)) {
          cannot_read(path, message("its value ", +value_at(&bytes[at]), " does not fit ",
                                    scalar_name<T>()));
        }
      }
    }
  };
  const bool is_entry_type =
      with_entry_type(EntryTypes{}, stored, [&]<class Stored>(Stored /*type*/) {
        decode_with([](const char* at) { return load<Stored>(at); });
      });
  if (!is_entry_type)
    decode_with([](const char* at) { return from_half(load<std::uint16_t>(at)); });
}

}  // namespace

void decode_entries(const std::filesystem::path& path, EntryType stored,
                    std::span<const char> bytes, EntryType type, void* entries) {
  if (stored.kind == Kind::complex && type.kind != Kind::complex)
    cannot_read(path, "it holds complex numbers, and real ones are needed");
  with_entry_type(EntryTypes{}, type, [&]<class T>(T /*type*/) {
    decode(path, stored, bytes, static_cast<T*>(entries));
  });
}

void swap_bytes(EntryType type, std::span<char> bytes) {
  const std::size_t part = type.bytes / (type.kind == Kind::complex ? 2 : 1);
  for (std::size_t at = 0; at < bytes.size(); at += part)
    std::ranges::reverse(bytes.subspan(at, part));
}

}  // namespace tenspace::detail
