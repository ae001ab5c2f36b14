// What system.hpp asks for, where Linux has its own way.
#ifndef __APPLE__
#include "runtime/backends/cpu/system.hpp"
#include "runtime/message.hpp"

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <algorithm>
#include <cerrno>
#include <fstream>
#include <set>
#include <system_error>

namespace weft::runtime::cpu {

std::uint32_t core_count() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
  return std::max(std::thread::hardware_concurrency(), 1U);
}

std::uint64_t outer_cache_bytes() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return 0;
  std::set<std::string> seen;
  std::uint64_t total = 0;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (!CPU_ISSET(core, &allowed)) continue;
    const std::string folder = "/sys/devices/system/cpu/cpu" + std::to_string(core) + "/cache/index3/";
    std::string sharers;
    std::uint64_t kibibytes = 0;
    if (std::ifstream(folder + "shared_cpu_list") >> sharers && seen.insert(sharers).second)
      std::ifstream(folder + "size") >> kibibytes;
    total += kibibytes << 10;
  }
  return total;
}

std::string processor_model() {
  std::ifstream listing("/proc/cpuinfo");
  for (std::string line; std::getline(listing, line);) {
    const std::size_t separator = line.find(": ");
    if (line.starts_with("model name") && separator != std::string::npos) return line.substr(separator + 2);
  }
  return "host processor";
}

void prefer_huge_pages(std::byte* start, std::size_t bytes, bool huge) {
  madvise(start, bytes, huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

Pages make_code_pages(std::size_t bytes) { return make_pages(bytes, "a kernel's code"); }

void install_code(const Pages& pages, std::string_view code) {
  char* const start = reinterpret_cast<char*>(pages.get());
  const std::size_t bytes = code.copy(start, code.size());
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

void name_this_thread(const char* name) { pthread_setname_np(pthread_self(), name); }

}  // namespace weft::runtime::cpu
#endif
