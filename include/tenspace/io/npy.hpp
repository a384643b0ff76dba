#pragma once

#include <filesystem>

#include <tenspace/array/eval.hpp>
#include <tenspace/array/transfer.hpp>

namespace tenspace {
namespace detail {

/// An array on the host, in the file's order.
RawTensor read_npy(const std::filesystem::path& path, EntryType type);

/// `array` is on the host, and contiguous.
void write_npy(const std::filesystem::path& path, const RawTensor& array, EntryType type);

/// Row-major entries in the memory of `Target`. They are shared if that is where and how they lie.
template <class Target, class T, class Exec>
RawTensor row_major_on(const Tensor<T, Exec>& x) {
  constexpr bool is_there =
      std::same_as<typename Target::memory_space, typename Exec::memory_space>;
  return is_there && x.is_contiguous() ? raw_of(x) : raw_of(x.template to<Target>());
}

}  // namespace detail

/// Reads a NumPy array file into a row-major tensor, converting from the stored type. Throws
/// IoError, also for complex values and a real `T`, and for a value that an integral `T` cannot
/// hold exactly.
template <Entry T, class Exec = Kokkos::DefaultExecutionSpace>
Tensor<T, Exec> load_npy(const std::filesystem::path& path) {
  const Tensor<T, Host> stored(detail::read_npy(path, detail::entry_type<T>));
  return Tensor<T, Exec>(detail::row_major_on<Exec>(stored));
}

/// Writes a NumPy array file. An existing file is replaced only once the new one is complete.
template <Expression X>
void save_npy(const std::filesystem::path& path, const X& values) {
  detail::write_npy(path, detail::row_major_on<Host>(detail::stored("save_npy", values)),
                    detail::entry_type<value_t<X>>);
}

}  // namespace tenspace
