#pragma once

// The one interface behind all operators. A node is traced on a symbolic Field, which records
// stencil taps for a local operator and an opaque call for any other; see src/fusion/field.hpp. A
// node knows nothing of aliasing, and only `adjoint` knows of weights.

#include <memory>
#include <optional>
#include <vector>

#include <tenspace/space/detail/erased_space.hpp>

namespace tenspace::detail {

namespace fusion {
class Field;
class Number;
class ProgramCache;
}  // namespace fusion

enum class Linearity { linear, affine, nonlinear };

class OperatorNode : public std::enable_shared_from_this<OperatorNode> {
 public:
  using Handle = std::shared_ptr<const OperatorNode>;
  using Field = fusion::Field;

  OperatorNode(ErasedSpace::Handle from, ErasedSpace::Handle to, Linearity kind = Linearity::linear,
               std::vector<RawTensor> shared = {});
  virtual ~OperatorNode();

  /// A(x).
  virtual Field forward(const Field& x) const = 0;

  /// M^H y, for a linear operator with the matrix M.
  virtual Field conj_transpose(const Field& y) const;

  /// W_X⁻¹ M^H W_Y y, with the spaces' Gram matrices W. Nothing else applies weights to an
  /// operator.
  Field adjoint(const Field& y) const;

  /// A′(x)* y, for any operator.
  Field adjoint_derivative(const Field& x, const Field& y) const;

  /// The Fréchet derivative A′(x). An affine operator needs no `x`.
  Handle derivative(const ErasedElement* x = nullptr) const;

  /// A⁻¹. Throws ValueError where there is no closed form.
  virtual Handle inverse() const;

  /// The operator norm of a linear operator, induced by its spaces' norms, if it has a closed form.
  virtual std::optional<double> known_norm() const { return {}; }

  /// Whether it is affine, and each entry of the result depends on the same entry of x alone.
  virtual bool is_diagonal() const { return false; }

  /// `y = alpha A(x) + beta y`, with any aliasing. A `beta` of 0 does not read `y`.
  void apply(complex<double> alpha, const RawTensor& x, complex<double> beta,
             const RawTensor& y) const;
  void apply(const ErasedElement& x, const ErasedElement& y) const {
    apply(1, x.values, 0, y.values);
  }
  ErasedElement operator()(const ErasedElement& x) const;

  bool is_linear() const { return linearity == Linearity::linear; }
  bool is_affine() const { return linearity != Linearity::nonlinear; }

  /// Throws ValueError unless the operator is linear.
  void require_linear(const char* call) const;

  const ErasedSpace::Handle domain;
  const ErasedSpace::Handle range;
  const Linearity linearity;
  const std::vector<RawTensor> data;  ///< arrays shared with the caller, which outputs may alias

 private:
  /// The derivative of an operator that is not linear.
  virtual Handle linearized(const ErasedElement* x) const;

  std::unique_ptr<fusion::ProgramCache> programs_;
};

using OperatorHandle = OperatorNode::Handle;

// These make the checks that `Operator`'s members of the same names document.
OperatorHandle adjoint_of(const OperatorHandle& op);
OperatorHandle conj_transpose_of(const OperatorHandle& op);
OperatorHandle inverse_of(const OperatorHandle& op);

OperatorHandle with_inverse_of(const OperatorHandle& op, const OperatorHandle& inverse);

/// The c in A* = c M^H, if the weights of both spaces are constant and give inner products.
std::optional<double> adjoint_factor(const OperatorNode& op);

/// Whether any of `data` shares memory with `array`.
bool overlaps(const std::vector<RawTensor>& data, const RawTensor& array);

/// The concatenation of both lists.
std::vector<RawTensor> all_data(std::vector<RawTensor> first, const std::vector<RawTensor>& second);

}  // namespace tenspace::detail
