#include "runtime/os/system.hpp"

#include "runtime/core/message.hpp"
#include "runtime/os/float_environment.hpp"
#include "runtime/os/in_runtime.hpp"
#include "runtime/os/quota.hpp"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>
#include <csignal>
#include <system_error>

namespace weft::runtime::os {
namespace {

/// Blocks signals in this thread for a while, so that a new thread inherits the mask.
class BlockedSignals {
 public:
  BlockedSignals() {
    sigset_t blocked;
    sigfillset(&blocked);
    // A fault in a kernel should still reach a crash handler or a sanitizer.
    for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP}) sigdelset(&blocked, fault);
    pthread_sigmask(SIG_SETMASK, &blocked, &before_);
  }
  BlockedSignals(const BlockedSignals&) = delete;
  BlockedSignals& operator=(const BlockedSignals&) = delete;
  ~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_;
};

}  // namespace

std::uint64_t usable_memory_bytes() {
  static const std::uint64_t bytes =
      std::min(static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE)),
               bytes_in_quota().value_or(UINT64_MAX));
  return bytes;
}

std::byte* map_pages(std::size_t bytes) {
  void* const start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return start == MAP_FAILED ? nullptr : static_cast<std::byte*>(start);
}

void unmap_pages(std::byte* start, std::size_t bytes) { munmap(start, bytes); }

Pages make_pages(std::size_t bytes, const char* purpose) {
  Pages pages(map_pages(bytes), {bytes});
  if (!pages) fail(errc::out_of_memory, "out of memory: cannot map ", bytes, " bytes for ", purpose);
  return pages;
}

std::thread start_thread(const char* name, std::function<void()> body) {
  const BlockedSignals blocked;
  try {
    return std::thread([name, body = std::move(body)] {
      InRuntime::stay();
      const DefaultFloatEnvironment environment;
      name_this_thread(name);
      unbind_this_thread();
      body();
    });
  } catch (const std::system_error& reason) {
    fail(errc::out_of_memory, "cannot start the thread '", name, "': ", reason.what());
  }
}

bool is_mapped(std::uintptr_t address) {
  return msync(reinterpret_cast<void*>(address - address % getpagesize()), 1, MS_ASYNC) == 0;
}

}  // namespace weft::runtime::os
