#include "operators/krylov/pass_blocks.hpp"

#include <algorithm>

#include <tenspace/kernel/detail/cpu/tuning.hpp>
#include <tenspace/math/complex.hpp>

namespace tenspace::detail::krylov {
namespace {

template <class T>
class PassBlock {
  using Real = real_t<T>;
  using Code = VectorPass::Code;
  using Instruction = VectorPass::Instruction;

  static constexpr int planes = is_complex<T> ? 2 : 1;
  static constexpr int terms_at_once = 4;
  static constexpr int most_streams = 10;  // that a core prefetches well by itself

 public:
  static constexpr int most_bytes = 2048;
  static constexpr int most_entries = most_bytes / sizeof(T);

  PassBlock(const VectorPass& pass, Index first, int size, Real* accumulator)
      : pass_(pass), first_(first), numbers_(size * planes), accumulator_(accumulator) {}

  void run(double* sums) {
    for (const Instruction& instruction : std::span(pass_.instructions.entries, pass_.count)) {
      if (pass_.count > most_streams) prefetch(instruction);
      if (instruction.code == Code::dot) {
        const complex<double> sum = dot(instruction);
        *sums++ += sum.real();
        if (is_complex<T>) *sums++ += sum.imag();
      } else if (instruction.code == Code::multiply) {
        multiply(at(instruction.operand), at(instruction.other));
      } else {
        add(instruction);
      }
    }
  }

 private:
  struct Term {
    T coefficient;
    const Real* values;
  };

  Real* at(void* vector) const { return static_cast<Real*>(vector) + first_ * planes; }
  const Real* at(const void* vector) const {
    return static_cast<const Real*>(vector) + first_ * planes;
  }

  void prefetch(const Instruction& instruction) {
    const void* const vector =
        instruction.code == Code::dot ? instruction.other : instruction.operand;
    if (std::exchange(prefetched_, vector) != vector) host::prefetch_ahead<most_bytes>(at(vector));
  }

  /// Collects terms, so that one loop takes several.
  void add(const Instruction& instruction) {
    if (term_count_ == terms_at_once) spill();
    terms_[term_count_++] = {pass_.coefficient<T>(instruction), at(instruction.operand)};
    if (instruction.other != nullptr) store(at(instruction.other));
  }

  void spill() {
    store(accumulator_);
    terms_[term_count_++] = {1, accumulator_};
  }

  template <int Count = terms_at_once>
  void store(Real* out) {
    if constexpr (Count > 1) {
      if (term_count_ < Count) return store<Count - 1>(out);
    }
    term_count_ = 0;
    const auto x = tabulate<Count>([&](int k) { return terms_[k].values; });
    const auto real = tabulate<Count>([&](int k) { return math::real(terms_[k].coefficient); });
    const auto imag = tabulate<Count>([&](int k) { return math::imag(terms_[k].coefficient); });
    const Index numbers = numbers_;
#pragma omp simd
    for (Index j = 0; j < numbers / planes; ++j) {
      Real re = 0;
      Real im = 0;
      repeat<Count>([&](int k) TENSPACE_FLAT {
        re += real[k] * x[k][planes * j];
        if constexpr (is_complex<T>) {
          re -= imag[k] * x[k][2 * j + 1];
          im += real[k] * x[k][2 * j + 1] + imag[k] * x[k][2 * j];
        }
      });
      out[planes * j] = re;
      if constexpr (is_complex<T>) out[2 * j + 1] = im;
    }
  }

  void multiply(const Real* factors, Real* out) {
    if (term_count_ > 1 || terms_[0].coefficient != T(1)) spill();
    term_count_ = 0;
    const Real* const x = terms_[0].values;
    const Index numbers = numbers_;
#pragma omp simd
    for (Index j = 0; j < numbers / planes; ++j) {
      if constexpr (is_complex<T>) {
        const Real re = x[2 * j] * factors[2 * j] - x[2 * j + 1] * factors[2 * j + 1];
        const Real im = x[2 * j] * factors[2 * j + 1] + x[2 * j + 1] * factors[2 * j];
        out[2 * j] = re, out[2 * j + 1] = im;
      } else {
        out[j] = x[j] * factors[j];
      }
    }
  }

  /// Σ `term(j)` for j below `count`, in independent lanes that hide the latency of an addition.
  template <class TermAt>
  static double add_up(Index count, const TermAt& term) {
    constexpr int lanes = 32;
    std::array<double, lanes> partial{};
    Index j = 0;
    for (; j + lanes <= count; j += lanes) {
#pragma omp simd
      for (int lane = 0; lane < lanes; ++lane) partial[lane] += term(j + lane);
    }
    for (int lane = 0; j + lane < count; ++lane) partial[lane] += term(j + lane);
    for (int half = lanes / 2; half > 0; half /= 2) {
      for (int lane = 0; lane < half; ++lane) partial[lane] += partial[lane + half];
    }
    return partial[0];
  }

  template <class Weight>
  complex<double> dot(const Instruction& instruction, const Weight& weight) const {
    const Real* const a = at(instruction.operand);
    const Real* const b = at(instruction.other);
    const auto product = [=](Index entry, int of_a, int of_b) TENSPACE_FLAT {
      return weight(entry) * a[planes * entry + of_a] * b[planes * entry + of_b];
    };
    const double real = add_up(numbers_ / planes, [=](Index j) TENSPACE_FLAT {
      return is_complex<T> ? product(j, 0, 0) + product(j, 1, 1) : product(j, 0, 0);
    });
    if (!is_complex<T> || !instruction.has_imag) return real;
    return {real, add_up(numbers_ / planes, [=](Index j) TENSPACE_FLAT {
              return product(j, 1, 0) - product(j, 0, 1);
            })};
  }

  complex<double> dot(const Instruction& instruction) const {
    const double factor = instruction.factor;
    if (pass_.weights == nullptr)
      return dot(instruction, [=](Index /*entry*/) TENSPACE_FLAT { return factor; });
    return dot(instruction, [=, weights = at(pass_.weights)](Index entry)
                                TENSPACE_FLAT { return factor * weights[planes * entry]; });
  }

  const VectorPass& pass_;
  Index first_;
  int numbers_;
  Real* accumulator_;
  std::array<Term, terms_at_once> terms_{};
  int term_count_ = 0;
  const void* prefetched_ = nullptr;
};

}  // namespace

template <class T>
void run_pass_blocks(const VectorPass& pass, Index begin, Index end, double* sums) {
  constexpr Index block = PassBlock<T>::most_entries;
  alignas(64) std::array<real_t<T>, block*(is_complex<T> ? 2 : 1)> accumulator;
  std::fill_n(sums, pass.sum_count, 0);
  for (Index first = begin; first < end; first += block)
    PassBlock<T>(pass, first, static_cast<int>(std::min(block, end - first)), accumulator.data())
        .run(sums);
}

template void run_pass_blocks<float>(const VectorPass&, Index, Index, double*);
template void run_pass_blocks<double>(const VectorPass&, Index, Index, double*);
template void run_pass_blocks<complex<float>>(const VectorPass&, Index, Index, double*);
template void run_pass_blocks<complex<double>>(const VectorPass&, Index, Index, double*);

}  // namespace tenspace::detail::krylov
