#pragma once

// The launcher for scatters and other formulas with side effects: each point is evaluated exactly
// once.

#include <tenspace/kernel/detail/cpu/rows.hpp>
#include <tenspace/kernel/detail/gpu/launch.hpp>
#include <tenspace/kernel/detail/gpu/locator.hpp>

namespace tenspace::detail {

template <class Formula>
struct EachRow {
  Formula formula;

  [[gnu::flatten]] void operator()(const Index* index, Index begin, Index end,
                                   Index /*chunk*/) const {
    const auto row = innermost<max_rank>(index);
    for (Index column = begin; column < end; ++column) formula(in_row<any_stride>(row, column));
  }
};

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
  static_assert(S::reach == 0, "tenspace: evaluate this stencil with ts::eval first");
  std::array<Operand, 1 + S::operand_count> operands{{{&target, Use::anywhere}}};
  std::ranges::copy(operands_of(label, source), operands.begin() + 1);
  const Traversal traversal = plan_entrywise({shape}, operands, 1);
  if (traversal.size() == 0) return;
  acquire<Exec>(operands, 1);

  if constexpr (is_host<Exec>) {
    auto formula = source.bind(Binder<max_rank>{traversal});
    run_rows<Exec>(label, traversal, EachRow<decltype(formula)>{formula});
  } else {
    const Exec& exec = current_exec<Exec>();
    CompactLocator::suits(traversal) ? each_thread<CompactLocator>(label, exec, traversal, source)
                                     : each_thread<GeneralLocator>(label, exec, traversal, source);
  }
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
    using Native = unsigned long long;  // for the others, older Kokkos loops on a compare-and-swap
    Kokkos::atomic_add(reinterpret_cast<Native*>(target), static_cast<Native>(value));
  } else {
    Kokkos::atomic_add(target, value);
  }
}

}  // namespace tenspace::detail
