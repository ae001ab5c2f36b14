#include "kernels/side.hpp"

#include "device_ordinal.hpp"
#include "peers/peer.hpp"

#include <dlfcn.h>

#include <stdexcept>
#include <thread>

namespace bench {
namespace {

struct Peer {
  const char* name;
  weft::target target;  ///< of the devices whose memory it can use
  const char* library;  ///< in lib/, beside the runtime
};

constexpr Peer peers[] = {{"nvcc", weft::target::cuda, "libbench_cuda_peer.so"},
                          {"ispc", weft::target::cpu, "libbench_ispc_peer.so"},
                          {"openmp", weft::target::cpu, "libbench_openmp_peer.so"},
                          {"pocl", weft::target::cpu, "libbench_pocl_peer.so"}};

Side weft_side(const weft::queue& q) {
  return {"weft", [q](const std::string& /*kernel*/, const Launch& launch) {
            launch.submit(q);
            const weft::event start = q.record();
            launch.submit(q);
            const weft::event stop = q.record();
            return weft::elapsed(start, stop).count();
          }};
}

Side peer_side(const Peer& peer, const weft::queue& q) {
  void* const library = dlopen(peer.library, RTLD_NOW | RTLD_LOCAL);
  void* const symbol = library == nullptr ? nullptr : dlsym(library, "bench_peer_time");
  if (symbol == nullptr)
    return {peer.name, nullptr, std::string("build the target `bench` with ") + peer.name + " installed: " + dlerror()};

  const auto peer_time = reinterpret_cast<decltype(&bench_peer_time)>(symbol);
  return {peer.name, [=](const std::string& kernel, const Launch& launch) {
            const weft::extent groups = launch.grid.groups, size = launch.grid.group_size;
            std::vector<void*> arguments = launch.arguments;
            const PeerLaunch plain{.kernel = kernel.c_str(),
                                   .device = device_ordinal(q.device()),
                                   .groups = {groups.x, groups.y, groups.z},
                                   .group_size = {size.x, size.y, size.z},
                                   .arguments = arguments.data()};
            q.wait();
            double seconds = 0;
            if (const char* failure = peer_time(&plain, &seconds))
              throw std::runtime_error(kernel + " failed under " + peer.name + ": " + failure);
            // A peer's threads spin for a while, and would take cores from the next side.
            if (peer.target == weft::target::cpu) std::this_thread::sleep_for(std::chrono::milliseconds(10));
            return seconds;
          }};
}

}  // namespace

std::vector<Side> sides_for(const weft::queue& q) {
  std::vector<Side> sides = {weft_side(q)};
  for (const Peer& peer : peers)
    if (peer.target == q.device().target()) sides.push_back(peer_side(peer, q));
  return sides;
}

}  // namespace bench
