#include "fusion/engine.hpp"

#include "fusion/tile_engine.hpp"
#include "space/with_types.hpp"

namespace tenspace::detail::fusion {

template <class Real, class Exec>
const Engine*& chosen_engine() {
  static const TileEngine<Real, Exec> own;
  static const Engine* chosen = &own;
  return chosen;
}

const Engine& Engine::of(const ErasedSpace& space) {
  const Engine* engine = nullptr;
  with_types_of(space, [&]<class T, class Exec>() { engine = chosen_engine<real_t<T>, Exec>(); });
  return *engine;
}

#define TENSPACE_INSTANTIATE(Real, Exec) template const Engine*& chosen_engine<Real, Exec>();
#include "core/instantiate_for_reals.inc"

}  // namespace tenspace::detail::fusion
