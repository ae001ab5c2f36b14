#include "kernels/side.hpp"

#include "device_ordinal.hpp"
#include "peers/peer.hpp"
#include "ways.hpp"

#include <dlfcn.h>

#include <stdexcept>
#include <thread>

namespace bench {
namespace {

struct Peer {
  const char* name;
  weft::target target;              ///< of the devices whose memory it can use
  std::vector<const char*> builds;  ///< each is a library in lib/, beside the runtime
};

std::vector<Peer> peers() {
  return {{"nvcc", weft::target::cuda, {"cuda", "cuda_restrict", "cuda_registers", "cuda_unbounded"}},
          {"ispc", weft::target::cpu, {"ispc"}},
          {"openmp", weft::target::cpu, {"openmp", "openmp_avx512"}},
          {"pocl", weft::target::cpu, {"pocl"}}};
}

Side weft_side(const weft::queue& q) {
  const auto time = [q](const std::string& /*kernel*/, const Launch& launch) {
    launch.submit(q);
    const weft::event start = q.record();
    launch.submit(q);
    const weft::event stop = q.record();
    return weft::elapsed(start, stop).count();
  };
  return {"weft", {{"", time}}};
}

double time_peer(decltype(&bench_peer_time) peer_time, int way, const weft::queue& q, const std::string& kernel,
                 const Launch& launch) {
  const weft::extent groups = launch.grid.groups, size = launch.grid.group_size;
  std::vector<void*> arguments = launch.arguments;
  const PeerLaunch plain{.kernel = kernel.c_str(),
                         .device = device_ordinal(q.device()),
                         .groups = {groups.x, groups.y, groups.z},
                         .group_size = {size.x, size.y, size.z},
                         .arguments = arguments.data(),
                         .way = way};
  q.wait();
  double seconds = 0;
  if (const char* failure = peer_time(&plain, &seconds))
    throw std::runtime_error(kernel + " failed under a peer: " + failure);
  // A peer's threads spin for a while, and would take cores from the next side.
  if (q.device().target() == weft::target::cpu) std::this_thread::sleep_for(std::chrono::milliseconds(10));
  return seconds;
}

Side peer_side(const Peer& peer, const weft::queue& q) {
  Side side{peer.name, {}, "it has no code for this processor"};
  for (const char* const build : peer.builds) {
    void* const library = dlopen(("libbench_" + std::string(build) + "_peer.so").c_str(), RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) {
      side.why_skipped = "build the target `bench` with " + side.name + " installed: " + dlerror();
      continue;
    }
    const auto peer_time = reinterpret_cast<decltype(&bench_peer_time)>(dlsym(library, "bench_peer_time"));
    const auto name_of = reinterpret_cast<decltype(&bench_peer_way)>(dlsym(library, "bench_peer_way"));
    for (int way = 0; const std::string& name : names_of_ways(name_of))
      side.ways.push_back({name, std::bind_front(time_peer, peer_time, way++, q)});
  }
  return side;
}

}  // namespace

std::vector<Side> sides_for(const weft::queue& q) {
  std::vector<Side> sides = {weft_side(q)};
  for (const Peer& peer : peers())
    if (peer.target == q.device().target()) sides.push_back(peer_side(peer, q));
  return sides;
}

}  // namespace bench
