#pragma once

// Functionals that are functions of whole elements: a user's, and those of the library that are not
// local. Each runs as a call of its own between fused kernels.

#include <functional>

#include <tenspace/functionals/functional.hpp>
#include <tenspace/operators/user_operator.hpp>

namespace tenspace::detail {

/// Any but `value` may be missing. The maps get contiguous elements that do not overlap.
struct FunctionalFunctions {
  using Value = std::function<double(const ErasedElement& x)>;
  using Map = std::function<void(double step, const ErasedElement& x, const ErasedElement& out)>;

  Value value = {};
  Map prox = {};
  Map gradient = {};
  Value conjugate_value = {};
  Map conjugate_prox = {};
  Map conjugate_gradient = {};
  std::function<std::optional<double>(Norms)> lipschitz = {};
  double strong_convexity = 0;
  std::vector<RawTensor> data = {};
};

FunctionalHandle functional_from(const ErasedSpace::Handle& space, FunctionalFunctions functions);

/// The functional of a definition with a `space`, `value(x)` and `prox(step, x, out)`, and perhaps
/// `gradient`, `conjugate_value` and `conjugate_prox`.
template <class Definition>
auto functional(Definition definition) {
  using T = typename decltype(Definition::space)::value_type;
  using Exec = typename decltype(Definition::space)::execution_space;
  using Point = const ErasedElement&;
  const auto own = std::make_shared<const Definition>(std::move(definition));

  FunctionalFunctions functions;
  functions.value = [own](Point x) { return own->value(typed<T, Exec>(x)); };
  functions.prox = [own](double step, Point x, Point out) {
    own->prox(step, typed<T, Exec>(x), typed<T, Exec>(out));
  };
  if constexpr (requires(const Element<T, Exec>& x) { own->gradient(x, x); }) {
    functions.gradient = [own](double /*step*/, Point x, Point out) {
      own->gradient(typed<T, Exec>(x), typed<T, Exec>(out));
    };
  }
  if constexpr (requires { &Definition::conjugate_value; }) {
    functions.conjugate_value = [own](Point y) { return own->conjugate_value(typed<T, Exec>(y)); };
  }
  if constexpr (requires { &Definition::conjugate_prox; }) {
    functions.conjugate_prox = [own](double step, Point y, Point out) {
      own->conjugate_prox(step, typed<T, Exec>(y), typed<T, Exec>(out));
    };
  }
  return Functional<T, Exec>(functional_from(erased(own->space), std::move(functions)));
}

/// Σ w values. Compiled once.
template <class Real, class Exec>
double integral(const Structure<Real, Exec>& space, const Tensor<Real, Exec>& values);

}  // namespace tenspace::detail
