#include "calls.hpp"
#include "core/node_share.hpp"
#include "support.hpp"

namespace tests {
namespace {

TEST(Shape, KnowsItsRankAndSize) {
  EXPECT_EQ(ts::Shape{}.size(), 1);
  EXPECT_EQ(ts::Shape(2, 0, 3).size(), 0);
  EXPECT_EQ(ts::Shape(2, 3, 4)[-1], 4);
  EXPECT_EQ(to_string(ts::Shape(5)), "(5,)");
  EXPECT_EQ(to_string(ts::Shape(2, 3)), "(2, 3)");
}

TEST(Shape, RefusesWhatCannotBeStored) {
  const Index huge = Index{1} << 40;
  EXPECT_ERROR(ts::Shape(2, -1), ShapeError, "(2, -1)", "negative");
  EXPECT_ERROR(ts::Shape(1, 1, 1, 1, 1, 1, 1, 1, 1), ShapeError, "more than 8 axes");
  EXPECT_ERROR(ts::Shape(0, huge, huge), ShapeError, "2^63");
  EXPECT_ERROR(ts::Shape(2, 3)[2], IndexError, "axis 2", "(2, 3)");
}

TEST(NodeShare, RanksTakeTurnsAtTheGpusUnlessKokkosIsTold) {
  using ts::detail::device_of_local_rank;
  const char* const local_rank = "OMPI_COMM_WORLD_LOCAL_RANK";
  setenv(local_rank, "6", 1);
  EXPECT_EQ(device_of_local_rank(4, {}), 2);
  EXPECT_EQ(device_of_local_rank(8, {}), 6);
  EXPECT_EQ(device_of_local_rank(1, {}), std::nullopt);
  std::string flag = "--kokkos-device-id=1";
  EXPECT_EQ(device_of_local_rank(4, std::array{flag.data()}), std::nullopt);
  unsetenv(local_rank);
}

TEST(Overlap, AgreesWithListingTheEntries) {
  using Host = Kokkos::DefaultHostExecutionSpace;
  const auto base = ts::arange<double, Host>(7 * 8 * 5).reshape({7, 8, 5});
  std::mt19937 engine(1);
  const auto any = [&](Index low, Index high) {
    return std::uniform_int_distribution(low, high)(engine);
  };
  const auto any_slice = [&] {
    const Index step = any(1, 3);
    return any(0, 3) == 0 ? slice(any(2, 7), {}, -step) : slice(any(0, 3), any(3, 8), step);
  };
  int shared = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    const auto a = base(any_slice(), any_slice(), any_slice());
    const auto b = base.transpose()(any_slice(), any_slice(), any_slice());
    const auto in_a = a.to_vector();
    const auto in_b = b.to_vector();
    const bool expected =
        std::find_first_of(in_a.begin(), in_a.end(), in_b.begin(), in_b.end()) != in_a.end();
    ASSERT_EQ(ts::shares_memory(a, b), expected) << "trial " << trial;
    shared += static_cast<int>(expected);
  }
  EXPECT_GT(shared, 200);
  EXPECT_LT(shared, 1800);
}

TEST(Backends, AreChosenByName) {
  for (const std::string& name : ts::backend_names()) {
    EXPECT_EQ(ts::with_backend(name, [](auto backend) { return backend.name(); }), name);
  }
  const auto nothing = [](auto /*backend*/) {};
  EXPECT_ERROR(ts::with_backend("metal", nothing), ValueError, "metal",
               ts::backend_names().front());
#ifndef KOKKOS_ENABLE_CUDA
  EXPECT_ERROR(ts::with_backend("cuda", nothing), DeviceError, "cuda", "not built");
#endif
}

TEST(Backends, NameTheirDevices) {
  using Default = ts::Backend<Kokkos::DefaultExecutionSpace>;
  const int count = Default::device_count();
  EXPECT_LT(Default::device(), count);
  EXPECT_NO_THROW(ts::Runtime({.device = Default::device()}));
  EXPECT_ERROR(ts::Runtime({.device = count}), DeviceError, "no device " + std::to_string(count));
  EXPECT_ERROR(ts::Runtime({.device = -1}), DeviceError, "no device -1");
}

TYPED_SUITE(Pool, Doubles);

TYPED_TEST(Pool, ReusesBlocksAndCountsBytes) {
  USING_TYPES;
  ts::release_cached_memory<Exec>();
  ts::reset_peak_memory<Exec>();
  const auto before = ts::memory_usage<Exec>();
  for (int round = 0; round < 5; ++round) {
    const auto block = ts::empty<T, Exec>(1024);
    EXPECT_EQ(ts::memory_usage<Exec>().current_bytes, before.current_bytes + 8192);
  }
  const auto after = ts::memory_usage<Exec>();
  EXPECT_EQ(after.allocations, before.allocations + 1);
  EXPECT_EQ(after.current_bytes, before.current_bytes);
  EXPECT_EQ(after.peak_bytes, before.current_bytes + 8192);
  EXPECT_EQ(after.cached_bytes, 8192U);
  ts::release_cached_memory<Exec>();
  EXPECT_EQ(ts::memory_usage<Exec>().cached_bytes, 0U);
}

TYPED_TEST(Pool, SurvivesRunningOut) {
  USING_TYPES;
  EXPECT_ERROR((ts::empty<T, Exec>(Index{1} << 50)), MemoryError, "9007199254740992 bytes");
  EXPECT_ERROR((ts::empty<T, Exec>(Index{1} << 62)), MemoryError, "2^63");
  EXPECT_TRUE(equals(ts::ones<T, Exec>(2), {1, 1}));
}

TYPED_TEST(Pool, KeepsToItsLimit) {
  USING_TYPES;
  constexpr std::size_t mebibyte = 1 << 20;
  ts::release_cached_memory<Exec>();
  const std::size_t limit = ts::memory_usage<Exec>().current_bytes + 4 * mebibyte;
  ts::set_memory_limit<Exec>(limit);
  {
    const auto held = ts::empty<std::uint8_t, Exec>(3 * mebibyte);
    EXPECT_ERROR((ts::empty<std::uint8_t, Exec>(2 * mebibyte)), MemoryError, "2097152 bytes",
                 std::to_string(limit - mebibyte), std::to_string(limit));
  }
  EXPECT_EQ(ts::memory_usage<Exec>().cached_bytes, 3 * mebibyte);
  {
    const auto smaller = ts::ones<std::uint8_t, Exec>(2 * mebibyte);  // the cache makes room
    EXPECT_EQ(smaller(-1).item(), 1);
    EXPECT_EQ(ts::memory_usage<Exec>().cached_bytes, 0U);
  }
  EXPECT_EQ(ts::memory_usage<Exec>().limit_bytes, limit);
  ts::set_memory_limit<Exec>(std::nullopt);
  EXPECT_EQ((ts::empty<std::uint8_t, Exec>(8 * mebibyte).size()), 8 << 20);
}

TYPED_TEST(Pool, AsksForNothingInAWarmLoop) {
  USING_TYPES;
  auto x = ts::ones<T, Exec>({64, 64});
  const auto step = [&] {
    x = ts::eval(x + ts::matmul(x, ts::eye<T, Exec>(64)));
    x = ts::irfft2(ts::rfft2(x));
  };
  for (int round = 0; round < 3; ++round) step();
  const Calls calls;
  for (int round = 0; round < 7; ++round) step();
  EXPECT_EQ(calls.allocations(), 0);
  EXPECT_TRUE(this->near(x, Exacts(x.size(), 1024)));
}

TYPED_TEST(Pool, HoldsLittleMoreThanItsPeakUnlessALoopNeedsIt) {
  USING_TYPES;
  constexpr std::size_t mebibyte = 1 << 20;
  const auto use = [](std::size_t size) {
    ts::empty<std::uint8_t, Exec>(static_cast<Index>(size * mebibyte));
  };
  ts::release_cached_memory<Exec>();
  for (const std::size_t size : {80, 96, 120, 150}) {
    use(size);
    EXPECT_EQ(ts::memory_usage<Exec>().cached_bytes, size * mebibyte);
  }
  const auto allocations_of_a_round = [&] {
    const std::size_t before = ts::memory_usage<Exec>().allocations;
    use(120), use(150);
    return ts::memory_usage<Exec>().allocations - before;
  };
  allocations_of_a_round();
  EXPECT_EQ(allocations_of_a_round(), 0U);
  ts::release_cached_memory<Exec>();
}

TYPED_TEST(Pool, ReleasesThePlansOfTransforms) {
  USING_TYPES;
  const auto x = ts::ones<T, Exec>(48);
  ts::rfft(x);
  const Calls calls;
  ts::rfft(x);
  EXPECT_EQ(calls.regions("fft_plan"), 0);
  ts::release_cached_memory<Exec>();
  ts::rfft(x);
  EXPECT_EQ(calls.regions("fft_plan"), 1);
}

// Freeing a block there would deadlock from Kokkos 4.4 on.
TEST(HostKernels, TakeNoWorkspaceFromThePool) {
  const auto batch = ts::broadcast_to(ts::eye<double, Host>(8), {4000, 8, 8});
  static std::atomic<bool> is_in_kernel;
  static std::atomic<int> inside;
  ts::release_cached_memory<Host>();
  const Calls calls;  // which takes the callbacks off again, but for the last
  namespace tools = Kokkos::Tools::Experimental;
  tools::set_begin_parallel_for_callback(
      [](const char*, std::uint32_t, std::uint64_t*) { is_in_kernel = true; });
  tools::set_allocate_data_callback(
      [](Kokkos::Tools::SpaceHandle, const char* label, const void*, std::uint64_t) {
        if (is_in_kernel && std::string_view(label) == "tenspace") ++inside;
      });
  tools::set_end_parallel_for_callback([](std::uint64_t) { is_in_kernel = false; });
  ts::eigh(batch), ts::svd(batch), ts::qr(batch);
  tools::set_end_parallel_for_callback(nullptr);
  EXPECT_EQ(inside, 0);
}

}  // namespace
}  // namespace tests
