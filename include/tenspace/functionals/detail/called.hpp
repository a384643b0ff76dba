#pragma once

// Functionals defined by callbacks on whole elements: a user's, and those of the library that are
// not local. They cannot be fused, so each runs as a separate call between fused kernels.

#include <functional>

#include <tenspace/functionals/functional.hpp>
#include <tenspace/operators/user_operator.hpp>

namespace tenspace::detail {

/// The callbacks, of which any may be empty. The maps get contiguous elements that do not overlap.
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

/// A definition that supplies `gradient(x, out)` for elements of type `Point`.
template <class Definition, class Point>
concept DefinesGradient = requires(const Definition& f, const Point& x) { f.gradient(x, x); };

/// A definition that supplies `conjugate_value(y)`, the value of its convex conjugate.
template <class Definition>
concept DefinesConjugateValue = requires { &Definition::conjugate_value; };

/// A definition that supplies `conjugate_prox(step, y, out)`, in place of the Moreau decomposition.
template <class Definition>
concept DefinesConjugateProx = requires { &Definition::conjugate_prox; };

/// Makes a functional from a definition with `space`, `value(x)` and `prox(step, x, out)`, and
/// optionally `gradient`, `conjugate_value` and `conjugate_prox`.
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
  if constexpr (DefinesGradient<Definition, Element<T, Exec>>) {
    functions.gradient = [own](double /*step*/, Point x, Point out) {
      own->gradient(typed<T, Exec>(x), typed<T, Exec>(out));
    };
  }
  if constexpr (DefinesConjugateValue<Definition>) {
    functions.conjugate_value = [own](Point y) { return own->conjugate_value(typed<T, Exec>(y)); };
  }
  if constexpr (DefinesConjugateProx<Definition>) {
    functions.conjugate_prox = [own](double step, Point y, Point out) {
      own->conjugate_prox(step, typed<T, Exec>(y), typed<T, Exec>(out));
    };
  }
  return Functional<T, Exec>(functional_from(erased(own->space), std::move(functions)));
}

/// The weighted sum Σ w values. Explicitly instantiated in the library.
template <class Real, class Exec>
double integral(const Structure<Real, Exec>& space, const Tensor<Real, Exec>& values);

}  // namespace tenspace::detail
