#pragma once

#include <filesystem>

#include <tenspace/io/host_array.hpp>

namespace tenspace {
namespace detail {

template <class T>
struct NpyContents {
  HostArray<T> array;
  bool is_transposed = false;  ///< the file is in Fortran order
};

template <class T>
NpyContents<T> read_npy(const std::filesystem::path& path);

template <class T>
void write_npy(const std::filesystem::path& path, const HostArray<T>& array);

}  // namespace detail

/// Reads a NumPy array file, converting from the stored type. Throws IoError, also for complex
/// values and a real `T`.
template <Floating T, class Exec = Kokkos::DefaultExecutionSpace>
Tensor<T, Exec> load_npy(const std::filesystem::path& path) {
  const auto [array, is_transposed] = detail::read_npy<T>(path);
  const auto stored = tensor<T, Exec>(array.shape, array.values);
  return is_transposed ? stored.transpose().copy() : stored;
}

/// Writes a NumPy array file. An existing file is replaced only once the new one is complete.
template <Expression X>
void save_npy(const std::filesystem::path& path, const X& values) {
  detail::write_npy(path, detail::to_host(values));
}

}  // namespace tenspace
