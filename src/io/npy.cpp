#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include <tenspace/io/npy.hpp>

#include "core/message.hpp"
#include "io/npy_header.hpp"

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

/// Converts `value`, and says whether that worked: integral types must hold it exactly.
template <class T, class Stored>
bool convert_exactly(const Stored& value, T& entry) {
  entry = Cast<T>{}(value);
  if constexpr (Floating<T>) {
    return true;
  } else if constexpr (std::integral<Stored>) {
    return math::equal(entry, value);
  } else {
    // The largest value of a wide type rounds up to a power of two, which is out of its range.
    return static_cast<double>(entry) == value && value < static_cast<double>(math::largest<T>) + 1;
  }
}

template <class T>
void decode(const InputFile& file, EntryType stored, std::span<const char> bytes, T* entries) {
  const auto decode_with = [&](const auto& value_at) {
    if constexpr (is_complex<T> || !is_complex<decltype(value_at(nullptr))>) {
      for (std::size_t at = 0; at < bytes.size(); at += stored.bytes) {
        if (!convert_exactly(value_at(&bytes[at]), *entries++)) {
          file.fail(
              message("its value ", +value_at(&bytes[at]), " does not fit ", scalar_name<T>()));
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

void swap_bytes(EntryType type, std::span<char> bytes) {
  const std::size_t part = type.bytes / (type.kind == Kind::complex ? 2 : 1);
  for (std::size_t at = 0; at < bytes.size(); at += part)
    std::ranges::reverse(bytes.subspan(at, part));
}

}  // namespace

RawTensor read_npy(const std::filesystem::path& path, EntryType type) {
  InputFile file(path);
  const NpyHeader header = read_npy_header(file);
  if (header.type.kind == Kind::complex && type.kind != Kind::complex) {
    file.fail("it holds complex numbers, and real ones are needed");
  }
  const auto count = static_cast<std::size_t>(header.shape.size());
  if (count > file.bytes_left() / header.type.bytes) {
    file.fail(message("the file is cut short: shape ", header.shape, " needs ", count,
                      " entries, and it has ", file.bytes_left() / header.type.bytes));
  }

  RawTensor array =
      allocate<Host>(header.shape, type.bytes, header.is_fortran_order ? Order::fortran : Order::c);
  constexpr std::size_t batch = 1 << 16;
  std::vector<char> bytes;
  for (std::size_t done = 0; done < count; done += batch) {
    bytes.resize(std::min(batch, count - done) * header.type.bytes);
    file.read(bytes.data(), bytes.size());
    if (header.is_byte_swapped) swap_bytes(header.type, bytes);
    with_entry_type(EntryTypes{}, type, [&]<class T>(T /*type*/) {
      decode(file, header.type, bytes, array.entries<T>() + done);
    });
  }
  return array;
}

void write_npy(const std::filesystem::path& path, const RawTensor& array, EntryType type) {
  OutputFile file(path);
  const std::string header = format_npy_header(type, array.shape);
  file.write(header.data(), header.size());
  acquire<Host>(array, Access::read);
  file.write(array.data, array.shape.size() * type.bytes);
  file.commit();
}

}  // namespace tenspace::detail
