// Separable functionals with parameters for each real entry: box constraints and entropies.

#include <tenspace/functionals/constraints.hpp>
#include <tenspace/functionals/entropy.hpp>

#include "fusion/trace.hpp"

namespace tenspace::detail {
namespace {

using fusion::Field;
using fusion::Leaf;
using fusion::Number;

class WithData : public FunctionalNode {
 public:
  WithData(const ErasedSpace::Handle& on, std::vector<Datum> given, bool is_dual)
      : FunctionalNode(on, arrays_in(given)), given_(std::move(given)), is_dual_(is_dual) {}

 protected:
  /// `x`, and then `factor` times each datum.
  std::vector<Field> with_data(const Field& x, const Number& factor = 1) const {
    std::vector<Field> inputs{x};
    for (const Datum& datum : given_) {
      const auto* const array = std::get_if<RawTensor>(&datum);
      inputs.push_back(factor * (array != nullptr ? x.trace().data(*space, *array)
                                                  : constant_like(x, std::get<double>(datum))));
    }
    return inputs;
  }

  std::vector<Datum> given_;
  bool is_dual_;

 private:
  static std::vector<RawTensor> arrays_in(const std::vector<Datum>& given) {
    std::vector<RawTensor> arrays;
    for (const Datum& datum : given) {
      if (const auto* const array = std::get_if<RawTensor>(&datum)) arrays.push_back(*array);
    }
    return arrays;
  }
};

/// The indicator of a box, or its conjugate, the support function.
class BoxFunctional final : public WithData {
 public:
  using WithData::WithData;

  double value(const ErasedElement& x) const override {
    return sum_over(space.get(), x, [&](const Field& own) {
      return leaf_of(is_dual_ ? Leaf::box_support : Leaf::box_indicator, with_data(own),
                     slack_in_epsilons * space->epsilon());
    });
  }

  Field prox(const Number& step, const Field& x) const override {
    const Leaf leaf = is_dual_ ? Leaf::excess : Leaf::clip;
    const Number factor = is_dual_ ? step : 1;
    if (!data.empty()) return leaf_of(leaf, with_data(x, factor));
    return leaf_of(leaf, {x}, factor * std::get<double>(given_[0]),
                   factor * std::get<double>(given_[1]));
  }

  Handle conjugate() const override {
    return std::make_shared<BoxFunctional>(space, given_, !is_dual_);
  }
  Form form() const override { return is_dual_ ? Form::entrywise : Form::box; }
  Field centre(const Field& origin) const override { return is_dual_ ? origin : prox(1, origin); }
};

struct EntropyLeaves {
  Leaf value;
  Leaf prox;
  Leaf derivative;
};

class EntropyFunctional final : public WithData {
 public:
  EntropyFunctional(const ErasedSpace::Handle& on, const Datum& datum, Entropy kind, bool is_dual)
      : WithData(on, {datum}, is_dual), kind_(kind) {}

  double value(const ErasedElement& x) const override {
    const double plain = sum_at(x);
    return plain == HUGE_VAL && !is_dual_ ? sum_despite_rounding(x) : plain;
  }

  Field prox(const Number& step, const Field& x) const override {
    return leaf_of(leaves().prox, with_data(x), step);
  }
  Field gradient(const Field& x) const override {
    return leaf_of(leaves().derivative, with_data(x));
  }
  Handle conjugate() const override {
    return std::make_shared<EntropyFunctional>(space, given_[0], kind_, !is_dual_);
  }
  Form form() const override { return Form::entrywise; }
  Field centre(const Field& origin) const override { return with_data(origin)[is_dual_ ? 0 : 1]; }

 private:
  double sum_at(const ErasedElement& x) const {
    return sum_over(space.get(), x,
                    [&](const Field& own) { return leaf_of(leaves().value, with_data(own)); });
  }

  /// An FFT leaves rounding noise of either sign in small entries, in proportion to the largest.
  /// Negative entries of that size count by their modulus, and show that a 0 is noise too.
  double sum_despite_rounding(const ErasedElement& x) const {
    const ErasedElement mended = ErasedElement::empty(space);
    box_on(space, -HUGE_VAL, 0.0)->apply_prox(1, x.values, mended.values);
    const double noise = space->largest_modulus(mended.values);
    const double slack = slack_in_epsilons * space->epsilon() * space->largest_modulus(x.values);
    if (!(noise > 0 && noise <= slack)) return HUGE_VAL;
    mended.lincomb(1, x, -2, mended);
    box_on(space, noise / slack_in_epsilons, HUGE_VAL)->apply_prox(1, mended.values, mended.values);
    return sum_at(mended);
  }

  EntropyLeaves leaves() const {
    using enum Leaf;
    if (kind_ == Entropy::kullback_leibler) {
      return is_dual_ ? EntropyLeaves{kl_dual_value, kl_dual_prox, kl_dual_derivative}
                      : EntropyLeaves{kl_value, kl_prox, kl_derivative};
    }
    return is_dual_
               ? EntropyLeaves{cross_entropy_dual_value, cross_entropy_dual_prox,
                               cross_entropy_dual_derivative}
               : EntropyLeaves{cross_entropy_value, cross_entropy_prox, cross_entropy_derivative};
  }

  Entropy kind_;
};

}  // namespace

FunctionalHandle box_on(const ErasedSpace::Handle& space, const Datum& lower, const Datum& upper) {
  space->require_inner_product("box");
  return std::make_shared<BoxFunctional>(space, std::vector{lower, upper}, false);
}

FunctionalHandle entropy_on(const char* call, const ErasedSpace::Handle& space, Entropy kind,
                            const Datum& datum) {
  space->require_inner_product(call);
  return std::make_shared<EntropyFunctional>(space, datum, kind, false);
}

}  // namespace tenspace::detail
