#include "runtime/backends/check/history.hpp"

#include <algorithm>
#include <bit>

namespace weft::runtime::check {

const char* describe_access(AccessKind kind) {
  constexpr const char* words[] = {"a read", "a write", "an atomic read", "an atomic write"};
  return words[static_cast<int>(kind)];
}

bool AccessContext::follows(const Stamp& earlier) const {
  if (earlier.group == stamp.group) {
    if (earlier.rank == stamp.rank || earlier.time < group_barrier) return true;
    if (earlier.time < subgroup_barrier && distance(earlier, stamp) == scope::subgroup) return true;
  } else if (earlier.group == 0 || !sees_other_groups) {
    return true;
  }
  return !known.empty() && (earlier.time < known.time_of(group_key(earlier.group)) ||
                            earlier.time < known.time_of(thread_key(earlier.group, earlier.rank)) ||
                            earlier.time < known.time_of(subgroup_key(earlier.group, earlier.rank >> subgroup_shift)));
}

void History::Page::refine(unsigned shift) {
  for (auto& pair : stamps) {
    for (std::unique_ptr<Stamp[]>& coarse : pair) {
      if (!coarse) continue;
      auto fine = std::make_unique<Stamp[]>(page_bytes >> shift);
      for (std::size_t cell = 0; cell < page_bytes >> shift; ++cell) fine[cell] = coarse[cell >> (cell_shift - shift)];
      coarse = std::move(fine);
    }
  }
  cell_shift = shift;
}

std::optional<History::Conflict> History::Page::add(const AccessContext& access, std::size_t cell) {
  for (const AccessKind kind :
       {AccessKind::write, AccessKind::atomic_write, AccessKind::read, AccessKind::atomic_read}) {
    if (!writes(kind) && !writes(access.kind)) break;
    for (const std::unique_ptr<Stamp[]>& slot : stamps[static_cast<int>(kind)]) {
      if (!slot) break;
      const Stamp& earlier = slot[cell];
      const bool both_atomic =
          is_atomic(kind) && is_atomic(access.kind) &&
          access.distance(earlier, access.stamp) <= static_cast<scope>(std::min(+earlier.scope, +access.stamp.scope));
      if (!both_atomic && !access.follows(earlier)) return Conflict{earlier, kind};
    }
  }

  auto& pair = stamps[static_cast<int>(access.kind)];
  for (std::unique_ptr<Stamp[]>& slot : pair) {
    if (!slot) slot = std::make_unique<Stamp[]>(page_bytes >> cell_shift);
    if (!access.follows(slot[cell])) continue;
    slot[cell] = access.stamp;
    return std::nullopt;
  }
  if (access.distance(pair[0][cell], access.stamp) > access.distance(pair[0][cell], pair[1][cell]))
    pair[1][cell] = access.stamp;
  return std::nullopt;
}

History::Page& History::page_at(std::uint64_t offset) {
  const std::uint64_t number = offset / page_bytes;
  auto& entry = recent_[number % recent_.size()];
  if (entry.second == nullptr || entry.first != number) entry = {number, &pages_[number]};
  return *entry.second;
}

std::optional<History::Conflict> History::add(const AccessContext& access, std::uint64_t offset, std::uint64_t bytes) {
  const unsigned shift = std::countr_zero(offset | bytes);
  for (const std::uint64_t end = offset + bytes; offset < end;) {
    Page& page = page_at(offset);
    if (shift < page.cell_shift) page.refine(shift);
    if (auto conflict = page.add(access, offset % page_bytes >> page.cell_shift)) return conflict;
    offset += std::uint64_t{1} << page.cell_shift;
  }
  return std::nullopt;
}

std::vector<Interval> History::intervals() const {
  std::vector<std::pair<std::uint64_t, const Page*>> sorted;
  sorted.reserve(pages_.size());
  for (const auto& [number, page] : pages_) sorted.emplace_back(number * page_bytes, &page);
  std::ranges::sort(sorted);

  std::vector<Interval> found;
  for (const AccessKind kind :
       {AccessKind::read, AccessKind::write, AccessKind::atomic_read, AccessKind::atomic_write}) {
    for (const auto& [start, page] : sorted) {
      const Stamp* const cells = page->stamps[static_cast<int>(kind)][0].get();
      for (std::size_t cell = 0; cells != nullptr && cell < page_bytes >> page->cell_shift; ++cell) {
        if (cells[cell].group == 0) continue;
        const std::uint64_t begin = start + (cell << page->cell_shift);
        if (found.empty() || found.back().kind != kind || found.back().end != begin)
          found.push_back({kind, begin, begin});
        found.back().end += std::uint64_t{1} << page->cell_shift;
      }
    }
  }
  return found;
}

Stamp History::stamp_at(AccessKind kind, std::uint64_t offset) const {
  const Page& page = pages_.at(offset / page_bytes);
  return page.stamps[static_cast<int>(kind)][0][offset % page_bytes >> page.cell_shift];
}

}  // namespace weft::runtime::check
