#include "operators/krylov/vector_algebra.hpp"

#include <algorithm>
#include <cmath>

#include "fusion/program.hpp"
#include "operators/dataflow_of.hpp"

namespace tenspace::detail::krylov {
namespace {

/// The element whose real parts are `of(1)`, for a function of Fields.
template <class F>
ErasedElement from_ones(const ErasedSpace::Handle& space, const F& of) {
  return fusion::computed("a solver", space, [&](fusion::Trace& trace) {
    const fusion::Field zero = trace.zero(*space);
    return of(zero + constant_like(zero, 1));
  });
}

struct NoStep {
  TENSPACE_INLINE void operator()(Batch& /*scalars*/) const {}
};

/// Whether an inner product is a weighted sum, in which each rank has entries of its own.
bool has_flat_dots(const ErasedSpace& space) {
  return space.has_inner_product && (!space.partition || !has_whole_part(space.partition.get()));
}

}  // namespace

double norm_unit(const ErasedSpace& space) {
  return space.has_inner_product ? std::sqrt(space.weight) : 1;
}

double plain_norm(const ErasedElement& x) { return x.norm() / norm_unit(*x.space); }

double normalizer(double size) {
  return std::isnormal(size) ? std::ldexp(1, -std::ilogb(size)) : 1;
}

void set_residual(const ErasedElement& out, const OperatorNode& op, const ErasedElement& x,
                  const ErasedElement& b) {
  out.assign(b);
  op.apply(-1, x.values, 1, out.values);
}

ScaledOperator::ScaledOperator(OperatorHandle given) : op(std::move(given)) {
  const fusion::Dataflow flow = dataflow_of(*op);
  is_local = flow.calls.empty();
  if (op->is_diagonal()) {
    diagonal_ = from_ones(op->domain, [&](const fusion::Field& ones) { return op->forward(ones); });
  } else if (PassEngine::of(*op->domain).is_gpu()) {
    stencil_ = lower_to_flat_stencil(flow, *op);
  }
}

VectorAlgebra::VectorAlgebra(const char* call, const ErasedSpace& space, std::size_t bytes)
    : call_(call),
      backend_(space.backend),
      memory_(fusion::Engine::of(space)),
      engine_(PassEngine::of(space)),
      runs_ahead_(engine_.is_gpu()),
      mirror_(divide_up(static_cast<Index>(bytes), sizeof(Complex))),
      on_backend_(memory_.allocate(std::ssize(mirror_), sizeof(Complex))) {
  scalars<Batch>() = {};
  pass_.iteration = -1;
  pass_.scalars = on_backend_.entries<double>();
  upload(bytes);
}

bool VectorAlgebra::has_complex_dots(const ErasedSpace& space) {
  return space.is_complex() && has_flat_dots(space);
}

void VectorAlgebra::set_iteration(int iteration) {
  flush();
  pass_.iteration = iteration;
}

int VectorAlgebra::index_of(ScalarAt scalar) const {
  if (scalar.address == nullptr) return VectorPass::no_scalar;
  return static_cast<int>(scalar.address - reinterpret_cast<const double*>(mirror_.data()));
}

void VectorAlgebra::make_room(const ErasedSpace::Handle& space, int instructions) {
  if (space != space_ || pass_.count + instructions > VectorPass::max_instructions) flush();
  space_ = space;
  runs_ahead_ = runs_ahead_ && space->has_inner_product && !space->partition;
}

void VectorAlgebra::finish_stencil_of(const ScaledVector& x) {
  const VectorPass::Instruction& first = pass_.instructions[0];
  if (first.code == Code::stencil && first.operand == x.element.values.data) flush();
}

void VectorAlgebra::append(Code code, const ScaledVector& x, double factor, ScalarAt scalar) {
  memory_.acquire(x.element.values, Access::read);
  pass_.instructions[pass_.count++] = {x.element.values.data, nullptr,         factor,
                                       index_of(scalar),      scalar.has_imag, code};
}

void VectorAlgebra::store(const ScaledVector& out) {
  memory_.acquire(out.element.values, Access::write);
  pass_.instructions[pass_.count - 1].other = out.element.values.data;
}

void VectorAlgebra::combine(const ScaledVector& out, std::vector<Summand> terms) {
  finish_stencil_of(out);

  // A long sum takes several passes, of which only the first may read the old `out`.
  std::stable_partition(terms.begin(), terms.end(),
                        [&](const Summand& term) { return term.vector == &out; });
  for (auto next = terms.begin(); next != terms.end(); store(out)) {
    const bool continues = next != terms.begin();
    const auto count = std::min<Index>(terms.end() - next, VectorPass::max_instructions - 1);
    make_room(out.element.space, static_cast<int>(count) + (continues ? 1 : 0));
    if (continues) append(Code::add, out);
    for (const auto end = next + count; next != end; ++next)
      append(Code::add, *next->vector, next->vector->factor / out.factor * next->number,
             next->scalar);
  }
}

void VectorAlgebra::start_stencil(const ScaledOperator& op, const ScaledVector& x,
                                  const ErasedSpace::Handle& range, double factor,
                                  ScalarAt scalar) {
  flush();
  make_room(range, 1);
  for (const RawTensor& array : op.stencil_->arrays) memory_.acquire(array, Access::read);
  pass_.stencil = op.stencil_->stencil;
  append(Code::stencil, x, factor, scalar);
}

void VectorAlgebra::apply(ScaledOperator& op, const ScaledVector& x, ScaledVector& out) {
  if (op.diagonal_) {
    finish_stencil_of(out);
    make_room(out.element.space, 2);
    append(Code::add, x);
    append(Code::multiply, ScaledVector(*op.diagonal_));
    store(out);
  } else if (op.stencil_) {
    start_stencil(op, x, out.element.space);
    store(out);
  } else {
    flush();
    op.op->apply(x.element, out.element);
    pass_.is_backward = true;
  }
  if (op.factor == 0) {
    flush();
    op.factor = normalizer(plain_norm(out.element) / plain_norm(x.element));
  }
  out.factor = op.factor * x.factor;
}

void VectorAlgebra::add_product(const ScaledVector& out, std::vector<Summand> terms,
                                ScalarAt scalar, ScaledOperator& op, const ScaledVector& x,
                                ScaledVector& workspace) {
  if (op.stencil_) {
    start_stencil(op, x, out.element.space, op.factor * x.factor / out.factor, scalar);
  } else {
    apply(op, x, workspace);
    terms.emplace_back(scalar, workspace);
  }
  combine(out, std::move(terms));
}

void VectorAlgebra::set_residual(const ErasedElement& out, const ScaledOperator& op,
                                 const ErasedElement& x, const ErasedElement& b) {
  flush();
  if (!op.stencil_ || !x.values.is_contiguous() || !b.values.is_contiguous())
    return krylov::set_residual(out, *op.op, x, b);
  start_stencil(op, ScaledVector(x), out.space, -1);
  combine(ScaledVector(out), {ScaledVector(b)});
  flush();
}

void VectorAlgebra::dot(ScalarAt target, const ScaledVector& a, const ScaledVector& b) {
  const ErasedSpace::Handle& space = a.element.space;
  make_room(space, 1);
  if (!has_flat_dots(*space)) {
    download(mirror_.size() * sizeof(Complex));
    if (pass_.iteration >= scalars<Batch>().end) return;
    const double unit = norm_unit(*space);
    reinterpret_cast<double*>(mirror_.data())[index_of(target)] =
        a.factor / unit * a.element.dot(b.element) * (b.factor / unit);
    return upload(mirror_.size() * sizeof(Complex));
  }
  pass_.weights = weights_of(space);
  append(Code::dot, a, a.factor, target);
  memory_.acquire(b.element.values, Access::read);
  pass_.instructions[pass_.count - 1].other = b.element.values.data;
  for (int part = 0; part < (space->is_complex() ? 2 : 1); ++part) {
    targets_.scalars[pass_.sum_count] = part == 0 || target.has_imag
                                            ? index_of(target) + part
                                            : index_of(&scalars<Batch>().discarded);
    targets_.factors[pass_.sum_count++] = b.factor;
  }
  mark_block();
}

void VectorAlgebra::mark_block() {
  if (pass_.count < 4) return;
  const std::span dots(&pass_.instructions[pass_.count - 4], 4);
  const auto overlaps_block = [&](int back) {
    return pass_.count >= back && pass_.instructions[pass_.count - back].starts_block;
  };
  dots[0].starts_block = std::ranges::count(dots, Code::dot, &VectorPass::Instruction::code) == 4 &&
                         std::ranges::none_of(std::array{5, 6, 7}, overlaps_block) &&
                         dots[0].operand == dots[2].operand && dots[1].operand == dots[3].operand &&
                         dots[0].other == dots[1].other && dots[2].other == dots[3].other;
}

const void* VectorAlgebra::weights_of(const ErasedSpace::Handle& space) {
  if (space->weight_factors.empty()) return nullptr;
  auto known = std::ranges::find(weights_, space, &ErasedElement::space);
  if (known == weights_.end()) {
    known = weights_.insert(known, from_ones(space, [&](const fusion::Field& ones) {
                              return times_weights(*space, ones);
                            }));
  }
  memory_.acquire(known->values, Access::read);
  return known->values.data;
}

std::optional<RawTensor> VectorAlgebra::launch() {
  memory_.acquire(on_backend_, Access::write);
  if (pass_.count == 0) return {};
  pass_.size = space_->held.size();
  const VectorPass pass = pass_;
  pass_.count = pass_.sum_count = 0;
  pass_.is_backward = !pass_.is_backward;
  return PassEngine::of(*space_).run(call_, pass, targets_);
}

void VectorAlgebra::flush() {
  if (pass_.count == 0) return;
  const int sum_count = pass_.sum_count;
  if (const auto partial_sums = launch())
    finish(partial_sums,
           StepTask<Batch, NoStep>{{}, on_backend_.entries<Batch>(), pass_.iteration});
  if (sum_count > 0 && space_->partition) add_up_over_ranks(sum_count);
}

void VectorAlgebra::add_up_over_ranks(int count) {
  download(mirror_.size() * sizeof(Complex));
  if (pass_.iteration >= scalars<Batch>().end) return;
  auto* const all = reinterpret_cast<double*>(mirror_.data());
  std::vector<double> sums(count);
  for (int k = 0; k < count; ++k) sums[k] = all[targets_.scalars[k]];
  all_reduce_bytes(call_, *space_->partition, std::as_writable_bytes(std::span(sums)),
                   [&](const std::byte* earlier, std::byte* later) {
                     for (std::size_t at = 0; at < count * sizeof(double); at += sizeof(double))
                       bytewise(0.0, std::plus())(earlier + at, later + at);
                   });
  for (int k = 0; k < count; ++k) all[targets_.scalars[k]] = sums[k];
  upload(mirror_.size() * sizeof(Complex));
}

void VectorAlgebra::download(std::size_t bytes) {
  flush();
  engine_.copy(on_backend_.data, mirror_.data(), bytes);
}

void VectorAlgebra::upload(std::size_t bytes) {
  flush();
  memory_.acquire(on_backend_, Access::write);
  engine_.copy(mirror_.data(), on_backend_.data, bytes);
}

}  // namespace tenspace::detail::krylov
