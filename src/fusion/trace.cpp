#include "fusion/trace.hpp"

#include <algorithm>

#include <tenspace/core/layout.hpp>

namespace tenspace::detail::fusion {
namespace {

Grid grid_of(const ErasedSpace& space) {
  return {space.shape, space.partition, &Engine::of(space)};
}

int plane_count(const ErasedSpace& space) { return space.is_complex() ? 2 : 1; }

int plane_count(const Field& x) {
  if (!x.is_split()) return static_cast<int>(x.planes().size());
  return x.part_count() == 0 ? 1 : plane_count(x.part(0));
}

/// The kernels expect the taps of a sum to be grouped by kind.
void sort_by_kind(Sum& sum) { std::ranges::stable_sort(sum, {}, &Tap::kind); }

/// How many real numbers of `x` this rank holds.
Index held_numbers(const Field& x) { return x.grid().held().size() * plane_count(x); }

}  // namespace

Field Trace::input(const ErasedSpace& space) {
  return view(space, allocate(Storage::Kind::input, space, input_count_++));
}

void Trace::output(const ErasedSpace& space, const Field& values) {
  store(view(space, allocate(Storage::Kind::output, space, output_count_++)), values);
}

void Trace::add_to_total(const Field& a, const Field& b) {
  const bool is_split = a.is_split() || b.is_split();
  for (Index k = 0; is_split && k < a.part_count(); ++k) add_to_total(a.part(k), b.part(k));
  for (std::size_t k = 0; !is_split && k < a.planes().size(); ++k)
    add_stage(a.grid(), Leaf::dot, {a.planes()[k], b.planes()[k]}, 0);
}

Field Trace::data(const ErasedSpace& space, const RawTensor& values) {
  const RawTensor all = broadcast_to("data", values, space.held);
  if (space.is_ragged) {
    std::vector<Field> parts;
    for (Index k = 0; k < space.part_count; ++k)
      parts.push_back(data(*space.part(k), space.part_of(all, k)));
    return product(space, std::move(parts));
  }

  // One storage for each address, so that a kernel loads it once.
  const Grid grid = grid_of(space);
  const int planes = all.entry_bytes / grid.engine->tuning.entry_bytes;
  const auto known = std::ranges::find_if(flow_.storages, [&](const Storage& storage) {
    return storage.kind == Storage::Kind::data && storage.data.data == all.data &&
           storage.engine == grid.engine;
  });
  const int storage =
      known != flow_.storages.end()
          ? static_cast<int>(known - flow_.storages.begin())
          : flow_.add_storage({Storage::Kind::data, grid.engine, all.shape, planes, all});
  share(space, values);
  return view(grid, planes, {storage}, all.strides);
}

void Trace::share(const ErasedSpace& space, const RawTensor& data) {
  const auto is_same = [&](const auto& known) {
    return known.second.shape == data.shape && same_entries(known.second, data);
  };
  if (std::ranges::none_of(flow_.data, is_same)) flow_.data.emplace_back(&Engine::of(space), data);
}

Field Trace::zero(const ErasedSpace& space) {
  if (!space.is_ragged) return {*this, grid_of(space), std::vector<Sum>(plane_count(space))};
  std::vector<Field> parts;
  for (Index k = 0; k < space.part_count; ++k) parts.push_back(zero(*space.part(k)));
  return product(space, std::move(parts));
}

Field Trace::product(const ErasedSpace& space, std::vector<Field> parts) {
  return {*this, grid_of(space), std::move(parts)};
}

Field Trace::call(Call::Function function, const std::vector<Operand>& inputs,
                  const ErasedSpace::Handle& range, const Number& number) {
  Call call{std::move(function), {}, {}, number};
  for (const auto& [space, x] : inputs) {
    auto place = stored(x);
    if (!place || !place->factor.is(1)) {
      place = {allocate(Storage::Kind::temporary, *space), 1};
      store(view(*space, place->address), x);
    }
    call.inputs.push_back({space, place->address});
  }
  call.output = {range, allocate(Storage::Kind::temporary, *range)};
  flow_.calls.push_back(call);
  return view(*range, call.output.address);
}

Field Trace::linear_call(Call::Function function, const Operand& input,
                         const ErasedSpace::Handle& range) {
  const auto& [domain, x] = input;
  const auto place = stored(x);
  if (!place) return call(std::move(function), {input}, range);
  return place->factor *
         call(std::move(function), {{domain, view(*domain, place->address)}}, range);
}

Field Trace::joined(const Field& x) {
  const Shape held = x.grid().held();
  const int planes = plane_count(x);
  const int storage = flow_.add_storage({Storage::Kind::temporary, x.grid().engine, held, planes});
  Field whole = view(x.grid(), planes, {storage}, row_major_strides(held));
  store(whole, x);
  return whole;
}

std::vector<Sum> Trace::add_stage(const Grid& grid, Leaf leaf, std::vector<Sum> inputs,
                                  std::size_t outputs, const Number& p, const Number& q) {
  for (Sum& sum : inputs) sort_by_kind(sum);
  Stage stage{grid, leaf, std::move(inputs), {}, p, q};
  std::vector<Sum> sums;
  while (stage.outputs.size() < outputs) {
    stage.outputs.push_back({flow_.add_array({grid})});
    sums.push_back(sum_of(stage.outputs.back().plane));
  }
  flow_.stages.push_back(std::move(stage));
  return sums;
}

Address Trace::allocate(Storage::Kind kind, const ErasedSpace& space, int argument) {
  return {
      flow_.add_storage({kind, &Engine::of(space), space.held, plane_count(space), {}, argument})};
}

Field Trace::view(const ErasedSpace& space, Address address) {
  if (!space.is_ragged)
    return view(grid_of(space), plane_count(space), address, row_major_strides(space.held));
  std::vector<Field> parts;
  for (Index k = 0; k < space.part_count; ++k) {
    const ErasedSpace::Handle part = space.part(k);
    parts.push_back(view(*part, address));
    address.offset += part->held.size() * plane_count(space);
  }
  return product(space, std::move(parts));
}

Field Trace::view(const Grid& grid, int planes, Address address, Strides strides) {
  for (Index& stride : strides) stride *= planes;
  std::vector<Sum> sums;
  for (int k = 0; k < planes; ++k, ++address.offset)
    sums.push_back(sum_of(flow_.add_array({grid, address, strides})));
  return {*this, grid, std::move(sums)};
}

auto Trace::stored(const Field& x) const -> std::optional<Stored> {
  std::optional<Stored> first;
  Index length = 0;
  const auto continues = [&](const std::optional<Stored>& next, Index numbers) {
    if (!next) return false;
    if (!first) first = next;
    const Address expected{first->address.storage,
                           first->address.offset + std::exchange(length, length + numbers)};
    return next->address == expected && next->factor == first->factor;
  };
  for (Index k = 0; x.is_split() && k < x.part_count(); ++k) {
    const Field part = x.part(k);
    if (!continues(stored(part), held_numbers(part))) return {};
  }
  for (const Sum& sum : x.planes()) {
    if (!is_multiple(sum) || !flow_.has_memory(sum[0].reads[0].plane)) return {};
    const Address address = flow_.address_of(sum[0].reads[0].plane);
    const Storage& storage = flow_.storages[address.storage];
    if (storage.kind == Storage::Kind::data || storage.planes != std::ssize(x.planes())) return {};
    if (!continues(Stored{address, sum[0].coefficient}, 1)) return {};
  }
  return first;
}

void Trace::store(const Field& to, const Field& x) {
  if (const auto from = stored(x), target = stored(to); from && target && from->factor.is(1)) {
    if (redirect_call(from->address, target->address, held_numbers(x))) return;
  }
  if (to.is_split() || x.is_split()) {
    for (Index k = 0; k < to.part_count(); ++k) store(to.part(k), x.part(k));
    return;
  }
  for (std::size_t k = 0; k < to.planes().size(); ++k) {
    Sum sum = x.planes().at(k);
    sort_by_kind(sum);
    flow_.stages.push_back(
        {to.grid(), Leaf::copy, {std::move(sum)}, {{to.planes()[k][0].reads[0].plane}}});
  }
}

// Copy elision: if the source is a call's whole temporary result, the call writes to `to` directly.
bool Trace::redirect_call(Address from, Address to, Index count) {
  const Storage& storage = flow_.storages[from.storage];
  const auto writer =
      std::ranges::find(flow_.calls, from, [](const Call& call) { return call.output.address; });
  if (writer == flow_.calls.end() || storage.kind != Storage::Kind::temporary || count == 0 ||
      count != storage.shape.size() * storage.planes ||
      count != writer->output.space->held.size() * storage.planes) {
    return false;
  }
  const auto move = [&](Address& address) {
    if (address.storage == from.storage) address = {to.storage, to.offset + address.offset};
  };
  for (Array& array : flow_.arrays) move(array.address);
  for (Call& call : flow_.calls) {
    move(call.output.address);
    for (Call::Operand& input : call.inputs) move(input.address);
  }
  return true;
}

}  // namespace tenspace::detail::fusion
