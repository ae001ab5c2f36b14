#include "runtime/memory/variables.hpp"

#include "runtime/core/leaked.hpp"
#include "runtime/core/publish.hpp"
#include "runtime/core/queue.hpp"

namespace weft::runtime {
namespace {

struct Copy {
  const Device& device;
  Address address;
  void* next;  ///< the same variable on another device
};

struct Copies {
  std::mutex mutex;
  std::deque<Copy> all;
};

Address find(void*& state, const Device& device) {
  for (void* next = published(state); next != nullptr; next = static_cast<Copy*>(next)->next)
    if (const Copy& copy = *static_cast<Copy*>(next); &copy.device == &device) return copy.address;
  return 0;
}

}  // namespace

Address upload_new(Device& device, std::span<const std::byte> bytes) {
  Queue queue(device, Queue::Purpose::own_buffers);
  const Address address = queue.allocate(bytes.size(), 1);
  try {
    queue.copy(bytes.data(), bytes.size(), reinterpret_cast<void*>(address), bytes.size(), 1, true);
  } catch (...) {
    device.memory().deallocate(address);
    throw;
  }
  return address;
}

Address address_on(Device& device, const detail::abi::variable& variable) {
  void*& state = *reinterpret_cast<void**>(address_of(variable.initial) + round_up(variable.bytes, sizeof(void*)));
  if (const Address address = find(state, device)) return address;
  auto& copies = leaked<Copies>();
  const std::lock_guard lock(copies.mutex);
  if (const Address address = find(state, device)) return address;

  const Address address = upload_new(device, {static_cast<const std::byte*>(variable.initial), variable.bytes});
  copies.all.push_back({device, address, state});
  publish<void>(state, &copies.all.back());
  return address;
}

}  // namespace weft::runtime
