#include <tenspace/solvers/douglas_rachford.hpp>

#include "solvers/primal_dual.hpp"

namespace tenspace::detail {
namespace {

constexpr const char* splitting = "douglas_rachford";

/// Primal-dual Douglas-Rachford splitting. Its arrays are the shadow sequence (the proximal point
/// of the primal governing sequence), which is what converges to a minimiser; a dual governing
/// sequence for each term; and the primal one.
class DouglasRachford final : public PrimalDual {
 public:
  DouglasRachford(const ErasedElement& x, const FunctionalHandle& f,
                  const std::vector<ErasedTerm>& terms, const DouglasRachfordOptions& options)
      : PrimalDual(splitting, x, f, terms, options), relaxation_(options.relaxation) {
    require_linear();
    for (const ErasedSpace::Handle& range : problem_.ranges()) {
      duals_.push_back(ErasedElement::empty(range));
      workspace_.push_back(ErasedElement::empty(range));
    }
  }

  void start(const ErasedElement& x, const std::vector<ErasedElement>& duals) override {
    has_given_steps()
        ? set_steps(douglas_rachford_steps(given_tau_, given_sigmas_, norms_for_given_steps(x)))
        : choose_steps(x, 2);
    std::vector<ErasedElement> all = first_point(x, {});
    all.push_back(x.copy());
    iterates_ = Iterates(all);
    if (!duals.empty()) warm_start_sequences(duals, {});
    if (!has_given_steps()) start_adapting();
  }

  std::vector<ErasedElement> duals() const override {
    find_duals(iterates_.now, duals_);
    return duals_;
  }

 private:
  /// The proximal points of the dual sequences among these arrays.
  void find_duals(const std::vector<ErasedElement>& arrays,
                  const std::vector<ErasedElement>& duals) const {
    for (std::size_t i = 0; i < term_count(); ++i) {
      const RawTensor& y = duals[i].values;
      duals[i].assign(arrays[1 + i]);
      problem_.terms[i].op->apply(steps_.sigmas[i], arrays.front().values, 1, y);
      problem_.terms[i].op->apply(-steps_.sigmas[i] / 2, arrays.back().values, 1, y);
      problem_.conjugates[i]->apply_prox(steps_.sigmas[i], y, y);
    }
  }

  std::span<const ErasedElement> previous_duals() const override {
    find_duals(iterates_.previous, workspace_);
    return workspace_;
  }

  std::size_t primal_array() const override { return 1 + term_count(); }

  std::vector<ErasedSpace::Handle> spaces() const override {
    std::vector<ErasedSpace::Handle> all = PrimalDual::spaces();
    all.push_back(problem_.f->space);
    return all;
  }

  /// The fixed point depends on the step sizes, so they change only by a worthwhile factor.
  void change_steps(StepList steps) override {
    double most = 1;
    for (std::size_t i = 0; i < term_count(); ++i) {
      const double ratio = steps.sigmas[i] / steps_.sigmas[i];
      most = std::max({most, ratio, 1 / ratio});
    }
    if (most < 1.25) return;
    const std::vector<ErasedElement> y = duals();
    for (std::size_t i = 0; i < term_count(); ++i) {
      const ErasedElement& rest = workspace_[i];
      const double ratio = steps.sigmas[i] / steps_.sigmas[i];
      rest.lincomb(ratio, iterates_.now[1 + i], -ratio, y[i]);
      problem_.terms[i].op->apply(-steps.sigmas[i] / 2, iterates_.now.back().values, 1,
                                  rest.values);
    }
    steps_ = std::move(steps);
    warm_start_sequences(y, workspace_);
  }

  /// Sets the sequences to the fixed point that they would have if the iterate p and `y` were a
  /// saddle point: x = p - τ/2 Σ L*(2 y - v) and v = y + σ/2 L x + rest, where a rest comes from an
  /// infimal convolution. Each round at least halves the error.
  void warm_start_sequences(const std::vector<ErasedElement>& y,
                            const std::vector<ErasedElement>& rests) const {
    const ErasedElement& x = iterates_.now.back();
    const auto set_sequences = [&](double sign) {  // to v, or to 2 y - v
      for (std::size_t i = 0; i < term_count(); ++i) {
        const ErasedElement& v = iterates_.now[1 + i];
        rests.empty() ? v.assign(y[i]) : v.lincomb(1, y[i], sign, rests[i]);
        problem_.terms[i].op->apply(sign * steps_.sigmas[i] / 2, x.values, 1, v.values);
      }
    };
    for (int round = 0; round < 10; ++round) {
      set_sequences(-1);
      x.assign(iterate());
      for (std::size_t i = 0; i < term_count(); ++i)
        problem_.adjoints[i]->apply(-steps_.tau / 2, iterates_.now[1 + i].values, 1, x.values);
    }
    set_sequences(1);
  }

  // Algorithm 3.1 of Boţ and Hendrich, with its names.
  Fields step(const Fields& now) const override {
    const std::vector<ErasedTerm>& terms = problem_.terms;
    const Field& x = now.back();
    const Fields v(now.begin() + 1, now.end() - 1);
    const auto [tau, sigmas] = step_numbers(x.trace());

    const Field p1 = held(problem_.f->prox(tau, minus_adjoints(x, tau / 2, v)));
    const Field w1 = held(2 * p1 - x);
    Fields p2;
    Fields w2;
    for (std::size_t i = 0; i < terms.size(); ++i) {
      const Field moved = v[i] + sigmas[i] / 2 * terms[i].op->forward(w1);
      p2.push_back(held(problem_.conjugates[i]->prox(sigmas[i], moved)));
      w2.push_back(held(2 * p2[i] - v[i]));
    }

    const Field z1 = held(minus_adjoints(w1, tau / 2, w2));
    const Field reflected = held(2 * z1 - w1);
    Fields next{p1};
    for (std::size_t i = 0; i < terms.size(); ++i) {
      const FunctionalHandle& other = terms[i].convolved_with;
      const Field moved = w2[i] + sigmas[i] / 2 * terms[i].op->forward(reflected);
      const Field z2 = held(other ? other->conjugate()->prox(sigmas[i], moved) : moved);
      next.push_back(v[i] + relaxation_ * (z2 - p2[i]));
    }
    next.push_back(x + relaxation_ * (z1 - p1));
    return next;
  }

  /// x - factor Σ L_i* y_i.
  Field minus_adjoints(Field x, const fusion::Number& factor, const Fields& y) const {
    for (std::size_t i = 0; i < y.size(); ++i) x = x - factor * problem_.terms[i].op->adjoint(y[i]);
    return x;
  }

  double relaxation_;
  std::vector<ErasedElement> duals_;
  std::vector<ErasedElement> workspace_;  // one array in each term's range
};

}  // namespace

SolverReport solve_by_douglas_rachford(const ErasedElement& x, const FunctionalHandle& f,
                                       const std::vector<ErasedTerm>& terms,
                                       const DouglasRachfordOptions& options,
                                       const ErasedCallback& callback) {
  if (!(options.relaxation > 0 && options.relaxation < 2))
    refuse(splitting, "the relaxation must lie strictly between 0 and 2");
  DouglasRachford method(x, f, terms, options);
  return iterate(splitting, method, x, method.ranks(x), stopping_of(options), callback);
}

}  // namespace tenspace::detail
