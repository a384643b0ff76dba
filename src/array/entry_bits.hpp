#pragma once

#include <tenspace/core/detail/raw_tensor.hpp>
#include <tenspace/core/entry_type.hpp>

namespace tenspace::detail {

/// Calls `f` with a value of the `bits_t` that has the size of the array's entries.
template <class F>
void with_bits_of(const RawTensor& array, const F& f) {
  const auto visit = [&]<class... Bits>(Bits... bits) {
    ((sizeof bits == static_cast<std::size_t>(array.entry_bytes) ? f(bits) : void()), ...);
  };
  visit(bits_t<1>{}, bits_t<2>{}, bits_t<4>{}, bits_t<8>{}, bits_t<16>{});
}

}  // namespace tenspace::detail
