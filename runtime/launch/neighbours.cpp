#include "runtime/launch/neighbours.hpp"

#include "runtime/memory/host_constants.hpp"

#include <algorithm>
#include <cstring>
#include <set>

namespace weft::runtime {
namespace {

using image::HostObject;

Address start_of(const HostObject* object) { return address_of(object->address); }
Address end_of(const HostObject* object) { return start_of(object) + object->bytes; }

}  // namespace

PointerTargets::PointerTargets(const HostObject& holder)
    : sorted_(holder.targets, holder.targets + holder.target_count) {
  std::ranges::sort(sorted_, {}, start_of);
}

HostObject* PointerTargets::at(Address pointer) const {
  const auto after = std::ranges::upper_bound(sorted_, pointer, {}, start_of);
  return after != sorted_.begin() && pointer <= end_of(after[-1]) ? after[-1] : nullptr;
}

HostObject* PointerTargets::before(Address pointer) const {
  const auto next = std::ranges::lower_bound(sorted_, pointer, {}, start_of);
  const bool is_between =
      next != sorted_.begin() && next != sorted_.end() && start_of(*next) == pointer && end_of(next[-1]) == pointer;
  return is_between ? next[-1] : nullptr;
}

std::vector<Neighbours> find_neighbours(std::span<HostObject* const> holders) {
  std::set<std::pair<Address, HostObject*>> members;
  for (const HostObject* holder : holders) {
    const PointerTargets targets(*holder);
    for (const image::PointerRun& run : std::span(holder->runs, holder->run_count)) {
      for (std::uint64_t i = 0; i < run.count; ++i) {
        const Address pointer = pointer_in(*holder, run.offset + i * run.stride);
        if (HostObject* first = targets.before(pointer))
          members.insert({{start_of(first), first}, {pointer, targets.at(pointer)}});
      }
    }
  }
  std::vector<Neighbours> found;
  for (const auto& [start, member] : members) {
    if (found.empty() || start > found.back().end) found.push_back({start, start, {}});
    found.back().end = std::max(found.back().end, end_of(member));
    found.back().members.push_back(member);
  }
  return found;
}

Address pointer_in(const HostObject& holder, std::uint64_t offset) {
  Address pointer = 0;
  std::memcpy(&pointer, &bytes_of(holder)[offset], sizeof pointer);
  return pointer;
}

}  // namespace weft::runtime
