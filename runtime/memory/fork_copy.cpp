#include "runtime/memory/fork_copy.hpp"

#include <sys/mman.h>
#include <unistd.h>
#include <cstring>

namespace weft::runtime {
namespace {

void* map_private(void* place, std::size_t bytes) {
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (place != nullptr ? MAP_FIXED : 0);
  void* const start = mmap(place, bytes, PROT_READ | PROT_WRITE, flags, -1, 0);
  return start != MAP_FAILED ? start : nullptr;
}

bool move_pages(std::byte* from, void* to, std::size_t bytes) {
#ifdef __linux__
  return mremap(from, bytes, bytes, MREMAP_MAYMOVE | MREMAP_FIXED, to) == to;
#else
  if (map_private(to, bytes) == nullptr) return false;
  std::memcpy(to, from, bytes);
  return munmap(from, bytes) == 0;
#endif
}

}  // namespace

ForkCopy::ForkCopy(UnifiedPages& pages) : lock_(pages.mutex()), chunks_(pages.chunk_ranges()) {
  for (const backend::Span& chunk : chunks_) bytes_ += chunk.bytes;
  copy_ = static_cast<std::byte*>(map_private(nullptr, bytes_));
  if (copy_ == nullptr) return;
  std::byte* next = copy_;
  for (const auto [start, bytes] : chunks_) {
    for (std::size_t offset = 0; offset < bytes; offset += UnifiedPages::page_bytes)
      if (pages.find(start + offset)->bytes != 0)
        std::memcpy(next + offset, reinterpret_cast<const void*>(start + offset), UnifiedPages::page_bytes);
    next += bytes;
  }
}

ForkCopy::~ForkCopy() {
  if (copy_ != nullptr) munmap(copy_, bytes_);
}

void ForkCopy::install_in_child() noexcept {
  std::byte* next = std::exchange(copy_, nullptr);
  for (const auto [start, bytes] : chunks_) {
    if (next == nullptr || !move_pages(next, reinterpret_cast<void*>(start), bytes)) {
      constexpr std::string_view message = "weft: out of memory: cannot copy the heap for a forked child\n";
      [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, message.data(), message.size());
      _exit(EXIT_FAILURE);
    }
    next += bytes;
  }
}

}  // namespace weft::runtime
