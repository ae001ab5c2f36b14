#include "kernels/side.hpp"

#include "device_ordinal.hpp"
#include "kernels/wgsl_peer.hpp"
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

double time_second_run(const weft::queue& q, const std::function<void()>& submit) {
  submit();
  const weft::event start = q.record();
  submit();
  const weft::event stop = q.record();
  return weft::elapsed(start, stop).count();
}

Side weft_side(const weft::queue& q) {
  const auto time = [q](const std::string& /*kernel*/, const Launch& launch) {
    return time_second_run(q, [&] { launch.submit(q); });
  };
  return {"weft", {{"", time}}};
}

Side wgsl_side(const weft::queue& q) {
  const std::map<std::string, WgslLaunch> kernels = wgsl_kernels(q);
  const auto time = [q, kernels](const std::string& kernel, const Launch& launch) {
    return time_second_run(q, [&] { kernels.at(kernel)(launch.grid, launch.arguments); });
  };
  Side side{"wgsl", {{"", time}}, "it has none of these kernels"};
  for (const auto& [name, launch] : kernels) side.only_kernels.push_back(name);
  return side;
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
  if (q.device().target() == weft::target::webgpu) sides.push_back(wgsl_side(q));
  return sides;
}

std::optional<weft::device> vulkan_twin_of(const weft::device& device) {
  if (device.target() != weft::target::webgpu) return std::nullopt;
  for (const weft::device& other : weft::devices())
    if (other.target() == weft::target::vulkan && other.model() == device.model()) return other;
  return std::nullopt;
}

}  // namespace bench
