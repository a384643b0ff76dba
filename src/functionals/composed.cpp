#include <atomic>
#include <cmath>

#include <tenspace/functionals/combined.hpp>
#include <tenspace/operators/algebra.hpp>

#include "fusion/trace.hpp"

namespace tenspace::detail {
namespace {

using fusion::Field;
using fusion::Number;

/// The tight-frame bound ν with A A* = ν I, or 0 if there is none. Whether a transform has one
/// depends on its padding and on both spaces' weights, so a random probe is more reliable than a
/// list of operators.
double frame_bound(const OperatorHandle& op) {
  const ErasedElement y{op->range, op->range->random(0)};
  const ErasedElement image = (*op)((*adjoint_of(op))(y));
  const double bound = image.norm() / y.norm();
  y.lincomb(bound, y, -1, image);
  const auto largest = [](const ErasedElement& v) { return v.space->largest_modulus(v.values); };
  const double epsilon = std::max(op->domain->epsilon(), op->range->epsilon());
  return std::isnormal(bound) && largest(y) <= 64 * epsilon * largest(image) ? bound : 0;
}

/// f(A(x)).
class Composed final : public FunctionalNode {
 public:
  Composed(const Handle& f, const OperatorHandle& op)
      : FunctionalNode(op->domain, all_data(f->data, op->data)), f_(f), op_(op) {}

  double value(const ErasedElement& x) const override { return f_->value_in_place((*op_)(x)); }
  Field gradient(const Field& x) const override {
    return op_->adjoint_derivative(x, f_->gradient(op_->forward(x)));
  }

  Field prox(const Number& step, const Field& x) const override {
    if (!has_prox()) return FunctionalNode::prox(step, x);
    const Field own = shared(x);
    if (is_weighted_square()) {  // one Newton step is exact
      const Field factors = op_->derivative()->forward(constant_like(own, 1));
      const Field curvature = f_->strong_convexity() * real_of(conjugated(factors) * factors);
      return own - quotient(step * gradient(own), constant_like(own, 1) + step * curvature);
    }
    const Field image = held(op_->forward(own));
    return own + op_->adjoint_derivative(own, f_->prox(bound() * step, image) - image) / bound();
  }

  Field centre(const Field& origin) const override {
    if (!has_prox()) return origin;
    const Field offset = f_->centre(origin.trace().zero(*op_->range)) - op_->forward(origin);
    const double norm = op_->derivative()->known_norm().value_or(1);
    const double square = is_weighted_square() ? norm * norm : bound();
    return square > 0 ? op_->adjoint_derivative(origin, offset) / square : origin;
  }

  std::vector<Summand> summands() const override {
    if (has_prox()) return FunctionalNode::summands();
    std::vector<Summand> all = f_->summands();
    for (Summand& summand : all) summand.op = summand.op ? composition_of(summand.op, op_) : op_;
    return all;
  }

  bool has_prox() const override {
    return f_->has_prox() && (is_weighted_square() || is_tight_frame());
  }
  bool has_value() const override { return f_->has_value(); }
  Form form() const override {
    return op_->is_diagonal() && f_->form() != Form::general ? Form::entrywise : Form::general;
  }

  std::optional<double> lipschitz(Norms norms) const override {
    const auto own = f_->lipschitz(norms);
    const auto norm = own ? norm_by(norms, *op_) : std::nullopt;
    return own && norm ? std::optional(*own * *norm * *norm) : std::nullopt;
  }

 private:
  bool is_weighted_square() const { return f_->form() == Form::quadratic && op_->is_diagonal(); }

  /// The frame bound, computed on first use.
  double bound() const {
    if (bound_ < 0) bound_ = op_->is_affine() ? frame_bound(op_->derivative()) : 0;
    return bound_;
  }

  /// Probes again if the operator has data, since a matrix may have been modified meanwhile.
  bool is_tight_frame() const {
    if (bound() == 0) return false;
    const OperatorHandle linear = op_->derivative();
    return linear->data.empty() ||
           std::abs(frame_bound(linear) - bound()) <= 64 * space->epsilon() * bound();
  }

  Handle f_;
  OperatorHandle op_;
  mutable std::atomic<double> bound_ = -1;
};

}  // namespace

FunctionalHandle composition_of(const FunctionalHandle& f, const OperatorHandle& op) {
  f->space->require_equal("f * A (the space of f and the range of A)", *op->range);
  return std::make_shared<Composed>(f, op);
}

}  // namespace tenspace::detail
