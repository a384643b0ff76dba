#pragma once

// What the calls to the host's BLAS and LAPACK share.

#include <exception>
#include <mutex>
#include <utility>

#include <tenspace/kernel/detail/source.hpp>

#include "core/chunks.hpp"
#include "linalg/blas_scope.hpp"

namespace tenspace::detail::host {

using In = const int*;
using Letter = const char*;
using LetterCount = std::size_t;  // Fortran passes the length of each string after all else

using Complex8 = Kokkos::complex<float>;
using Complex16 = Kokkos::complex<double>;

/// Calls a Fortran routine: passes numbers and letters by address, and appends the lengths.
template <class... Parameters, class... Arguments>
void fortran(void (*routine)(Parameters...), const Arguments&... arguments) {
  const auto address = []<class A>(const A& argument) {
    if constexpr (std::is_pointer_v<A>) {
      return argument;
    } else {
      return &argument;
    }
  };
  [&]<std::size_t... K>(std::index_sequence<K...>) {
    routine(address(arguments)..., LetterCount{(void(K), 1)}...);
  }(std::make_index_sequence<sizeof...(Parameters) - sizeof...(Arguments)>{});
}

/// Runs `work(item)` for a batch of problems with about `operations` each. Small ones run in
/// parallel; large ones run in sequence, and leave the threading to the library.
template <class Exec, class Work>
void for_each_item(const char* label, Index count, double operations, const Work& work) {
  constexpr double large = 64 * 64 * 64;
  constexpr double call_overhead = 256;
  const Index per_chunk =
      operations > large ? count : 1 + static_cast<Index>(large / (operations + call_overhead));
  const BlasScope scope;
  std::mutex mutex;
  std::exception_ptr failure;
  const auto run_chunk = [&](Index chunk) noexcept {
    try {
      const Index end = std::min((chunk + 1) * per_chunk, count);
      for (Index item = chunk * per_chunk; item < end; ++item) work(item);
    } catch (...) {
      const std::lock_guard lock(mutex);
      failure = std::current_exception();
    }
  };
  run_chunks<Exec>(label, divide_up(count, per_chunk), run_chunk);
  if (failure) allocating(label, [&] { std::rethrow_exception(failure); });
}

}  // namespace tenspace::detail::host
