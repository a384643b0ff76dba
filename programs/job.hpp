#pragma once

#include <tenspace/tenspace.hpp>

namespace programs {

/// The processes that run a program: the ranks under an MPI launcher, or else this one alone.
class Job {
 public:
#ifdef TENSPACE_HAS_MPI
  explicit Job(bool is_alone = false) {
    if (!is_alone && tenspace::is_mpi_job()) ranks_ = tenspace::world();
  }

  int size() const { return ranks_ ? ranks_->size() : 1; }
  bool is_first() const { return !ranks_ || ranks_->rank() == 0; }
  bool is_true_anywhere(bool condition) const {
    if (!ranks_) return condition;
    const auto votes =
        spread(tenspace::TensorSpace<double, tenspace::Host>({ranks_->size()})).empty();
    votes.local().assign(condition ? 1 : 0);
    return tenspace::norm(votes) > 0;
  }
  void together(const std::function<void()>& work) const {
    ranks_ ? ranks_->together(work) : work();
  }
  void require_same(const std::string& settings) const {
    if (ranks_) ranks_->require_same(settings);
  }

  template <class Space>
  Space spread(const Space& space) const {
    return ranks_ ? tenspace::partitioned(space, *ranks_) : space;
  }

 private:
  std::optional<tenspace::Communicator> ranks_;
#else
  explicit Job(bool /*is_alone*/ = false) {}

  static int size() { return 1; }
  static bool is_first() { return true; }
  static bool is_true_anywhere(bool condition) { return condition; }
  static void together(const std::function<void()>& work) { work(); }
  static void require_same(const std::string& /*settings*/) {}

  template <class Space>
  static Space spread(const Space& space) {
    return space;
  }
#endif
};

}  // namespace programs
