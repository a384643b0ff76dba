#include "array/exchange.hpp"

#include <tenspace/array/detail/all_reduce.hpp>

#include "core/message.hpp"
#include "core/partition.hpp"

namespace tenspace::detail {
namespace {

template <class Exec>
bool needs_staging(const Ranks& ranks) {
  return !is_host<Exec> && !ranks.takes_device_memory();
}

}  // namespace

template <class Exec>
Exchange<Exec>::Exchange(const char* call, const Ranks& ranks, bool is_staged)
    : call_(call), ranks_(&ranks), is_staged_(is_staged) {
  require_may_wait<Exec>(call);
}

template <class Exec>
Exchange<Exec>::Exchange(const char* call, const Ranks& ranks)
    : Exchange(call, ranks, needs_staging<Exec>(ranks)) {}

template <class Exec>
auto Exchange<Exec>::add(int peer, const RawTensor& values, Access access) -> const Parcel& {
  const RawTensor packed =
      values.is_contiguous() ? values : allocate<Exec>(values.shape, values.entry_bytes);
  const RawTensor posted = is_staged_ ? allocate_pinned(values.shape, values.entry_bytes) : packed;
  const auto bytes = static_cast<std::size_t>(values.shape.size() * values.entry_bytes);
  messages_.push_back({{posted.data, bytes}, peer, access, posted.buffer});
  return parcels_.emplace_back(Parcel{values, packed, posted, access});
}

template <class Exec>
void Exchange<Exec>::send(int peer, const RawTensor& values) {
  if (values.shape.size() == 0) return;
  const Parcel& parcel = add(peer, values, Access::read);
  if (parcel.packed.data != values.data) copy_entries<Exec>(call_, values, parcel.packed);
  acquire<Exec>(parcel.packed, Access::read);
  if (is_staged_) transfer<Exec>(call_, Direction::to_host, parcel.posted, parcel.packed);
}

template <class Exec>
void Exchange<Exec>::receive(int peer, const RawTensor& values) {
  if (values.shape.size() == 0) return;
  const RawTensor& posted = add(peer, values, Access::write).posted;
  is_staged_ ? acquire<Host>(posted, Access::write) : acquire<Exec>(posted, Access::write);
}

// MPI is not stream-aware. So on a GPU the host first queues its other work, and posts the messages
// once the queue has come this far.
template <class Exec>
void Exchange<Exec>::start() {
  if (messages_.empty()) return;
  if constexpr (is_host<Exec>) {
    requests_ = ranks_->post(messages_);
  } else {
    ready_ = Queue<Exec>::current().mark();
  }
}

template <class Exec>
void Exchange<Exec>::finish() {
  if (messages_.empty()) return;
  if (ready_) {
    ready_->wait();
    requests_ = ranks_->post(messages_);
  }
  ranks_->await(std::move(requests_));
  for (const auto& [values, packed, posted, access] : parcels_) {
    if (access == Access::read) continue;
    if (is_staged_) transfer<Exec>(call_, Direction::to_device, posted, packed);
    if (packed.data != values.data) copy_entries<Exec>(call_, packed, values);
  }
}

template <Floating T, class Exec>
void all_reduce_sum_over(const char* call, const Partition& partition,
                         const Tensor<T, Exec>& values) {
  const Ranks& ranks = *partition.ranks;
  require_may_wait<Exec>(call);
  require_writable(call, raw_of(values));
  const auto add_up = [&](T* entries) {
    Queue<Exec>::current().fence();
    // Nothing may fail on one rank between these two.
    ranks.require_same(call, message(scalar_name<T>(), " of shape ", values.shape()));
    ranks.add_up(
        std::span(reinterpret_cast<real_t<T>*>(entries), values.size() * (is_complex<T> ? 2 : 1)));
  };
  if (needs_staging<Exec>(ranks)) {
    const auto staged = empty_pinned<T>(values.shape());
    download(values, staged);
    add_up(staged.data());
    upload(staged, values);
  } else {
    const auto packed = values.is_contiguous() ? values : values.copy();
    add_up(packed.data());
    if (!values.is_contiguous()) values.assign(packed);
  }
}

#define TENSPACE_INSTANTIATE(Exec) template class Exchange<Exec>;
TENSPACE_FOR_EACH_BACKEND(TENSPACE_INSTANTIATE)
#undef TENSPACE_INSTANTIATE

#define TENSPACE_INSTANTIATE(T, Exec) \
  template void all_reduce_sum_over(const char*, const Partition&, const Tensor<T, Exec>&);
#include "core/instantiate_for_scalars.inc"

}  // namespace tenspace::detail
