#pragma once

// The one interface behind all functionals. As for operators, a node says what its proximal and its
// gradient do to a Field, so each formula is written once for plain calls and for fused solvers.

#include <functional>

#include <tenspace/operators/operator_norm.hpp>

namespace tenspace::detail {

/// What a functional is, for the rules that give a sum or a composition its proximal. Each kind but
/// the first is a sum over single entries.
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

  // What a functional does not override throws ValueError.
  virtual double value(const ErasedElement& x) const;
  virtual Field prox(const Number& step, const Field& x) const;
  virtual Field prox_of_parts(const std::vector<Number>& steps, const Field& x) const;
  virtual Field gradient(const Field& x) const;

  /// The value at an `x` that may be overwritten, which spares memory.
  virtual double value_in_place(const ErasedElement& x) const { return value(x); }

  /// By default, the functional of the next three.
  virtual Handle conjugate() const;
  virtual double conjugate_value(const ErasedElement& y) const;
  virtual Field conjugate_gradient(const Field& y) const;

  /// By default from Moreau's identity.
  virtual Field conjugate_prox(const Number& step, const Field& y) const;

  virtual bool has_prox() const { return true; }
  virtual bool has_value() const { return true; }
  virtual bool has_conjugate_value() const { return false; }  ///< that is always there, and cheap
  virtual Form form() const { return Form::general; }
  virtual double strong_convexity() const { return 0; }
  virtual std::optional<double> lipschitz(Norms /*norms*/) const { return {}; }

  /// A point where it is least or, if none is known, `origin`. It tells a solver the problem's
  /// units.
  virtual Field centre(const Field& origin) const;

  /// The functionals whose sum it is, as far as it must be taken apart for each to have a proximal.
  virtual std::vector<Summand> summands() const { return {{shared_from_this()}}; }

  // These check their arguments as `Functional` says, and compute.
  void apply_prox(double step, const RawTensor& x, const RawTensor& out) const;
  void apply_prox(const std::vector<double>& steps, const RawTensor& x, const RawTensor& out) const;
  void apply_gradient(const RawTensor& x, const RawTensor& out) const;

  const ErasedSpace::Handle space;
  const std::vector<RawTensor> data;  ///< that it shares with its maker

 protected:
  /// Σ w term(x), where the term is a real Field on `points`. Without those, the plain sum.
  double sum_over(const ErasedSpace* points, const ErasedElement& x,
                  const std::function<Field(const Field&)>& term) const;

 private:
  void require_apart(const char* call, const RawTensor& out) const;

  std::unique_ptr<fusion::ProgramCache> programs_;
};

using FunctionalHandle = FunctionalNode::Handle;

// The rules that make one functional from another. They check what `Functional` says.
FunctionalHandle translated_by(const FunctionalHandle& f, const RawTensor& shift);
FunctionalHandle tilted_by(const FunctionalHandle& f, const RawTensor& slope);
FunctionalHandle multiple_of(const FunctionalHandle& f, double factor);
FunctionalHandle rescaled_by(const FunctionalHandle& f, double scale);
FunctionalHandle raised_by(const FunctionalHandle& f, double constant);
FunctionalHandle with_quadratic(const FunctionalHandle& f, double factor);

/// 0 inside a set and infinity outside, from how far outside a point is. NaN stays.
TENSPACE_INLINE double indicator(double excess) {
  return excess <= 0 ? 0 : excess * math::infinity<double>;
}

/// The relative error that an indicator allows, so that it accepts its own projection.
inline constexpr int slack_in_epsilons = 16;

template <class T>
inline constexpr double slack = slack_in_epsilons * math::epsilon<real_t<T>>;

}  // namespace tenspace::detail
