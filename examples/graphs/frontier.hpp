#pragma once

#include <tenspace/tenspace.hpp>

namespace examples {

namespace ts = tenspace;

/// The adjacency matrix of a graph, from each vertex's degree, and each edge's head and length.
template <class T, class Exec>
ts::CsrMatrix<T, Exec> graph_of(const ts::Tensor<ts::Index, Exec>& degrees,
                                const ts::Tensor<ts::Index, Exec>& neighbours,
                                const ts::Tensor<T, Exec>& lengths) {
  const auto starts = ts::cumsum(ts::pad(degrees, {{0, 1}}), 0, ts::Scan::exclusive);
  return ts::csr_from_arrays({degrees.size(), degrees.size()}, starts, neighbours, lengths);
}

/// A search that takes all vertices below a rising cost at once, as Group Marching Trees do.
template <class T, class Exec = ts::Device>
struct March {
  using Vertices = ts::Tensor<ts::Index, Exec>;

  /// Two sorted lists of vertices, which may be empty.
  struct Frontier {
    Vertices front;       ///< the open vertices up to the threshold
    Vertices candidates;  ///< their unexplored neighbours
  };

  ts::CsrMatrix<T, Exec> graph;
  ts::Tensor<T, Exec> costs;  ///< infinite where a vertex is unexplored
  ts::Tensor<bool, Exec> is_open;
  ts::Indices<Exec> tails{graph.row_indices()};  ///< of the edges, checked once
  ts::Indices<Exec> heads{graph.column_indices()};

  Frontier frontier(T threshold) const {
    const auto in_front = ts::eval(is_open && costs <= threshold);
    const auto is_reached = ts::zeros_like(is_open);
    is_reached.at(heads.tensor()(in_front(tails))).assign(true);
    return {ts::flatnonzero(in_front), ts::flatnonzero(is_reached && ts::isinf(costs))};
  }

  /// Opens the candidates, gives each open vertex its cheapest path from an open neighbour, and
  /// closes the front.
  void expand(const Frontier& frontier) const {
    is_open.at(frontier.candidates).assign(true);
    const auto edges = ts::flatnonzero(is_open(tails) && is_open(heads));
    ts::minimum.at(costs, heads.tensor()(edges),
                   costs(tails.tensor()(edges)) + graph.values()(edges));
    is_open.at(frontier.front).assign(false);
  }
};

/// The cost of a path from `start` to each vertex. With a band of 0 the path is a shortest one. A
/// wider band takes fewer rounds, and can give longer paths.
template <class T, class Exec>
ts::Tensor<T, Exec> march_from(ts::Index start, const ts::CsrMatrix<T, Exec>& graph, T band) {
  const ts::Index count = graph.shape()[0];
  const March<T, Exec> march{graph, ts::full<T, Exec>(count, std::numeric_limits<T>::infinity()),
                             ts::zeros<bool, Exec>(count)};
  march.costs(start).assign(0);
  march.is_open(start).assign(true);
  while (ts::any(march.is_open))
    march.expand(march.frontier(ts::min(march.costs(march.is_open)) + band));
  return march.costs;
}

}  // namespace examples
