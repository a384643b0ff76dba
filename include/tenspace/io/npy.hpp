#pragma once

#include <filesystem>

#include <tenspace/array/eval.hpp>
#include <tenspace/array/transfer/copy.hpp>

namespace tenspace {
namespace detail {

/// An array on the host, in the file's order.
RawTensor read_npy(const std::filesystem::path& path, EntryType type);
RawTensor read_npz(const std::filesystem::path& path, std::string_view name, EntryType type);

/// Reads the local slab of a file that must have this `shape`.
RawTensor read_npy(const std::filesystem::path& path, EntryType type, const Shape& shape,
                   const Partition* partition);

/// `held` is on the host, and contiguous: the local slab of an array of `shape`.
void write_npy(const std::filesystem::path& path, const RawTensor& held, EntryType type,
               const Shape& shape, const Partition* partition);

/// Row-major entries in the memory of `Target`. No copy is made if they are so already.
template <class Target, class T, class Exec>
RawTensor row_major_on(const Tensor<T, Exec>& x) {
  constexpr bool is_there =
      std::same_as<typename Target::memory_space, typename Exec::memory_space>;
  return is_there && x.is_contiguous() ? raw_of(x) : raw_of(x.template to<Target>());
}

/// The element whose local slab `read(partition, type)` gives on the host.
template <class Space, class Read>
auto element_from_file(const char* call, const Space& space, const Read& read) {
  using T = typename Space::value_type;
  using Exec = typename Space::execution_space;
  const Partition* const partition = structure_of(space)->partition.get();
  Tensor<T, Exec> held;
  together(call, partition, [&] {
    held = Tensor<T, Exec>(row_major_on<Exec>(Tensor<T, Host>(read(partition, entry_type<T>))));
  });
  return typename Space::element_type(space, held);
}

}  // namespace detail

/// Reads a NumPy array file, or a `.npz` archive of one array, into a row-major tensor, converting
/// from the stored type. Throws IoError, also for complex values and a real `T`, for a value that
/// overflows `T`, and for one that an integral `T` cannot hold exactly.
template <Entry T, class Exec = Kokkos::DefaultExecutionSpace>
Tensor<T, Exec> load_npy(const std::filesystem::path& path) {
  const Tensor<T, Host> stored(detail::read_npy(path, detail::entry_type<T>));
  return Tensor<T, Exec>(detail::row_major_on<Exec>(stored));
}

/// Reads a NumPy array file into an element of `space`, whose shape the file must have. In a
/// partitioned space it is collective, and each rank reads only its local slab.
template <detail::AnySpace Space>
auto load_npy(const std::filesystem::path& path, const Space& space) {
  return detail::element_from_file("load_npy", space, [&](const auto* partition, auto type) {
    return detail::read_npy(path, type, space.shape(), partition);
  });
}

/// Reads the array called `name` from a `.npz` archive, as `load_npy` reads a file.
template <Entry T, class Exec = Kokkos::DefaultExecutionSpace>
Tensor<T, Exec> load_npz(const std::filesystem::path& path, std::string_view name) {
  const Tensor<T, Host> stored(detail::read_npz(path, name, detail::entry_type<T>));
  return Tensor<T, Exec>(detail::row_major_on<Exec>(stored));
}

/// The names of the arrays in a `.npz` archive. Throws IoError.
std::vector<std::string> npz_names(const std::filesystem::path& path);

/// The shape of the array in a NumPy array file, from its header. Throws IoError.
Shape npy_shape(const std::filesystem::path& path);

/// Writes a NumPy array file. An existing file is replaced only once the new one is complete. In a
/// partitioned space it is collective, and each rank writes its slab of the one file.
template <Expression X>
void save_npy(const std::filesystem::path& path, const X& values) {
  const auto& node = detail::node_of(values);
  const detail::Partition* const partition = node.domain().partition();
  detail::together("save_npy", partition, [&] {
    const auto held = detail::stored_in("save_npy", node.domain(), values);
    detail::write_npy(path, detail::row_major_on<Host>(held), detail::entry_type<value_t<X>>,
                      values.shape(), partition);
  });
}

}  // namespace tenspace
