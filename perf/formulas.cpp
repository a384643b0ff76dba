// The formulas that peers compute too, from sizes that launches limit to those that memory does.

#include <variant>

#include "harness.hpp"
#include "peers/peer.hpp"

namespace perf {
namespace {

std::vector<Peer> built_peers() {
  std::vector<Peer> peers{serial_triad(), openmp_triad()};
#ifdef PERF_HAS_EIGEN
  peers.push_back(eigen_peer());
#endif
#ifdef PERF_HAS_XTENSOR
  peers.push_back(xtensor_peer());
#endif
#ifdef KOKKOS_ENABLE_CUDA
  peers.insert(peers.end(), {cuda_triad(), kokkos_peer(), cublas_peer(), cub_peer()});
#endif
  return peers;
}

template <class T, class Exec>
struct Formula {
  using Array = ts::Tensor<T, Exec>;
  using Result = std::variant<double, Array>;

  struct Arrays {
    Array x, y, w, out;
  };

  std::string name;
  int inputs;
  double arrays_moved;
  std::function<std::function<Result()>(const Arrays&)> prepare;

  Arrays arrays(const ts::Shape& shape) const {
    const auto input = [&](int k) { return noise<T, Exec>(k < inputs ? shape : ts::Shape(), k); };
    return {input(0), input(1), input(2), ts::zeros<T, Exec>(shape)};
  }

  double bytes_moved(const ts::Shape& shape) const {
    return arrays_moved * static_cast<double>(shape.size()) * sizeof(T);
  }

  Workload ours(const ts::Shape& shape) const {
    const auto call = prepare(arrays(shape));
    const auto sample = [call] {
      const Result result = call();
      const double* const number = std::get_if<double>(&result);
      return number != nullptr ? samples(ts::full<double, Exec>(1, *number))
                               : samples(std::get<Array>(result));
    };
    return {.run = call, .bytes = bytes_moved(shape), .sample = sample};
  }

  Workload theirs(const ts::Shape& shape, const Peer& peer) const {
    const Arrays a = arrays(shape);
    const Result own = prepare(a)();
    const ts::Index count = own.index() == 0 ? 1 : std::get<Array>(own).size();
    a.out.assign(0);  // so that our result cannot pass for theirs
    const PeerArrays plain{
        a.x.data(), a.y.data(), a.w.data(), a.out.data(), shape.size() / shape[-1], shape[-1]};
    const auto run = [a, plain, call = peer.formulas.at(name)] { call(plain); };
    const auto result = a.out.reshape({shape.size()})(ts::slice(0, count));
    return {
        .run = run, .bytes = bytes_moved(shape), .sample = [=] { return run(), samples(result); }};
  }

  /// Each peer runs right after us, so that both meet the machine in one state.
  void add_at(const ts::Shape& shape) const {
    const std::string label = name + '/' + type_and_shape<T>(shape);
    add(machine<Exec>(), label, [*this, shape] { return ours(shape); });
    if constexpr (std::same_as<T, float>) {
      for (const Peer& peer : built_peers()) {
        if (peer.backend != ts::Backend<Exec>::name() || !peer.formulas.contains(name)) continue;
        add(machine<Exec>(), label + '@' + peer.name,
            [*this, shape, peer] { return theirs(shape, peer); });
      }
    }
  }
};

/// For `work(arrays)` that needs no preparation.
template <class Exec, class Work>
Formula<float, Exec> plain_formula(const char* name, int inputs, double moved, const Work& work) {
  return {name, inputs, moved, [work](const auto& a) { return [work, a] { return work(a); }; }};
}

/// For `out.assign(expression(arrays))`.
template <class Exec, class Expression>
Formula<float, Exec> entrywise_formula(const char* name, int inputs, const Expression& expression) {
  return plain_formula<Exec>(name, inputs, inputs + 1, [expression](const auto& a) {
    a.out.assign(expression(a));
    return a.out;
  });
}

template <class T, class Exec>
std::vector<Formula<T, Exec>> streaming_formulas() {
  const auto lincomb = [](const auto& a) {
    const ts::TensorSpace<T, Exec> U(a.x.shape());
    return [x = U.element(a.x), y = U.element(a.y), out = U.element(a.out), result = a.out] {
      ts::lincomb(0.3, x, 0.7, y, out);
      return result;
    };
  };
  const auto weighted_norm = [](const auto& a) {
    const auto weights = noise<ts::real_t<T>, Exec>(a.x.shape(), 1);
    const auto x = ts::TensorSpace<T, Exec>(a.x.shape()).with_weights(weights).element(a.x);
    return [x] { return ts::norm(x); };
  };
  return {{"lincomb", 2, 3, lincomb},
          {"weighted_norm", 2, ts::is_complex<T> ? 1.5 : 2, weighted_norm}};
}

template <class Exec>
std::vector<Formula<float, Exec>> flat_formulas() {
  const auto weighted_distance = [](const auto& a) {
    const auto U = ts::TensorSpace<float, Exec>(a.x.shape()).with_weights(a.w).with_exponent(1.5);
    return [x = U.element(a.x), y = U.element(a.y)] { return ts::dist(x, y); };
  };
  return {{"weighted_distance", 3, 3, weighted_distance},
          entrywise_formula<Exec>("exp", 1, [](const auto& a) { return ts::exp(a.x); }),
          entrywise_formula<Exec>("log", 1, [](const auto& a) { return ts::log(a.x); }),
          entrywise_formula<Exec>("sin", 1, [](const auto& a) { return ts::sin(a.x); }),
          entrywise_formula<Exec>("power", 2, [](const auto& a) { return ts::power(a.x, a.y); }),
          plain_formula<Exec>("cumsum", 1, 2, [](const auto& a) { return ts::cumsum(a.x); })};
}

template <class Exec>
std::vector<Formula<float, Exec>> square_formulas() {
  const auto column_add = [](const auto& a) {
    const ts::Index side = a.x.shape()[0];
    return [a, column = a.y(0).reshape({side, 1})] {
      a.out.assign(a.x + column);
      return a.out;
    };
  };
  return {plain_formula<Exec>("sum_axis0", 1, 1, [](const auto& a) { return ts::sum(a.x, 0); }),
          plain_formula<Exec>("sum_axis1", 1, 1, [](const auto& a) { return ts::sum(a.x, 1); }),
          entrywise_formula<Exec>("transposed_add", 2,
                                  [](const auto& a) { return a.x + a.y.transpose(); }),
          {"column_add", 2, 2, column_add}};
}

template <class T, class Exec>
void add_streaming_in() {
  for (const auto& formula : streaming_formulas<T, Exec>()) {
    formula.add_at(stream_bytes<Exec> / ts::Index{sizeof(T)});
  }
}

template <class Exec>
void add_formulas() {
  auto swept = streaming_formulas<float, Exec>();
  swept.push_back(entrywise_formula<Exec>("function_chain", 2, [](const auto& a) {
    return ts::exp(-ts::square(a.x)) * ts::sin(a.y) + ts::sqrt(ts::abs(a.x));
  }));
  for (const auto& formula : swept) {
    for (ts::Index count = 1 << 10; count <= 1 << 28; count *= 4) formula.add_at(count);
  }
  add_streaming_in<double, Exec>();
  add_streaming_in<ts::complex<float>, Exec>();
  add_streaming_in<ts::complex<double>, Exec>();
  for (const ts::Index side : {32, 256, ts::detail::is_host<Exec> ? 8192 : 16384}) {
    for (const auto& formula : flat_formulas<Exec>()) formula.add_at(side * side);
    for (const auto& formula : square_formulas<Exec>()) formula.add_at({side, side});
  }
}

}  // namespace

void add_formula_benchmarks() {
  ts::for_each_backend([]<class Exec>(ts::Backend<Exec>) {
    add(machine<Exec>(), "copy", plain_copy<Exec>);
    add_formulas<Exec>();
  });
}

}  // namespace perf
