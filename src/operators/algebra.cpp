#include <cmath>

#include <tenspace/operators/algebra.hpp>
#include <tenspace/operators/complex_parts.hpp>
#include <tenspace/operators/pointwise.hpp>

#include "fusion/trace.hpp"

namespace tenspace::detail {
namespace {

using fusion::Field;

class Scaling final : public OperatorNode {
 public:
  Scaling(const ErasedSpace::Handle& space, complex<double> factor)
      : OperatorNode(space, space), factor_(factor) {}

  Field forward(const Field& x) const override { return scaled(factor_.real(), factor_.imag(), x); }
  Field conj_transpose(const Field& y) const override {
    return scaled(factor_.real(), -factor_.imag(), y);
  }
  std::optional<double> known_norm() const override { return math::absolute(factor_); }
  bool is_diagonal() const override { return true; }

  Handle inverse() const override {
    if (factor_ == 0) refuse("inverse", "the operator has a factor of 0");
    return scaling_by(domain, math::divide(complex<double>(1), factor_));
  }

 private:
  complex<double> factor_;
};

class ZeroOperator final : public OperatorNode {
 public:
  using OperatorNode::OperatorNode;

  Field forward(const Field& x) const override { return x.trace().zero(*range); }
  Field conj_transpose(const Field& y) const override { return y.trace().zero(*domain); }
  std::optional<double> known_norm() const override { return 0; }
};

class Multiplication final : public OperatorNode {
 public:
  Multiplication(const ErasedSpace::Handle& space, const RawTensor& factors)
      : OperatorNode(space, space, Linearity::linear, {factors}) {}

  Field forward(const Field& x) const override { return x.trace().data(*domain, data[0]) * x; }
  Field conj_transpose(const Field& y) const override {
    return conjugated(y.trace().data(*domain, data[0])) * y;
  }
  std::optional<double> known_norm() const override { return domain->largest_modulus(data[0]); }
  bool is_diagonal() const override { return true; }

  Handle inverse() const override {
    RawTensor reciprocals;
    together("inverse", domain->partition.get(),
             [&] { reciprocals = domain->reciprocals(data[0]); });
    if (!std::isfinite(domain->largest_modulus(reciprocals)))
      refuse("inverse", "the operator has a factor of 0 or NaN");
    return multiplication_by(domain, reciprocals);
  }
};

class Translation final : public OperatorNode {
 public:
  Translation(const ErasedElement& shift, double sign)
      : OperatorNode(shift.space, shift.space, Linearity::affine, {shift.values}), sign_(sign) {}

  Field forward(const Field& x) const override {
    const Field shift = x.trace().data(*domain, data[0]);
    return sign_ > 0 ? x + shift : x - shift;
  }

  Handle inverse() const override { return translation_by({domain, data[0]}, -sign_); }
  bool is_diagonal() const override { return true; }

 private:
  Handle linearized(const ErasedElement* /*x*/) const override { return scaling_by(domain, 1); }

  double sign_;
};

class ComplexPart final : public OperatorNode {
 public:
  ComplexPart(const ErasedSpace::Handle& from, const ErasedSpace::Handle& to, bool is_real)
      : OperatorNode(from, to), is_real_(is_real) {}

  Field forward(const Field& z) const override { return is_real_ ? real_of(z) : imag_of(z); }
  Field conj_transpose(const Field& x) const override {
    return is_real_ ? complex_of(x, 0 * x) : complex_of(0 * x, x);
  }

 private:
  bool is_real_;
};

class PointwiseLength final : public OperatorNode {
 public:
  PointwiseLength(const ErasedSpace::Handle& from, const ErasedSpace::Handle& to,
                  std::vector<double> weights)
      : OperatorNode(from, to, Linearity::nonlinear), weights_(std::move(weights)) {}

  Field forward(const Field& v) const override {
    std::vector<Field> components;
    for (Index k = 0; k < std::ssize(weights_); ++k)
      components.push_back(std::sqrt(weights_[k]) * v.part(k));
    return components.empty() ? v.trace().zero(*range) : length(components);
  }

 private:
  std::vector<double> weights_;
};

/// An operator in terms of two others, from the domain of `a` to the range of `b`.
class OperatorPair : public OperatorNode {
 public:
  OperatorPair(const Handle& a, const Handle& b, Linearity at_best = Linearity::linear)
      : OperatorNode(a->domain, b->range, std::max({a->linearity, b->linearity, at_best}),
                     all_data(a->data, b->data)),
        a_(a),
        b_(b) {}

  bool is_diagonal() const override {
    return is_affine() && a_->is_diagonal() && b_->is_diagonal();
  }

 protected:
  Handle a_;
  Handle b_;
};

class OperatorSum final : public OperatorPair {
 public:
  using OperatorPair::OperatorPair;

  Field forward(const Field& x) const override {
    const Field own = shared(x);
    const Field first = a_->forward(own);
    return first + b_->forward(own);
  }

  Field conj_transpose(const Field& y) const override {
    const Field own = shared(y);
    const Field first = a_->conj_transpose(own);
    return first + b_->conj_transpose(own);
  }

 private:
  Handle linearized(const ErasedElement* x) const override {
    return sum_of(a_->derivative(x), b_->derivative(x));
  }
};

/// `b` after `a`.
class Composition final : public OperatorPair {
 public:
  using OperatorPair::OperatorPair;

  Field forward(const Field& x) const override { return b_->forward(a_->forward(x)); }
  Field conj_transpose(const Field& y) const override {
    return a_->conj_transpose(b_->conj_transpose(y));
  }
  Handle inverse() const override { return composition_of(inverse_of(a_), inverse_of(b_)); }

  std::optional<double> known_norm() const override {
    if (dynamic_cast<const Scaling*>(b_.get()) == nullptr) return {};
    const auto norm = a_->known_norm();
    return norm ? std::optional(*norm * b_->known_norm().value_or(0)) : std::nullopt;
  }

 private:
  Handle linearized(const ErasedElement* x) const override {
    if (b_->is_affine()) return composition_of(b_->derivative(), a_->derivative(x));
    const ErasedElement middle = (*a_)(*x);
    return composition_of(b_->derivative(&middle), a_->derivative(x));
  }
};

class EntrywiseProduct final : public OperatorPair {
 public:
  EntrywiseProduct(const Handle& a, const Handle& b) : OperatorPair(a, b, Linearity::nonlinear) {}

  Field forward(const Field& x) const override {
    const Field own = shared(x);
    const Field first = a_->forward(own);
    return first * b_->forward(own);
  }

 private:
  Handle linearized(const ErasedElement* x) const override {
    const auto term = [&](const Handle& kept, const Handle& varied) {
      const Handle factors = multiplication_by(range, (*kept)(*x).values);
      return composition_of(factors, varied->derivative(x));
    };
    const Handle first = term(b_, a_);
    return sum_of(first, term(a_, b_));
  }
};

}  // namespace

OperatorHandle scaling_by(const ErasedSpace::Handle& space, complex<double> factor) {
  return std::make_shared<Scaling>(space, factor);
}

OperatorHandle zero_between(const ErasedSpace::Handle& domain, const ErasedSpace::Handle& range) {
  return std::make_shared<ZeroOperator>(domain, range);
}

OperatorHandle multiplication_by(const ErasedSpace::Handle& space, const RawTensor& factors) {
  return std::make_shared<Multiplication>(space, factors);
}

OperatorHandle translation_by(const ErasedElement& shift, double sign) {
  return std::make_shared<Translation>(shift, sign);
}

OperatorHandle complex_part_of(const ErasedSpace::Handle& domain, const ErasedSpace::Handle& range,
                               bool is_real) {
  if (!domain->is_complex()) return scaling_by(domain, is_real ? 1 : 0);
  return std::make_shared<ComplexPart>(domain, range, is_real);
}

OperatorHandle pointwise_length(const ErasedSpace::Handle& fields, const ErasedSpace::Handle& range,
                                const std::vector<double>& c) {
  return std::make_shared<PointwiseLength>(fields, range, c);
}

OperatorHandle sum_of(const OperatorHandle& a, const OperatorHandle& b) {
  a->domain->require_equal("A + B (the domains)", *b->domain);
  a->range->require_equal("A + B (the ranges)", *b->range);
  return std::make_shared<OperatorSum>(a, b);
}

OperatorHandle composition_of(const OperatorHandle& outer, const OperatorHandle& inner) {
  outer->domain->require_equal("A * B (the domain of A and the range of B)", *inner->range);
  return std::make_shared<Composition>(inner, outer);
}

OperatorHandle entrywise_product_of(const OperatorHandle& a, const OperatorHandle& b) {
  a->domain->require_equal("entrywise_product (the domains)", *b->domain);
  a->range->require_equal("entrywise_product (the ranges)", *b->range);
  return std::make_shared<EntrywiseProduct>(a, b);
}

}  // namespace tenspace::detail
