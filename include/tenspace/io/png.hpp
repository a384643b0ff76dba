#pragma once

#include <filesystem>

#include <tenspace/io/detail/host_array.hpp>

namespace tenspace {

/// Options of `save_png`.
struct PngOptions {
  int bit_depth = 8;  ///< 8 or 16
};

namespace detail {

/// The names and contents of the chunks that say how to show a picture, or describe it.
using PngChunks = std::vector<std::pair<std::string, std::string>>;

template <class Real>
struct PngContents {
  HostArray<Real> array;
  int bit_depth = 8;
  PngChunks chunks;
};

template <class Real>
PngContents<Real> read_png(const std::filesystem::path& path);

template <class Real>
Index write_png(const std::filesystem::path& path, const HostArray<Real>& array,
                const PngOptions& options, const PngChunks& chunks = {});

}  // namespace detail

/// Reads a PNG, scaled to [0, 1]. Grey has shape (rows, columns). Anything else has a last axis of
/// 2 (grey, alpha), 3 (red, green, blue) or 4 (those and alpha). Throws IoError, also for an
/// animation.
template <std::floating_point T, class Exec = Kokkos::DefaultExecutionSpace>
Tensor<T, Exec> load_png(const std::filesystem::path& path) {
  const auto contents = detail::read_png<T>(path);
  return tensor<T, Exec>(contents.array.shape, contents.array.values);
}

/// Writes a PNG from values in a shape that `load_png` gives, and returns how many lay outside [0,
/// 1] and were clipped. NaN is a ValueError. An existing file is replaced only once the new one is
/// complete.
template <Expression X>
Index save_png(const std::filesystem::path& path, const X& values, const PngOptions& options = {}) {
  static_assert(std::floating_point<value_t<X>>,
                "tenspace: a PNG is written from real values in [0, 1]; take ts::abs, ts::real or "
                "ts::astype");
  return detail::write_png(path, detail::to_host("save_png", values), options);
}

}  // namespace tenspace
