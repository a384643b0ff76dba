#pragma once

#include <variant>

#include <tenspace/array/reductions/statistics.hpp>
#include <tenspace/space/detail/erased_space.hpp>

namespace tenspace::detail {

/// A parameter of a functional: one number for all entries, or this rank's part of an element.
using Datum = std::variant<double, RawTensor>;

/// A number in the precision of `space`, or the tensor of an element of it.
template <class T, class Exec, ExpressionOrScalar X>
auto datum_in([[maybe_unused]] const char* call, [[maybe_unused]] const TensorSpace<T, Exec>& space,
              const X& datum) {
  if constexpr (Scalar<X>) {
    return convert<real_t<T>>(datum);
  } else {
    return argument_in(call, space, datum).local();
  }
}

template <ExpressionOrScalar X>
Datum erased_datum(const X& datum) {
  if constexpr (Scalar<X>) {
    return double{datum};
  } else {
    return raw_of(datum);
  }
}

/// Whether a comparison of parameters holds for every entry, on every rank.
template <class Space, ExpressionOrScalar X>
bool holds_everywhere([[maybe_unused]] const char* call, [[maybe_unused]] const Space& space,
                      const X& condition) {
  if constexpr (Scalar<X>) {
    return condition;
  } else {
    return holds_on_every_rank(call, partition_of(space), all(evaluated(call, condition)));
  }
}

}  // namespace tenspace::detail
