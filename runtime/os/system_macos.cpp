// The macOS-specific parts of system.hpp.
#ifdef __APPLE__
#include "runtime/core/message.hpp"
#include "runtime/os/system.hpp"

#include <dlfcn.h>
#include <libkern/OSCacheControl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/sysctl.h>
#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <system_error>

namespace weft::runtime::os {
namespace {

template <class Real> void sine_and_cosine(Real x, Real* sine, Real* cosine) {
  *sine = std::sin(x);
  *cosine = std::cos(x);
}

template <class Real> Real power_of_ten(Real x) { return std::pow(Real{10}, x); }
template <class Real> Real nearest_integer(Real x) { return std::nearbyint(x); }

}  // namespace

std::uint32_t core_count() { return std::max(std::thread::hardware_concurrency(), 1U); }

std::uint64_t last_level_cache_bytes() { return 0; }

std::string processor_model() {
  char model[256] = {};
  std::size_t size = sizeof model - 1;
  return sysctlbyname("machdep.cpu.brand_string", model, &size, nullptr, 0) == 0 ? model : "host processor";
}

void prefer_huge_pages(std::byte* /*start*/, std::size_t /*bytes*/, bool /*huge*/) {}

Pages make_code_pages(std::size_t bytes) {
  void* const start =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS | MAP_JIT, -1, 0);
  if (start == MAP_FAILED) {
    const std::error_code reason(errno, std::system_category());
    fail(reason.value() == ENOMEM ? errc::out_of_memory : errc::unsupported,
         "cannot map a kernel's code: ", reason.message(),
         "; a program with the hardened runtime needs the entitlement com.apple.security.cs.allow-jit");
  }
  return {static_cast<std::byte*>(start), {bytes}};
}

void install_code(const Pages& pages, std::string_view code) {
  // On Apple silicon, a thread can either write or execute JIT pages, never both.
  const bool switches = pthread_jit_write_protect_supported_np() != 0;
  if (switches) pthread_jit_write_protect_np(0);
  std::memcpy(pages.get(), code.data(), code.size());
  if (switches) pthread_jit_write_protect_np(1);
  sys_icache_invalidate(pages.get(), code.size());
}

void* find_symbol(const char* name) {
  // Kernels are compiled for GNU's C library, and LLVM may call these functions of it.
  const std::pair<std::string_view, void*> substitutes[] = {
      {"sincos", reinterpret_cast<void*>(sine_and_cosine<double>)},
      {"sincosf", reinterpret_cast<void*>(sine_and_cosine<float>)},
      {"exp10", reinterpret_cast<void*>(power_of_ten<double>)},
      {"exp10f", reinterpret_cast<void*>(power_of_ten<float>)},
      {"roundeven", reinterpret_cast<void*>(nearest_integer<double>)},
      {"roundevenf", reinterpret_cast<void*>(nearest_integer<float>)}};
  for (const auto& [symbol, address] : substitutes)
    if (symbol == name) return address;
  return dlsym(RTLD_DEFAULT, name);
}

void unbind_this_thread() {}

void name_this_thread(const char* name) { pthread_setname_np(name); }

}  // namespace weft::runtime::os
#endif
