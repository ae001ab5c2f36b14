#include "runtime/backends/vulkan/buffer.hpp"

#include "runtime/core/message.hpp"

namespace weft::runtime::vulkan {
namespace {

// From VK_KHR_map_memory2 and VK_EXT_map_memory_placed, which older headers lack.
struct MapInfo {
  VkStructureType sType = static_cast<VkStructureType>(1'000'271'000);
  const void* pNext;
  VkFlags flags;
  VkDeviceMemory memory;
  VkDeviceSize offset = 0, size = VK_WHOLE_SIZE;
};
struct PlacedMapInfo {
  VkStructureType sType = static_cast<VkStructureType>(1'000'272'002);
  const void* pNext = nullptr;
  void* pPlacedAddress;
};
using MapMemory = VkResult (*)(VkDevice, const MapInfo*, void**);
constexpr VkFlags map_placed = 1;

}  // namespace

// Drivers list the plainest and fastest types first, and must have each kind used here but `local_mappable`.
std::uint32_t choose_memory_type(const Context& context, std::uint32_t allowed_types, Placement placement) {
  constexpr VkMemoryPropertyFlags local = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
  constexpr VkMemoryPropertyFlags mapped = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  const VkMemoryPropertyFlags best = placement == Placement::mappable ? mapped | VK_MEMORY_PROPERTY_HOST_CACHED_BIT
                                     : placement == Placement::local_mappable ? mapped | local
                                                                              : local;
  const VkPhysicalDeviceMemoryProperties& memory = context.physical().memory;
  for (const VkMemoryPropertyFlags wanted : {best, best == local ? local : mapped})
    for (std::uint32_t type = 0; type < memory.memoryTypeCount; ++type)
      if ((allowed_types >> type & 1) != 0 && (memory.memoryTypes[type].propertyFlags & wanted) == wanted) return type;
  fail(errc::unsupported, context.name(), " has no memory that suits a buffer or texture");
}

bool is_device_local(const Context& context, std::uint32_t memory_type) {
  return (context.physical().memory.memoryTypes[memory_type].propertyFlags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT) != 0;
}

Buffer Buffer::on_device(const Context& context, std::size_t bytes, std::size_t alignment, Placement placement) {
  // Vulkan promises no alignment, but padding every buffer would waste one of a GPU's large pages.
  if (Buffer exact(context, bytes, true, placement); exact.address_ % alignment == 0) return exact;
  if (bytes + alignment > context.physical().max_allocation_bytes)
    fail(errc::out_of_memory, "cannot align the largest possible buffer on ", context.name());
  Buffer padded(context, bytes + alignment, true, placement);
  padded.padding_ = round_up(padded.address_, alignment) - padded.address_;
  padded.address_ += padded.padding_;
  padded.size_ = bytes;
  return padded;
}

Buffer Buffer::on_host(const Context& context, std::size_t bytes) {
  return {context, bytes, false, Placement::mappable};
}

Buffer::Buffer(const Context& context, std::size_t bytes, bool on_device, Placement placement) : size_(bytes) {
  constexpr const char* action = "allocate memory";
  auto info = make_struct<VkBufferCreateInfo>(VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO);
  info.size = bytes;
  info.usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
  if (on_device) info.usage |= VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
  if (const std::span families = context.families(); families.size() > 1) {
    info.sharingMode = VK_SHARING_MODE_CONCURRENT;
    info.queueFamilyIndexCount = families.size();
    info.pQueueFamilyIndices = families.data();
  }
  buffer_ = context.create(action, &Api::vkCreateBuffer, &Api::vkDestroyBuffer, info);

  VkMemoryRequirements needs{};
  context.api().vkGetBufferMemoryRequirements(context.device(), buffer_.get(), &needs);
  auto allocation = make_struct<VkMemoryAllocateInfo>(VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO);
  allocation.allocationSize = memory_bytes_ = needs.size;
  allocation.memoryTypeIndex = choose_memory_type(context, needs.memoryTypeBits, placement);
  is_device_local_ = is_device_local(context, allocation.memoryTypeIndex);
  auto addressable = make_struct<VkMemoryAllocateFlagsInfo>(VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO);
  addressable.flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT;
  if (on_device) extend(allocation, addressable);
  auto dedicated = make_struct<VkMemoryDedicatedAllocateInfo>(VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO);
  dedicated.buffer = buffer_.get();
  if (placement == Placement::dedicated) extend(allocation, dedicated);
  memory_ = context.create(action, &Api::vkAllocateMemory, &Api::vkFreeMemory, allocation);
  context.call(action, &Api::vkBindBufferMemory, buffer_.get(), memory_.get(), 0);

  if (on_device) {
    auto query = make_struct<VkBufferDeviceAddressInfo>(VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO);
    query.buffer = buffer_.get();
    address_ = context.api().vkGetBufferDeviceAddress(context.device(), &query);
  } else {
    map(context);
    address_ = address_of(mapping_);
  }
}

void Buffer::map(const Context& context) {
  if (mapping_ != nullptr) return;
  void* mapping = nullptr;
  context.call("allocate memory", &Api::vkMapMemory, memory_.get(), 0, VK_WHOLE_SIZE, 0, &mapping);
  mapping_ = static_cast<std::byte*>(mapping);
}

bool Buffer::map_at(const Context& context, Address start) {
  if (!context.physical().features->placed_mappings.memoryMapPlaced || mapping_ != nullptr) return false;
  const auto map_memory =
      reinterpret_cast<MapMemory>(context.api().vkGetDeviceProcAddr(context.device(), "vkMapMemory2KHR"));
  const PlacedMapInfo place{.pPlacedAddress = reinterpret_cast<void*>(start)};
  const MapInfo info{.pNext = &place, .flags = map_placed, .memory = memory_.get()};
  void* mapping = nullptr;
  if (map_memory == nullptr || map_memory(context.device(), &info, &mapping) != VK_SUCCESS) return false;
  mapping_ = static_cast<std::byte*>(mapping);
  return address_of(mapping) == start;
}

}  // namespace weft::runtime::vulkan
