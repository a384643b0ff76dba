#pragma once

#include <optional>

#include <tenspace/tenspace.hpp>

namespace examples {

namespace ts = tenspace;

/// Which pixels of (rows, columns, [blue, green, red]) are a certain gold.
template <class Exec>
ts::Tensor<bool, Exec> is_gold(const ts::Tensor<std::uint8_t, Exec>& pixels) {
  const auto matches = KOKKOS_LAMBDA(const ts::Vector<std::uint8_t, 3>& p) {
    return p[0] <= 4 && p[1] >= 153 && p[1] <= 180 && p[2] >= 196 && p[2] <= 210;
  };
  return ts::eval(ts::map(matches, ts::blocks<3>(pixels)));
}

/// The first (row, column) at which a run of matches along a row reaches `length`.
template <class Exec>
std::optional<std::pair<ts::Index, ts::Index>> first_run(const ts::Tensor<bool, Exec>& matches,
                                                         ts::Index length) {
  const ts::Index width = matches.shape()[1];
  const auto columns = ts::arange<ts::Index, Exec>(width);
  const auto last_miss = ts::maximum.accumulate(ts::where(matches, -1, columns), 1);
  const auto ends = ts::flatnonzero(columns - last_miss == length);
  if (ends.size() == 0) return std::nullopt;
  const ts::Index first = ends(0).item();
  return std::pair(first / width, first % width);
}

}  // namespace examples
