#pragma once

// The interface behind all functionals. As for operators, a node traces its proximal operator and
// its gradient on Fields, so each formula is written once for direct calls and for fused solvers.

#include <functional>

#include <tenspace/operators/operator_norm.hpp>

namespace tenspace::detail {

/// The structure of a functional, for the rules that give a sum or a composition its proximal
/// operator. All but `general` are separable over the entries.
enum class Form {
  general,
  entrywise,
  box,        ///< the indicator of an interval for each real entry
  quadratic,  ///< γ ‖x‖² / 2 plus an affine function, where γ is the strong convexity
};

class FunctionalNode : public std::enable_shared_from_this<FunctionalNode> {
 public:
  using Handle = std::shared_ptr<const FunctionalNode>;
  using Field = fusion::Field;
  using Number = fusion::Number;

  /// g(A(x)), or g(x) without an operator.
  struct Summand {
    Handle g;
    OperatorHandle op = nullptr;
  };

  explicit FunctionalNode(ErasedSpace::Handle on, std::vector<RawTensor> shared = {});
  virtual ~FunctionalNode();

  // A method that a functional does not override throws ValueError.
  virtual double value(const ErasedElement& x) const;
  virtual Field prox(const Number& step, const Field& x) const;
  virtual Field prox_of_parts(const std::vector<Number>& steps, const Field& x) const;
  virtual Field gradient(const Field& x) const;

  /// The value at an `x` that may be overwritten, which saves a temporary.
  virtual double value_in_place(const ErasedElement& x) const { return value(x); }

  /// The convex conjugate. By default it forwards to the three `conjugate_` methods.
  virtual Handle conjugate() const;
  virtual double conjugate_value(const ErasedElement& y) const;
  virtual Field conjugate_gradient(const Field& y) const;

  /// The proximal operator of the conjugate, by default from the Moreau decomposition.
  virtual Field conjugate_prox(const Number& step, const Field& y) const;

  virtual bool has_prox() const { return true; }
  virtual bool has_value() const { return true; }

  /// Whether `conjugate_value` is always available, and cheap.
  virtual bool has_conjugate_value() const { return false; }
  virtual Form form() const { return Form::general; }
  virtual double strong_convexity() const { return 0; }
  virtual std::optional<double> lipschitz(Norms /*norms*/) const { return {}; }

  /// A minimiser or, if none is known, `origin`. Solvers take the problem's scale from it.
  virtual Field centre(const Field& origin) const;

  /// Splits it into summands, only as far as needed for each to have a proximal operator.
  virtual std::vector<Summand> summands() const { return {{shared_from_this()}}; }

  // These check their arguments as `Functional` says, and compute.
  void apply_prox(double step, const RawTensor& x, const RawTensor& out) const;
  void apply_prox(const std::vector<double>& steps, const RawTensor& x, const RawTensor& out) const;
  void apply_gradient(const RawTensor& x, const RawTensor& out) const;

  const ErasedSpace::Handle space;
  const std::vector<RawTensor> data;  ///< shared with the caller that built it

 protected:
  /// Σ w term(x), where the term is a real Field on `points`. If that is null, the sum is
  /// unweighted.
  double sum_over(const ErasedSpace* points, const ErasedElement& x,
                  const std::function<Field(const Field&)>& term) const;

 private:
  void require_no_alias(const char* call, const RawTensor& out) const;

  std::unique_ptr<fusion::ProgramCache> programs_;
};

using FunctionalHandle = FunctionalNode::Handle;

// The calculus rules that derive one functional from another. They check what `Functional` says.
FunctionalHandle translated_by(const FunctionalHandle& f, const RawTensor& shift);
FunctionalHandle tilted_by(const FunctionalHandle& f, const RawTensor& slope);
FunctionalHandle multiple_of(const FunctionalHandle& f, double factor);
FunctionalHandle rescaled_by(const FunctionalHandle& f, double scale);
FunctionalHandle raised_by(const FunctionalHandle& f, double constant);
FunctionalHandle with_quadratic(const FunctionalHandle& f, double factor);

/// An indicator function's value, from the constraint violation: 0 or infinity. NaN propagates.
TENSPACE_INLINE double indicator(double excess) {
  return excess <= 0 ? 0 : excess * math::infinity<double>;
}

/// The relative feasibility tolerance of an indicator, so that it accepts its own projection.
inline constexpr int slack_in_epsilons = 16;

template <class T>
inline constexpr double slack = slack_in_epsilons * math::epsilon<real_t<T>>;

}  // namespace tenspace::detail
