// lincomb and weighted norms on views that are off the happy path.

#include "harness.hpp"

namespace perf {
namespace {

/// A view of new noise, in a space of its own.
template <class T, class Exec, class View>
auto element(const ts::Shape& shape, const View& view) {
  const auto values = view(noise<T, Exec>(shape));
  return ts::TensorSpace<T, Exec>(values.shape()).element(values);
}

template <class T, class Exec, class View>
void add_lincomb(const std::string& name, const ts::Shape& shape, const View& view) {
  add(machine<Exec>(), name, [=] {
    const auto x = element<T, Exec>(shape, view);
    const auto y = element<T, Exec>(shape, view);
    const auto out = element<T, Exec>(shape, view);
    return Workload{[=] { ts::lincomb(0.3, x, 0.7, y, out); }, 3.0 * x.size() * sizeof(T)};
  });
}

template <class T, class Exec, class View>
void add_weighted_norm(const std::string& name, const ts::Shape& shape, const View& view) {
  add(machine<Exec>(), name, [=] {
    using Real = ts::real_t<T>;
    const auto values = view(noise<T, Exec>(shape));
    const auto x = ts::TensorSpace<T, Exec>(values.shape())
                       .with_weights(noise<Real, Exec>(values.shape()))
                       .element(values);
    return Workload{[=] { benchmark::DoNotOptimize(ts::norm(x)); },
                    1.0 * x.size() * (sizeof(T) + sizeof(Real))};
  });
}

template <class Exec>
void add_awkward_layouts() {
  const ts::Index count = stream_bytes<Exec> / sizeof(float);
  const ts::Shape rows{count / 16384, 16384};
  const auto unaligned = [](const auto& values) { return values(ts::slice(1, {})); };
  const auto interior = [](const auto& values) {
    return values(ts::slice(1, -1), ts::slice(1, -2));
  };
  add_lincomb<float, Exec>("lincomb/float/unaligned", count, unaligned);
  add_lincomb<float, Exec>("lincomb/float/interior", rows, interior);
  add_lincomb<float, Exec>("lincomb/float/3_of_4_columns", {count / 4, 4}, [](const auto& values) {
    return values(ts::slice(0, {}), ts::slice(0, 3));
  });
  add_weighted_norm<float, Exec>("weighted_norm/float/unaligned", count, unaligned);
  add_weighted_norm<float, Exec>("weighted_norm/float/interior", rows, interior);
  add(machine<Exec>(), "weighted_norm/float/per_axis", [=] {
    const ts::GridOptions on_boundary{.nodes_on_boundary = {{true, true}}};
    const auto x = ts::uniform_grid<float, Exec>({0, 0}, {1, 1}, rows, on_boundary)
                       .element(noise<float, Exec>(rows));
    return Workload{[=] { benchmark::DoNotOptimize(ts::norm(x)); }, 4.0 * x.size()};
  });
}

}  // namespace

void add_streaming_benchmarks() {
  ts::for_each_backend([]<class Exec>(ts::Backend<Exec>) { add_awkward_layouts<Exec>(); });
}

}  // namespace perf
