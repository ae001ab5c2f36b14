#include "runtime/memory/leases.hpp"

#include <algorithm>

namespace weft::runtime {

Lease* Leases::open(Address start, std::size_t bytes, Lease::Kind kind, std::function<void()> on_release) {
  if (kind <= Lease::Kind::both) pool_.bounds().cover(start, bytes);
  const std::lock_guard lock(mutex_);
  sizes_.insert(bytes);
  return &by_start_.emplace(start, Lease{*this, start, bytes, kind, std::move(on_release)})->second;
}

void Leases::close(Lease& lease) {
  std::unique_lock lock(mutex_);
  lease.is_open = false;
  lock.unlock();
  release_hold(lease);
}

Lease* Leases::find(Address address, bool must_be_open) {
  Lease* best = nullptr;
  for (auto each = std::reverse_iterator(by_start_.upper_bound(address));
       each != by_start_.rend() && address - each->first <= *sizes_.rbegin(); ++each) {
    Lease& lease = each->second;
    if (lease.kind > Lease::Kind::both || address - lease.start > lease.bytes || (must_be_open && !lease.is_open))
      continue;
    if (best == nullptr || lease.start + lease.bytes > best->start + best->bytes) best = &lease;
  }
  return best;
}

Location Leases::locate(Address address) {
  const std::lock_guard lock(mutex_);
  const Lease* const lease = find(address, true);
  if (lease == nullptr) return {};
  return {Location::Kind::buffer, lease->start + lease->bytes - address, address - lease->start, false,
          lease->kind == Lease::Kind::both};
}

Lease* Leases::hold(Address address) {
  const std::lock_guard lock(mutex_);
  Lease* const lease = find(address, false);
  if (lease != nullptr) ++lease->holds;
  return lease;
}

void Leases::release_hold(Lease& lease) {
  std::unique_lock lock(mutex_);
  if (--lease.holds != 0) return;
  const auto [first, last] = by_start_.equal_range(lease.start);
  const auto ended =
      by_start_.extract(std::find_if(first, last, [&](const auto& each) { return &each.second == &lease; }));
  sizes_.erase(sizes_.find(lease.bytes));
  lock.unlock();
  if (!lease.on_release) return;
  lease.kind == Lease::Kind::borrowed ? lease.on_release() : pool_.after_submitted_work(std::move(lease.on_release));
}

}  // namespace weft::runtime
