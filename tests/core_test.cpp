#include <thread>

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

TYPED_SUITE(Queues, Doubles);

TYPED_TEST(Queues, ScopesNest) {
  using Queue = ts::Queue<typename TestFixture::Exec>;
  const Queue outer;
  const Queue inner;
  EXPECT_TRUE(Queue::current() == Queue::default_queue());
  {
    const ts::QueueScope first(outer);
    {
      const ts::QueueScope second(inner);
      EXPECT_TRUE(Queue::current() == inner);
    }
    EXPECT_TRUE(Queue::current() == outer);
    std::thread([] { EXPECT_TRUE(Queue::current() == Queue::default_queue()); }).join();
  }
  EXPECT_TRUE(Queue::current() == Queue::default_queue());
}

TYPED_TEST(Queues, WorkWaitsForWhatItDependsOn) {
  USING_TYPES;
  constexpr Index size = 1 << 22;
  const std::array<ts::Queue<Exec>, 2> queues;
  const auto total = ts::zeros<T, Exec>(size);
  for (int round = 1; round <= 40; ++round) {
    const ts::QueueScope scope(queues[round % 2]);
    total += ts::full<T, Exec>(size, round);  // freed at once, and reused on the other queue
  }
  EXPECT_EQ(ts::min(total), 820);
  EXPECT_EQ(ts::max(total), 820);
}

TYPED_TEST(Queues, OrderMatrixProductsToo) {
  USING_TYPES;
  constexpr Index n = 512;
  const ts::Queue<Exec> queue;
  const ts::QueueScope scope(queue);
  const auto a = ts::ones<T, Exec>({n, n});
  for (int round = 0; round < 20; ++round) a += a;
  const auto product = ts::matmul(a, a);
  a.assign(0);
  EXPECT_EQ(ts::min(product), n * 0x1p40);
  EXPECT_EQ(ts::max(product), n * 0x1p40);
}

TYPED_TEST(Queues, ServeSeveralThreads) {
  USING_TYPES;
  std::array<double, 4> sums{};
  std::vector<std::thread> threads;
  for (int k = 0; k < 4; ++k) {
    threads.emplace_back([&sums, k] {
      const ts::QueueScope scope((ts::Queue<Exec>()));
      const auto x = ts::zeros<T, Exec>(100000);
      for (int round = 0; round < 10; ++round) x += ts::full<T, Exec>(x.shape(), k);
      sums[k] = ts::sum(x);
    });
  }
  for (auto& thread : threads) thread.join();
  EXPECT_EQ(sums, (std::array<double, 4>{0, 1e6, 2e6, 3e6}));
}

}  // namespace
}  // namespace tests
