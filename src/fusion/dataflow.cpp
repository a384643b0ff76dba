#include "fusion/dataflow.hpp"

#include <algorithm>

namespace tenspace::detail::fusion {

Sum sum_of(const Plane& plane, const Number& coefficient) {
  return {{coefficient, TapKind::single, {Read{plane}, Read{plane}}}};
}

bool is_multiple(const Sum& sum) {
  return sum.size() == 1 && sum[0].kind == TapKind::single && sum[0].reads[0].at.is_own_point();
}

Sum sliced(Sum sum, const Grid& grid, Index k) {
  for (Tap& tap : sum) {
    for (Read& read : tap.reads) read.plane = read.plane.sliced(grid.shape[0], k);
  }
  return sum;
}

int shifted_rank(const Sum& sum) {
  int rank = 0;
  for (const Tap& tap : sum) {
    for (const Read& read : tap.reads) {
      for (const Offset& offset : read.at) rank = std::max(rank, offset.axis + 1);
    }
  }
  return rank;
}

int Dataflow::add_storage(Storage storage) {
  storages.push_back(std::move(storage));
  return static_cast<int>(storages.size()) - 1;
}

Plane Dataflow::add_array(const Array& array) {
  arrays.push_back(array);
  return {static_cast<int>(arrays.size()) - 1, array.grid.shape.rank()};
}

void Dataflow::keep_in_memory(const Plane& plane) {
  if (has_memory(plane)) return;
  Array& array = arrays[plane.array];
  array.address = {
      add_storage({Storage::Kind::temporary, array.grid.engine, array.grid.held(), 1})};
  array.strides = row_major_strides(array.grid.held());
}

Address Dataflow::address_of(const Plane& plane) const {
  const Array& array = arrays[plane.array];
  Address address = array.address;
  Index index = plane.index;
  for (int axis = array.grid.shape.rank() - plane.rank - 1; axis >= 0; --axis) {
    address.offset += index % array.grid.shape[axis] * array.strides[axis];
    index /= array.grid.shape[axis];
  }
  return address;
}

}  // namespace tenspace::detail::fusion
