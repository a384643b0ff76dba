#pragma once

#include <gtest/gtest.h>

#include "operators/krylov/pass_thread.hpp"

namespace tests {

/// While it lives, new Krylov solvers on a host backend work as on a GPU: they run its kernel, with
/// stencils inside it, and enqueue batches of iterations. On a GPU it changes nothing.
template <class T, class Exec>
class GpuPassesOnHost final : public tenspace::detail::krylov::PassEngine {
  using Pass = tenspace::detail::krylov::VectorPass;

 public:
  GpuPassesOnHost() { exchange(); }
  GpuPassesOnHost(const GpuPassesOnHost&) = delete;
  GpuPassesOnHost& operator=(const GpuPassesOnHost&) = delete;
  ~GpuPassesOnHost() override { exchange(); }

  bool is_gpu() const override { return true; }

  std::optional<tenspace::detail::RawTensor> run(const char* /*label*/, const Pass& pass,
                                                 const Pass::Targets& targets) const override {
    if (!pass.is_due()) return {};
    constexpr int lanes = tenspace::detail::gpu::warp_size;
    std::vector<long double> sums(pass.sum_count);
    for (tenspace::Index warp = 0; warp * lanes * tenspace::detail::krylov::pass_run<T> < pass.size;
         ++warp) {
      for (int lane = 0; lane < lanes; ++lane)
        tenspace::detail::krylov::run_pass_thread<T>(pass, warp, lane,
                                                     [&](int first, const auto& terms) {
                                                       for (const double term : terms.entries)
                                                         sums[first++] += term;
                                                     });
    }
    for (int k = 0; k < pass.sum_count; ++k)
      pass.scalars[targets.scalars[k]] = targets.factors[k] * static_cast<double>(sums[k]);
    return {};
  }

  void copy(const void* from, void* to, std::size_t bytes) const override {
    std::memcpy(to, from, bytes);
  }

 private:
  void exchange() {
    if constexpr (tenspace::detail::is_host<Exec>)
      std::swap(other_, tenspace::detail::krylov::chosen_pass_engine<T, Exec>());
  }

  const PassEngine* other_ = this;
};

/// Calls `check()` as it is, and on a host backend again with the GPU's passes.
template <class T, class Exec, class Check>
void with_either_kernel(const Check& check) {
  check();
  if constexpr (tenspace::detail::is_host<Exec>) {
    SCOPED_TRACE("the GPU's kernel");
    const GpuPassesOnHost<T, Exec> as_on_a_gpu;
    check();
  }
}

}  // namespace tests
