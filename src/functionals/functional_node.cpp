#include <tenspace/functionals/detail/functional_node.hpp>

#include "fusion/program_cache.hpp"

namespace tenspace::detail {
namespace {

using fusion::Field;
using fusion::Number;
using fusion::Trace;

/// Keys into the program cache. Programs with a step for each part follow, by the number of parts.
enum ProgramKind : int { weighted_sum_program, plain_sum_program, gradient_program, prox_program };

/// The convex conjugate of a functional that does not override `conjugate`.
class Conjugate final : public FunctionalNode {
 public:
  explicit Conjugate(const Handle& f) : FunctionalNode(f->space, f->data), f_(f) {}

  double value(const ErasedElement& y) const override { return f_->conjugate_value(y); }
  Field prox(const Number& step, const Field& y) const override {
    return f_->conjugate_prox(step, y);
  }
  Field gradient(const Field& y) const override { return f_->conjugate_gradient(y); }
  Handle conjugate() const override { return f_; }
  bool has_prox() const override { return f_->has_prox(); }
  bool has_value() const override { return f_->has_conjugate_value(); }

  std::optional<double> lipschitz(Norms /*norms*/) const override {
    const double convexity = f_->strong_convexity();
    return convexity > 0 ? std::optional(1 / convexity) : std::nullopt;
  }

 private:
  Handle f_;
};

constexpr const char* no_prox_message =
    "this functional has no known proximal operator; pdhg without given steps can split a sum or a "
    "composition, and custom_functional takes a prox";

}  // namespace

FunctionalNode::FunctionalNode(ErasedSpace::Handle on, std::vector<RawTensor> shared)
    : space(std::move(on)),
      data(std::move(shared)),
      programs_(std::make_unique<fusion::ProgramCache>()) {}

FunctionalNode::~FunctionalNode() = default;

double FunctionalNode::value(const ErasedElement& /*x*/) const {
  refuse("functional", "its value is not known; give custom_functional a value");
}

Field FunctionalNode::prox(const Number& /*step*/, const Field& /*x*/) const {
  refuse("prox", no_prox_message);
}

Field FunctionalNode::prox_of_parts(const std::vector<Number>& /*steps*/,
                                    const Field& /*x*/) const {
  refuse("prox", "only a separable_sum takes a step for each part");
}

Field FunctionalNode::gradient(const Field& /*x*/) const {
  refuse("gradient",
         "this functional has no known gradient; use a proximal solver such as pdhg, or give "
         "custom_functional its partial_derivatives");
}

FunctionalHandle FunctionalNode::conjugate() const {
  return std::make_shared<Conjugate>(shared_from_this());
}

double FunctionalNode::conjugate_value(const ErasedElement& /*y*/) const {
  refuse("functional", "the value of its conjugate is not known");
}

Field FunctionalNode::conjugate_gradient(const Field& y) const {
  return FunctionalNode::gradient(y);
}

// The Moreau decomposition.
Field FunctionalNode::conjugate_prox(const Number& step, const Field& y) const {
  const Field own = shared(y);
  return own - step * prox(1 / step, own / step);
}

Field FunctionalNode::centre(const Field& origin) const { return origin; }

void FunctionalNode::apply_prox(double step, const RawTensor& x, const RawTensor& out) const {
  require_positive("prox", "the step", step);
  if (!has_prox()) refuse("prox", no_prox_message);
  require_no_alias("prox", out);
  const auto define = [&](Trace& trace) {
    trace.output(*space, prox(trace.variable(), trace.input(*space)));
  };
  programs_->get(prox_program, "prox", define).run({&x, 1}, {&out, 1}, {&step, 1});
}

void FunctionalNode::apply_prox(const std::vector<double>& steps, const RawTensor& x,
                                const RawTensor& out) const {
  for (const double step : steps) require_positive("prox", "the step", step);
  require_no_alias("prox", out);
  const auto define = [&](Trace& trace) {
    std::vector<Number> variables;
    while (variables.size() < steps.size()) variables.push_back(trace.variable());
    trace.output(*space, prox_of_parts(variables, trace.input(*space)));
  };
  programs_->get(prox_program + 1 + static_cast<int>(steps.size()), "prox", define)
      .run({&x, 1}, {&out, 1}, steps);
}

void FunctionalNode::apply_gradient(const RawTensor& x, const RawTensor& out) const {
  require_no_alias("gradient", out);
  const auto define = [&](Trace& trace) { trace.output(*space, gradient(trace.input(*space))); };
  programs_->get(gradient_program, "gradient", define).run({&x, 1}, {&out, 1});
}

double FunctionalNode::sum_over(const ErasedSpace* points, const ErasedElement& x,
                                const std::function<Field(const Field&)>& term) const {
  const auto define = [&](Trace& trace) {
    const Field terms = term(trace.input(*space));
    const Field ones = constant_like(terms, 1);
    trace.add_to_total(points != nullptr ? times_weights(*points, ones) : ones, terms);
  };
  const auto& program = programs_->get(points != nullptr ? weighted_sum_program : plain_sum_program,
                                       "functional", define);
  return (points != nullptr ? points->weight : 1) * program.run({&x.values, 1}, {});
}

void FunctionalNode::require_no_alias(const char* call, const RawTensor& out) const {
  if (overlaps_on_any_rank(call, space->partition.get(), overlaps(data, out))) {
    refuse(call,
           "the output shares memory with the functional's data; write to another element, or "
           "build the functional from a copy()");
  }
}

}  // namespace tenspace::detail
