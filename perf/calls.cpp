// Single calls that NumPy has too. compare/calls.py has the same.

#include "harness.hpp"

namespace perf {
namespace {

using ts::Index;

/// Noise, and what the calls need that is derived from it.
template <class T, class Exec>
struct Inputs {
  explicit Inputs(const ts::Shape& shape)
      : x(noise<T, Exec>(shape)),
        y(noise<T, Exec>(shape, 1)),
        out(x.copy()),
        mask(ts::eval(y > 1)),
        places(ts::eval(ts::astype<Index>((ts::astype<double>(y) - 0.5) * (x.size() - 1)))),
        bins(ts::eval(places % 1000)) {}

  ts::Tensor<T, Exec> x;
  ts::Tensor<T, Exec> y;
  ts::Tensor<T, Exec> out;
  ts::Tensor<bool, Exec> mask;
  ts::Tensor<Index, Exec> places;
  ts::Tensor<Index, Exec> bins;
};

template <class T, class Exec, class Call>
void add_call(const std::string& name, const std::vector<ts::Shape>& shapes, const Call& call) {
  for (const ts::Shape& shape : shapes) {
    add(machine<Exec>(), "call_" + name + '/' + type_and_shape<T>(shape), [=] {
      const Inputs<T, Exec> inputs(shape);
      return Workload{[=] { call(inputs); }, static_cast<double>(shape.size()) * sizeof(T)};
    });
  }
}

template <class T, class Exec>
void add_calls() {
  using In = const Inputs<T, Exec>&;
  const Index large = ts::detail::is_host<Exec> ? 1000 : 4000;
  const std::vector<ts::Shape> vectors{10000, large * large};
  const std::vector<ts::Shape> matrices{{100, 100}, {large, large}};

  add_call<T, Exec>("mask", vectors, [](In a) { a.x(a.mask); });
  add_call<T, Exec>("gather", vectors, [](In a) { a.x(a.places); });
  add_call<T, Exec>("scatter", vectors, [](In a) { a.out.at(a.places).assign(a.x); });
  add_call<T, Exec>("add_at", vectors, [](In a) { ts::add.at(a.out, a.places, a.x); });
  add_call<T, Exec>("bincount", vectors, [](In a) { ts::bincount(a.bins, a.x); });
  add_call<T, Exec>("histogram", vectors, [](In a) { ts::histogram(a.x, 1000); });
  add_call<T, Exec>("argsort", vectors, [](In a) { ts::argsort(a.x); });
  add_call<T, Exec>("median", vectors, [](In a) { ts::median(a.x); });
  add_call<T, Exec>("partition", vectors, [](In a) { ts::partition(a.x, 5000); });
  add_call<T, Exec>("argpartition", vectors, [](In a) { ts::argpartition(a.x, 5000); });
  add_call<T, Exec>("where", vectors, [](In a) { ts::eval(ts::where(a.mask, a.x, a.y)); });
  add_call<T, Exec>("count", vectors, [](In a) { ts::count_nonzero(a.mask); });
  add_call<T, Exec>("divide", vectors, [](In a) { ts::eval(ts::floor_divide(a.places, 7)); });
  add_call<T, Exec>("hypot", vectors, [](In a) { a.out.assign(ts::hypot(a.x, a.y)); });
  add_call<T, Exec>("log10", vectors, [](In a) { a.out.assign(ts::log10(a.x)); });
  add_call<T, Exec>("square", vectors, [](In a) { a.out.assign(ts::power(a.x, 2)); });
  add_call<T, Exec>("power", vectors, [](In a) { a.out.assign(ts::power(a.x, -1.5)); });
  add_call<T, Exec>("normal", vectors, [](In a) { ts::Generator(1).normal<T, Exec>(a.x.shape()); });
  add_call<T, Exec>("triplets", vectors,
                    [](In a) { ts::csr_from_triplets({a.x.size(), 1000}, a.places, a.bins, a.x); });
  for (const auto& shapes : {vectors, matrices}) {
    add_call<T, Exec>("repeat", shapes, [](In a) { ts::repeat(a.x, 3, 0); });
    add_call<T, Exec>("sort", shapes, [](In a) { ts::sort(a.x); });
    add_call<T, Exec>("sum", shapes, [](In a) { ts::sum(a.x, -1); });
    add_call<T, Exec>("max", shapes, [](In a) { ts::max(a.x, -1); });
    add_call<T, Exec>("argmax", shapes, [](In a) { ts::argmax(a.x, -1); });
    add_call<T, Exec>("var", shapes, [](In a) { ts::var(a.x, -1); });
  }
}

}  // namespace

void add_call_benchmarks() {
  ts::for_each_backend([]<class Exec>(ts::Backend<Exec>) {
    add_calls<float, Exec>();
    add_calls<double, Exec>();
  });
}

}  // namespace perf
