#include "runtime/core/graph.hpp"

#include "contract/heap.hpp"
#include "runtime/core/message.hpp"
#include "runtime/memory/heap.hpp"

#include <algorithm>
#include <cstring>

namespace weft::runtime {
namespace {

thread_local Graph* innermost = nullptr;

Ref<Queue> shared(Queue& queue) {
  queue.retain();
  return Ref(&queue);
}

}  // namespace

Graph::Graph(Queue& queue) : queue_(shared(queue)), outer_(std::exchange(innermost, this)) { ++queue.recordings_; }

Graph::~Graph() {
  Device& device = queue_->device();
  try {
    for (const Address start : held_buffers_) device.memory().release_hold(start);
    for (Lease* lease : held_leases_) device.leases().release_hold(*lease);
    for (Segment& segment : segments_)
      if (segment.sequence) device.memory().after_submitted_work([running = std::move(segment.sequence)] {});
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the memory is merely not reused
  }
}

backend::Stream* Graph::recording_of(const Queue& queue) {
  Graph* graph = innermost;
  while (graph != nullptr && &*graph->queue_ != &queue) graph = graph->outer_;
  return graph;
}

void Graph::stop_recording() {
  innermost = outer_;
  --queue_->recordings_;
}

void Graph::prepare_segments() {
  const Timeline& timeline = *queue_->timeline_;
  for (auto first = commands.begin(); first != commands.end();) {
    const auto last = std::find_if(
        first, commands.end(), [&](const Command& each) { return each.is_replayed_alone != first->is_replayed_alone; });
    Segment& segment = segments_.emplace_back(Segment{nullptr, {first, last}});
    // A traced queue replays commands one by one, so that the trace shows each kernel.
    if (!first->is_replayed_alone && segment.commands.size() > 1 && !timeline.is_traced())
      segment.sequence = timeline.stream()
                             .prepare([&](backend::Stream& stream) {
                               for (const Command& command : segment.commands) command.play(stream);
                             })
                             .value_or(nullptr);
    first = last;
  }
}

void Graph::run() {
  queue_->device().throw_if_lost();
  const bool is_nested = queue_->recording() != nullptr;
  for (const std::string* name : last_kernels_) queue_->device().backend().recent_kernels.add(*name);
  std::shared_lock<std::shared_mutex> heap_in_use;
  std::uint32_t owner = 0;
  if (heap_ != 0) {
    Heap& heap = heap_of(queue_->device());
    if (heap.address() != heap_)
      fail(errc::invalid_argument, "the heap has been resized since this graph was recorded; record it again");
    heap_in_use = heap.enter(queue_->timeline());
    if (!is_nested && can_fail_) owner = heap.next_owner();
  }
  queue_->reports_->with_report_areas(can_fail_, prints_, [&](Address failure, Address /*output*/) {
    queue_->submit([&](backend::Stream& stream) {
      // Replayed launches keep their numbers, so a launch that failed last time would otherwise exit at once.
      constexpr std::byte zeros[4] = {};
      if (can_fail_) stream.fill(failure + offsetof(image::FailureRecord, failed_launch), sizeof zeros, zeros);
      const Address graph_run = failure + offsetof(image::FailureArea, graph_run);
      if (owner != 0) stream.fill(graph_run, sizeof owner, std::as_bytes(std::span(&owner, 1)));
      for (const Segment& segment : segments_) {
        if (segment.sequence && !is_nested) {
          stream.replay(*segment.sequence);
        } else {
          for (const Command& command : segment.commands) command.play(stream);
        }
      }
      if (owner != 0) stream.fill(graph_run, sizeof zeros, zeros);
    });
  });
}

void Graph::note_launch(const backend::Launch& launch) {
  const LoadedKernel& loaded = *kernel_numbered(launch.context.kernel);
  std::erase(last_kernels_, &loaded.kernel.name);
  if (last_kernels_.size() == RecentKernels::max_names) last_kernels_.erase(last_kernels_.begin());
  last_kernels_.push_back(&loaded.kernel.name);
  can_fail_ |= loaded.variant.can_fail;
  prints_ |= loaded.variant.prints;
  if (const std::optional<std::uint32_t> slot = heap_slot(loaded.kernel))
    std::memcpy(&heap_, static_cast<const std::byte*>(launch.arguments) + *slot, sizeof heap_);
  if (launch.indirect_groups != 0) note_range(launch.indirect_groups);
  for (const image::Resource& slot : loaded.variant.resources) {
    Address address = 0;
    std::memcpy(&address, static_cast<const std::byte*>(launch.arguments) + slot.offset, sizeof address);
    note_range(address);
  }
}

void Graph::note_range(Address start) {
  Device& device = queue_->device();
  if (const Address buffer = device.memory().hold(start); buffer != 0 && !held_buffers_.insert(buffer).second)
    device.memory().release_hold(buffer);
  if (Lease* const lease = device.leases().hold(start); lease != nullptr && !held_leases_.insert(lease).second)
    device.leases().release_hold(*lease);
  if (const std::optional<TextureTable::Entry> texture = device.textures().find(start))
    held_textures_.insert(texture->in_units);
}

}  // namespace weft::runtime
