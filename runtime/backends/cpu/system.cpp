#include "runtime/backends/cpu/system.hpp"

#include "runtime/message.hpp"

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>
#include <algorithm>
#include <cerrno>
#include <csignal>
#include <fstream>
#include <system_error>

namespace weft::runtime::cpu {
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

std::uint32_t core_count() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
  return std::max(std::thread::hardware_concurrency(), 1U);
}

std::uint64_t physical_memory_bytes() {
  return static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
}

std::string processor_model() {
  std::ifstream listing("/proc/cpuinfo");
  for (std::string line; std::getline(listing, line);) {
    const std::size_t separator = line.find(": ");
    if (line.starts_with("model name") && separator != std::string::npos) return line.substr(separator + 2);
  }
  return "host processor";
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

void prefer_huge_pages(std::byte* start, std::size_t bytes, bool huge) {
  madvise(start, bytes, huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

void make_executable(const Pages& pages) {
  const std::size_t bytes = pages.get_deleter().bytes;
  char* const start = reinterpret_cast<char*>(pages.get());
  __builtin___clear_cache(start, start + bytes);
  if (mprotect(start, bytes, PROT_READ | PROT_EXEC) != 0) {
    const std::error_code reason(errno, std::system_category());
    fail(errc::unsupported, "the system does not let this process make a kernel's code executable: ", reason.message());
  }
}

void* find_symbol(const char* name) {
  if (void* const address = dlsym(RTLD_DEFAULT, name)) return address;
  // A program that uses these only in kernels has not linked them.
  for (const char* const library : {"libm.so.6", "libgcc_s.so.1", "libatomic.so.1"}) {
    void* const handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
    if (void* const address = handle != nullptr ? dlsym(handle, name) : nullptr) return address;
  }
  return nullptr;
}

std::thread start_thread(const char* name, std::function<void()> body) {
  const BlockedSignals blocked;
  try {
    return std::thread([name, body = std::move(body)] {
      pthread_setname_np(pthread_self(), name);
      body();
    });
  } catch (const std::system_error& reason) {
    fail(errc::out_of_memory, "cannot start a thread for the cpu device: ", reason.what());
  }
}

}  // namespace weft::runtime::cpu
