#include <tenspace/operators/operator_norm.hpp>

namespace tenspace::detail {

template <class T, class Exec>
Element<T, Exec> random_element(const TensorSpace<T, Exec>& space, Generator& generator) {
  const auto values = generator.normal(space).local();
  FlatWeights<real_t<T>, Exec> roots;
  for (const auto& factor : structure_of(space)->flat.factors) {
    roots.factors.push_back(evaluated("random_element", sqrt(factor)));
  }
  weigh<T, Exec>(Weigh::divide, roots, values, values);
  return {space, values};
}

#define TENSPACE_INSTANTIATE(T, Exec) \
  template Element<T, Exec> random_element(const TensorSpace<T, Exec>&, Generator&);
#include "core/instantiate_for_scalars.inc"

}  // namespace tenspace::detail
