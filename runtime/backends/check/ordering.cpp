#include "runtime/backends/check/ordering.hpp"

#include "runtime/backends/check/launch.hpp"

namespace weft::runtime::check {
namespace {

/// Returns how many levels an operation synchronises at: 1 for the group's alone, or 2 for the device's too.
std::size_t levels_of(const image::CheckSite& site) { return static_cast<scope>(site.scope) == scope::device ? 2 : 1; }

ReleaseClocks& release_clocks_at(const Thread& thread, std::size_t level) {
  return level == 0 ? thread.group->release_clocks : thread.group->launch.release_clocks;
}

}  // namespace

VectorClock clock_of(const Thread& thread) {
  Group& group = *thread.group;
  VectorClock own(thread_key(group.number, thread.rank), ++group.time);
  own |= {subgroup_key(group.number, thread.rank >> group.launch.subgroup_shift), group.subgroup_barrier_time(thread)};
  own |= {group_key(group.number), group.barrier_time};
  return own |= thread.clocks.known;
}

void on_atomic_read(Thread& thread, const image::CheckSite& site, Address address) {
  for (std::size_t level = 0; level < levels_of(site); ++level) {
    const ReleaseClocks& release_clocks = release_clocks_at(thread, level);
    if (const auto found = release_clocks.find(address); found != release_clocks.end())
      (site.acquires ? thread.clocks.known : thread.clocks.seen[level]) |= found->second;
  }
}

void on_atomic_write(Thread& thread, const image::CheckSite& site, Address address, bool in_buffer) {
  const VectorClock released = site.releases ? clock_of(thread) : VectorClock();
  for (std::size_t level = 0; level < (in_buffer ? 2U : 1U); ++level) {
    ReleaseClocks& release_clocks = release_clocks_at(thread, level);
    // A read-modify-write continues the release sequence, and a plain store ends it.
    if (site.kind == image::CheckSite::Kind::atomic_write) release_clocks.erase(address);
    const VectorClock& released_clock = site.releases ? released : thread.clocks.fenced[level];
    if (level < levels_of(site) && !released_clock.empty()) release_clocks[address] |= released_clock;
  }
}

void fence(Thread& thread, const image::CheckSite& site) {
  Clocks& clocks = thread.clocks;
  if (site.acquires)
    for (std::size_t level = 0; level < levels_of(site); ++level) clocks.known |= std::exchange(clocks.seen[level], {});
  if (site.releases) std::fill_n(clocks.fenced.begin(), levels_of(site), clock_of(thread));
}

}  // namespace weft::runtime::check
