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
  Stored value;
  std::memcpy(&value, bytes, sizeof value);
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

/// Calls `f` with the function that reads one real number of the stored type.
template <class F>
void with_decoder(char kind, int bytes, const F& f) {
  const auto plain = [&]<class... Stored>(Stored... /*candidates*/) {
    ((sizeof(Stored) == static_cast<std::size_t>(bytes)
          ? f([](const char* at) { return load<Stored>(at); })
          : void()),
     ...);
  };
  if (kind == 'b') return f([](const char* at) { return *at != 0; });
  if (kind == 'i') return plain(std::int8_t{}, std::int16_t{}, std::int32_t{}, std::int64_t{});
  if (kind == 'u') return plain(std::uint8_t{}, std::uint16_t{}, std::uint32_t{}, std::uint64_t{});
  if (bytes == 2) return f([](const char* at) { return from_half(load<std::uint16_t>(at)); });
  plain(float{}, double{});
}

template <class T>
void decode(const NpyHeader& header, std::span<char> bytes, T* values) {
  const bool has_two_parts = header.kind == 'c';
  const int part_bytes = header.entry_bytes / (has_two_parts ? 2 : 1);
  char* const end = bytes.data() + bytes.size();
  for (char* part = bytes.data(); header.is_byte_swapped && part != end; part += part_bytes) {
    std::reverse(part, part + part_bytes);
  }
  with_decoder(header.kind, part_bytes, [&](const auto& number_at) {
    for (const char* entry = bytes.data(); entry != end; entry += header.entry_bytes, ++values) {
      *values = convert<T>(number_at(entry));
      if constexpr (is_complex<T>) {
        if (has_two_parts) values->imag(convert<real_t<T>>(number_at(entry + part_bytes)));
      }
    }
  });
}

}  // namespace

template <class T>
NpyContents<T> read_npy(const std::filesystem::path& path) {
  InputFile file(path);
  const NpyHeader header = read_npy_header(file);
  if (header.kind == 'c' && !is_complex<T>)
    file.fail("it holds complex numbers, and real ones are needed");
  const auto count = static_cast<std::size_t>(header.shape.size());
  if (count > file.bytes_left() / header.entry_bytes) {
    file.fail(message("the file is cut short: shape ", header.shape, " needs ", count,
                      " entries, and it has ", file.bytes_left() / header.entry_bytes));
  }

  NpyContents<T> contents{{header.shape, std::vector<T>(count)}, header.is_fortran_order};
  if (header.is_fortran_order) contents.array.shape = reversed(header.shape);
  constexpr std::size_t batch = 1 << 16;
  std::vector<char> bytes;
  for (std::size_t done = 0; done < count; done += batch) {
    bytes.resize(std::min(batch, count - done) * header.entry_bytes);
    file.read(bytes.data(), bytes.size());
    decode(header, bytes, contents.array.values.data() + done);
  }
  return contents;
}

template <class T>
void write_npy(const std::filesystem::path& path, const HostArray<T>& array) {
  OutputFile file(path);
  const std::string header = format_npy_header(is_complex<T> ? 'c' : 'f', sizeof(T), array.shape);
  file.write(header.data(), header.size());
  file.write(array.values.data(), array.values.size() * sizeof(T));
  file.commit();
}

#define TENSPACE_INSTANTIATE(T)                                      \
  template NpyContents<T> read_npy<T>(const std::filesystem::path&); \
  template void write_npy<T>(const std::filesystem::path&, const HostArray<T>&);
TENSPACE_INSTANTIATE(float)
TENSPACE_INSTANTIATE(double)
TENSPACE_INSTANTIATE(complex<float>)
TENSPACE_INSTANTIATE(complex<double>)
#undef TENSPACE_INSTANTIATE

}  // namespace tenspace::detail
