#pragma once

// Solvers whose iteration is a fixed map of their arrays. Each writes that map once, on Fields. It
// then runs as a Program: with several iterations in a pass over memory where they fit a tile
// (temporal blocking), and replayed from a graph where launches would cost more than the work.

#include <map>

#include "fusion/program.hpp"
#include "solvers/iteration.hpp"

namespace tenspace::detail {

using fusion::Field;
using Fields = std::vector<Field>;

/// A solver's double-buffered arrays, after its last two iterations. The first is x. Once the
/// residual norm has been measured, the previous ones are free as workspace.
struct Iterates {
  Iterates() = default;
  explicit Iterates(std::vector<ErasedElement> start);

  double change(std::size_t k) const { return now[k].distance(previous[k]); }

  std::vector<ErasedElement> now;
  std::vector<ErasedElement> previous;
};

class Recurrence : public Method {
 public:
  Recurrence(const char* solver, Index max_iterations)
      : solver_(solver), max_iterations_(max_iterations) {}

  const ErasedElement& iterate() const final { return iterates_.now[0]; }
  Outcome advance(Index most) override { return take_iterations(most, most); }
  bool is_fused() const override { return is_local(); }

 protected:
  /// One iteration.
  virtual Fields step(const Fields& now) const = 0;

  /// Appends the values of the variables that `step` takes from its trace, for the next iteration.
  virtual void next_variables(std::vector<double>& /*variables*/) {}

  /// Takes from 1 to `allowed` iterations, with a temporal block size that suits runs of `usual`.
  Index take_iterations(Index allowed, Index usual);

  void transfer_iterates(Archive& archive, const std::vector<ErasedSpace::Handle>& spaces);

  const char* solver_;
  Iterates iterates_;

 private:
  bool is_local() const { return single_ && single_->is_local(); }
  fusion::Program::Definition definition(int count) const;
  void run(const fusion::Program& program, int count);
  void choose_blocking(Index most);
  bool suits_graph(Index most) const;

  Index max_iterations_;
  std::optional<fusion::Program> single_;
  std::optional<fusion::Program> blocked_;
  /// The iterations in `blocked_`, or 1 if there is none; 0 until that is known.
  int block_size_ = 0;
  std::vector<double> variables_;
  /// Keyed by the address of the x that they start from.
  std::map<const void*, std::function<void()>> graphs_;
};

}  // namespace tenspace::detail
