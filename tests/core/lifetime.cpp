// Kokkos starts once in a process, so each way of starting it is a run of this program.

#include <fstream>

#include <dlpack/dlpack.h>
#include <gtest/gtest.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <tenspace/tenspace.hpp>

#include "folder.hpp"

namespace {

namespace ts = tenspace;

TEST(Lifetime, TensorsOutliveTheRuntimeButCannotBeUsed) {
  EXPECT_THROW(ts::zeros<float>(3), ts::Error);
  ts::Tensor<float> survivor;
  std::optional<ts::Queue<>> queue;
  {
    std::array<std::string, 3> words{"program", "--kokkos-disable-warnings", "--mine"};
    std::array<char*, 4> argv{words[0].data(), words[1].data(), words[2].data(), nullptr};
    int argc = 3;
    const ts::Runtime runtime(argc, argv.data(), {.device = 0});
    EXPECT_EQ(argc, 2);
    EXPECT_STREQ(argv[1], "--mine");
    survivor = ts::ones<float>(3);
    queue.emplace();
  }
  EXPECT_FALSE(Kokkos::is_initialized());
  EXPECT_THROW(survivor.to_vector(), ts::Error);
  EXPECT_THROW(survivor.assign(2), ts::Error);
  EXPECT_THROW(ts::sum(survivor), ts::Error);
  EXPECT_THROW(survivor.view<1>(), ts::Error);
  EXPECT_THROW(queue->fence(), ts::Error);
  EXPECT_THROW(ts::Runtime(), ts::Error);
}

TEST(Lifetime, AHostProgramKeepsItsKokkos) {
  Kokkos::initialize();
  {
    const ts::Runtime runtime;
  }
  EXPECT_TRUE(Kokkos::is_initialized());
  const auto x = ts::ones<float>(100000);
  EXPECT_EQ(ts::sum(x), 100000);
  Kokkos::finalize();
  EXPECT_THROW(x.to_vector(), ts::Error);
}

TEST(Lifetime, AForkedChildComputesOnTheHost) {
  std::optional<ts::Runtime> runtime(std::in_place);
  const auto x = ts::ones<double, ts::Host>(1 << 20);
  ASSERT_EQ(ts::sum(x), 1 << 20);  // which starts the threads
  const pid_t child = fork();
  if (child == 0) {
    alarm(20);
    const bool is_right = ts::sum(ts::eval(2 * x)) == 1 << 21;
    runtime.reset();
    _exit(is_right ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

TEST(Lifetime, ExportedEntriesOutliveTheRuntime) {
  constexpr ts::Index count = 1 << 24;  // enough for `free` to unmap them
  DLManagedTensor* managed = nullptr;
  {
    const ts::Runtime runtime;
    managed = ts::to_dlpack(ts::full<float, ts::Host>(count, 7));
  }
  EXPECT_EQ(static_cast<const float*>(managed->dl_tensor.data)[count - 1], 7);
  managed->deleter(managed);
}

TEST(Lifetime, AFullHostGivesMemoryErrors) {
  const ts::Runtime runtime;
  const tests::Folder folder;
  const auto z = ts::zeros<ts::complex<double>, ts::Host>(4000037);
  const auto picture = ts::zeros<double, ts::Host>({3000, 3000});
  ts::save_png(folder / "a.png", picture);
  const auto matrix =
      folder.with("%%MatrixMarket matrix array real general\n" + std::string(40 << 20, '\n'));
  ts::release_cached_memory<ts::Host>();

  rlimit limit{};
  ASSERT_EQ(getrlimit(RLIMIT_AS, &limit), 0);
  rlim_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  const rlimit little_left{pages * sysconf(_SC_PAGESIZE) + (20 << 20), limit.rlim_max};
  ASSERT_EQ(setrlimit(RLIMIT_AS, &little_left), 0);
  EXPECT_THROW(z.to_vector(), ts::MemoryError);
  EXPECT_THROW(ts::fft(z, z), ts::MemoryError);
  EXPECT_THROW(ts::save_png(folder / "b.png", picture), ts::MemoryError);
  EXPECT_THROW((ts::load_png<double, ts::Host>(folder / "a.png")), ts::MemoryError);
  EXPECT_THROW((ts::load_matrix_market<double, ts::Host>(matrix)), ts::MemoryError);
  EXPECT_THROW((ts::uniform_grid<double, ts::Host>({0}, {1}, {1 << 26}, {{{true, true}}})),
               ts::MemoryError);
  ASSERT_EQ(setrlimit(RLIMIT_AS, &limit), 0);
  EXPECT_EQ(z.to_vector().size(), 4000037U);
}

#ifdef KOKKOS_ENABLE_CUDA

struct FailOnDevice {
  KOKKOS_FUNCTION void operator()(int /*index*/) const { Kokkos::abort("as the test asks"); }
};

void raise_sticky_error(const ts::Queue<>& queue) {
  Kokkos::parallel_for(Kokkos::RangePolicy<Kokkos::Cuda>(queue.exec(), 0, 1), FailOnDevice{});
}

TEST(Lifetime, AStickyErrorCanBeCaught) {
  ts::Tensor<float> survivor;
  const auto fail = [&] {
    const ts::Runtime runtime;
    const ts::Queue<> idle;
    const ts::Queue<> queue;
    const auto pinned = ts::empty_pinned<float>(3);
    survivor = ts::ones<float>(3);
    raise_sticky_error(queue);
    queue.fence();
  };
  EXPECT_THROW(fail(), ts::DeviceError);
  EXPECT_THROW(survivor.to_vector(), ts::Error);
}

TEST(Lifetime, TheRuntimeEndsAfterAnUnseenStickyError) {
  std::optional<ts::Queue<>> queue;
  {
    const ts::Runtime runtime;
    const auto x = ts::ones<float>(3);
    raise_sticky_error(queue.emplace());
  }
  EXPECT_THROW(queue->fence(), ts::Error);
}

#endif

}  // namespace
