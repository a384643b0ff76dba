#pragma once

// The launcher for scatters and other formulas with side effects: each point is evaluated exactly
// once.

#include <tenspace/kernel/detail/cpu/blocks.hpp>
#include <tenspace/kernel/detail/gpu/launch.hpp>
#include <tenspace/kernel/detail/gpu/locator.hpp>

namespace tenspace::detail {

/// Hands the value at each point to `visit`.
template <Source S, class Visit>
[[gnu::flatten]] TENSPACE_HOT void visit_points(const RowBlock& block, const S& source,
                                                const Visit& given) {
  const Visit visit = given;  // a local copy, which no store can alias
  const Index columns = block.columns;
  for (Index row = 0; row < block.rows; ++row) {
    const auto formula = bind_row(source, block, row, 1);
    for (Index column = 0; column < columns; ++column) visit(formula(in_row<any_stride>(column)));
  }
}

struct Discard {
  template <class T>
  void operator()(const T& /*value*/) const {}
};

template <Source S>
auto with_target(const char* label, const S& source, const RawTensor& target) {
  std::array<Operand, 1 + S::operand_count> operands{{{&target, Use::anywhere}}};
  std::ranges::copy(operands_of(label, source), operands.begin() + 1);
  return operands;
}

template <class Formula, class Locator>
struct EachThread {
  Formula formula;
  Locator locate;

  TENSPACE_INLINE void operator()(Index thread) const { formula(locate(thread)); }
};

template <class Locator, class Exec, Source S>
void each_thread(const char* label, const Exec& exec, const Traversal& traversal, const S& source) {
  auto formula = source.bind(typename Locator::binder{traversal});
  run_threads(label, exec, traversal.size(),
              EachThread<decltype(formula), Locator>{formula, Locator(traversal)});
}

/// Evaluates `source` over `shape` for what it does to `target`.
template <class Exec, Source S>
void launch_each(const char* label, const Shape& shape, const S& source, const RawTensor& target) {
  const auto operands = with_target(label, source, target);
  Traversal traversal = plan_entrywise({shape}, operands, 1);
  if (traversal.size() == 0) return;
  acquire<Exec>(operands, 1);

  if constexpr (is_host<Exec>) {
    Tiling(traversal, operands, 0, Columns::strided).run<Exec>(label, [&](const RowBlock& block) {
      visit_points(block, source, Discard{});
    });
  } else {
    const Exec& exec = current_exec<Exec>();
    CompactLocator::suits(traversal) ? each_thread<CompactLocator>(label, exec, traversal, source)
                                     : each_thread<GeneralLocator>(label, exec, traversal, source);
  }
}

/// Cuts `shape` into `parts` consecutive parts, and runs `kernel(block, part)` on the blocks of
/// each in row-major order. One thread has a whole part.
template <class Exec>
void run_parts(const char* label, const Shape& shape, std::span<const Operand> operands,
               Index parts, FunctionRef<const RowBlock&, Index> kernel);

/// `launch_each` for a CPU, in row-major order within each of `parts` parts, so that it needs no
/// atomics. `visitor_of(part)` is called with the values of that part.
template <class Exec, Source S, class VisitorOf>
void launch_in_order(const char* label, const Shape& shape, const S& source,
                     const RawTensor& target, Index parts, const VisitorOf& visitor_of) {
  run_parts<Exec>(
      label, shape, with_target(label, source, target), parts,
      [&](const RowBlock& block, Index part) { visit_points(block, source, visitor_of(part)); });
}

/// The types with a hardware atomic add.
template <class T>
concept AtomicallyAddable = sizeof(real_t<T>) >= 4;

template <AtomicallyAddable T>
TENSPACE_INLINE void atomic_add(T* target, const T& value) {
  if constexpr (is_complex<T>) {
    atomic_add(&target->real(), value.real());
    atomic_add(&target->imag(), value.imag());
  } else if constexpr (Integer<T> && sizeof(T) == 8) {
#ifdef __CUDA_ARCH__  // which of these types loops on a compare-and-swap depends on Kokkos's
                      // version
    using Native = unsigned long long;
    atomicAdd(reinterpret_cast<Native*>(target), static_cast<Native>(value));
#else
    Kokkos::atomic_add(target, value);
#endif
  } else {
    Kokkos::atomic_add(target, value);
  }
}

}  // namespace tenspace::detail
