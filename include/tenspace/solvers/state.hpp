#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include <tenspace/space/detail/erased_space.hpp>

namespace tenspace {
namespace detail {

struct Snapshot;

}  // namespace detail

/// The state from which a solver resumes. Pass its address as the option `state`: an empty one is
/// filled, and a filled one is continued. If the problem has changed meanwhile, as in a sweep over
/// a weight, the solver warm-starts from the state's x and dual variables.
class SolverState {
 public:
  SolverState();
  ~SolverState();
  SolverState(SolverState&& other) noexcept;
  SolverState& operator=(SolverState&& other) noexcept;

  // Copies would share their arrays.
  SolverState(const SolverState&) = delete;
  SolverState& operator=(const SolverState&) = delete;

  /// Whether the next call would start afresh.
  bool is_empty() const { return saved_ == nullptr; }

  /// Frees its arrays. The next call starts afresh.
  void reset();

  /// The total number of iterations in all calls since the last start.
  Index iterations() const;

  /// A copy of the dual variable of a term of `pdhg`, `linearized_admm` or `douglas_rachford`. It
  /// lies in the `range` of that term's operator, and tends to a subgradient of g at L x.
  template <class T, class Exec>
  Element<T, Exec> dual(const TensorSpace<T, Exec>& range, Index term = 0) const {
    return detail::typed<T, Exec>(erased_dual(detail::erased(range), term));
  }

  /// Warm-starts the next call from copies of these dual variables, one for each term.
  template <class... T, class Exec>
  void start_from(const Element<T, Exec>&... duals) {
    start_from_erased({detail::erased(duals)...});
  }

  /// Writes a checkpoint, which replaces an existing file only once it is complete. For a
  /// partitioned problem it is collective. Throws IoError, or ValueError if no solver has filled
  /// it.
  void save(const std::filesystem::path& path) const;

  /// Reads a checkpoint, from any backend and number of ranks, and sets `x` as the solver had left
  /// it. In a partitioned space it is collective. After an error neither has changed: IoError for a
  /// bad file, and ShapeError or ValueError for one of another shape or entry type.
  template <class T, class Exec>
  void load(const std::filesystem::path& path, const Element<T, Exec>& x) {
    load_erased(path, detail::erased(x));
  }

 private:
  friend std::unique_ptr<detail::Snapshot>& saved_in(SolverState& state) { return state.saved_; }
  friend void start_from_duals(SolverState& state,
                               const std::vector<detail::ErasedElement>& duals) {
    state.start_from_erased(duals);
  }

  detail::ErasedElement erased_dual(const detail::ErasedSpace::Handle& range, Index term) const;
  void start_from_erased(const std::vector<detail::ErasedElement>& duals);
  void load_erased(const std::filesystem::path& path, const detail::ErasedElement& x);

  std::unique_ptr<detail::Snapshot> saved_;
};

}  // namespace tenspace
