// Where the parts of a cone-beam transform run: all in one call, streamed through a device, or on
// the ranks that hold them.

#include <tenspace/array/detail/all_reduce.hpp>
#include <tenspace/imaging/cone_transform.hpp>

#include "core/partition.hpp"
#include "imaging/cone_sweeps.hpp"

namespace tenspace::detail {

template <class Real, class Exec>
ConeMap ConeMaps<Real, Exec>::projection(const ConeHandle& scanner) {
  return {true,
          [scanner](const ConeMap::Origin& at, const RawTensor& slab, const RawTensor& views) {
            ConeSweeps<Real, Exec>(*scanner, {at.slice, slab.shape[0]}, {at.view, views.shape[0]})
                .project(Tensor<Real, Exec>(slab), Tensor<Real, Exec>(views));
          }};
}

template <class Real, class Exec>
ConeMap ConeMaps<Real, Exec>::back_projection(const ConeHandle& scanner) {
  return {false,
          [scanner](const ConeMap::Origin& at, const RawTensor& slab, const RawTensor& views) {
            ConeSweeps<Real, Exec>(*scanner, {at.slice, slab.shape[0]}, {at.view, views.shape[0]})
                .back_project(Tensor<Real, Exec>(views), Tensor<Real, Exec>(slab));
          }};
}

// Each lane holds a chunk of the output, and all of the input passes it in pieces.
template <class Real, class Exec>
ConeMap ConeMaps<Real, Exec>::streamed(ConeMap map, const Pipeline<Exec>& pipeline,
                                       std::size_t bytes) {
  require_positive("ray_transform", "the bytes to stream through", static_cast<double>(bytes));
  const auto entries = static_cast<Index>(bytes / sizeof(Real) / 8 / pipeline.lanes());
  const auto rows_within = [](const RawTensor& array, Index most) {
    return std::max<Index>(most / (array.shape[1] * array.shape[2]), 1);
  };
  const bool is_forward = map.is_forward;
  return {
      is_forward, [=, add = std::move(map.add)](const ConeMap::Origin& at, const RawTensor& slab,
                                                const RawTensor& views) {
        const RawTensor& from = is_forward ? slab : views;
        const RawTensor& to = is_forward ? views : slab;
        const Index step = rows_within(from, 2 * entries);
        const auto work = [&](const Chunk& chunk, const Tensor<Real, Exec>& out) {
          for (Index first = 0; first < from.shape[0]; first += step) {
            const auto piece = Tensor<Real, Host>(from)(slice(first, first + step));
            const auto in = empty<Real, Exec>(piece.shape());
            upload(piece, in);
            is_forward ? add({at.slice + first, at.view + chunk.start}, raw_of(in), raw_of(out))
                       : add({at.slice + chunk.start, at.view + first}, raw_of(out), raw_of(in));
          }
        };
        pipeline.run({.size = rows_within(to, 4 * entries)}, work, in_out(Tensor<Real, Host>(to)));
      }};
}

// Every slab meets every view. So the views pass through all ranks, a batch at a time.
template <class Real, class Exec>
void ConeMaps<Real, Exec>::run(const ConeMap& map, const Partition* slices, const Partition* views,
                               const RawTensor& in, const RawTensor& out) {
  using Array = Tensor<Real, Exec>;
  const char* const call = "ray_transform";
  const RawTensor& slab = map.is_forward ? in : out;
  const Array own(map.is_forward ? out : in);
  Array(out).assign(Real(0));
  if (slices == nullptr) return map.add({0, 0}, slab, raw_of(own));

  const Ranks& ranks = *slices->ranks;
  const Index step = std::max<Index>(divide_up(views->starts[1], 8), 8);
  ranks.together(call, [&] {
    for (int owner = 0; owner < ranks.size(); ++owner) {
      const Index count = views->starts[owner + 1] - views->starts[owner];
      for (Index first = 0; first < count; first += step) {
        const auto batch =
            zeros<Real, Exec>(with_extent(own.shape(), 0, std::min(step, count - first)));
        const auto held = own(slice(first, first + step));
        const auto add = [&] {
          if (slices->rows > 0)
            map.add({slices->offset(), views->starts[owner] + first}, slab, raw_of(batch));
        };
        if (map.is_forward) {
          add();
        } else if (owner == ranks.rank()) {
          batch.assign(held);
        }
        all_reduce_sum_over(call, *slices, batch);
        if (!map.is_forward) {
          add();
        } else if (owner == ranks.rank()) {
          held.assign(batch);
        }
      }
    }
  });
}

PartitionHandle views_of_ranks(const Partition* slices, Index views) {
  if (slices == nullptr) return nullptr;
  return Partition::of_slabs(slices->ranks, even_starts(views, slices->ranks->size()), 0);
}

#define TENSPACE_INSTANTIATE(Real, Exec) template struct ConeMaps<Real, Exec>;
#include "core/instantiate_for_reals.inc"

}  // namespace tenspace::detail
