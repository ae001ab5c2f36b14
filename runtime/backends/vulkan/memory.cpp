#include "runtime/backends/vulkan/memory.hpp"

#include "runtime/backends/common/unified_setting.hpp"
#include "runtime/core/message.hpp"

#include <unistd.h>
#include <algorithm>

namespace weft::runtime::vulkan {
namespace {

constexpr int dedicated_attempts = 4, max_attempts = 10;
constexpr std::uint64_t first_stride_bytes = 16 << 20;

std::optional<Buffer> try_allocate(const Context& context, std::size_t bytes, Placement placement) {
  try {
    return Buffer::on_device(context, bytes, detail::abi::buffer_alignment, placement);
  } catch (const error& problem) {
    if (problem.code() != errc::out_of_memory) throw;
    return std::nullopt;
  }
}

}  // namespace

Address Memory::allocate(std::size_t bytes) {
  std::optional<Block> block = allocate_block(bytes, Placement::dedicated);
  if (!block) return 0;
  const Address start = block->buffer.address();
  add_chunk(start, std::move(*block));
  return start;
}

backend::Unified Memory::allocate_unified(std::size_t bytes, bool is_one_array) {
  context_.has_unified_buffers = true;
  std::optional<Block> block;
  if (is_one_array && unified_setting() == UnifiedSetting::device)
    block = allocate_block(bytes, Placement::local_mappable);
  if (!block) block = allocate_block(bytes, Placement::mappable);
  if (!block) return {};
  const Address shared = map_at_one_address(*block);
  backend::Unified start{shared, reinterpret_cast<std::byte*>(shared)};
  if (shared == 0) {
    block->buffer.map(context_);
    start = {block->buffer.address(), block->buffer.host_bytes()};
  }
  add_chunk(start.device, std::move(*block));
  return start;
}

std::optional<Memory::Block> Memory::allocate_block(std::size_t bytes, Placement placement) {
  const PhysicalDevice& device = context_.physical();
  // Some drivers would give out more than they have, and then page or crash.
  const bool fits = allocated_bytes_ + bytes <= device.description.limits.memory_bytes;
  if (!fits && is_device_local(context_, choose_memory_type(context_, UINT32_MAX, placement))) return std::nullopt;
  if (bytes > device.max_allocation_bytes)
    fail(errc::out_of_memory, "cannot allocate ", bytes, " bytes in one piece on ", context_.name(),
         ": its driver's limit is ", device.max_allocation_bytes, "; use several smaller buffers");
  return allocate_clear_of_host(bytes, placement);
}

void Memory::add_chunk(Address start, Block block) {
  const std::size_t local_bytes = block.buffer.device_local_bytes();
  const std::lock_guard lock(mutex_);
  chunks_.emplace(start, std::move(block));
  allocated_bytes_ += local_bytes;
}

Address Memory::map_at_one_address(Block& block) {
  Buffer& buffer = block.buffer;
  if (context_.physical().description.software) buffer.map(context_);
  if (std::getenv("WEFT_VULKAN_TRANSLATE_ADDRESSES") == nullptr &&
      (address_of(buffer.host_bytes()) == buffer.address() || map_over(block.reservation, buffer.address(), buffer)))
    return buffer.address();
  return map_in_window(block);
}

Address Memory::map_in_window(Block& block) {
  const std::lock_guard lock(mapping_);
  if (!window_) window_ = AddressWindow::around(block.buffer.address());
  const Address start = window_->host_address_of(block.buffer.address(), block.buffer.size());
  if (start == 0) return 0;
  block.in_window = HostReservation::of(start, block.buffer.size()).value_or(HostReservation());
  if (!map_over(block.in_window, start, block.buffer)) return 0;
  context_.window = &*window_;
  return start;
}

bool Memory::map_over(HostReservation& pages, Address start, Buffer& buffer) const {
  if (!pages || start % getpagesize() != 0 || !buffer.fills_its_memory()) return false;
  if (buffer.map_at(context_, start)) {
    pages.hand_over();
    return true;
  }
  buffer.map(context_);
  return pages.alias(buffer.host_bytes());
}

void Memory::free(Address chunk) noexcept {
  std::unique_lock lock(mutex_);
  const auto entry = chunks_.extract(chunk);
  lock.unlock();
  allocated_bytes_ -= entry.mapped().buffer.device_local_bytes();
}

std::byte* Memory::allocate_pinned(std::size_t bytes) {
  constexpr std::size_t alignment = detail::abi::buffer_alignment;
  if (const std::uint64_t limit = context_.physical().max_allocation_bytes; bytes + alignment > limit)
    fail(errc::out_of_memory, "cannot allocate ", bytes, " page-locked bytes in one piece on ", context_.name(),
         ": its driver's limit is ", limit);
  Buffer buffer = Buffer::on_host(context_, bytes + alignment);
  const Address start = buffer.address();
  const std::lock_guard lock(mutex_);
  pinned_.emplace(start, Block{{}, std::move(buffer)});
  return reinterpret_cast<std::byte*>(round_up(start, alignment));
}

void Memory::free_pinned(std::byte* start) noexcept {
  std::unique_lock lock(mutex_);
  const auto entry = pinned_.extract(std::prev(pinned_.upper_bound(address_of(start))));
  lock.unlock();
}

BufferOffset Memory::resolve(Address address) { return find(chunks_, address).value(); }

std::optional<BufferOffset> Memory::resolve_pinned(const void* pointer) { return find(pinned_, address_of(pointer)); }

/// Allocates a buffer whose device addresses are not those of host objects. A driver cannot be asked for an address,
/// but while buffers occupy the bad ones, it must return another.
std::optional<Memory::Block> Memory::allocate_clear_of_host(std::size_t bytes, Placement placement) {
  const PhysicalDevice& device = context_.physical();
  const auto is_harmless = [&](const Buffer& buffer) { return !may_hold_host_objects(buffer.address(), bytes); };
  std::vector<Buffer> collided, spacers;
  for (int attempt = 0; attempt < max_attempts; ++attempt) {
    // NVIDIA gives dedicated memory low addresses, which a program's heap may cover, so later attempts do without.
    const Placement local = attempt < dedicated_attempts ? Placement::dedicated : Placement::local;
    std::optional<Buffer> buffer = try_allocate(context_, bytes, placement == Placement::dedicated ? local : placement);
    if (!buffer) break;
    // A software driver's buffers are host objects themselves.
    if (device.description.software) return Block{{}, std::move(*buffer)};
    if (std::optional<HostReservation> reservation = HostReservation::of(buffer->address(), bytes))
      return Block{std::move(*reservation), std::move(*buffer)};
    if (addresses_are_covered_ && is_harmless(*buffer)) return Block{{}, std::move(*buffer)};
    collided.push_back(std::move(*buffer));

    const std::uint64_t stride = std::min(
        {first_stride_bytes << attempt, device.max_allocation_bytes, device.description.limits.memory_bytes / 16});
    if (std::optional<Buffer> spacer = try_allocate(context_, stride, local)) spacers.push_back(std::move(*spacer));
  }
  if (collided.empty()) return std::nullopt;

  const auto harmless = std::ranges::find_if(collided, is_harmless);
  if (harmless == collided.end())
    fail(errc::out_of_memory, "cannot allocate ", bytes, " bytes on ", context_.name(),
         ": every address that its driver offers is also that of host memory");
  addresses_are_covered_ = true;
  return Block{{}, std::move(*harmless)};
}

std::optional<BufferOffset> Memory::find(const Blocks& blocks, Address address) {
  const std::lock_guard lock(mutex_);
  const auto after = blocks.upper_bound(address);
  if (after == blocks.begin()) return std::nullopt;
  const auto& [start, block] = *std::prev(after);
  if (address - start >= block.buffer.size()) return std::nullopt;
  return block.buffer.at(address - start);
}

}  // namespace weft::runtime::vulkan
