// Kokkos starts once in a process, so each way of starting it is a run of this program.

#include <gtest/gtest.h>

#include <tenspace/array/array.hpp>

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

#ifdef KOKKOS_ENABLE_CUDA

struct FailOnDevice {
  KOKKOS_FUNCTION void operator()(int /*index*/) const { Kokkos::abort("as the test asks"); }
};

void spoil(const ts::Queue<>& queue) {
  Kokkos::parallel_for(Kokkos::RangePolicy<Kokkos::Cuda>(queue.exec(), 0, 1), FailOnDevice{});
}

TEST(Lifetime, ASpoiltDeviceGivesAnErrorThatCanBeCaught) {
  ts::Tensor<float> survivor;
  const auto fail = [&] {
    const ts::Runtime runtime;
    const ts::Queue<> idle;
    const ts::Queue<> queue;
    const auto pinned = ts::empty_pinned<float>(3);
    survivor = ts::ones<float>(3);
    spoil(queue);
    queue.fence();
  };
  EXPECT_THROW(fail(), ts::DeviceError);
  EXPECT_THROW(survivor.to_vector(), ts::Error);
}

TEST(Lifetime, TheRuntimeEndsOnADeviceThatWasSpoiltUnseen) {
  std::optional<ts::Queue<>> queue;
  {
    const ts::Runtime runtime;
    const auto x = ts::ones<float>(3);
    spoil(queue.emplace());
  }
  EXPECT_THROW(queue->fence(), ts::Error);
}

#endif

}  // namespace
