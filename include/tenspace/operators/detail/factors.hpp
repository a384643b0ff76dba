#pragma once

#include <tenspace/operators/operator.hpp>

namespace tenspace::detail {

enum class Conjugated { no, yes };

/// `out = v x` or `conj(v) x` on plain tensors, where `v` broadcasts. Compiled once.
template <class T, class Exec>
void multiply_entries(const Input<T, Exec>& v, Conjugated conjugated, const Input<T, Exec>& x,
                      const Tensor<T, Exec>& out);

}  // namespace tenspace::detail
