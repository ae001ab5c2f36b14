#include "runtime/memory/staging.hpp"

namespace weft::runtime {

void Staging::Recycle::operator()(std::byte* slot) const {
  const std::lock_guard lock(owner->mutex_);
  owner->size_classes_.at(bytes).spare.push_back(slot);
}

Staging::Slot Staging::take(std::size_t bytes) {
  constexpr std::size_t batch_bytes = std::size_t{256} << 10;
  std::unique_lock lock(mutex_);
  SizeClass& size_class = size_classes_[bytes];
  if (size_class.spare.empty()) {
    const std::size_t count = divide_up(batch_bytes, bytes);
    lock.unlock();
    std::byte* const batch = device_.allocate_pinned(count * bytes);
    lock.lock();
    size_class.spare.reserve(size_class.total += count);  // So that returning a slot cannot fail.
    for (std::size_t i = 0; i < count; ++i) size_class.spare.push_back(batch + i * bytes);
  }
  Slot slot(size_class.spare.back(), {this, bytes});
  size_class.spare.pop_back();
  return slot;
}

}  // namespace weft::runtime
