#include <thread>

#include "calls.hpp"
#include "support.hpp"

namespace tests {
namespace {

TYPED_SUITE(Queues, Doubles);

/// Keeps a device busy for long enough that a missing wait shows. A host's calls are synchronous.
template <class Exec>
constexpr Index busy_size = ts::detail::is_host<Exec> ? 1 << 15 : 1 << 22;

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
  constexpr Index size = busy_size<Exec>;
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

TYPED_TEST(Queues, ServeSeveralThreadsWithVendorCalls) {
  USING_TYPES;
  constexpr Index n = 96;
  std::array<Exacts, 4> results;
  std::vector<std::thread> threads;
  const auto identity = ts::csr_from_dense(ts::eye<T, Exec>(n));  // shared by all
  for (int k = 0; k < 4; ++k) {
    threads.emplace_back([&, k] {
      const ts::QueueScope scope((ts::Queue<Exec>()));
      const auto twice = ts::eye<T, Exec>(n);
      ts::scal(2, twice);
      auto x = ts::full<T, Exec>({n, n}, k);
      for (int round = 0; round < 10; ++round) {
        x = ts::solve(twice, ts::matmul(twice, ts::matmul(identity, ts::irfft2(ts::rfft2(x)))));
        ts::axpy(1, x.copy(), x);
      }
      results[k] = values_of(x);
    });
  }
  for (auto& thread : threads) thread.join();
  for (int k = 0; k < 4; ++k) EXPECT_TRUE(all_close(results[k], Exacts(n * n, 1024.0 * k), 1e-13));
}

TYPED_TEST(Queues, EventsOrderWorkThatTheLibraryCannotSee) {
  USING_TYPES;
  const ts::Queue<Exec> first;
  const ts::Queue<Exec> second;
  const auto x = ts::zeros<T, Exec>(busy_size<Exec>);
  const auto one = ts::ones<T, Exec>(x.shape());
  const auto hidden = x.template view<1>();
  const auto start = first.mark();
  {
    const ts::QueueScope scope(first);
    for (int round = 0; round < 50; ++round) x += one;
  }
  const auto end = first.mark();
  second.start_after(end);
  const ts::QueueScope scope(second);
  EXPECT_EQ(ts::min(ts::wrap(hidden)), 50);
  EXPECT_TRUE(end.is_done());
  EXPECT_GT(end.seconds_since(start), 0);
  EXPECT_EQ(end.seconds_since(end), 0);
}

TYPED_TEST(Queues, AdoptAnInstance) {
  USING_TYPES;
  const ts::Queue<Exec> owner;
  const ts::Queue<Exec> adopted(owner.exec());
  const ts::QueueScope scope(adopted);
  const auto x = ts::ones<T, Exec>(busy_size<Exec>);
  for (int round = 0; round < 20; ++round) x += x;
  const auto on_host = ts::empty_pinned<T>(1);
  ts::download(x(slice(-1, {})), on_host);
  const auto done = adopted.mark();
  owner.fence();
  EXPECT_TRUE(done.is_done());
  EXPECT_EQ(on_host.item(), 0x1p20);
}

TYPED_SUITE(Graphs, Doubles);

TYPED_TEST(Graphs, RunOnlyWhenReplayed) {
  USING_TYPES;
  const auto x = this->tensor({3}, {1, 2, 3});
  const auto graph = ts::record<Exec>([=] { x += x.copy(); });
  EXPECT_TRUE(equals(x, {1, 2, 3}));
  graph.replay();
  EXPECT_TRUE(equals(x, {2, 4, 6}));
  x.assign(this->tensor({3}, {5, 0, 1}));
  const ts::QueueScope scope((ts::Queue<Exec>()));
  graph.replay();
  graph.replay();
  EXPECT_TRUE(equals(x, {20, 0, 4}));
}

TYPED_TEST(Graphs, HoldVendorCallsTransfersAndOtherGraphs) {
  USING_TYPES;
  constexpr Index n = 100;
  const auto given = ts::empty_pinned<T>({n, n});
  const auto result = ts::zeros<T, Kokkos::DefaultHostExecutionSpace>(n);
  const auto x = ts::empty<T, Exec>({n, n});
  const auto ones = ts::ones<T, Exec>({n, n});
  const auto identity = ts::csr_from_dense(ts::eye<T, Exec>(n));
  const auto doubling = ts::record<Exec>([=] { ts::scal(2, x); });
  const auto graph = ts::record<Exec>([=] {
    ts::upload(given, x);
    doubling.replay();
    const auto product = ts::matmul(identity, ts::matmul(ts::irfft2(ts::rfft2(x)), ones));
    ts::download(ts::matmul(identity, ts::sum(product, 1)), result);
  });
  for (const double value : {1.0, 3.0}) {
    given.assign(value);
    const auto bystander = ts::full<T, Exec>({n, n}, 7);  // must not get a temporary's memory
    graph.replay();
    EXPECT_TRUE(this->near(result, Exacts(n, 2 * value * n * n)));
    EXPECT_TRUE(equals(bystander, Exacts(n * n, 7)));
  }
}

TYPED_TEST(Graphs, AreRecordedWhileOtherThreadsEndTheirQueues) {
  USING_TYPES;
  constexpr Index n = 256;
  std::array<Exacts, 4> results;
  std::vector<std::thread> threads;
  for (int k = 0; k < 4; ++k) {
    threads.emplace_back([&results, k] {
      const auto x = ts::full<T, Exec>({n, n}, k);
      for (int round = 0; round < 4; ++round) {
        const ts::QueueScope scope((ts::Queue<Exec>()));
        ts::record<Exec>([=] { x += x.copy(); }).replay();
        x += ts::matmul(x, ts::eye<T, Exec>(n));  // its temporaries are in use as the queue ends
      }
      results[k] = values_of(x);
    });
  }
  for (auto& thread : threads) thread.join();
  for (int k = 0; k < 4; ++k) EXPECT_TRUE(all_close(results[k], Exacts(n * n, 256.0 * k), 0));
}

TYPED_TEST(Graphs, ShowTheirWorkToAKokkosTool) {
  USING_TYPES;
  const auto x = ts::ones<T, Exec>(100'000);
  const Calls tool;
  const auto graph = ts::record<Exec>([=] { x += x.copy(); });
  graph.replay();
  graph.replay();
  EXPECT_FALSE(tool.labels().empty());
  EXPECT_TRUE(equals(x, Exacts(x.size(), 4)));
}

struct LookUp {
  ts::Vector<double, 600> table;

  KOKKOS_FUNCTION double operator()(double x) const { return table[static_cast<int>(x)]; }
};

TYPED_TEST(Graphs, HoldClosuresTooLargeForAKernelsArguments) {
  USING_TYPES;
  const auto x = this->tensor({3}, {0, 1, 500});
  const auto inner = ts::record<Exec>([=] {
    LookUp next{};
    for (int k = 0; k < 600; ++k) next.table[k] = k + 1;
    x.assign(ts::map(next, x));
  });
  const auto outer = ts::record<Exec>([=] {
    x += 10;
    inner.replay();
  });
  inner.replay();
  outer.replay();
  outer.replay();
  EXPECT_TRUE(equals(x, {23, 24, 523}));

  LookUp last{};
  last.table[523] = 7;
  EXPECT_EQ(ts::sum(ts::map(last, x)), 7);
}

TYPED_TEST(Graphs, AreRecordedWhileMemoryIsTakenAndFreed) {
  USING_TYPES;
  constexpr Index n = 100'000;
  const auto churn = [] {
    ts::empty<T, Host>(n);
    ts::empty_pinned<T>(n);
    ts::empty<T, Exec>(3 * n);
    ts::release_cached_memory<Host>();
    ts::release_cached_memory<Exec>();
  };
  const auto x = ts::ones<T, Exec>(n);
  ts::release_cached_memory<Exec>();
  ts::record<Exec>([=] {
    x += x.copy();
    std::thread(churn).join();
    x += 1;
  }).replay();
  EXPECT_TRUE(equals(x, Exacts(n, 3)));
}

TYPED_TEST(Graphs, RefuseCallsThatCannotBeRepeated) {
  USING_TYPES;
  const auto x = ts::eye<T, Exec>(2);
  const ts::Queue<Exec> other;
  const auto run = [](const std::function<void()>& calls) { ts::record<Exec>(calls).replay(); };
  EXPECT_ERROR(run([=] { ts::sum(x); }), ValueError, "sum", "cannot be recorded");
  EXPECT_ERROR(run([=] { x.to_vector(); }), ValueError, "to_vector", "cannot be recorded");
  EXPECT_ERROR(run([=] { ts::inv(x); }), ValueError, "inv", "cannot be recorded");
  EXPECT_ERROR(run([=] { ts::nrm2(x); }), ValueError, "nrm2", "cannot be recorded");
  EXPECT_ERROR(run([] { ts::Queue<Exec>::current().fence(); }), ValueError, "cannot be recorded");
  EXPECT_ERROR(run([=] { const ts::QueueScope scope(other); }), ValueError, "changes the queue");
  EXPECT_ERROR(run([] { ts::Generator(1).uniform<T, Exec>(3); }), ValueError, "cannot be recorded");
  if constexpr (!ts::detail::is_host<Exec>) {
    const auto on_host = ts::empty_pinned<T>(2);
    EXPECT_ERROR(run([=] { on_host.assign(1); }), ValueError, "works on the host");
  }
  run([=] { x += x; });
  EXPECT_TRUE(equals(x, {2, 0, 0, 2}));
}

}  // namespace
}  // namespace tests
