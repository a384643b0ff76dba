#include <tenspace/solvers/cg.hpp>

#include "operators/krylov/conjugate_gradients.hpp"
#include "solvers/krylov_method.hpp"

namespace tenspace::detail {
namespace {

class Cg final : public KrylovMethod {
  using Scalars = krylov::ConjugateGradients::Scalars;

 public:
  Cg(const LinearSystem& system, const CgOptions& /*options*/)
      : KrylovMethod("cg", system, Needs::self_adjoint, sizeof(Scalars)), recurrence_(system_) {}

  void start(const ErasedElement& x, const std::vector<ErasedElement>& duals) override {
    KrylovMethod::start(x, duals);
    s_.close = close();
    s_.is_close = residual_ <= s_.close;
    s_.largest = 0;
    if (s_.is_close && scale_ > 0)  // then b is about A x
      s_.largest = (system_.M ? (*system_.M->op)(system_.b).norm() : scale_) / x.norm();
  }

  void transfer(Archive& archive) override {
    archive(scale_, s_.is_close, residual_, s_.spread, s_.largest);
    const ErasedSpace::Handle& space = system_.A.op->domain;
    transfer_vector(archive, system_.x, space);
    auto [r, p] = archive.is_reading() ? std::array<ErasedElement, 2>{} : recurrence_.unscaled();
    archive.array(r, space);
    archive.array(p, space);
    s_.close = close();
    if (archive.is_reading()) recurrence_.resume(r, residual_, p);
  }

 private:
  double close() const { return close_residual(system_.b.space->epsilon(), scale_); }

  double begin() override { return recurrence_.restart(); }
  void enqueue(Index /*step*/) override { recurrence_.enqueue_iteration(); }
  const ErasedElement& workspace() const override { return recurrence_.workspace(); }

  std::optional<StopReason> after_breakdown() const override {
    return s_.is_close ? StopReason::stalled : StopReason::breakdown;
  }

  Scalars& s_ = algebra_.scalars<Scalars>();
  krylov::ConjugateGradients recurrence_;
};

}  // namespace

SolverReport solve_by_cg(const LinearSystem& system, const CgOptions& options,
                         const ErasedCallback& callback) {
  return solve_by<Cg>("cg", checked("cg", system), options, callback);
}

}  // namespace tenspace::detail
