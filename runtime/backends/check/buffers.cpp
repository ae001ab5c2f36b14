#include "runtime/backends/check/buffers.hpp"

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
  buffers_.erase(first, buffers_.lower_bound(start + bytes));
}

std::optional<Buffers::Found> Buffers::at_or_before(Address address, std::uint32_t launch) {
  const std::lock_guard lock(mutex_);
  const auto after = buffers_.upper_bound(address);
  if (after == buffers_.begin()) return std::nullopt;
  const auto& [start, buffer] = *std::prev(after);
  return Found{start, buffer.bytes, buffer.written.get(), launch > buffer.last_launch};
}

Address Buffers::marks_of(Address address) {
  const Found buffer = *at_or_before(address, 0);
  return address_of(buffer.written) + (address - buffer.start);
}

}  // namespace weft::runtime::check
