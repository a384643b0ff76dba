// lincomb as one would write it by hand.

#include "peer.hpp"

namespace perf {

Peer serial_triad() {
  const auto triad = [](const PeerArrays& given) {
    const PeerArrays a = given;
#pragma omp simd
    for (std::ptrdiff_t k = 0; k < a.size(); ++k) a.out[k] = 0.3F * a.x[k] + 0.7F * a.y[k];
  };
  return {"triad", "serial", {{"lincomb", triad}}};
}

Peer openmp_triad() {
  const auto triad = [](const PeerArrays& given) {
    const PeerArrays a = given;
#pragma omp parallel for simd schedule(static) firstprivate(a)
    for (std::ptrdiff_t k = 0; k < a.size(); ++k) a.out[k] = 0.3F * a.x[k] + 0.7F * a.y[k];
  };
  return {"triad", "openmp", {{"lincomb", triad}}};
}

}  // namespace perf
