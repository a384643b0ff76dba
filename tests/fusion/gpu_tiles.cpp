#include "fusion/gpu_tiles.hpp"

#include <array>
#include <functional>
#include <limits>
#include <memory>
#include <vector>

#include <ucontext.h>

#include "cards.hpp"
#include "fusion/tile_engine.hpp"

namespace tests {
namespace {

namespace fusion = tenspace::detail::fusion;
using tenspace::Index;

/// Emulates a GPU team (thread block) with fibres on the calling thread.
class Team {
 public:
  void run(int threads, const std::function<void(int)>& work) {
    contexts_.resize(threads);
    work_ = &work;
    for (int k = 0; k < threads; ++k) {
      getcontext(&contexts_[k]);
      contexts_[k].uc_stack = {(*stacks_)[k].data(), 0, sizeof(Stack)};
      contexts_[k].uc_link = k + 1 < threads ? &contexts_[k + 1] : &caller_;
      makecontext(&contexts_[k], [] { own().start_next(); }, 0);
    }
    started_ = 0;
    swapcontext(&caller_, contexts_.data());
  }

  void barrier(int thread) {
    if (contexts_.size() > 1)
      swapcontext(&contexts_[thread], &contexts_[(thread + 1) % contexts_.size()]);
  }

  static Team& own() {
    thread_local Team team;
    return team;
  }

 private:
  void start_next() { (*work_)(started_++); }

  // AddressSanitizer pads each variable. Only the pages that are touched take memory.
  using Stack = std::array<char, 1 << 20>;
  using Stacks = std::array<Stack, fusion::gpu_max_threads>;

  std::unique_ptr<Stacks> stacks_ = std::make_unique_for_overwrite<Stacks>();
  std::vector<ucontext_t> contexts_;
  ucontext_t caller_{};
  const std::function<void(int)>* work_ = nullptr;
  int started_ = 0;
};

template <class Real, int Form>
void run_tiles(const fusion::TileArguments<Real>& arguments) {
  EXPECT_TRUE(runs_on_every_card(fusion::tile_team_shape<Real, Form>(arguments.program)));
  Team& team = Team::own();
  for (Index tile = 0; tile < arguments.program.tile_count(); ++tile) {
    // NaN shows any use of an entry that was never set.
    std::vector<Real> scratch(arguments.program.scratch_bytes(sizeof(Real)) / sizeof(Real),
                              std::numeric_limits<Real>::quiet_NaN());
    team.run(arguments.program.threads(), [&](int thread) {
      fusion::TileThread<Real, Form>(arguments, scratch.data(), tile, thread)
          .run([&] { team.barrier(thread); }, tile);
    });
  }
}

template <class Real, class Exec>
class FibreEngine final : public fusion::TileEngine<Real, Exec> {
 public:
  /// Asks for few tiles, so that even on a small volume a team streams through several slices.
  FibreEngine() : fusion::TileEngine<Real, Exec>(fusion::gpu_tuning<Real>(4)) {}

  static void exchange_with_chosen() {
    static const FibreEngine own;
    static const fusion::Engine* other = &own;
    std::swap(other, fusion::chosen_engine<Real, Exec>());
  }

 private:
  void run(const char* /*label*/, const fusion::TileProgram& program,
           std::span<const double> numbers, double* totals) const override {
    const fusion::TileArguments<Real> arguments(program, numbers, totals);
    fusion::with_form(program.form,
                      [&](auto form) { run_tiles<Real, decltype(form)::value>(arguments); });
  }
};

void exchange_engines() {
#define TESTS_EXCHANGE(Exec)                        \
  FibreEngine<float, Exec>::exchange_with_chosen(); \
  FibreEngine<double, Exec>::exchange_with_chosen();
  TENSPACE_FOR_EACH_HOST_BACKEND(TESTS_EXCHANGE)
#undef TESTS_EXCHANGE
}

}  // namespace

GpuTilesOnHost::GpuTilesOnHost() { exchange_engines(); }
GpuTilesOnHost::~GpuTilesOnHost() { exchange_engines(); }

}  // namespace tests
