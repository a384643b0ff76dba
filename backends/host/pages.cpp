#include <atomic>
#include <cstdint>

#include <sys/mman.h>
#include <unistd.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "core/host_memory.hpp"
#include "core/message.hpp"

namespace tenspace::detail::host {
namespace {

constexpr std::size_t large_block_bytes = std::size_t{4} << 20;

}  // namespace

std::size_t next_stagger(std::size_t bytes) {
  constexpr std::size_t step = 3 * 4096 + 5 * 64;  // other sets in both L1 and L2
  constexpr unsigned places = 16;
  static std::atomic<unsigned> turn = 0;
  return bytes < large_block_bytes ? 0 : turn++ % places * step;
}

void prefer_huge_pages([[maybe_unused]] std::span<std::byte> block) {
#ifdef MADV_HUGEPAGE
  if (block.size() < large_block_bytes) return;
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const auto whole_pages =
      block.subspan(page - reinterpret_cast<std::uintptr_t>(block.data()) % page);
  madvise(whole_pages.data(), whole_pages.size() / page * page, MADV_HUGEPAGE);
#endif
}

void trim_heap() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

void require_room(const char* library, std::size_t bytes) {
  void* const block =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (block == MAP_FAILED) {
    throw MemoryError(message("cannot allocate ", bytes, " bytes of workspace for ", library));
  }
  munmap(block, bytes);
}

}  // namespace tenspace::detail::host
