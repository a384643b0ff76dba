#pragma once

#include <memory>
#include <span>

namespace tenspace::detail::fusion {

/// A symbolic real scalar: a constant, or an expression in the variables passed to each run. Step
/// sizes can thus change without retracing.
class Number {
 public:
  Number(double constant = 0) : factor_(constant) {}  // NOLINT(google-explicit-constructor)

  static Number variable(int index);

  double value(std::span<const double> variables) const {
    return formula_ ? factor_ * evaluate(*formula_, variables) : factor_;
  }

  bool is(double constant) const { return !formula_ && factor_ == constant; }
  bool operator==(const Number&) const = default;

  friend Number operator+(const Number& a, const Number& b);
  friend Number operator*(const Number& a, const Number& b);
  friend Number operator/(const Number& a, const Number& b);
  friend Number operator-(const Number& a) { return {-a.factor_, a.formula_}; }
  friend Number operator-(const Number& a, const Number& b) { return a + -b; }

 private:
  struct Formula;

  Number(double factor, std::shared_ptr<const Formula> formula)
      : factor_(factor), formula_(factor == 0 ? nullptr : std::move(formula)) {}

  static double evaluate(const Formula& formula, std::span<const double> variables);

  double factor_;
  std::shared_ptr<const Formula> formula_;
};

}  // namespace tenspace::detail::fusion
