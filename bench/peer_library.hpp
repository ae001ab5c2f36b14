// Loads the library that holds a device's peer.
#pragma once

#include "ways.hpp"

#include <weft/weft.hpp>

#include <dlfcn.h>

#include <cctype>
#include <cstdio>
#include <optional>
#include <stdexcept>
#include <string>

namespace bench {

struct PeerLibrary {
  /// The first name is for `cpu`, and the second for a device that CUDA also reaches. It prints why, if there is none.
  static std::optional<PeerLibrary> open(const weft::queue& q, const char* on_cpu, const char* on_cuda) {
    if (q.device().target() == weft::target::cpu) return load(on_cpu, q);
    for (const weft::device& other : weft::devices())
      if (other.target() == weft::target::cuda && other.model() == q.device().model())
        return load(on_cuda, q.device().target() == weft::target::cuda ? q : weft::queue(other));
    std::puts("No peer: there is none for this device");
    return {};
  }

  /// Wraps a function that returns null, or why it failed.
  template <class... Arguments> auto function(const char* symbol) const {
    return [call = reinterpret_cast<const char* (*)(const Arguments*...)>(dlsym(handle, symbol)),
            name = name](const Arguments&... arguments) {
      if (const char* const failure = call(&arguments...)) throw std::runtime_error(name + " failed: " + failure);
    };
  }

  /// A function that gives the names of the peer's ways to do a job.
  template <class Job> auto ways() const {
    return [name_of = reinterpret_cast<const char* (*)(const Job*)>(dlsym(handle, "bench_peer_way"))](Job job) {
      return names_of_ways([&](int way) {
        job.way = way;
        return name_of(&job);
      });
    };
  }

  std::string name;
  weft::queue q;  ///< on the device that it runs on
  void* handle;

 private:
  static std::optional<PeerLibrary> load(const std::string& name, const weft::queue& q) {
    std::string file = "libbench_" + name + "_peer.so";
    for (char& letter : file) letter = static_cast<char>(std::tolower(letter));
    if (void* const handle = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL)) return PeerLibrary{name, q, handle};
    std::printf("No peer: build the target `bench` with %s installed: %s\n", name.c_str(), dlerror());
    return {};
  }
};

}  // namespace bench
