#include "runtime/backends/check/host_guard.hpp"

#include "runtime/core/message.hpp"

#include <sys/mman.h>
#include <unistd.h>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <mutex>

namespace weft::runtime::check {
namespace {

/// A signal handler walks the list without a lock, so entries are reused and never freed.
struct Chunk {
  std::atomic<Address> start;
  std::atomic<std::size_t> bytes;  ///< 0 if the entry is spare
  Chunk* next;
};

constinit std::mutex mutex;
constinit std::atomic<Chunk*> chunks = nullptr;
/// The signals for an access to a protected page: SIGSEGV on Linux, and SIGBUS on macOS.
constexpr int signals[] = {SIGSEGV, SIGBUS};
struct sigaction previous_actions[std::size(signals)];

Chunk* find_chunk(const auto& is_wanted) {
  Chunk* chunk = chunks;
  while (chunk != nullptr && !is_wanted(*chunk)) chunk = chunk->next;
  return chunk;
}

void on_fault(int number, siginfo_t* fault, void* context) {
  const struct sigaction& previous = previous_actions[number == signals[0] ? 0 : 1];
  if (find_chunk([&](const Chunk& chunk) { return address_of(fault->si_addr) - chunk.start < chunk.bytes; }) !=
      nullptr) {
    constexpr std::string_view message =
        "weft: the host accessed a buffer of the check device through data() or span(). Only kernels and copies may "
        "use "
        "those addresses, and a GPU would crash here too; use queue::read, queue::copy or a unified_buffer\n";
    [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, message.data(), message.size());
  }
  if (previous.sa_handler == SIG_DFL || previous.sa_handler == SIG_IGN) {
    sigaction(number, &previous, nullptr);
    raise(number);
  } else if ((previous.sa_flags & SA_SIGINFO) != 0) {
    previous.sa_sigaction(number, fault, context);
  } else {
    previous.sa_handler(number);
  }
}

void install_handler() {
  struct sigaction action = {};
  action.sa_sigaction = on_fault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (std::size_t i = 0; i < std::size(signals); ++i) sigaction(signals[i], &action, &previous_actions[i]);
}

bool protect(Address start, std::size_t bytes, int rights) {
  const Address first = start - start % page_bytes();
  return mprotect(reinterpret_cast<void*>(first), start + bytes - first, rights) == 0;
}

}  // namespace

void guard_chunk(Address start, std::size_t bytes) {
  const std::lock_guard lock(mutex);
  Chunk* chunk = find_chunk([](const Chunk& each) { return each.bytes == 0; });
  if (chunk == nullptr) {
    chunk = new Chunk{0, 0, chunks};
    if (chunks.exchange(chunk) == nullptr) install_handler();
  }
  chunk->start = start;
  chunk->bytes = bytes;
  close_pages(start, bytes);
}

void forget_chunk(Address start) noexcept {
  const std::lock_guard lock(mutex);
  if (Chunk* chunk = find_chunk([&](const Chunk& each) { return each.start == start && each.bytes != 0; }))
    chunk->bytes = 0;
}

void open_pages(Address start, std::size_t bytes) {
  if (!protect(start, bytes, PROT_READ | PROT_WRITE))
    fail(errc::out_of_memory, "the check device cannot map another buffer for one command: ", std::strerror(errno));
}

// A failure is ignored, since pages that stay accessible can only hide a bug.
void close_pages(Address start, std::size_t bytes) noexcept { protect(start, bytes, PROT_NONE); }

std::size_t page_bytes() { return sysconf(_SC_PAGESIZE); }

}  // namespace weft::runtime::check
