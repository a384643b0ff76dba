#pragma once

#include <memory>

#include <tenspace/operators/reversed.hpp>

namespace tenspace {
namespace detail {

/// The action of any operator, behind virtual calls.
template <class From, class To, class Exec>
class AnyAction {
  using Erased = AnyOperator<From, Exec, To>;
  using Reversed = AnyOperator<To, Exec, From>;

 public:
  template <class Action>
  explicit AnyAction(const Operator<From, To, Exec, Action>& op)
      : held_(std::make_shared<const Held<Action>>(op)) {}

  void multiply(const To& alpha, const Input<From, Exec>& x, const To& beta,
                const Tensor<To, Exec>& y) const {
    held_->multiply(alpha, x, beta, y);
  }

  void multiply_conj_transpose(const From& alpha, const Input<To, Exec>& x, const From& beta,
                               const Tensor<From, Exec>& y) const {
    held_->multiply_conj_transpose(alpha, x, beta, y);
  }

  bool is_linear() const { return held_->is_linear(); }
  bool is_affine() const { return held_->is_affine(); }
  Erased derivative(const Element<From, Exec>& x) const { return held_->derivative(x); }
  std::optional<double> known_norm() const { return held_->known_norm(); }
  std::optional<Banded> banded() const { return held_->banded(); }
  bool reads(const RawTensor& array) const { return held_->reads(array); }

  Reversed inverse(const TensorSpace<From, Exec>& /*domain*/,
                   const TensorSpace<To, Exec>& /*range*/) const {
    return held_->inverse();
  }

 private:
  struct Interface {
    virtual ~Interface() = default;
    virtual void multiply(const To& alpha, const Input<From, Exec>& x, const To& beta,
                          const Tensor<To, Exec>& y) const = 0;
    virtual void multiply_conj_transpose(const From& alpha, const Input<To, Exec>& x,
                                         const From& beta, const Tensor<From, Exec>& y) const = 0;
    virtual bool is_linear() const = 0;
    virtual bool is_affine() const = 0;
    virtual Erased derivative(const Element<From, Exec>& x) const = 0;
    virtual Reversed inverse() const = 0;
    virtual std::optional<double> known_norm() const = 0;
    virtual std::optional<Banded> banded() const = 0;
    virtual bool reads(const RawTensor& array) const = 0;
  };

  template <class Action>
  struct Held final : Interface {
    explicit Held(const Operator<From, To, Exec, Action>& given) : op(given) {}

    void multiply(const To& alpha, const Input<From, Exec>& x, const To& beta,
                  const Tensor<To, Exec>& y) const override {
      action_of(op).multiply(alpha, x, beta, y);
    }

    void multiply_conj_transpose([[maybe_unused]] const From& alpha,
                                 [[maybe_unused]] const Input<To, Exec>& x,
                                 [[maybe_unused]] const From& beta,
                                 [[maybe_unused]] const Tensor<From, Exec>& y) const override {
      if constexpr (requires { action_of(op).multiply_conj_transpose(alpha, x, beta, y); }) {
        action_of(op).multiply_conj_transpose(alpha, x, beta, y);
      } else {
        refuse("adjoint", "this operator is not linear");
      }
    }

    bool is_linear() const override { return op.is_linear(); }
    bool is_affine() const override { return op.is_affine(); }
    Erased derivative(const Element<From, Exec>& x) const override { return op.derivative(x); }
    Reversed inverse() const override { return op.inverse(); }
    std::optional<double> known_norm() const override { return op.known_norm(); }
    std::optional<Banded> banded() const override { return detail::banded(action_of(op)); }
    bool reads(const RawTensor& array) const override {
      return detail::reads(action_of(op), array);
    }

    Operator<From, To, Exec, Action> op;
  };

  std::shared_ptr<const Interface> held_;
};

}  // namespace detail

/// Any operator from a space of `T`s to one of `RangeT`s, for choices made at run time and for
/// short compiles.
template <class T, class Exec, class RangeT>
class AnyOperator : public Operator<T, RangeT, Exec, detail::AnyAction<T, RangeT, Exec>> {
  using Action = detail::AnyAction<T, RangeT, Exec>;
  using Base = Operator<T, RangeT, Exec, Action>;

 public:
  template <class Given>
  AnyOperator(const Operator<T, RangeT, Exec, Given>& op)  // NOLINT(google-explicit-constructor)
      : Base(op.domain(), op.range(), Action(op)) {}

  AnyOperator(const Base& op) : Base(op) {}  // NOLINT(google-explicit-constructor)

  template <class Given>
  AnyOperator(const TensorSpace<T, Exec>& domain, const TensorSpace<RangeT, Exec>& range,
              const Given& action)
      : AnyOperator(Operator<T, RangeT, Exec, Given>(domain, range, action)) {}

  // There are no moves, which would leave a handle on nothing.
  AnyOperator(const AnyOperator&) = default;
  AnyOperator& operator=(const AnyOperator&) & = default;
  ~AnyOperator() = default;
};

template <class From, class To, class Exec, class Action>
AnyOperator(const Operator<From, To, Exec, Action>&) -> AnyOperator<From, Exec, To>;

namespace detail {

template <Mapping A>
using erased_t =
    AnyOperator<typename A::domain_type::value_type, typename A::domain_type::execution_space,
                typename A::range_type::value_type>;

}  // namespace detail

/// `op`, whose `inverse()` is `inverse`.
template <class From, class To, class Exec, class A, class B>
AnyOperator<From, Exec, To> with_inverse(const Operator<From, To, Exec, A>& op,
                                         const Operator<To, From, Exec, B>& inverse) {
  detail::require_same_space("with_inverse (range and domain)", op.range(), inverse.domain());
  detail::require_same_space("with_inverse (domain and range)", op.domain(), inverse.range());
  return {op.domain(), op.range(), detail::Invertible<From, To, Exec>{op, inverse}};
}

}  // namespace tenspace
