#include "standard/sides.hpp"

#include <dlfcn.h>

#include <cstdio>
#include <stdexcept>

namespace bench {
namespace {

std::optional<Side> load(const std::string& name, const char* file, const weft::queue& q) {
  void* const library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    std::printf("No peer: build the target `bench` with %s installed: %s\n", name.c_str(), dlerror());
    return {};
  }
  const auto submit = reinterpret_cast<decltype(&bench_peer_submit)>(dlsym(library, "bench_peer_submit"));
  const auto wait = reinterpret_cast<decltype(&bench_peer_wait)>(dlsym(library, "bench_peer_wait"));
  const auto check = [name](const char* failure) {
    if (failure != nullptr) throw std::runtime_error(name + " failed: " + failure);
  };
  return Side{name, q, [=](const Job& job) { check(submit(&job)); }, [=] { check(wait()); }};
}

}  // namespace

std::optional<Side> peer_side(const weft::queue& q) {
  if (q.device().target() == weft::target::cpu) return load("TBB", "libbench_tbb_peer.so", q);
  for (const weft::device& other : weft::devices())
    if (other.target() == weft::target::cuda && other.model() == q.device().model())
      return load("CUB", "libbench_cub_peer.so", q.device().target() == weft::target::cuda ? q : weft::queue(other));
  std::puts("No peer: there is none for this device");
  return {};
}

}  // namespace bench
