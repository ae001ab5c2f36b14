#include "runtime/core/trials.hpp"

#include "runtime/launch/argument_block.hpp"
#include "runtime/memory/heap.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace weft::runtime {

Trials::Trials(Queue& caller) : device_(caller.device()), queue_(make_ref<Queue>(device_, Queue::Purpose::trials)) {
  queue_->follow(caller);
}

Trials::~Trials() {
  for (const auto& [original, copy] : copies_) device_.memory().deallocate(copy.start);
}

double Trials::seconds(const detail::abi::candidate& launch, double best) {
  const ArgumentBlock block(*launch.code, *queue_, launch.arguments);
  const LoadedKernel& loaded = load_kernel(*launch.code, device_, block.data());
  std::vector<std::byte> arguments(block.data(), block.data() + loaded.kernel.argument_bytes);
  redirect(arguments, loaded);

  // The first run may include the driver's compile time.
  constexpr int runs = 6;
  constexpr double enough_seconds = 0.1;
  double min_seconds = INFINITY;
  for (int run = 0; run < runs && (run < 2 || (min_seconds < 2 * best && min_seconds * run < enough_seconds)); ++run) {
    refresh();
    const Ref<Event> start = queue_->record();
    queue_->launch(loaded, launch.shape, arguments.data());
    const Ref<Event> stop = queue_->record();
    queue_->wait();
    min_seconds = std::min(min_seconds, stop->seconds_since(*start));
  }
  return min_seconds;
}

void Trials::redirect(std::span<std::byte> arguments, const LoadedKernel& loaded) {
  for (const image::Resource& slot : loaded.variant.resources) {
    Address address = 0;
    std::memcpy(&address, &arguments[slot.offset], sizeof address);
    const Location location = device_.locate(address);
    if (location.kind != Location::Kind::buffer) continue;
    const Address original = address - location.bytes_before;
    const std::size_t bytes = location.bytes_before + location.bytes_left;
    if (!copies_.contains(original))
      copies_.emplace(original, Copy{queue_->allocate(bytes, 1), bytes, slot.offset == heap_slot(loaded.kernel)});
    address = copies_.at(original).start + location.bytes_before;
    std::memcpy(&arguments[slot.offset], &address, sizeof address);
  }
}

/// Copies the caller's data again, so that each run sees what the real launch will.
void Trials::refresh() {
  for (const auto& [original, copy] : copies_) {
    if (copy.is_heap) {
      heap_of(device_).format(*queue_, copy.start);
    } else {
      queue_->copy(reinterpret_cast<const void*>(original), copy.bytes, reinterpret_cast<void*>(copy.start), copy.bytes,
                   1, false);
    }
  }
}

}  // namespace weft::runtime
