#pragma once

#include <memory>

#include <tenspace/functionals/derived.hpp>

namespace tenspace {

template <class T, class Exec = Kokkos::DefaultExecutionSpace>
class AnyFunctional;

namespace detail {

/// The definition of any functional, behind virtual calls.
template <class T, class Exec>
class AnyDefinition {
  using Point = Element<T, Exec>;

 public:
  template <class Definition>
  explicit AnyDefinition(const Functional<Definition>& f)
      : space(f.space()), held_(std::make_shared<const Held<Functional<Definition>>>(f)) {}

  double value(const Point& x) const { return held_->value(x); }
  void prox(double step, const Point& x, const Point& out) const { held_->prox(step, x, out); }
  void gradient(const Point& x, const Point& out) const { held_->gradient(x, out); }
  AnyFunctional<T, Exec> conjugate() const { return held_->conjugate(); }
  double strong_convexity() const { return held_->strong_convexity(); }
  std::optional<double> lipschitz(Norms norms) const { return held_->lipschitz(norms); }
  bool has_prox() const { return held_->has_prox(); }
  bool reads(const RawTensor& array) const { return held_->reads(array); }

  TensorSpace<T, Exec> space;

 private:
  struct Interface {
    virtual ~Interface() = default;
    virtual double value(const Point& x) const = 0;
    virtual void prox(double step, const Point& x, const Point& out) const = 0;
    virtual void gradient(const Point& x, const Point& out) const = 0;
    virtual AnyFunctional<T, Exec> conjugate() const = 0;
    virtual double strong_convexity() const = 0;
    virtual std::optional<double> lipschitz(Norms norms) const = 0;
    virtual bool has_prox() const = 0;
    virtual bool reads(const RawTensor& array) const = 0;
  };

  template <class F>
  struct Held final : Interface {
    explicit Held(const F& given) : f(given) {}

    double value(const Point& x) const override { return wide_value(f, x); }
    void prox(double step, const Point& x, const Point& out) const override {
      f.prox(step, x, out);
    }
    void gradient(const Point& x, const Point& out) const override { f.gradient(x, out); }
    AnyFunctional<T, Exec> conjugate() const override { return f.conjugate(); }
    double strong_convexity() const override { return f.strong_convexity(); }
    std::optional<double> lipschitz(Norms norms) const override { return lipschitz_of(f, norms); }
    bool has_prox() const override { return f.has_prox(); }

    bool reads(const RawTensor& array) const override {
      return detail::reads(definition_of(f), array);
    }

    F f;
  };

  std::shared_ptr<const Interface> held_;
};

}  // namespace detail

/// Any functional on a space of `T`s, for choices made at run time and for short compiles. Solvers
/// do not fuse it.
template <class T, class Exec>
class AnyFunctional : public Functional<detail::AnyDefinition<T, Exec>> {
  using Base = Functional<detail::AnyDefinition<T, Exec>>;

 public:
  template <class Definition>
    requires std::same_as<typename Functional<Definition>::space_type, TensorSpace<T, Exec>>
  AnyFunctional(const Functional<Definition>& f)  // NOLINT(google-explicit-constructor)
      : Base(detail::AnyDefinition<T, Exec>(f)) {}

  AnyFunctional(const Base& f) : Base(f) {}  // NOLINT(google-explicit-constructor)

  // There are no moves, which would leave a handle on nothing.
  AnyFunctional(const AnyFunctional&) = default;
  AnyFunctional& operator=(const AnyFunctional&) & = default;
  ~AnyFunctional() = default;
};

template <class Definition, class Space = decltype(Definition::space)>
AnyFunctional(const Functional<Definition>&)
    -> AnyFunctional<typename Space::value_type, typename Space::execution_space>;

namespace detail {

template <Objective F>
using erased_functional_t =
    AnyFunctional<typename F::space_type::value_type, typename F::space_type::execution_space>;

}  // namespace detail
}  // namespace tenspace
