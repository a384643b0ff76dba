#include "fusion/engine.hpp"

#include <tenspace/core/backend.hpp>

#include "fusion/tile_engine.hpp"

namespace tenspace::detail::fusion {

template <class Real, class Exec>
const Engine*& chosen_engine() {
  static const TileEngine<Real, Exec> own;
  static const Engine* chosen = &own;
  return chosen;
}

const Engine& Engine::of(const ErasedSpace& space) {
  const bool is_single = space.type.bytes == (space.is_complex() ? 8 : 4);
  const Engine* engine = nullptr;
  for_each_backend([&]<class Exec>(Backend<Exec> backend) {
    if (backend.name() != space.backend) return;
    engine = is_single ? chosen_engine<float, Exec>() : chosen_engine<double, Exec>();
  });
  return *engine;
}

#define TENSPACE_INSTANTIATE(Real, Exec) template const Engine*& chosen_engine<Real, Exec>();
#include "core/instantiate_for_reals.inc"

}  // namespace tenspace::detail::fusion
