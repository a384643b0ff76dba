#pragma once

// What Krylov methods are written in. Updates and inner products are queued, and run together as
// one VectorPass. The scalar recurrences between them run on the backend too, so the host enqueues
// several iterations and only then looks at the result.

#include <tenspace/core/backend.hpp>

#include "operators/krylov/flat_stencil.hpp"
#include "operators/krylov/scalar_steps.hpp"

namespace tenspace::detail::krylov {

using Complex = complex<double>;

/// The vector `factor` times `element`. Factors are powers of two that bring a problem in any units
/// near 1, so that no square overflows.
struct ScaledVector {
  ScaledVector() = default;
  explicit ScaledVector(ErasedElement values) : element(std::move(values)) {}
  explicit ScaledVector(const ErasedSpace::Handle& space) : element(ErasedElement::empty(space)) {}

  ErasedElement element;
  double factor = 1;
};

/// The norm without the constant factor of the space's weights, as `VectorAlgebra` measures it.
double plain_norm(const ErasedElement& x);

/// The ratio of a norm to the `plain_norm`.
double norm_unit(const ErasedSpace& space);

/// A power of two near 1 / `size`, or 1 if there is none.
double normalizer(double size);

/// `out = b - A x`.
void set_residual(const ErasedElement& out, const OperatorNode& op, const ErasedElement& x,
                  const ErasedElement& b);

/// `factor` times a linear operator, in the form in which it joins a pass best.
class ScaledOperator {
 public:
  explicit ScaledOperator(OperatorHandle given);

  OperatorHandle op;
  double factor = 0;  ///< if 0, the first use chooses it, so that it keeps that vector's norm
  bool is_local;

 private:
  friend class VectorAlgebra;

  std::optional<ErasedElement> diagonal_;
  std::optional<LoweredStencil> stencil_;
};

/// The address of a real or complex member of a VectorAlgebra's scalars.
struct ScalarAt {
  // NOLINTBEGIN(google-explicit-constructor)
  ScalarAt(const double* real = nullptr) : address(real) {}
  ScalarAt(const Complex* number, bool with_imag = true)
      : address(reinterpret_cast<const double*>(number)), has_imag(with_imag) {}
  // NOLINTEND(google-explicit-constructor)

  const double* address;
  bool has_imag = false;
};

/// A term of a linear combination: a vector, times a number and a scalar if there are any.
struct Summand {
  Summand(const ScaledVector& x) : vector(&x) {}  // NOLINT(google-explicit-constructor)
  Summand(ScalarAt of, const ScaledVector& x) : scalar(of), vector(&x) {}
  Summand(double times, ScalarAt of, const ScaledVector& x)
      : number(times), scalar(of), vector(&x) {}

  double number = 1;
  ScalarAt scalar;
  const ScaledVector* vector;
};

/// What every method's scalars start with. It runs a batch of iterations, and cuts that short once
/// the host is needed: the work that is queued for the later ones then does nothing.
struct Batch {
  static constexpr int max_iterations = 32;

  TENSPACE_INLINE void finish_iteration(double plain_residual) {
    const double residual = residuals[now] = unit * plain_residual;
    if (!(floor < residual && residual < ceiling)) end = now + 1;
  }

  /// Abandons this iteration, which must not have changed x.
  TENSPACE_INLINE void break_down() { end = now, has_broken_down = true; }

  double end = 1;   ///< the first iteration not to run. Passes know it as scalar 0
  double unit = 1;  ///< of the residuals
  double floor = 0;
  double ceiling = HUGE_VAL;
  Vector<double, max_iterations> residuals{};
  double discarded = 0;  ///< receives the imaginary parts that nothing needs
  int now = 0;
  bool has_broken_down = false;
};

/// Vectors are contiguous, and share a pass if they share the handle of their space.
class VectorAlgebra {
 public:
  /// Its scalars take `bytes`. They start at 0.
  VectorAlgebra(const char* call, const ErasedSpace& space, std::size_t bytes);

  /// The host's copy of the scalars, as of the last `download`.
  template <std::derived_from<Batch> Scalars>
  Scalars& scalars() {
    return *reinterpret_cast<Scalars*>(mirror_.data());
  }

  /// Whether work is worth queuing ahead of the host: not if each inner product would wait.
  bool runs_ahead() const { return runs_ahead_; }

  /// Whether inner products in this space have an imaginary part that a pass can give.
  static bool has_complex_dots(const ErasedSpace& space);

  /// Which iteration of the batch the calls that follow belong to; -1 is for those outside one.
  void set_iteration(int iteration);

  /// `out = Σ terms`, where `out` may be any of them.
  void combine(const ScaledVector& out, std::vector<Summand> terms);

  /// `out = A x`. It may set the factor of `out`, and write that even in an iteration that is cut.
  void apply(ScaledOperator& op, const ScaledVector& x, ScaledVector& out);

  /// `out = Σ terms + scalar A x`, for a few terms and an A whose factor is set. It may overwrite
  /// `workspace`, and `x` is neither that nor `out`.
  void add_product(const ScaledVector& out, std::vector<Summand> terms, ScalarAt scalar,
                   ScaledOperator& op, const ScaledVector& x, ScaledVector& workspace);

  /// `out = b - A x` at once, without any factors.
  void set_residual(const ErasedElement& out, const ScaledOperator& op, const ErasedElement& x,
                    const ErasedElement& b);

  /// `*target = ⟨a, b⟩` without the weights' constant; only the real part for a real target. On a
  /// GPU, four in a row are fastest in the order ⟨a, c⟩, ⟨b, c⟩, ⟨a, d⟩, ⟨b, d⟩.
  void dot(ScalarAt target, const ScaledVector& a, const ScaledVector& b);

  /// Calls `step(scalars)` on the backend.
  template <class Scalars, class Step>
  void then(const Step& step) {
    if (space_ && space_->partition) flush();
    finish(launch(),
           StepTask<Scalars, Step>{step, on_backend_.entries<Scalars>(), pass_.iteration});
  }

  /// Launches what is queued.
  void flush();

  /// Copy the first `bytes` of the scalars, and wait.
  void download(std::size_t bytes);
  void upload(std::size_t bytes);

 private:
  using Code = VectorPass::Code;

  template <class Task>
  void finish(const std::optional<RawTensor>& partial_sums, const Task& task) {
    for_each_backend([&]<class Exec>(Backend<Exec> backend) {
      if (backend.name() != backend_) return;
      if constexpr (is_host<Exec>) {
        task(0);
      } else {
        finish_sums<Exec>(call_, partial_sums, targets_, task);
      }
    });
  }

  std::optional<RawTensor> launch();
  int index_of(ScalarAt scalar) const;
  void make_room(const ErasedSpace::Handle& space, int instructions);
  void start_stencil(const ScaledOperator& op, const ScaledVector& x,
                     const ErasedSpace::Handle& range, double factor = 1, ScalarAt scalar = {});
  void finish_stencil_of(const ScaledVector& x);
  void append(Code code, const ScaledVector& x, double factor = 1, ScalarAt scalar = {});
  void store(const ScaledVector& out);
  void mark_block();
  const void* weights_of(const ErasedSpace::Handle& space);
  void add_up_over_ranks(int count);

  const char* call_;
  std::string_view backend_;
  const fusion::Engine& memory_;
  const PassEngine& engine_;
  bool runs_ahead_;
  std::vector<Complex> mirror_;
  RawTensor on_backend_;
  std::vector<ErasedElement> weights_;  // of each space that has needed them

  ErasedSpace::Handle space_;  // of the queued pass
  VectorPass pass_{};
  VectorPass::Targets targets_{};
};

}  // namespace tenspace::detail::krylov
