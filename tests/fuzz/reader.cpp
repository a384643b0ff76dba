// A libFuzzer target for each reader. A file must be refused with IoError, or give what survives
// being written and read again.

#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include <tenspace/tenspace.hpp>

#include "solvers/stored_problem.hpp"

namespace {

namespace ts = tenspace;
namespace fs = std::filesystem;

void require(bool condition) {
  if (!condition) std::abort();
}

template <class T>
void require_same(const ts::Tensor<T>& a, const ts::Tensor<T>& b) {
  require(a.shape() == b.shape());
  const auto is_same = [](const auto& x, const auto& y) {
    return x == y || ts::detail::math::isnan(x) || ts::detail::math::isnan(y);
  };
  require(std::ranges::equal(a.to_vector(), b.to_vector(), is_same));
}

/// Returns nothing for a file that `load` refuses.
template <class Refusal = ts::IoError, class Load>
auto unless_refused(const Load& load) -> std::optional<decltype(load())> {
  try {
    return load();
  } catch (const Refusal&) {
    return std::nullopt;
  }
}

template <class T>
void read_npy(const fs::path& input, const fs::path& output) {
  if (const auto x = unless_refused([&] { return ts::load_npy<T>(input); })) {
    ts::save_npy(output, *x);
    require_same(*x, ts::load_npy<T>(output));
  }
}

template <class T>
void read_matrix_market(const fs::path& input, const fs::path& output) {
  const auto load = [&] { return ts::load_matrix_market<T>(input, {.max_empty_rows = 1000}); };
  if (const auto matrix = unless_refused(load)) {
    ts::save_matrix_market(output, *matrix);
    const auto again = ts::load_matrix_market<T>(output);
    require(again.shape() == matrix->shape());
    require_same(matrix->values(), again.values());
    require_same(matrix->row_starts(), again.row_starts());
    require_same(matrix->column_indices(), again.column_indices());
  }
}

/// Any of the library's errors may refuse it, since it may be of another problem.
void read_checkpoint(const fs::path& input, const fs::path& output) {
  const auto x = ts::TensorSpace<double>({8}).zero();
  ts::SolverState state;
  if (!unless_refused<ts::Error>([&] { return state.load(input, x), true; })) return;
  for (const std::string_view solver : tests::stored_solvers) {
    if (!unless_refused<ts::Error>(
            [&] { return tests::solve_stored_problem(solver, x, 2, state); }))
      continue;
    state.save(output);
    const auto again = x.space().zero();
    state.load(output, again);
    return require_same(x.tensor(), again.tensor());
  }
}

/// Otherwise no changed checkpoint would get past its checksum.
void mend_checksum(int file, const std::uint8_t* bytes, std::size_t size) {
  const auto crc = static_cast<std::uint32_t>(crc32_z(0, bytes, size - 4));
  require(pwrite(file, &crc, 4, static_cast<off_t>(size - 4)) == 4);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  // Never stopped: libFuzzer ends the process.
  static const auto* const runtime [[maybe_unused]] = new ts::Runtime;
  static const int file = memfd_create("input", 0);
  static const fs::path input = "/proc/self/fd/" + std::to_string(file);
  static const fs::path output = "output-" + std::to_string(getpid());
  require(ftruncate(file, 0) == 0 && pwrite(file, bytes, size, 0) == static_cast<ssize_t>(size));

  if (std::string_view(FUZZED_FORMAT) == "npy") {
    read_npy<std::int16_t>(input, output);
    read_npy<ts::complex<float>>(input, output);
  } else if (std::string_view(FUZZED_FORMAT) == "checkpoint") {
    if (size > 4) mend_checksum(file, bytes, size);
    read_checkpoint(input, output);
  } else {
    read_matrix_market<float>(input, output);
    read_matrix_market<ts::complex<double>>(input, output);
  }
  fs::remove(output);
  return 0;
}
