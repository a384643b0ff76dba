#include "promise.hpp"

namespace promise {
namespace {

static_assert(std::derived_from<ts::Error, std::runtime_error> &&
              std::derived_from<ts::LinAlgError, ts::ValueError>);

template <class... Cause>
constexpr bool are_errors = (std::derived_from<Cause, ts::Error> && ...);
static_assert(are_errors<ts::ShapeError, ts::SpaceError, ts::ValueError, ts::IndexError,
                         ts::IoError, ts::MemoryError, ts::DeviceError>);

static_assert(std::same_as<ts::Index, std::int64_t> && ts::max_rank >= 8);
static_assert(std::same_as<ts::real_t<Complex>, double> && ts::is_complex<Complex>);
static_assert(std::same_as<ts::promote_t<std::int32_t, float>, double>);
static_assert(ts::Floating<Complex> && ts::Integer<int> && ts::Entry<bool> &&
              ts::Scalar<long long>);
static_assert(std::same_as<ts::Backend<ts::Host>::execution_space, ts::Host>);

TEST(ApiCore, Shapes) {
  const ts::Shape shape{2, 3};
  EXPECT_EQ(shape.rank(), 2);
  EXPECT_EQ(shape.size(), 6);
  EXPECT_EQ(shape[-1], 3);
  EXPECT_EQ(std::vector(shape.begin(), shape.end()), (std::vector<ts::Index>{2, 3}));
  EXPECT_EQ(ts::to_string(shape), "(2, 3)");
  EXPECT_EQ(printed(shape), "(2, 3)");
  EXPECT_EQ(ts::ones<double>(shape).reshape(ts::NewShape{3, -1}).shape(), ts::Shape(3, 2));
}

TEST(ApiCore, Backends) {
  const ts::Runtime inner(ts::RuntimeOptions{.device = std::nullopt});
  std::vector<std::string> names;
  ts::for_each_backend([&](auto backend) { names.emplace_back(backend.name()); });
  EXPECT_EQ(names, ts::backend_names());
  EXPECT_EQ(ts::with_backend(names[0], [](auto backend) { return backend.name(); }), names[0]);

  using Default = ts::Backend<ts::Device>;
  EXPECT_LT(Default::device(), Default::device_count());
  for (const std::string& text :
       {Default::description(), ts::version(), ts::kokkos_version(), ts::kokkos_kernels_version(),
        ts::blas_description(), ts::fft_description()}) {
    EXPECT_NE(text, "");
  }
}

TEST(ApiCore, Memory) {
  ts::release_cached_memory();
  ts::reset_peak_memory();
  const ts::MemoryUsage usage = ts::memory_usage();
  EXPECT_EQ(usage.peak_bytes, usage.current_bytes);
  EXPECT_EQ(usage.cached_bytes, 0);

  ts::set_memory_limit(usage.current_bytes);
  EXPECT_EQ(ts::memory_usage().limit_bytes, usage.current_bytes);
  EXPECT_THROW(ts::empty<double>(1000), ts::MemoryError);
  ts::set_memory_limit(std::nullopt);
  EXPECT_EQ(ts::empty<double>(1000).size(), 1000);
  EXPECT_EQ(ts::memory_usage().allocations, usage.allocations + 1);
  EXPECT_FALSE(ts::pinned_memory_usage().limit_bytes);
}

TEST(ApiCore, QueuesAndGraphs) {
  const auto x = list({1});
  const ts::Queue<> queue;
  const ts::Event<> start = ts::Queue<>::default_queue().mark();
  queue.start_after(start);
  {
    const ts::QueueScope scope(queue);
    EXPECT_TRUE(ts::Queue<>::current() == queue);
    const ts::Graph<> graph = ts::record([=] { x += x; });
    graph.replay();
    graph.replay();
  }
  const auto end = queue.mark();
  end.wait();
  EXPECT_TRUE(end.is_done());
  EXPECT_GE(end.seconds_since(start), 0);
  ts::Queue<>(queue.exec()).fence();
  EXPECT_TRUE(has(x, {4}));
}

TEST(ApiCore, Transfers) {
  const auto host = ts::empty_pinned<double>(3);
  const auto device = ts::empty<double>(3);
  ts::download(list({1, 2, 3}), host);
  ts::upload(host, device);
  EXPECT_TRUE(has(device, {1, 2, 3}));

  const auto copy = ts::empty_pinned<double>(3);
  const auto sum = device.to<ts::Host>();
  const ts::Pipeline<> pipeline(2);
  const auto work = [&](const ts::Chunk& chunk, auto in, auto out, auto total) {
    EXPECT_EQ(chunk.size, chunk.start == 0 ? 2 : 1);
    EXPECT_LT(chunk.lane, pipeline.lanes());
    out.assign(in);
    total += out;
  };
  pipeline.run(ts::Chunking{.size = 2, .axis = 0}, work, ts::input(host), ts::output(copy),
               ts::in_out(sum));
  EXPECT_TRUE(has(copy, {1, 2, 3}));
  EXPECT_TRUE(has(sum, {2, 4, 6}));
}

}  // namespace
}  // namespace promise
