#include <tenspace/array/kokkos_views.hpp>
#include <tenspace/core/backend.hpp>

namespace tenspace::detail {

template <class Exec>
RawTensor wrapped(RawTensor array, std::shared_ptr<void> owner) {
  if (array.shape.size() == 0) return array;
  if (array.data == nullptr) refuse("wrap", "the pointer to the entries is null");
  const auto [first, last] = byte_range(array);
  if (first % array.entry_bytes != 0) {
    refuse("wrap",
           "the entries are not aligned to their own size; copy them into a tensor instead");
  }
  if constexpr (!is_host<Exec>) {
    if (!owner && !DeviceCalls<Exec>::is_on_device(array.data)) {
      refuse("wrap",
             "the entries are not in the device's memory; wrap them for ts::Host, and call "
             "to<Exec>()");
    }
  }
  array.buffer = std::make_shared<Buffer>(std::move(owner), array.data, last - first + 1);
  if constexpr (!is_host<Exec>) acquire<Exec>(array, Access::write);
  return array;
}

#define TENSPACE_INSTANTIATE(Exec) \
  template RawTensor wrapped<Exec>(RawTensor, std::shared_ptr<void>);
TENSPACE_FOR_EACH_BACKEND(TENSPACE_INSTANTIATE)
#undef TENSPACE_INSTANTIATE

}  // namespace tenspace::detail
