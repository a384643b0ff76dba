#include <algorithm>

#include <tenspace/operators/detail/operator_node.hpp>

#include "fusion/program_cache.hpp"

namespace tenspace::detail {
namespace {

using fusion::Field;

/// The base of operators that map a linear operator's range back to its domain.
class TransposeBase : public OperatorNode {
 public:
  explicit TransposeBase(const Handle& op)
      : OperatorNode(op->range, op->domain, Linearity::linear, op->data), op_(op) {}

 protected:
  Handle op_;
};

class ConjTransposed final : public TransposeBase {
 public:
  using TransposeBase::TransposeBase;

  Field forward(const Field& y) const override { return op_->conj_transpose(y); }
  Field conj_transpose(const Field& x) const override { return op_->forward(x); }
  Handle inverse() const override { return conj_transpose_of(inverse_of(op_)); }

  std::optional<double> known_norm() const override {
    const auto factor = adjoint_factor(*op_);
    const auto norm = op_->known_norm();
    return norm && factor ? std::optional(*norm / *factor) : std::nullopt;
  }
};

class Adjoint final : public TransposeBase {
 public:
  using TransposeBase::TransposeBase;

  Field forward(const Field& y) const override { return op_->adjoint(y); }

  Field conj_transpose(const Field& x) const override {
    return domain->weight / range->weight *
           times_weights(*domain, op_->forward(over_weights(*range, x)));
  }

  Handle inverse() const override { return adjoint_of(inverse_of(op_)); }
  std::optional<double> known_norm() const override { return op_->known_norm(); }
};

/// An operator paired with a given inverse.
class Invertible final : public OperatorNode {
 public:
  Invertible(const Handle& op, Handle its_inverse)
      : OperatorNode(op->domain, op->range, op->linearity, op->data),
        op_(op),
        inverse_(std::move(its_inverse)) {}

  Field forward(const Field& x) const override { return op_->forward(x); }
  Field conj_transpose(const Field& y) const override { return op_->conj_transpose(y); }
  Handle inverse() const override { return inverse_; }
  std::optional<double> known_norm() const override { return op_->known_norm(); }

 private:
  Handle linearized(const ErasedElement* x) const override { return op_->derivative(x); }

  Handle op_;
  Handle inverse_;
};

void require_adjoint(const OperatorNode& op) {
  op.require_linear("adjoint");
  op.domain->require_inner_product("adjoint");
  op.range->require_inner_product("adjoint");
}

}  // namespace

OperatorNode::OperatorNode(ErasedSpace::Handle from, ErasedSpace::Handle to, Linearity kind,
                           std::vector<RawTensor> shared)
    : domain(std::move(from)),
      range(std::move(to)),
      linearity(kind),
      data(std::move(shared)),
      programs_(std::make_unique<fusion::ProgramCache>()) {}

OperatorNode::~OperatorNode() = default;

Field OperatorNode::conj_transpose(const Field& /*y*/) const {
  refuse("adjoint", "this operator is not linear");
}

Field OperatorNode::adjoint(const Field& y) const {
  require_adjoint(*this);
  return range->weight / domain->weight *
         over_weights(*domain, conj_transpose(times_weights(*range, y)));
}

Field OperatorNode::adjoint_derivative(const Field& x, const Field& y) const {
  if (is_affine()) return derivative()->adjoint(y);
  const auto function = [op = shared_from_this()](auto inputs, const ErasedElement& out,
                                                  double /*number*/) {
    adjoint_of(op->derivative(&inputs[0]))->apply(inputs[1], out);
  };
  for (const RawTensor& array : data) x.trace().share(*domain, array);
  return x.trace().call(function, {{domain, x}, {range, y}}, domain);
}

OperatorHandle OperatorNode::derivative(const ErasedElement* x) const {
  return is_linear() ? shared_from_this() : linearized(x);
}

OperatorHandle OperatorNode::linearized(const ErasedElement* /*x*/) const {
  refuse("derivative", "this operator has no known derivative");
}

OperatorHandle OperatorNode::inverse() const {
  refuse(
      "inverse",
      "this operator has no known inverse; supply one by with_inverse, or use an iterative solver");
}

void OperatorNode::apply(complex<double> alpha, const RawTensor& x, complex<double> beta,
                         const RawTensor& y) const {
  // The coefficients that are 0 or 1 save work, so each pattern of them has a program of its own.
  const std::array coefficients{alpha.real(), alpha.imag(), beta.real(), beta.imag()};
  int pattern = 0;
  for (const double own : coefficients) pattern = 3 * pattern + (own == 0 ? 0 : own == 1 ? 1 : 2);

  const auto define = [&](fusion::Trace& trace) {
    std::vector<fusion::Number> numbers;
    for (const double own : coefficients) {
      const fusion::Number variable = trace.variable();
      numbers.push_back(own == 0 || own == 1 ? own : variable);
    }
    const Field Ax = scaled(numbers[0], numbers[1], forward(trace.input(*domain)));
    trace.output(*range, Ax + scaled(numbers[2], numbers[3], trace.input(*range)));
  };
  programs_->get(pattern, "operator", define).run(std::array{x, y}, {&y, 1}, coefficients);
}

ErasedElement OperatorNode::operator()(const ErasedElement& x) const {
  ErasedElement y = ErasedElement::empty(range);
  apply(x, y);
  return y;
}

void OperatorNode::require_linear(const char* call) const {
  if (!is_linear()) refuse(call, "this operator is not linear; take its derivative(x)");
}

OperatorHandle adjoint_of(const OperatorHandle& op) {
  require_adjoint(*op);
  return std::make_shared<Adjoint>(op);
}

OperatorHandle conj_transpose_of(const OperatorHandle& op) {
  op->require_linear("conj_transpose");
  return std::make_shared<ConjTransposed>(op);
}

OperatorHandle inverse_of(const OperatorHandle& op) {
  return std::make_shared<Invertible>(op->inverse(), op);
}

OperatorHandle with_inverse_of(const OperatorHandle& op, const OperatorHandle& inverse) {
  op->range->require_equal("with_inverse (range and domain)", *inverse->domain);
  op->domain->require_equal("with_inverse (domain and range)", *inverse->range);
  return std::make_shared<Invertible>(op, inverse);
}

std::optional<double> adjoint_factor(const OperatorNode& op) {
  const auto is_constant = [](const ErasedSpace& space) {
    return space.has_inner_product && space.weight_factors.empty();
  };
  if (!is_constant(*op.domain) || !is_constant(*op.range)) return {};
  return op.range->weight / op.domain->weight;
}

bool overlaps(const std::vector<RawTensor>& data, const RawTensor& array) {
  return std::ranges::any_of(data, [&](const RawTensor& own) { return shares_memory(own, array); });
}

std::vector<RawTensor> all_data(std::vector<RawTensor> first,
                                const std::vector<RawTensor>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace tenspace::detail
