#pragma once

// The actions that take an operator's range back to its domain.

#include <tenspace/operators/operator.hpp>

namespace tenspace::detail {

/// What an action in terms of one inner operator passes on.
template <class From, class To, class Exec>
struct Wraps {
  AnyOperator<From, Exec, To> inner;

  const auto& action() const { return action_of(inner); }
  bool is_linear() const { return inner.is_linear(); }
  bool is_affine() const { return inner.is_affine(); }
  bool reads(const RawTensor& array) const { return action().reads(array); }
};

template <class From, class To, class Exec>
struct ConjTransposed : Wraps<From, To, Exec> {
  explicit ConjTransposed(const AnyOperator<From, Exec, To>& op) : Wraps<From, To, Exec>{op} {}

  void multiply(const From& alpha, const Input<To, Exec>& x, const From& beta,
                const Tensor<From, Exec>& y) const {
    this->action().multiply_conj_transpose(alpha, x, beta, y);
  }

  void multiply_conj_transpose(const To& alpha, const Input<From, Exec>& x, const To& beta,
                               const Tensor<To, Exec>& y) const {
    this->action().multiply(alpha, x, beta, y);
  }

  std::optional<double> known_norm() const {
    const auto factor = adjoint_factor(this->inner.domain(), this->inner.range());
    const auto norm = this->inner.known_norm();
    return norm && factor ? std::optional(*norm / *factor) : std::nullopt;
  }

  template <class... Spaces>
  AnyOperator<From, Exec, To> inverse(const Spaces&... /*spaces*/) const {
    return this->inner.inverse().conj_transpose();
  }
};

enum class Weigh { multiply, divide };

/// `out = x w` or `x / w`, where `w` is the weights without their constant. Compiled once.
template <class T, class Exec>
void weigh(Weigh how, const FlatWeights<real_t<T>, Exec>& weights, const Tensor<const T, Exec>& x,
           const Tensor<T, Exec>& out);

/// The weight rule, A* = W_X⁻¹ M^H W_Y. Nothing else applies weights to an operator.
template <class From, class To, class Exec>
struct Adjoint : Wraps<From, To, Exec> {
  explicit Adjoint(const AnyOperator<From, Exec, To>& op) : Wraps<From, To, Exec>{op} {}

  void multiply(const From& alpha, const Input<To, Exec>& x, const From& beta,
                const Tensor<From, Exec>& y) const {
    between(ConjTransposed<From, To, Exec>(this->inner), Weigh::multiply, this->inner.range(),
            Weigh::divide, this->inner.domain(), alpha, x, beta, y);
  }

  void multiply_conj_transpose(const To& alpha, const Input<From, Exec>& x, const To& beta,
                               const Tensor<To, Exec>& y) const {
    between(this->action(), Weigh::divide, this->inner.domain(), Weigh::multiply,
            this->inner.range(), alpha, x, beta, y);
  }

  std::optional<double> known_norm() const { return this->inner.known_norm(); }

  template <class... Spaces>
  AnyOperator<From, Exec, To> inverse(const Spaces&... /*spaces*/) const {
    return this->inner.inverse().adjoint();
  }

 private:
  /// Applies `matrix` between the weights of the spaces on its two sides.
  template <class Matrix, class S, class T>
  void between(const Matrix& matrix, Weigh before, const TensorSpace<S, Exec>& in, Weigh after,
               const TensorSpace<T, Exec>& out, const T& alpha, Input<S, Exec> x, const T& beta,
               const Tensor<T, Exec>& y) const {
    const double ratio = structure_of(this->inner.range())->flat.constant /
                         structure_of(this->inner.domain())->flat.constant;
    const T scale = convert<T>(ratio * convert<wide_t<T>>(alpha));
    if (const auto& weights = structure_of(in)->flat; !weights.is_constant()) {
      const auto weighted = in.empty().local();
      weigh<S, Exec>(before, weights, x, weighted);
      x = weighted;
    }
    const auto& weights = structure_of(out)->flat;
    if (weights.is_constant()) return matrix.multiply(scale, x, beta, y);
    const auto overwrite = [&](const Tensor<T, Exec>& product) {
      matrix.multiply(scale, x, T(0), product);
      weigh<T, Exec>(after, weights, product, product);
    };
    accumulate_from("adjoint", T(1), overwrite, beta, y);
  }
};

/// An operator that is told its inverse.
template <class From, class To, class Exec>
struct Invertible : Wraps<From, To, Exec> {
  AnyOperator<To, Exec, From> undo;

  Invertible(const AnyOperator<From, Exec, To>& op, const AnyOperator<To, Exec, From>& its_inverse)
      : Wraps<From, To, Exec>{op}, undo(its_inverse) {}

  void multiply(const To& alpha, const Input<From, Exec>& x, const To& beta,
                const Tensor<To, Exec>& y) const {
    this->action().multiply(alpha, x, beta, y);
  }

  void multiply_conj_transpose(const From& alpha, const Input<To, Exec>& x, const From& beta,
                               const Tensor<From, Exec>& y) const {
    this->action().multiply_conj_transpose(alpha, x, beta, y);
  }

  AnyOperator<From, Exec, To> derivative(const Element<From, Exec>& x) const {
    return this->inner.derivative(x);
  }

  std::optional<double> known_norm() const { return this->inner.known_norm(); }

  template <class... Spaces>
  AnyOperator<To, Exec, From> inverse(const Spaces&... /*spaces*/) const {
    return undo;
  }
};

}  // namespace tenspace::detail
