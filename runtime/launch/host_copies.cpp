#include "runtime/launch/host_copies.hpp"

#include "runtime/core/device_list.hpp"
#include "runtime/core/leaked.hpp"
#include "runtime/core/message.hpp"
#include "runtime/memory/host_constants.hpp"

#include <algorithm>
#include <cstring>

namespace weft::runtime {
namespace {

constexpr const char* uses_stack = "launch a kernel that refers to the host's stack";

/// A larger stack is uploaded in one copy, for which the launch waits.
constexpr std::size_t max_written_bytes = 16 * backend::max_write_bytes;

// AddressSanitizer would stop `memcpy` at the gaps between variables.

[[gnu::no_sanitize_address]] void read_stack(Address start, std::span<std::uint64_t> words) {
  const auto* from = reinterpret_cast<const volatile std::uint64_t*>(start);
  for (std::uint64_t& word : words) word = *from++;
}

/// Stores only the bytes that the kernel changed, since this thread and others have gone on using the rest.
[[gnu::no_sanitize_address]] void write_changes(Address start, std::span<const std::uint64_t> before,
                                                std::span<const std::uint64_t> after) {
  for (std::size_t i = 0; i < before.size(); ++i) {
    if (before[i] == after[i]) continue;
    const auto was = std::as_bytes(before.subspan(i, 1)), now = std::as_bytes(after.subspan(i, 1));
    for (std::size_t byte = 0; byte < now.size(); ++byte)
      if (was[byte] != now[byte]) reinterpret_cast<volatile std::byte*>(start)[i * now.size() + byte] = now[byte];
  }
}

}  // namespace

thread_local bool may_be_writing_small_blocks = false;

bool is_host_memory(Address address, const Device& asker) {
  Device* const owner = leaked<DeviceList>().other_owner_of(address, asker);
  return owner == nullptr || owner->locate(address).is_host_accessible;
}

HostCopies::HostCopies(const image::Kernel& kernel, const void* image, Queue& queue, std::byte* block)
    : kernel_(kernel), queue_(queue), block_(block), stack_(os::live_stack()), copy_(nullptr, {&queue.device()}) {
  if (queue.device().shares_host_memory()) return;
  stack_.start -= stack_.start % detail::abi::buffer_alignment;  // The copy keeps each variable's alignment.
  const image::HostAccess& access = kernel.host_access;
  if (access.windows != 0) fill_windows(image);
  may_write_stack_ = access.writes_untraced;
  for (const image::HostPointer& pointer : access.pointers) {
    const std::optional<Address> address = follow(pointer);
    if (pointer.redirected != 0) {
      const Address redirected = redirect(*address, pointer.is_written);
      std::memcpy(block + pointer.redirected, &redirected, sizeof redirected);
    } else if (address && access.is_optional) {
      refuse_if_unreachable(*address);
    }
    if (!pointer.is_written) continue;
    may_write_stack_ |= !address || stack_.contains(*address);
    may_be_writing_small_blocks |= address && *address != 0 && is_small_block(queue.device().locate(*address));
  }
}

Address HostCopies::read(std::uint32_t offset) const {
  Address address = 0;
  std::memcpy(&address, block_ + offset, sizeof address);
  return address;
}

std::optional<Address> HostCopies::follow(const image::HostPointer& pointer) const {
  std::uint64_t address = read(pointer.path.front());
  for (const std::uint32_t step : std::span(pointer.path).subspan(1)) {
    address += step;
    if (!stack_.contains(address) || address % sizeof address != 0) return std::nullopt;
    read_stack(address, {&address, 1});
  }
  return address;
}

Address HostCopies::redirect(Address address, bool is_written) {
  if (stack_.contains(address)) {
    queue_.refuse_if_recording(uses_stack);
    return in_stack_copy(address);
  }
  Device& device = queue_.device();
  if (address == 0 || is_written || device.locate(address).kind != Location::Kind::outside) return address;
  const std::optional<ReadOnlySegment> segment = read_only_segment_at(address);
  const Address copied = segment ? in_segment_copy_on(device, *segment, address) : 0;
  return copied != 0 ? copied : address;
}

void HostCopies::fill_windows(const void* image) {
  Device& device = queue_.device();
  image::HostWindows found{};
  // A graph outlives the stack, and its kernels may use buffers that do not exist yet.
  const bool is_recorded = queue_.recording() != nullptr;
  if (!is_recorded && stack_.end != 0)
    found.windows[0] = {stack_.start, stack_.end - stack_.start, in_stack_copy(stack_.start)};
  if (const std::optional<ReadOnlySegment> segment = read_only_segment_at(address_of(image)))
    if (const Address copy = in_segment_copy_on(device, *segment, segment->start))
      found.windows[1] = constants_ = {segment->start, segment->bytes, copy};
  // The kernel checks the pointer that it indexes, which may lie some way outside its buffer.
  const backend::Span reach = device.address_bounds();
  const std::uint64_t slack = std::min<std::uint64_t>(reach.start / 2, std::uint64_t{1} << 32);
  found.reach_start = is_recorded ? 0 : reach.start - slack;
  found.reach_bytes = is_recorded ? UINT64_MAX : reach.bytes + 2 * slack;
  std::memcpy(block_ + kernel_.host_access.windows, &found, sizeof found);
}

void HostCopies::refuse_if_unreachable(Address address) const {
  if (address == 0 || stack_.contains(address) || address - constants_.start < constants_.bytes ||
      queue_.device().locate(address).kind != Location::Kind::outside)
    return;
  fail(errc::invalid_argument, "cannot launch ", kernel_.name, ": a variable that it refers to points ",
       unreachable_host_memory);
}

Address HostCopies::in_stack_copy(Address address) {
  if (copy_ == nullptr) {
    snapshot_.resize((stack_.end - stack_.start) / sizeof(std::uint64_t));
    read_stack(stack_.start, snapshot_);
    const std::span<const std::byte> bytes = std::as_bytes(std::span(snapshot_));
    const Address copy = queue_.allocate(bytes.size(), 1);
    copy_.reset(reinterpret_cast<void*>(copy));
    if (bytes.size() > max_written_bytes) {
      queue_.copy(bytes.data(), bytes.size(), copy_.get(), bytes.size(), 1, true);
    } else {
      queue_.submit([&](backend::Stream& stream) {
        for (std::size_t done = 0; done < bytes.size(); done += backend::max_write_bytes)
          stream.write(copy + done, bytes.subspan(done, std::min(backend::max_write_bytes, bytes.size() - done)));
      });
    }
  }
  return address_of(copy_.get()) + (address - stack_.start);
}

void HostCopies::check(const image::Variant& variant) {
  if (!queue_.device().shares_host_memory()) return;
  for (const image::Resource& slot : variant.resources) {
    const Address address = read(slot.offset);
    if (stack_.contains(address)) queue_.refuse_if_recording(uses_stack);
    // Fibers and AddressSanitizer keep local variables elsewhere, so any memory outside the heap may be the stack.
    uses_stack_itself_ |= address != 0 && queue_.device().locate(address).kind == Location::Kind::outside;
  }
}

void HostCopies::finish() {
  if (uses_stack_itself_ && queue_.recording() == nullptr) return queue_.timeline().finish();
  if (copy_ == nullptr || !may_write_stack_) return;
  std::vector<std::uint64_t> after(snapshot_.size());
  queue_.copy(copy_.get(), after.size(), after.data(), after.size(), sizeof(std::uint64_t), true);
  write_changes(stack_.start, snapshot_, after);
}

}  // namespace weft::runtime
