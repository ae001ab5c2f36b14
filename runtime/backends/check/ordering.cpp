#include "runtime/backends/check/ordering.hpp"

#include "runtime/backends/check/launch.hpp"

namespace weft::runtime::check {
namespace {

/// Returns how many levels an operation synchronises at: 1 for the group's alone, or 2 for the device's too.
std::size_t levels_of(const image::CheckSite& site) { return static_cast<scope>(site.scope) == scope::device ? 2 : 1; }

Publications& publications_at(const Thread& thread, std::size_t level) {
  return level == 0 ? thread.group->published : thread.group->launch.published;
}

/// Returns the vector clock of everything that happens before the thread's next access.
Knowledge past_of(const Thread& thread) {
  Group& group = *thread.group;
  Knowledge own(thread_key(group.number, thread.rank), ++group.time);
  own |= {subgroup_key(group.number, thread.rank >> group.launch.subgroup_shift), group.subgroup_barrier_time(thread)};
  own |= {group_key(group.number), group.barrier_time};
  return own |= thread.clocks.known;
}

}  // namespace

void observe(Thread& thread, const image::CheckSite& site, Address address) {
  for (std::size_t level = 0; level < levels_of(site); ++level) {
    const Publications& published = publications_at(thread, level);
    if (const auto found = published.find(address); found != published.end())
      (site.acquires ? thread.clocks.known : thread.clocks.seen[level]) |= found->second;
  }
}

void announce(Thread& thread, const image::CheckSite& site, Address address, bool in_buffer) {
  const Knowledge released = site.releases ? past_of(thread) : Knowledge();
  for (std::size_t level = 0; level < (in_buffer ? 2U : 1U); ++level) {
    Publications& published = publications_at(thread, level);
    // A read-modify-write continues the release sequence, and a plain store ends it.
    if (site.kind == image::CheckSite::Kind::atomic_write) published.erase(address);
    const Knowledge& news = site.releases ? released : thread.clocks.fenced[level];
    if (level < levels_of(site) && !news.empty()) published[address] |= news;
  }
}

void fence(Thread& thread, const image::CheckSite& site) {
  Clocks& clocks = thread.clocks;
  if (site.acquires)
    for (std::size_t level = 0; level < levels_of(site); ++level) clocks.known |= std::exchange(clocks.seen[level], {});
  if (site.releases) std::fill_n(clocks.fenced.begin(), levels_of(site), past_of(thread));
}

}  // namespace weft::runtime::check
