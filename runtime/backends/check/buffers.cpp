#include "runtime/backends/check/buffers.hpp"

#include "runtime/backends/check/host_guard.hpp"

namespace weft::runtime::check {

void Buffers::created(Address start, std::size_t bytes) {
  forget(start, bytes + gap_bytes);
  // Unlike `new`, this leaves the pages of a large buffer untouched.
  Buffer buffer{bytes, {static_cast<std::uint8_t*>(std::calloc(bytes, 1)), {}}};
  if (!buffer.written) throw std::bad_alloc();
  const std::lock_guard lock(mutex_);
  buffers_.emplace(start, std::move(buffer));
}

void Buffers::destroyed(Address start) {
  const std::lock_guard lock(mutex_);
  if (const auto found = buffers_.find(start); found != buffers_.end()) found->second.last_launch = launches_;
}

void Buffers::forget(Address start, std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  auto first = buffers_.lower_bound(start);
  if (first != buffers_.begin() && std::prev(first)->first + std::prev(first)->second.bytes > start) --first;
  const auto last = buffers_.lower_bound(start + bytes);
  for (auto each = first; each != last; ++each)
    if (each->second.is_host_accessible) close_pages(each->first, each->second.bytes);
  buffers_.erase(first, last);
}

std::optional<Buffers::Found> Buffers::at_or_before(Address address, std::uint32_t launch) {
  const std::lock_guard lock(mutex_);
  const auto after = buffers_.upper_bound(address);
  if (after == buffers_.begin()) return std::nullopt;
  const auto& [start, buffer] = *std::prev(after);
  return Found{start, buffer.bytes, launch > buffer.last_launch, buffer.is_host_accessible};
}

void Buffers::share_with_host(Address address) {
  const std::lock_guard lock(mutex_);
  Buffer& buffer = open(address).second;
  if (std::exchange(buffer.is_host_accessible, true)) --buffer.openers;
}

Buffers::Entry& Buffers::open(Address address) {
  Entry& entry = *std::prev(buffers_.upper_bound(address));
  if (entry.second.openers == 0) open_pages(entry.first, entry.second.bytes);
  ++entry.second.openers;
  return entry;
}

OpenBuffer::OpenBuffer(Buffers& buffers, Address address) : mutex_(buffers.mutex_) {
  const std::lock_guard lock(mutex_);
  entry_ = &buffers.open(address);
}

OpenBuffer::~OpenBuffer() {
  const std::lock_guard lock(mutex_);
  if (--entry_->second.openers == 0) close_pages(start(), entry_->second.bytes);
}

std::optional<CommandHistory::Race> OpenBuffer::record(const Command& command, std::span<const Interval> intervals) {
  const std::lock_guard lock(mutex_);
  std::optional<CommandHistory::Race> first;
  for (const Interval& interval : intervals)
    if (const auto race = entry_->second.history.add(command, interval); !first) first = race;
  return first;
}

void OpenBuffer::acquire(Command& command, std::span<const Interval> intervals) {
  const std::lock_guard lock(mutex_);
  for (const Interval& interval : intervals)
    if (is_atomic(interval.kind)) entry_->second.history.acquire(command, interval);
}

}  // namespace weft::runtime::check
