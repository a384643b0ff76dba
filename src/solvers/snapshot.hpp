#pragma once

// A solver's state as plain numbers and arrays: its form between calls, and in a checkpoint.

#include <optional>

#include <tenspace/space/detail/erased_space.hpp>

namespace tenspace::detail {

class CheckpointFile;

struct Snapshot {
  /// Array `k`, which must lie in `space`. It is read now if it is still in the file.
  const ErasedElement& array(const char* call, Index k, const ErasedSpace::Handle& space);

  std::string solver;  ///< empty if it only has dual variables to start from
  Index iterations = 0;
  Index dual_count = 0;
  std::vector<double> numbers = {};

  /// The x that the last call left, the dual variables, and the rest.
  std::vector<ErasedElement> arrays = {};
  std::shared_ptr<CheckpointFile> file = {};
};

/// Serialises values to or from a Snapshot, so that one function defines a state in both
/// directions. The order of its calls is part of the checkpoint format. Arrays are shared, not
/// copied.
class Archive {
 public:
  enum Direction { writing, reading };

  Archive(const char* solver, Snapshot& snapshot, Direction direction)
      : solver_(solver), snapshot_(snapshot), direction_(direction) {}

  bool is_reading() const { return direction_ == reading; }

  template <class... Values>
  void operator()(Values&... values) {
    (transfer(values), ...);
  }

  void array(ErasedElement& element, const ErasedSpace::Handle& space);

  /// A list whose length the problem decides.
  void arrays(std::vector<ErasedElement>& elements, const std::vector<ErasedSpace::Handle>& spaces);
  void numbers(std::vector<double>& values, std::size_t count);

  /// The length of any other list, before its items.
  template <class List>
  void length(List& list) {
    Index count = std::ssize(list);
    transfer(count);
    require(!is_reading() || count <= std::ssize(snapshot_.numbers));
    list.resize(count);
  }

  /// Throws ValueError for a state that this solver cannot have left on this problem.
  void require(bool condition) const;

 private:
  void transfer(double& value);
  void transfer(Index& count);
  void transfer(bool& flag);
  void transfer(std::optional<double>& value);

  const char* solver_;
  Snapshot& snapshot_;
  Direction direction_;
  std::size_t next_ = 0;
};

}  // namespace tenspace::detail
