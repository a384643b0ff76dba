#define XTENSOR_USE_XSIMD

#include <xtensor/xadapt.hpp>
#include <xtensor/xmanipulation.hpp>
#include <xtensor/xmath.hpp>
#include <xtensor/xnoalias.hpp>

#include "peer.hpp"

namespace perf {
namespace {

template <class T, class... Extents>
auto adapted(T* data, Extents... extents) {
  const std::array shape{static_cast<std::size_t>(extents)...};
  return xt::adapt(static_cast<T*>(data), (static_cast<std::size_t>(extents) * ...),
                   xt::no_ownership(), shape);
}

/// Calls `formula(x, y, w, out)` on flat arrays.
template <class Formula>
auto on_flat(const Formula& formula) {
  return [formula](const PeerArrays& a) {
    auto out = adapted(a.out, a.size());
    formula(adapted(a.x, a.size()), adapted(a.y, a.size()), adapted(a.w, a.size()), out);
  };
}

auto xtensor_sum(std::size_t axis) {
  return [axis](const PeerArrays& a) {
    auto out = adapted(a.out, axis == 0 ? a.columns : a.rows);
    xt::noalias(out) =
        xt::sum(adapted(a.x, a.rows, a.columns), {axis}, xt::evaluation_strategy::immediate);
  };
}

}  // namespace

Peer xtensor_peer() {
  using In = const decltype(adapted(std::declval<const float*>(), 0))&;
  using Out = decltype(adapted(std::declval<float*>(), 0))&;
  using xt::noalias;
  return {
      "xtensor",
      "serial",
      {{"lincomb", on_flat([](In x, In y, In, Out out) { noalias(out) = 0.3F * x + 0.7F * y; })},
       {"weighted_norm",
        on_flat([](In x, In y, In, Out out) { out[0] = std::sqrt(xt::sum(y * x * x)()); })},
       {"weighted_distance", on_flat([](In x, In y, In w, Out out) {
          noalias(out) = w * xt::pow(xt::abs(x - y), 1.5F);  // a lazy sum is not vectorised
          out[0] = std::pow(xt::sum(out, xt::evaluation_strategy::immediate)(), 1 / 1.5F);
        })},
       {"function_chain", on_flat([](In x, In y, In, Out out) {
          noalias(out) = xt::exp(-x * x) * xt::sin(y) + xt::sqrt(xt::abs(x));
        })},
       {"exp", on_flat([](In x, In, In, Out out) { noalias(out) = xt::exp(x); })},
       {"log", on_flat([](In x, In, In, Out out) { noalias(out) = xt::log(x); })},
       {"sin", on_flat([](In x, In, In, Out out) { noalias(out) = xt::sin(x); })},
       {"power", on_flat([](In x, In y, In, Out out) { noalias(out) = xt::pow(x, y); })},
       {"cumsum", on_flat([](In x, In, In, Out out) { noalias(out) = xt::cumsum(x); })},
       {"sum_axis0", xtensor_sum(0)},
       {"sum_axis1", xtensor_sum(1)},
       {"transposed_add",
        [](const PeerArrays& a) {
          auto out = adapted(a.out, a.rows, a.columns);
          noalias(out) =
              adapted(a.x, a.rows, a.columns) + xt::transpose(adapted(a.y, a.rows, a.columns));
        }},
       {"column_add", [](const PeerArrays& a) {
          auto out = adapted(a.out, a.rows, a.columns);
          noalias(out) = adapted(a.x, a.rows, a.columns) + adapted(a.y, a.rows, 1);
        }}}};
}

}  // namespace perf
