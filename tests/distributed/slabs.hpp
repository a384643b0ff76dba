#pragma once

// The oracle for a partitioned space is the same work in the whole one, which every rank does
// alone. No test may return early on one rank, so none uses ASSERT.

#include "support.hpp"

namespace tests {

using Volume = ts::TensorSpace<double>;
using Field = ts::Element<double>;
using Spread = std::function<Volume(const Volume&)>;

inline int my_rank() { return ts::world().rank(); }
inline int last_rank() { return ts::world().size() - 1; }

/// Even slabs, and then the awkward ones: single rows at either end, and ranks without rows.
inline std::vector<std::vector<Index>> ways_to_split(Index extent) {
  std::vector<std::vector<Index>> ways{{}};
  const int last = last_rank();
  if (last == 0) return ways;
  for (const auto& thin : {std::array{1, 1, 2}, std::array{0, 2, 0}}) {
    std::vector<Index> rows;
    Index left = extent;
    for (int rank = 0; rank < last; ++rank)
      left -= rows.emplace_back(std::min<Index>(thin[rank % 3], left));
    rows.push_back(left);
    ways.push_back(rows);
    std::reverse(rows.begin(), rows.end());
    if (last > 1) std::swap(rows[0], rows[1]);
    ways.push_back(rows);
  }
  return ways;
}

/// Calls `check` with a function that partitions spaces of `extent` rows, for each of those ways.
inline void for_each_split(Index extent, const std::function<void(const Spread&)>& check) {
  for (const auto& rows : ways_to_split(extent)) {
    SCOPED_TRACE("rows " + ::testing::PrintToString(rows) + " on rank " +
                 std::to_string(my_rank()));
    check([&](const Volume& space) { return ts::partitioned(space, ts::world(), {rows}); });
  }
}

/// The same values whether or not `space` is partitioned.
template <class Space>
auto noise_in(const Space& space, std::uint64_t seed = 1) {
  return ts::Generator(seed).normal(space);
}

inline Volume with_random_weights(const Volume& space) {
  return space.with_weights(ts::Generator(9).uniform(0.5, 2, space));
}

template <class T>
Exacts all_values_of(const ts::Element<T>& x) {
  if (!x.space().is_product() || x.space().is_power()) return values_of(ts::all_gather(x));
  Exacts values;
  for (Index k = 0; k < x.space().part_count(); ++k) {
    for (const Exact& value : all_values_of(x.part(k))) values.push_back(value);
  }
  return values;
}

/// Whatever a piece of work gives, as one list.
class Results {
 public:
  template <class... X>
  void add(const X&... results) {
    (append(results), ...);
  }

  const std::vector<Exacts>& all() const { return all_; }

 private:
  void append(double number) { all_.push_back({number}); }

  template <class T>
  void append(const ts::Element<T>& x) {
    all_.push_back(all_values_of(x));
  }

  std::vector<Exacts> all_;
};

/// `work(U, results)` must give the same in `space` and in every partition of it.
inline void expect_same_when_split(const Volume& space,
                                   const std::function<void(const Volume&, Results&)>& work,
                                   double tolerance = 1e-12) {
  SCOPED_TRACE(to_string(space));
  Results expected;
  work(space, expected);
  EXPECT_FALSE(expected.all().empty());
  for_each_split(structure_of(space)->innermost().shape[0], [&](const Spread& spread) {
    Results actual;
    work(spread(space), actual);
    for (std::size_t k = 0; k < expected.all().size(); ++k) {
      EXPECT_TRUE(all_close(actual.all().at(k), expected.all()[k], tolerance)) << "result " << k;
    }
  });
}

/// A linear operator at a random point, its adjoint, and the form that adds to its output.
inline void add_linear(const ts::AnyOperator<double>& op, Results& results) {
  const Field x = noise_in(op.domain());
  const Field y = noise_in(op.range(), 2);
  results.add(op(x), op.adjoint()(y));
  op.apply(2, x, -3, y);
  results.add(y);
}

/// A grid with unequal spacings and nodes on its boundary, so with weights that vary along each
/// axis.
inline Volume box_grid(const ts::Shape& shape) {
  return ts::uniform_grid<double>(std::vector<double>(shape.rank(), -1),
                                  std::vector<double>(shape.rank(), 5), shape,
                                  {.nodes_on_boundary = {{true, true}}});
}

}  // namespace tests
