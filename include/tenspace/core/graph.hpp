#pragma once

#include <functional>
#include <memory>

#include <tenspace/core/detail/kokkos.hpp>

namespace tenspace {
namespace detail {

template <class Exec>
class GraphState;

}  // namespace detail

/// A sequence of calls to run again and again: on a GPU, a CUDA graph, which costs one launch. It
/// keeps the tensors that the calls touch alive, temporaries too. Copies name the same graph.
template <class Exec = Kokkos::DefaultExecutionSpace>
class Graph {
 public:
  // There are no moves, which would leave an empty handle.
  Graph(const Graph&) = default;
  Graph& operator=(const Graph&) = default;
  ~Graph() = default;

  /// Enqueues the recorded calls on the current queue. They see the tensors' values at that point,
  /// not those at recording.
  void replay() const;

 private:
  template <class OnExec, class F>
  friend Graph<OnExec> record(F calls);

  explicit Graph(std::function<void()> calls);

  std::shared_ptr<detail::GraphState<Exec>> state_;
};

/// Records what `calls()` does on the backend `Exec`, without running it.
///
/// A GPU calls the function now. A host backend calls it at each replay, as a GPU does under a
/// Kokkos Tool. So it must do the same every time: capture by value, and leave results in tensors
/// that exist. A call that waits or draws random numbers throws ValueError, as does one on a host
/// backend in a graph for the GPU.
template <class Exec = Kokkos::DefaultExecutionSpace, class F>
Graph<Exec> record(F calls) {
  static_assert(std::is_invocable_v<const F&>,
                "tenspace: record needs a function without arguments that is not mutable");
  return Graph<Exec>(std::move(calls));
}

}  // namespace tenspace
