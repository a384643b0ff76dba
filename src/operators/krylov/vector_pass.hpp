#pragma once

// One pass over the vectors of a Krylov method, as a list of instructions for each block of their
// entries. A block that an instruction has touched is in cache for the next, so the pass moves each
// vector once. Its coefficients and inner products are "scalars": doubles in the backend's memory.

#include <tenspace/kernel/detail/fast_divisor.hpp>
#include <tenspace/kernel/values.hpp>
#include <tenspace/space/detail/erased_space.hpp>

namespace tenspace::detail::krylov {

/// A local operator on row-major entries. Each tap is `coefficient f (a - c)`, where a is a
/// neighbour and c the entry itself. A GPU reads the operands through its cache, and needs no
/// tiles.
struct FlatStencil {
  static constexpr int max_taps = 44;
  static constexpr int max_factors = 8;
  static constexpr int max_boxes = 31;
  static constexpr std::uint8_t no_box = max_boxes;  ///< which holds no entry
  static constexpr int taps_at_once = 2;

  /// Offsets count real numbers from those of the entry. An operand is 0 outside its box.
  struct Tap {
    double coefficient;
    int offset;
    int factor_offset;
    std::uint8_t box;
    std::uint8_t centre_box;
    std::uint8_t factor;
  };

  struct Factor {
    const void* values;
    int stride;
  };

  Vector<Tap, max_taps> taps;

  /// For each part of the result, and in that for each part of the argument, where the taps without
  /// an f start, and then those with one. The first kind come `taps_at_once` at a time.
  Vector<int, 9> starts;

  Vector<Factor, max_factors> factors;

  /// For each index of the last axis, of the one before, and of the others together, a bit mask of
  /// the boxes that contain it.
  Vector<const std::uint32_t*, 3> boxes;
  Vector<int, 2> extents;
  Vector<FastDivisor<std::uint32_t>, 2> divisors;
};

struct VectorPass {
  static constexpr int max_instructions = 68;
  static constexpr int max_sums = 2 * max_instructions;
  static constexpr int no_scalar = -1;

  /// All but `dot` work on an accumulator, which starts at 0.
  enum class Code : std::uint8_t {
    add,       ///< adds `factor`, times the scalar, times `operand`
    multiply,  ///< multiplies by `operand`
    stencil,   ///< as `add`, of the stencil of `operand`. It comes first, and none may write that
    dot,       ///< the next sum, or two if complex, is Σ w factor operand conj(other)
  };

  struct Instruction {
    const void* operand;
    void* other;  ///< except in `dot`, where to store and clear the accumulator, if anywhere
    double factor;
    int scalar;
    bool has_imag;  ///< whether the scalar, or the sum, has an imaginary part
    Code code;
    bool starts_block = false;  ///< of four dots: (a, c), (b, c), (a, d) and (b, d)
  };

  /// Scalar `scalars[k]` receives sum k times `factors[k]`.
  struct Targets {
    Vector<int, max_sums> scalars;
    Vector<double, max_sums> factors;
  };

  Index size;
  const void* weights;  ///< of the entries' type, or null for 1
  double* scalars;
  int iteration;     ///< the pass does nothing unless this is below scalar 0
  bool is_backward;  ///< on a GPU, so that it starts on what the last pass left in the cache
  int count;
  int sum_count;
  Vector<Instruction, max_instructions> instructions;
  FlatStencil stencil;

  TENSPACE_INLINE bool is_due() const { return iteration < scalars[0]; }

  template <class T>
  TENSPACE_INLINE T coefficient(const Instruction& add) const {
    const double real = add.scalar == no_scalar ? 1 : scalars[add.scalar];
    if constexpr (is_complex<T>) {
      const double imag = add.has_imag ? scalars[add.scalar + 1] : 0;
      return convert<T>(complex<double>(add.factor * real, add.factor * imag));
    } else {
      return static_cast<T>(add.factor * real);
    }
  }
};

/// The passes of one entry type on one backend. All work is on the current queue.
class PassEngine {
 public:
  virtual ~PassEngine() = default;

  static const PassEngine& of(const ErasedSpace& space);

  /// Whether it runs behind the host, and takes a FlatStencil.
  virtual bool is_gpu() const = 0;

  /// A GPU leaves its sums for `finish_sums`, and returns a row for each with its teams' shares.
  virtual std::optional<RawTensor> run(const char* label, const VectorPass& pass,
                                       const VectorPass::Targets& targets) const = 0;

  /// A copy between the host's memory and the backend's, in either direction. It waits.
  virtual void copy(const void* from, void* to, std::size_t bytes) const = 0;
};

/// The engine for new solvers. Tests replace it to run the GPU kernel on the host.
template <class T, class Exec>
const PassEngine*& chosen_pass_engine();

}  // namespace tenspace::detail::krylov
