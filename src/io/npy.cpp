#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include <tenspace/io/npy.hpp>
#include <tenspace/math/complex.hpp>

#include "core/message.hpp"
#include "core/partition.hpp"
#include "io/npy_records.hpp"
#include "io/npz.hpp"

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

RawTensor read_entries(InputFile& file, const NpyHeader& header, EntryType type,
                       const Partition* partition) {
  if (header.type.kind == Kind::complex && type.kind != Kind::complex) {
    file.fail("it holds complex numbers, and real ones are needed");
  }
  RawTensor array = allocate<Host>(local_shape_of(partition, header.shape), type.bytes,
                                   header.is_fortran_order ? Order::fortran : Order::c);
  acquire<Host>(array, Access::write);
  const auto shared = partition != nullptr && !file.is_member()
                          ? partition->ranks->open(file.path(), Access::read, file.path())
                          : nullptr;
  const FileRuns runs(header.shape, header.is_fortran_order, partition);
  constexpr Index batch = 1 << 18;
  const Index start = file.bytes_read();
  std::vector<char> bytes;
  for (Index run = 0; run < runs.count; ++run) {
    if (file.is_member()) file.seek(start + runs.start(run) * header.type.bytes);
    for (Index done = 0; done < runs.length; done += batch) {
      bytes.resize(std::min(batch, runs.length - done) * header.type.bytes);
      shared ? shared->read(start + (runs.start(run) + done) * header.type.bytes, bytes)
             : file.read(bytes.data(), bytes.size());
      if (header.is_byte_swapped) swap_bytes(header.type, bytes);
      with_entry_type(EntryTypes{}, type, [&]<class T>(T /*type*/) {
        decode(file, header.type, bytes, array.entries<T>() + run * runs.length + done);
      });
    }
  }
  // Its checksum is compared at the end.
  if (file.is_member()) file.seek(file.bytes_read() + static_cast<Index>(file.bytes_left()));
  return array;
}

}  // namespace

RawTensor read_npy(const std::filesystem::path& path, EntryType type) {
  InputFile file = open_npy(path);
  return read_entries(file, checked_header(file), type, nullptr);
}

RawTensor read_npz(const std::filesystem::path& path, std::string_view name, EntryType type) {
  InputFile file = open_array(InputFile(path), name);
  return read_entries(file, checked_header(file), type, nullptr);
}

RawTensor read_npy(const std::filesystem::path& path, EntryType type, const Shape& shape,
                   const Partition* partition) {
  if (partition != nullptr) {
    partition->require_slabs("load_npy");
    partition->ranks->require_same("load_npy", message('\'', path.string(), '\''));
  }
  InputFile file = open_npy(path);
  const NpyHeader header = checked_header(file);
  if (header.shape != shape) {
    throw ShapeError(message("load_npy: '", path.string(), "' has shape ", header.shape,
                             ", and the space ", shape));
  }
  return read_entries(file, header, type, partition);
}

void write_npy(const std::filesystem::path& path, const RawTensor& held, EntryType type,
               const Shape& shape, const Partition* partition) {
  write_npy_records("save_npy", path, "", {{type, shape, partition, [&] { return held; }}});
}

}  // namespace tenspace::detail

tenspace::Shape tenspace::npy_shape(const std::filesystem::path& path) {
  detail::InputFile file = detail::open_npy(path);
  return detail::checked_header(file).shape;
}

std::vector<std::string> tenspace::npz_names(const std::filesystem::path& path) {
  return detail::array_names(detail::InputFile(path));
}
