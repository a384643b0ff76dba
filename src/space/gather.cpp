#include <tenspace/space/gather.hpp>

#include "array/exchange.hpp"
#include "core/message.hpp"
#include "core/partition.hpp"

namespace tenspace::detail {

template <class Exec>
void move_slabs(const char* call, const Partition& partition, const Shape& shape,
                const RawTensor& slab, Flow flow, std::optional<int> root,
                const std::function<RawTensor()>& whole) {
  const Ranks& ranks = *partition.ranks;
  partition.require_slabs(call);
  ranks.require_same(call, message("root ", root.value_or(0), " and shape ", shape));
  require_within(call, "root", root.value_or(0), 0, ranks.size() - 1);

  const auto has_whole = [&](int rank) { return root.value_or(rank) == rank; };
  Exchange<Exec> exchange(call, ranks);
  const auto transmit = [&](int peer, const RawTensor& rows, Flow sending) {
    flow == sending ? exchange.send(peer, rows) : exchange.receive(peer, rows);
  };
  ranks.together(call, [&] {
    const RawTensor all = has_whole(ranks.rank()) ? whole() : RawTensor{};
    for (int peer = 0; peer < ranks.size(); ++peer) {
      if (has_whole(peer)) transmit(peer, slab, Flow::to_whole);
      if (!has_whole(ranks.rank())) continue;
      const Index start = partition.starts[peer];
      transmit(peer,
               narrow(all, partition.axis_in(shape), start, partition.starts[peer + 1] - start),
               Flow::to_slabs);
    }
  });
  exchange.run();
}

#define TENSPACE_INSTANTIATE(Exec)                                                              \
  template void move_slabs<Exec>(const char*, const Partition&, const Shape&, const RawTensor&, \
                                 Flow, std::optional<int>, const std::function<RawTensor()>&);
TENSPACE_FOR_EACH_BACKEND(TENSPACE_INSTANTIATE)
#undef TENSPACE_INSTANTIATE

}  // namespace tenspace::detail
