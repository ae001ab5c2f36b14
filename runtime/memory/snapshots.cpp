#include "runtime/memory/snapshots.hpp"

#include "runtime/core/leaked.hpp"

#include <algorithm>
#include <cstring>
#include <deque>
#include <map>

namespace weft::runtime {
namespace {

/// The host memory that a queue's pending uploads may take before a launch waits for them.
constexpr std::size_t max_pending_bytes = std::size_t{256} << 20;

/// Returns the range from the first block in which two values of one size differ to the last such block.
std::pair<std::size_t, std::size_t> changed_range(std::span<const std::byte> before, std::span<const std::byte> after) {
  constexpr std::size_t block = 1024;
  const auto is_same = [&](std::size_t start) {
    return std::memcmp(&before[start], &after[start], std::min(block, after.size() - start)) == 0;
  };
  std::size_t begin = 0, end = round_up(after.size(), block);
  while (begin != end && is_same(begin)) begin += block;
  while (begin != end && is_same(end - block)) end -= block;
  return {std::min(begin, after.size()), std::min(end, after.size())};
}

}  // namespace

struct Snapshots::Store {
  struct Copy {
    Address address = 0;
    std::vector<std::byte> value;  ///< what the copy holds after the work submitted so far
  };
  struct Upload {
    std::vector<std::byte> bytes;
    std::uint64_t submission;
  };

  std::mutex mutex;
  std::map<std::pair<Address, std::uint64_t>, Copy> by_place;
  std::deque<Upload> pending;
  std::size_t pending_bytes = 0;
};

struct Snapshots::Stores {
  static Store& of(const Queue& queue) {
    auto& stores = leaked<Stores>();
    const std::lock_guard lock(stores.mutex);
    return stores.by_queue[&queue];
  }

  std::mutex mutex;
  std::map<const Queue*, Store> by_queue;
};

Snapshots::Snapshots(Queue& queue) : queue_(queue), store_(Stores::of(queue)), lock_(store_.mutex) {}

Snapshots::~Snapshots() {
  for (const Address copy : recorded_) queue_.device().memory().deallocate(copy);
}

Address Snapshots::reserve(const image::HostObject& object) {
  if (backend::Stream* const graph = queue_.recording()) {
    if (!loader_) loader_ = std::make_unique<Queue>(queue_.device(), Queue::Purpose::own_buffers);
    const Address copy = recorded_.emplace_back(loader_->allocate(object.bytes + 1, 1));
    // A graph keeps the buffers that its commands name, and only a pointer inside another copy may lead to this one.
    constexpr std::byte spare[1] = {};
    graph->write(copy + object.bytes, spare);
    return copy;
  }
  Store::Copy& copy = store_.by_place[{address_of(object.address), object.bytes}];
  if (copy.address == 0) copy.address = queue_.allocate(object.bytes, 1);
  return copy.address;
}

void Snapshots::update(const image::HostObject& object, Address copy, std::span<const std::byte> value) {
  if (loader_) return loader_->copy(value.data(), value.size(), reinterpret_cast<void*>(copy), value.size(), 1, true);
  std::vector<std::byte>& known = store_.by_place.at({address_of(object.address), object.bytes}).value;
  const auto [begin, end] = known.empty() ? std::pair(std::size_t{0}, value.size()) : changed_range(known, value);
  if (begin == end) return;
  // If the upload throws, the copy's contents are unknown.
  std::vector<std::byte> latest = std::exchange(known, {});
  latest.resize(value.size());
  std::memcpy(&latest[begin], &value[begin], end - begin);
  upload(copy + begin, std::span(latest).subspan(begin, end - begin));
  known = std::move(latest);
}

void Snapshots::upload(Address to, std::span<const std::byte> bytes) {
  Timeline& timeline = queue_.timeline();
  if (bytes.size() <= backend::max_write_bytes)
    return timeline.submit([&](backend::Stream& stream) { stream.write(to, bytes); });
  store_.pending_bytes > max_pending_bytes ? timeline.finish() : timeline.poll();
  for (; !store_.pending.empty() && store_.pending.front().submission <= timeline.finished();
       store_.pending.pop_front())
    store_.pending_bytes -= store_.pending.front().bytes.size();
  Store::Upload& kept =
      store_.pending.emplace_back(Store::Upload{{bytes.begin(), bytes.end()}, timeline.submitted() + 1});
  store_.pending_bytes += bytes.size();
  timeline.submit([&](backend::Stream& stream) { stream.upload(to, kept.bytes.data(), bytes.size()); });
  kept.submission = timeline.submitted();
}

void Snapshots::release(Queue& queue) {
  auto& stores = leaked<Stores>();
  std::unique_lock lock(stores.mutex);
  const auto store = stores.by_queue.extract(&queue);
  lock.unlock();
  if (store.empty()) return;
  queue.finish_quietly();
  for (const auto& [place, copy] : store.mapped().by_place)
    if (copy.address != 0) queue.device().memory().deallocate(copy.address);
}

}  // namespace weft::runtime
