#pragma once

// Python's DLPack protocol, on top of the library's exchange.

#include <utility>

#include "handles.hpp"

namespace tenspace::python {

/// Shares the entries of `object`, and orders our stream after its own. Nothing, if it cannot
/// export them as they are, or their type is none of ours.
std::optional<Array> imported(nb::handle object);

using DlpackPair = std::pair<int, int>;

/// `__dlpack_device__`.
DlpackPair dlpack_device_of(const Array& array);

/// `__dlpack__`. Needs the GIL.
nb::object exported(const Array& array, std::optional<std::intptr_t> stream,
                    std::optional<DlpackPair> max_version, std::optional<DlpackPair> device,
                    std::optional<bool> copy);

}  // namespace tenspace::python
