#include "runtime/queue.hpp"

#include "runtime/launch_checks.hpp"
#include "runtime/message.hpp"
#include "runtime/variables.hpp"

#include <algorithm>
#include <cstdio>
#include <cstring>

namespace weft::runtime {
namespace {

std::size_t checked_bytes(std::size_t count, std::size_t element_size) {
  std::size_t bytes = 0;
  if (__builtin_mul_overflow(count, element_size, &bytes))
    fail(errc::invalid_argument, "the size of ", count, " elements of ", element_size,
         " bytes overflows: the limit is ", SIZE_MAX, " bytes");
  return bytes;
}

/// The 4, 2 or 1 bytes that `element` repeats and `to` is aligned for; empty if there are none.
std::span<const std::byte> short_pattern(Address to, std::span<const std::byte> element) {
  for (const std::size_t period : {4, 2, 1}) {
    if (to % period != 0 || element.size() % period != 0) continue;
    if (std::ranges::equal(element.subspan(period), element.first(element.size() - period)))
      return element.first(period);
  }
  return {};
}

/// Writes the first few elements, and then copies what is done onto what is not.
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

}  // namespace

Queue::Queue(Device& device, Reports::Output output)
    : device_(device),
      timeline_(make_ref<Timeline>(device.backend().create_stream())),
      reports_(make_ref<Reports>(device, timeline_, output)) {
  device_.memory().attach(timeline_);
}

Queue::~Queue() {
  try {
    if (device_.backend().loss() == nullptr) wait();
  } catch (const error& unseen) {
    // `unsupported` is a driver that has shut down, as one may before the destructors of statics run.
    if (unseen.code() != errc::unsupported)
      std::fprintf(stderr, "weft: a queue was destroyed with a failure that nobody saw: %s\n", unseen.what());
  } catch (const std::exception& problem) {
    std::fprintf(stderr, "weft: cannot finish a queue's work: %s\n", problem.what());
  }
  try {
    device_.memory().detach(*timeline_);
    reports_->close();
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the memory is merely not reused
  }
}

Address Queue::allocate(std::size_t count, std::size_t element_size) {
  const std::size_t bytes = checked_bytes(count, element_size);
  return bytes == 0 ? 0 : device_.memory().allocate(*timeline_, bytes);
}

void Queue::copy(const void* from, std::size_t from_count, void* to, std::size_t to_count, std::size_t element_size,
                 bool blocking) {
  if (from_count != to_count)
    fail(errc::invalid_argument, "cannot copy ", from_count, " elements to a range of ", to_count,
         ": the sizes must be equal");
  const std::size_t bytes = checked_bytes(from_count, element_size);
  if (bytes == 0) return;
  const Address source = address_of(from), target = address_of(to);
  const bool from_device = is_on_device("the source of a copy", source, bytes);
  const bool to_device = is_on_device("the destination of a copy", target, bytes);
  if (source != target && std::max(source, target) - std::min(source, target) < bytes)
    fail(errc::invalid_argument, "the source and the destination of a copy overlap");

  if (!from_device && !to_device) {
    timeline_->finish();
    if (source != target) std::memcpy(to, from, bytes);
  } else if (source != target) {
    timeline_->submit([&](backend::Stream& stream) {
      if (!from_device) return stream.upload(target, from, bytes);
      if (!to_device) return stream.download(to, source, bytes);
      stream.copy(target, source, bytes);
    });
  }
  if (blocking && !(from_device && to_device)) wait();
}

void Queue::fill(Address to, std::size_t count, std::span<const std::byte> element) {
  const std::size_t bytes = checked_bytes(count, element.size());
  if (bytes == 0) return;
  if (!is_on_device("the range to fill", to, bytes))
    fail(errc::invalid_argument, "the range to fill is in host memory, not in a buffer; use std::fill");
  const std::span<const std::byte> pattern = short_pattern(to, element);
  timeline_->submit([&](backend::Stream& stream) {
    if (pattern.empty()) return fill_by_doubling(stream, to, bytes, element);
    stream.fill(to, bytes, pattern);
  });
}

void Queue::check_range(Address start, std::size_t count, std::size_t element_size, const char* caller,
                        const char* role) try {
  if (count != 0 && !is_on_device(role, start, checked_bytes(count, element_size)))
    fail(errc::invalid_argument, role, " is in host memory; copy it to a weft::buffer");
} catch (const error& problem) {
  fail(problem.code(), caller, ": ", problem.what());
}

void Queue::launch(detail::abi::kernel& code, const detail::abi::launch_shape& shape, const void* arguments) {
  if (is_empty(shape)) return;
  const ArgumentBlock block(code, device_, arguments);
  launch(load_kernel(code, device_, block.data()), shape, block.data());
}

const LoadedKernel& Queue::check_launch(detail::abi::kernel& code, const detail::abi::launch_shape& shape,
                                        const void* arguments) {
  const ArgumentBlock block(code, device_, arguments);
  const LoadedKernel& loaded = load_kernel(code, device_, block.data());
  if (!is_empty(shape)) checked_launch(loaded, device_, shape, block.data());
  return loaded;
}

void Queue::launch(const LoadedKernel& loaded, const detail::abi::launch_shape& shape, const void* arguments) {
  backend::Launch launch = checked_launch(loaded, device_, shape, arguments);
  if (loaded.variant.takes_context)
    launch.context.launch =
        static_cast<std::uint32_t>(launches_.fetch_add(1, std::memory_order_relaxed) % UINT32_MAX) + 1;
  if (loaded.variant.can_fail || loaded.variant.prints) return reports_->launch(launch, loaded.variant);
  timeline_->submit([&](backend::Stream& stream) { stream.launch(launch); });
}

Ref<Event> Queue::record() { return make_ref<Event>(device_, timeline_, reports_); }

void Queue::wait(const Event& before) {
  timeline_->submit([&](backend::Stream& stream) { stream.wait(before.fence()); });
}

void Queue::wait() {
  Reports::Point point = 0;
  try {
    point = reports_->snapshot();
  } catch (...) {
    timeline_->finish();  // The caller may free a host range that a copy has borrowed.
    throw;
  }
  timeline_->finish();
  device_.memory().trim();
  reports_->deliver(point);
}

bool Queue::is_on_device(const char* role, Address start, std::size_t bytes) {
  if (start == 0) fail(errc::invalid_argument, role, " is null but has ", bytes, " bytes");
  const Location location = device_.memory().locate(start);
  if (location.kind == Location::Kind::buffer) {
    if (bytes > location.bytes_left)
      fail(errc::invalid_argument, role, " runs past the end of its buffer: it has ", bytes,
           " bytes, and the buffer has ", location.bytes_left, " from where it starts");
    return true;
  }
  if (const auto stray = device_.explain_stray(start, location)) fail(errc::invalid_argument, role, " points ", *stray);
  return false;
}

}  // namespace weft::runtime
