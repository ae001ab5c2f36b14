// The Linux-specific parts of system.hpp.
#ifndef __APPLE__
#include "runtime/core/message.hpp"
#include "runtime/os/system.hpp"

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>
#include <algorithm>
#include <cerrno>
#include <fstream>
#include <set>
#include <system_error>
#include <vector>

namespace weft::runtime::os {
namespace {

template <class Function> Function* openmp(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
}

/// Adds the cores of OpenMP's places. With OMP_PROC_BIND, OpenMP binds the first thread to one core even before `main`,
/// and only its places still show the original affinity.
void add_openmp_places(cpu_set_t& cores) {
  const auto count_places = openmp<int()>("omp_get_num_places");
  const auto count_cores = openmp<int(int)>("omp_get_place_num_procs");
  const auto list_cores = openmp<void(int, int*)>("omp_get_place_proc_ids");
  const auto binding = openmp<int()>("omp_get_proc_bind");
  if (count_places == nullptr || count_cores == nullptr || list_cores == nullptr || binding == nullptr ||
      binding() == 0)
    return;
  for (int place = 0; place < count_places(); ++place) {
    std::vector<int> listed(count_cores(place));
    list_cores(place, listed.data());
    for (const int core : listed) CPU_SET(core, &cores);
  }
}

/// Returns the process's cores, of which the calling thread may have only some. Empty if the system does not report
/// them.
const cpu_set_t& allowed_cores() {
  static const cpu_set_t allowed = [] {
    cpu_set_t own{}, first{};
    sched_getaffinity(0, sizeof own, &own);
    sched_getaffinity(getpid(), sizeof first, &first);
    CPU_OR(&own, &own, &first);
    if (CPU_COUNT(&own) < sysconf(_SC_NPROCESSORS_ONLN)) add_openmp_places(own);
    return own;
  }();
  return allowed;
}

}  // namespace

std::uint32_t core_count() {
  const int count = CPU_COUNT(&allowed_cores());
  return count != 0 ? count : std::max(std::thread::hardware_concurrency(), 1U);
}

void unbind_this_thread() { sched_setaffinity(0, sizeof(cpu_set_t), &allowed_cores()); }

std::uint64_t last_level_cache_bytes() {
  std::set<std::string> seen;
  std::uint64_t total = 0;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (!CPU_ISSET(core, &allowed_cores())) continue;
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
  // A program that calls these libraries only from kernels is not linked with them.
  for (const char* const library : {"libm.so.6", "libgcc_s.so.1", "libatomic.so.1"}) {
    void* const handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
    if (void* const address = handle != nullptr ? dlsym(handle, name) : nullptr) return address;
  }
  return nullptr;
}

void name_this_thread(const char* name) { pthread_setname_np(pthread_self(), name); }

}  // namespace weft::runtime::os
#endif
