// Lock-free parallel union-find, with one task for each entry. A parent always lies before its
// child, so each root is the first entry of its set, whatever the order of the threads.

#include <tenspace/imaging/labelling.hpp>

#include "kernel/tasks.hpp"

namespace tenspace::detail {
namespace {

constexpr const char* labelling = "connected_components";
constexpr Index background = -1;

struct DisjointSets {
  Index* parents;

  /// Other threads write it concurrently. Any value that it has had is an ancestor.
  TENSPACE_INLINE volatile Index& parent(Index entry) const { return parents[entry]; }

  /// Find, with path splitting.
  TENSPACE_INLINE Index root(Index entry) const {
    for (Index above = parent(entry); above != entry;) {
      const Index further = parent(above);
      if (further != above) parent(entry) = further;
      entry = above;
      above = further;
    }
    return entry;
  }

  TENSPACE_INLINE void unite(Index a, Index b) const {
    for (a = root(a), b = root(b); a != b; a = root(a), b = root(b)) {
      const Index later = math::maximum(a, b);
      if (Kokkos::atomic_compare_exchange(parents + later, later, math::minimum(a, b)) == later)
        return;
    }
  }
};

struct MakeSets {
  const bool* mask;
  Index* parents;

  TENSPACE_INLINE void operator()(Index entry) const {
    parents[entry] = mask[entry] ? entry : background;
  }
};

/// A neighbour, with a bit for each axis along which it lies behind, and ahead.
struct Step {
  Index offset = 0;
  Index behind = 0;
  Index ahead = 0;
};

/// The `Step`s to the neighbours that come earlier in row-major order, flattened to triples.
std::vector<Index> steps_back(const Shape& shape, Connectivity connectivity) {
  const Strides strides = row_major_strides(shape);
  std::vector<Step> steps(1);
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] == 1) continue;
    const Index bit = Index{1} << axis;
    const std::size_t extended = connectivity == Connectivity::corners ? steps.size() : 1;
    for (std::size_t k = 0; k < extended; ++k) {
      const auto [offset, behind, ahead] = steps[k];
      steps.push_back({offset - strides[axis], behind | bit, ahead});
      steps.push_back({offset + strides[axis], behind, ahead | bit});
    }
  }
  std::vector<Index> table;
  for (const auto& [offset, behind, ahead] : steps) {
    if (offset < 0) table.insert(table.end(), {offset, behind, ahead});
  }
  return table;
}

struct UniteNeighbours {
  DisjointSets sets;
  const bool* mask;
  const Index* steps;
  Index step_count;
  Vector<Index, max_rank> extents;
  int rank;

  TENSPACE_INLINE void operator()(Index entry) const {
    if (!mask[entry]) return;
    Index is_first = 0;
    Index is_last = 0;
    Index position = entry;
    for (int axis = rank - 1; axis >= 0; --axis) {
      const Index index = take_index(position, extents[axis]);
      is_first |= Index{index == 0} << axis;
      is_last |= Index{index == extents[axis] - 1} << axis;
    }
    for (Index k = 0; k < step_count; ++k) {
      const Step step{steps[3 * k], steps[3 * k + 1], steps[3 * k + 2]};
      const bool is_inside = (step.behind & is_first) == 0 && (step.ahead & is_last) == 0;
      if (is_inside && mask[entry + step.offset]) sets.unite(entry, entry + step.offset);
    }
  }
};

struct FindRoots {
  DisjointSets sets;
  Index* labels;

  TENSPACE_INLINE void operator()(Index entry) const {
    labels[entry] = sets.parent(entry) == background ? background : sets.root(entry);
  }
};

}  // namespace

template <class Exec>
Tensor<Index, Exec> component_labels(const Tensor<const bool, Exec>& given,
                                     Connectivity connectivity) {
  const Shape& shape = given.shape();
  const auto mask = given.is_contiguous() ? given : Tensor<const bool, Exec>(given.copy());
  const auto table = steps_back(shape, connectivity);
  const auto steps = tensor<Index, Exec>(table.size(), table);
  const auto parents = empty<Index, Exec>(shape);
  const auto labels = empty<Index, Exec>(shape);

  const DisjointSets sets{parents.data()};
  UniteNeighbours unite{sets, mask.data(), steps.data(), steps.size() / 3, {}, shape.rank()};
  std::ranges::copy(shape, unite.extents.entries);
  launch_tasks<Exec>(labelling, shape.size(), 1, MakeSets{mask.data(), sets.parents});
  launch_tasks<Exec>(labelling, shape.size(), unite.step_count, unite);
  launch_tasks<Exec>(labelling, shape.size(), 1, FindRoots{sets, labels.data()});
  return labels;
}

#define TENSPACE_INSTANTIATE(Exec) \
  template Tensor<Index, Exec> component_labels(const Tensor<const bool, Exec>&, Connectivity);
TENSPACE_FOR_EACH_BACKEND(TENSPACE_INSTANTIATE)
#undef TENSPACE_INSTANTIATE

}  // namespace tenspace::detail
