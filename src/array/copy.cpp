#include <tenspace/array/detail/assign.hpp>

#include "array/entry_bits.hpp"
#include "kernel/copy_box.hpp"

namespace tenspace::detail {
namespace {

/// Packing would copy the entries twice.
template <class Exec>
void copy_on_cpu(const char* call, std::span<const Operand> operands) {
  const int entry_bytes = operands.front().array->entry_bytes;
  map_blocks<Exec>(call, operands, 1, Columns::copied,
                   [&](const RowBlock& block) { copy_block(block, entry_bytes); });
}

}  // namespace

template <class Exec>
void copy_entries(const char* call, const RawTensor& from, const RawTensor& to) {
  if (from.shape == to.shape && same_entries(from, to)) return require_writable(call, to);
  if constexpr (is_host<Exec>) {
    std::array<Operand, 2> operands{{{&to}, {&from}}};
    run_assignment<Exec>(call, from.shape, operands, 1, [&] { copy_on_cpu<Exec>(call, operands); });
  } else {
    with_bits_of(to, [&]<class Bits>(Bits /*type*/) {
      assign<Exec>(call, Stored<Bits, Exec>{from}, Outputs<Bits>{{&to}});
    });
  }
}

template <class Exec>
void fill_entries(const char* call, const void* value, const RawTensor& to) {
  require_writable(call, to);
  if constexpr (is_host<Exec>) {
    const RawTensor from{{}, static_cast<std::byte*>(const_cast<void*>(value)), to.entry_bytes, {}};
    copy_on_cpu<Exec>(call, std::array<Operand, 2>{{{&to}, {&from}}});
  } else {
    with_bits_of(to, [&]<class Bits>(Bits bits) {
      std::memcpy(static_cast<void*>(&bits), value, sizeof bits);
      launch_map<Exec, true, Bits>(call, constant(bits), std::array<Operand, 1>{{{&to}}});
    });
  }
}

#define TENSPACE_INSTANTIATE(Exec)                                                   \
  template void copy_entries<Exec>(const char*, const RawTensor&, const RawTensor&); \
  template void fill_entries<Exec>(const char*, const void*, const RawTensor&);
TENSPACE_FOR_EACH_BACKEND(TENSPACE_INSTANTIATE)
#undef TENSPACE_INSTANTIATE

}  // namespace tenspace::detail
