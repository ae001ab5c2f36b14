#include "runtime/core/queue.hpp"

#include "runtime/core/device_list.hpp"
#include "runtime/core/graph.hpp"
#include "runtime/core/leaked.hpp"
#include "runtime/core/message.hpp"
#include "runtime/core/process_exit.hpp"
#include "runtime/core/trace.hpp"
#include "runtime/core/unseen_failures.hpp"
#include "runtime/launch/argument_block.hpp"
#include "runtime/launch/launch_checks.hpp"
#include "runtime/memory/heap.hpp"
#include "runtime/memory/peer_copy.hpp"
#include "runtime/memory/snapshots.hpp"
#include "runtime/os/driver_lifetime.hpp"

#include <algorithm>
#include <cstdio>
#include <cstring>

namespace weft::runtime {
namespace {

/// Returns the pattern of 4, 2 or 1 bytes that `element` repeats and that `to` is aligned for. Empty if there is none.
std::span<const std::byte> short_pattern(Address to, std::span<const std::byte> element) {
  for (const std::size_t period : {4, 2, 1}) {
    if (to % period != 0 || element.size() % period != 0) continue;
    if (std::ranges::equal(element.subspan(period), element.first(element.size() - period)))
      return element.first(period);
  }
  return {};
}

/// Fills with an element of any size: writes the first few elements, then doubles the filled range with each copy.
void fill_by_doubling(backend::Stream& stream, Address to, std::size_t bytes, std::span<const std::byte> element) {
  const std::size_t seed_elements = std::max<std::size_t>(backend::max_write_bytes / element.size(), 1);
  const std::size_t seed_bytes = std::min(bytes, seed_elements * element.size());
  std::array<std::byte, backend::max_write_bytes> piece;
  for (std::size_t done = 0; done < seed_bytes; done += piece.size()) {
    const std::size_t size = std::min(piece.size(), seed_bytes - done);
    for (std::size_t i = 0; i < size; i += element.size())
      std::memcpy(&piece[i], &element[done], std::min(element.size(), size - i));
    stream.write(to + done, std::span(piece).first(size));
  }
  for (std::size_t done = seed_bytes; done < bytes; done *= 2) stream.copy(to + done, to, std::min(done, bytes - done));
}

std::unique_ptr<backend::Stream> new_stream(Device& device, priority level) {
  const DriverSetup setup;
  return device.backend().create_stream(level);
}

std::unique_ptr<backend::Stream> adopted(Device& device, void* handle) {
  const DriverSetup setup;
  auto stream = device.backend().adopt_stream(handle);
  if (!stream) fail(errc::unsupported, device.name(), " cannot adopt a stream; only cuda and rocm can");
  return std::move(*stream);
}

Ref<Timeline> timeline_of(const Device& device, std::unique_ptr<backend::Stream> stream) {
  std::unique_ptr<backend::Stream> tracer = tracer_for(device.name(), *stream);
  return make_ref<Timeline>(std::move(stream), std::move(tracer));
}

}  // namespace

std::size_t checked_bytes(std::size_t count, std::size_t element_size) {
  std::size_t bytes = 0;
  if (__builtin_mul_overflow(count, element_size, &bytes))
    fail(errc::invalid_argument, "the size of ", count, " elements of ", element_size,
         " bytes overflows: the limit is ", SIZE_MAX, " bytes");
  return bytes;
}

Queue::Queue(Device& device, Purpose purpose, priority level) : Queue(device, new_stream(device, level), purpose) {}

Queue::Queue(Device& device, void* adopted_stream) : Queue(device, adopted(device, adopted_stream), Purpose::general) {
  timeline_->expose();
}

Queue::Queue(Device& device, std::unique_ptr<backend::Stream> stream, Purpose purpose)
    : device_(device),
      purpose_(purpose),
      timeline_(timeline_of(device, std::move(stream))),
      reports_(make_ref<Reports>(device, timeline_,
                                 purpose == Purpose::trials ? Reports::Output::dropped : Reports::Output::printed)) {
  const Ref<Timeline> reuser = device_.memory().attach(timeline_);
  try {
    if (reuser && purpose != Purpose::own_buffers)
      timeline_->submit([&](backend::Stream& own) { own.wait(reuser->mark().fence); });
    watch_until_exit(*reports_);
  } catch (...) {
    finish_quietly();
    device_.memory().detach(*timeline_);
    throw;
  }
}

Queue::~Queue() {
  constexpr const char* occasion = "a queue was destroyed";
  stop_watching(*reports_);
  try {
    device_.throw_if_lost();
    reports_->collect();
    device_.memory().trim();
  } catch (const error& problem) {
    report_if_unseen(occasion, problem);
  } catch (const std::exception& problem) {
    std::fprintf(stderr, "weft: cannot finish a queue's work: %s\n", problem.what());
  }
  reports_->log().print_unseen(occasion);
  try {
    Snapshots::release(*this);
    device_.memory().detach(*timeline_);
    heap_of(device_).leave(*timeline_);
    reports_->close();
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the memory is merely not reused
  }
}

Address Queue::allocate(std::size_t count, std::size_t element_size) {
  const std::size_t bytes = checked_bytes(count, element_size);
  return bytes == 0 ? 0 : device_.memory().allocate(bytes);
}

void Queue::copy(const void* from, std::size_t from_count, void* to, std::size_t to_count, std::size_t element_size,
                 bool blocking) {
  if (from_count != to_count)
    fail(errc::invalid_argument, "cannot copy ", from_count, " elements to a range of ", to_count,
         ": the sizes must be equal");
  const std::size_t bytes = checked_bytes(from_count, element_size);
  if (bytes == 0) return;
  const Address source = address_of(from), target = address_of(to);
  Device* const reader = owner_of("the source of a copy", source, bytes);
  Device* const writer = owner_of("the destination of a copy", target, bytes);
  if (source != target && std::max(source, target) - std::min(source, target) < bytes)
    fail(errc::invalid_argument, "the source and the destination of a copy overlap");
  bool waits = blocking && (is_host_accessible({reader, source}) || is_host_accessible({writer, target}));
  if (waits) refuse_if_recording("wait for a copy with the host");

  if (reader == nullptr && writer == nullptr) {
    refuse_if_recording("copy between host ranges");
    timeline_->finish();
    if (source != target) std::memcpy(to, from, bytes);
  } else if (source != target) {
    try {
      // The caller may assume that a copy that blocked is complete, so such a copy also throws earlier failures.
      waits |= copy_bytes(*this, {writer, target}, {reader, source}, bytes) && blocking;
    } catch (...) {
      if (waits) finish_quietly();
      throw;
    }
  }
  if (waits) wait();
}

void Queue::fill(Address to, std::size_t count, std::span<const std::byte> element) {
  const std::size_t bytes = checked_bytes(count, element.size());
  if (bytes == 0) return;
  if (!is_on_device("the range to fill", to, bytes))
    fail(errc::invalid_argument, "the range to fill is in host memory, not in a buffer; use std::fill");
  const std::span<const std::byte> pattern = short_pattern(to, element);
  submit([&](backend::Stream& stream) {
    if (pattern.empty()) return fill_by_doubling(stream, to, bytes, element);
    stream.fill(to, bytes, pattern);
  });
}

void Queue::check_range(Address start, std::size_t count, std::size_t element_size, const char* caller,
                        const char* role) try {
  if (count != 0 && !is_on_device(role, start, checked_bytes(count, element_size)))
    fail(errc::invalid_argument, role,
         purpose_ == Purpose::standard ? " is not on the heap" : " is in host memory; copy it to a weft::buffer");
} catch (const error& problem) {
  fail(problem.code(), caller, ": ", problem.what());
}

void Queue::launch(detail::abi::kernel& code, const detail::abi::launch_shape& shape, const void* arguments,
                   GridKind kind) {
  if (is_empty(shape)) return;
  ArgumentBlock block(code, *this, arguments);
  const LoadedKernel* loaded = &load_kernel(code, device_, block.data(), kind == GridKind::ordinary);
  // A conditional variant may need more registers than the general one, which is what a program can ask about.
  const auto [x, y, z] = shape.group_size;
  if (&loaded->variant == loaded->conditional && std::uint64_t{x} * y * z > loaded->max_group_threads)
    loaded = &load_kernel(code, device_, block.data());
  std::optional<HostCopies>& copies = block.host_copies();
  if (copies) copies->check(loaded->variant);
  launch(*loaded, shape, block.data(), kind);
  if (copies) copies->finish();
}

const LoadedKernel& Queue::check_launch(detail::abi::kernel& code, const detail::abi::launch_shape& shape,
                                        const void* arguments) {
  const ArgumentBlock block(code, *this, arguments);
  const LoadedKernel& loaded = load_kernel(code, device_, block.data());
  if (!is_empty(shape)) checked_launch(loaded, device_, shape, block.data());
  return loaded;
}

void Queue::launch(const LoadedKernel& loaded, const detail::abi::launch_shape& shape, const void* arguments,
                   GridKind kind) {
  backend::Launch launch = checked_launch(loaded, device_, shape, arguments);
  if (kind != GridKind::ordinary) apply_grid_kind(kind, loaded, launch);
  std::shared_lock<std::shared_mutex> heap_in_use;
  if (heap_slot(loaded.kernel)) {
    Heap& heap = heap_of(device_);
    heap_in_use = heap.enter(*timeline_);
    launch.context.launch = heap.next_owner();
  } else if (loaded.variant.takes_context) {
    launch.context.launch =
        static_cast<std::uint32_t>(launches_.fetch_add(1, std::memory_order_relaxed) % UINT32_MAX) + 1;
  }
  device_.backend().recent_kernels.add(loaded.kernel.name);
  const auto command = [&](backend::Stream& stream) { stream.launch(launch); };
  if (!loaded.variant.can_fail && !loaded.variant.prints) return submit(command);
  reports_->with_report_areas(loaded.variant.can_fail, loaded.variant.prints, [&](Address failure, Address output) {
    launch.context.failure = failure;
    launch.context.output = output;
    submit(command);
  });
}

void Queue::add_host_task(HostFunction function) {
  refuse_if_recording("submit a host task");
  host_tasks_.add(std::move(function));
}

Ref<Event> Queue::record() {
  refuse_if_recording("record an event");
  return make_ref<Event>(device_, timeline_, reports_);
}

void Queue::wait(const Event& before) {
  submit([&](backend::Stream& stream) { stream.wait(before.fence()); });
  before.propagate_to(*reports_);
}

void Queue::wait() {
  refuse_if_recording("wait for a queue");
  if (!reports_->is_used()) {
    timeline_->finish();
    return device_.memory().trim();
  }
  Reports::Position position;
  try {
    position = reports_->snapshot();
  } catch (...) {
    timeline_->finish();  // The caller may free a host range that a copy has borrowed.
    throw;
  }
  timeline_->finish();
  device_.memory().trim();
  reports_->deliver(position);
}

native_queue Queue::native() {
  const native_queue handles = timeline_->stream().native();
  if (handles.stream != nullptr) timeline_->expose();
  return handles;
}

backend::Stream* Queue::find_recording() const { return Graph::recording_of(*this); }

void Queue::refuse_if_recording(const char* action) const {
  if (recording() != nullptr) CommandList::refuse(action);
}

void Queue::finish_quietly() noexcept {
  try {
    timeline_->finish();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the first failure says more
  }
}

void Queue::follow(Queue& other) {
  if (&other != this) submit([&](backend::Stream& stream) { stream.wait(other.timeline_->mark().fence); });
}

Queue& Queue::peer_queue_on(Device& device) {
  if (&device == &device_) return *this;
  refuse_if_recording("copy with another device");
  device.throw_if_lost();
  const std::lock_guard lock(peer_queues_mutex_);
  Ref<Queue>& peer_queue = peer_queues_[&device];
  if (!peer_queue) {
    Ref<Queue> made = make_ref<Queue>(device);
    // A new queue may have to wait before it uses any buffer. This queue accesses cpu buffers directly, so it must wait
    // too.
    if (made->timeline_->submitted() != 0) follow(*made);
    peer_queue = std::move(made);
  }
  return *peer_queue;
}

Device* Queue::owner_of(const char* role, Address start, std::size_t bytes) {
  if (start == 0) fail(errc::invalid_argument, role, " is null but has ", bytes, " bytes");
  Device* owner = &device_;
  Location location = device_.locate(start);
  if (location.kind == Location::Kind::outside || (!location.has_gap && location.bytes_left == 0)) {
    owner = leaked<DeviceList>().other_owner_of(start, device_);
    if (owner == nullptr) return nullptr;
    location = owner->locate(start);
  }
  // Memory that cpu has adopted is still host memory, so a range may extend past the lease.
  if (!location.has_gap && owner->info().target == target::cpu && bytes > location.bytes_left) return nullptr;
  if (location.kind != Location::Kind::buffer)
    fail(errc::invalid_argument, role, " points ",
         owner->explain_stray(start, location).value_or("into a buffer that was destroyed"));
  if (bytes > location.bytes_left)
    fail(errc::invalid_argument, role, " runs past the end of its buffer: it has ", bytes,
         " bytes, and the buffer has ", location.bytes_left, " from where it starts");
  return owner;
}

bool Queue::is_on_device(const char* role, Address start, std::size_t bytes) {
  if (purpose_ == Purpose::standard && device_.shares_host_memory() && is_host_memory(start, device_)) return true;
  const Device* const owner = owner_of(role, start, bytes);
  if (owner != nullptr && owner != &device_)
    fail(errc::invalid_argument, role, " points ",
         device_.explain_stray(start, {}).value_or("into a buffer of another device"));
  return owner != nullptr;
}

}  // namespace weft::runtime
