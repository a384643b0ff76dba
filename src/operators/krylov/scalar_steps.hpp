#pragma once

// The small kernels between two passes: they finish the sums, and run a scalar recurrence.

#include <tenspace/array/detail/reducers.hpp>
#include <tenspace/kernel/detail/gpu/team.hpp>

#include "operators/krylov/vector_pass.hpp"

namespace tenspace::detail::krylov {

template <class Scalars, class Step>
struct StepTask {
  Step step;
  Scalars* scalars;
  int iteration;

  TENSPACE_INLINE bool is_due() const { return iteration < scalars->end; }

  TENSPACE_INLINE void operator()(Index /*task*/) const {
    if (!is_due()) return;
    scalars->now = iteration;
    step(*scalars);
  }
};

/// The teams share out the sums. If there is only one, it runs the task too.
template <class Task>
struct FinishSums {
  VectorPass::Targets targets;
  const double* partials;
  int sum_count;
  int shares;
  Task task;

  template <class Team>
  TENSPACE_INLINE void operator()(const Team& team) const {
    if (!task.is_due()) return;
    constexpr int batch = 8;  // loads in flight
    const int stride = (shares + batch - 1) / batch;
    for (int k = team.league_rank(); k < sum_count; k += team.league_size()) {
      const double* const own = partials + Index{k} * shares;
      const double total = reduce_range(
          Kokkos::TeamThreadRange(team, stride), Sum<double>{}, [&](int first) TENSPACE_FLAT {
            double sum = 0;
            repeat<batch>([&](int j) TENSPACE_FLAT {
              sum += first + j * stride < shares ? own[first + j * stride] : 0;
            });
            return sum;
          });
      if (team.team_rank() == 0)
        reinterpret_cast<double*>(task.scalars)[targets.scalars[k]] = targets.factors[k] * total;
    }
    if (team.league_size() == 1 && team.team_rank() == 0) task(0);
  }
};

/// Finishes the sums that a pass has left on a GPU, if any, and then runs `task`.
template <class Exec, class Task>
void finish_sums(const char* label, const std::optional<RawTensor>& partials,
                 const VectorPass::Targets& targets, const Task& task) {
  constexpr int threads = 512;
  constexpr int most_in_one_team = 2;
  const auto count = static_cast<int>(partials ? partials->shape[0] : 0);
  const int teams = count <= most_in_one_team ? std::min(count, 1) : count;
  if (teams > 0) {
    launch_teams(label, current_exec<Exec>(), teams, TeamShape<threads>{threads, 0},
                 FinishSums<Task>{targets, partials->entries<double>(), count,
                                  static_cast<int>(partials->shape[1]), task});
  }
  if (teams != 1) run_threads(label, current_exec<Exec>(), 1, task);
}

}  // namespace tenspace::detail::krylov
