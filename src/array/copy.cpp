#include <tenspace/array/detail/assign.hpp>

namespace tenspace::detail {
namespace {

template <class F>
void with_bits_of(const RawTensor& array, const F& f) {
  const auto visit = [&]<class... Bits>(Bits... bits) {
    ((sizeof bits == static_cast<std::size_t>(array.entry_bytes) ? f(bits) : void()), ...);
  };
  visit(bits_t<1>{}, bits_t<2>{}, bits_t<4>{}, bits_t<8>{}, bits_t<16>{});
}

}  // namespace

template <class Exec>
void copy_entries(const char* call, const RawTensor& from, const RawTensor& to) {
  require_writable(call, to);
  if (from.shape == to.shape && same_entries(from, to)) return;
  with_bits_of(to, [&]<class Bits>(Bits /*type*/) {
    assign<Exec>(call, Stored<Bits, Exec>{from}, Outputs<Bits>{{&to}});
  });
}

template <class Exec>
void fill_entries(const char* call, const void* value, const RawTensor& to) {
  require_writable(call, to);
  with_bits_of(to, [&]<class Bits>(Bits bits) {
    std::memcpy(static_cast<void*>(&bits), value, sizeof bits);
    launch<Exec>(call, constant(bits), Outputs<Bits>{{&to}});
  });
}

#define TENSPACE_INSTANTIATE(Exec)                                                   \
  template void copy_entries<Exec>(const char*, const RawTensor&, const RawTensor&); \
  template void fill_entries<Exec>(const char*, const void*, const RawTensor&);
TENSPACE_FOR_EACH_BACKEND(TENSPACE_INSTANTIATE)
#undef TENSPACE_INSTANTIATE

}  // namespace tenspace::detail
