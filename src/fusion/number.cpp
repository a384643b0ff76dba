#include "fusion/number.hpp"

namespace tenspace::detail::fusion {

struct Number::Formula {
  enum class Kind { variable, sum, product, quotient };

  static Number of(Kind kind, const Number& a, const Number& b, int index = 0) {
    return {1, std::make_shared<const Formula>(Formula{kind, a, b, index})};
  }

  Kind kind;
  Number a;
  Number b;
  int index;
};

Number Number::variable(int index) { return Formula::of(Formula::Kind::variable, 0, 0, index); }

double Number::evaluate(const Formula& formula, std::span<const double> variables) {
  if (formula.kind == Formula::Kind::variable) return variables[formula.index];
  const double a = formula.a.value(variables);
  const double b = formula.b.value(variables);
  if (formula.kind == Formula::Kind::sum) return a + b;
  return formula.kind == Formula::Kind::product ? a * b : a / b;
}

Number operator+(const Number& a, const Number& b) {
  if (a.is(0) || b.is(0)) return a.is(0) ? b : a;
  if (a.formula_ == b.formula_) return {a.factor_ + b.factor_, a.formula_};
  return Number::Formula::of(Number::Formula::Kind::sum, a, b);
}

Number operator*(const Number& a, const Number& b) {
  if (a.formula_ && b.formula_) return Number::Formula::of(Number::Formula::Kind::product, a, b);
  return {a.factor_ * b.factor_, a.formula_ ? a.formula_ : b.formula_};
}

Number operator/(const Number& a, const Number& b) {
  if (!b.formula_) return {a.factor_ / b.factor_, a.formula_};
  if (a.formula_ == b.formula_) return a.factor_ / b.factor_;
  return Number::Formula::of(Number::Formula::Kind::quotient, a, b);
}

}  // namespace tenspace::detail::fusion
