#pragma once

#include <optional>

#include <tenspace/tenspace.hpp>

namespace examples {

namespace ts = tenspace;

/// Admits for each signal only the atoms of its own class.
template <class Exec = ts::Device>
struct Classes {
  ts::Tensor<ts::Index, Exec> of_signals;
  ts::Tensor<ts::Index, Exec> of_atoms;
};

template <class T, class Exec>
ts::Tensor<T, Exec> unit_rows(const ts::Tensor<T, Exec>& atoms) {
  const auto lengths = ts::sqrt(ts::sum(atoms * atoms, 1, ts::keepdims));
  return ts::eval(ts::where(lengths > 0, atoms / lengths, 0));
}

/// For each row of `signals`, the first atom of highest cosine similarity, or -1 if the row is 0 or
/// no atom is admitted. Only `chunk` rows of scores exist at a time.
template <class T, class Exec>
ts::Tensor<ts::Index, Exec> best_atoms(
    const ts::Tensor<T, Exec>& signals, const ts::Tensor<T, Exec>& atoms, ts::Index chunk,
    const std::optional<Classes<std::type_identity_t<Exec>>>& classes = {}) {
  if (chunk < 1) throw ts::ValueError("a chunk needs at least one row");
  const auto directions = unit_rows(atoms);
  const auto picks = ts::empty<ts::Index, Exec>(signals.shape()[0]);
  for (ts::Index start = 0; start < picks.size(); start += chunk) {
    const auto rows = ts::slice(start, start + chunk);
    const auto scores = ts::matmul(signals(rows), directions.transpose());
    if (classes) {
      const auto is_admitted = classes->of_signals(rows, ts::newaxis) == classes->of_atoms;
      scores.assign(ts::where(is_admitted, scores, -std::numeric_limits<T>::infinity()));
      picks(rows).assign(ts::where(ts::any(is_admitted, 1), ts::argmax(scores, 1), -1));
    } else {
      picks(rows).assign(ts::argmax(scores, 1));
    }
  }
  return ts::eval(ts::where(ts::any(signals, 1), picks, -1));
}

/// The row of `parameters` for each pick, and NaN for -1.
template <class T, class Exec>
ts::Tensor<T, Exec> parameters_of(const ts::Tensor<ts::Index, Exec>& picks,
                                  const ts::Tensor<T, Exec>& parameters) {
  return ts::pad(parameters, {{0, 1}, {0, 0}}, ts::Pad::constant,
                 std::numeric_limits<T>::quiet_NaN())(picks);
}

}  // namespace examples
