#include "runtime/backends/vulkan/context.hpp"

#include "runtime/core/message.hpp"

#include <algorithm>
#include <map>

namespace weft::runtime::vulkan {
namespace {

/// The limit on hardware queues, since each one makes opening a device slower.
constexpr std::uint32_t max_queues = 5;

/// Returns the priority of each hardware queue to open. Most are normal, since most streams are.
std::vector<priority> queue_levels(std::uint32_t available) {
  std::vector levels(std::min(available, max_queues), priority::normal);
  if (levels.size() >= 3) levels.back() = priority::high;
  if (levels.size() >= 5) levels.rbegin()[1] = priority::low;
  return levels;
}

}  // namespace

Context::Context(const PhysicalDevice& physical, backend::Device& owner, std::string name)
    : physical_(physical), owner_(owner), name_(std::move(name)), device_(nullptr, {&api()}) {
  std::vector<float> priorities;
  for (const priority level : queue_levels(physical.queues.queueCount)) {
    queues_.emplace_back().level = level;
    priorities.push_back(static_cast<float>(level) / static_cast<float>(priority::high));
  }
  std::map<std::uint32_t, std::vector<float>> levels_by_family{{physical.queue_family, priorities}};
  for (const std::optional<QueuePlace>& place : physical.copy_queues)
    if (place) levels_by_family[place->family].resize(place->index + 1, priorities.front());
  std::vector<VkDeviceQueueCreateInfo> families;
  for (const auto& [family, levels] : levels_by_family) {
    auto& queues =
        families.emplace_back(make_struct<VkDeviceQueueCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO));
    queues.queueFamilyIndex = families_.emplace_back(family);
    queues.queueCount = levels.size();
    queues.pQueuePriorities = levels.data();
  }

  auto info = make_struct<VkDeviceCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO);
  info.pNext = &physical.features->chain;
  info.queueCreateInfoCount = families.size();
  info.pQueueCreateInfos = families.data();
  info.enabledExtensionCount = physical.features->extensions.size();
  info.ppEnabledExtensionNames = physical.features->extensions.data();

  const DriverLog log;
  VkDevice opened = VK_NULL_HANDLE;
  const VkResult result = api().vkCreateDevice(physical.handle, &info, nullptr, &opened);
  check(result, "open the device", log.text());
  device_.reset(opened);
  for (std::uint32_t index = 0; index < queues_.size(); ++index)
    api().vkGetDeviceQueue(opened, physical.queue_family, index, &queues_[index].handle);
  for (const std::optional<QueuePlace>& place : physical.copy_queues) {
    VkQueue handle = VK_NULL_HANDLE;
    if (place) api().vkGetDeviceQueue(opened, place->family, place->index, &handle);
    if (copy_queues_.empty() || copy_queues_.front().handle != handle) copy_queues_.emplace_back().handle = handle;
  }
  layout_ = create_layout({});
}

Owned<VkPipelineLayout> Context::create_layout(std::span<const VkDescriptorSetLayout> sets) const {
  const VkPushConstantRange range{VK_SHADER_STAGE_COMPUTE_BIT, 0, physical_.push_constant_bytes};
  auto layout = make_struct<VkPipelineLayoutCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO);
  layout.pushConstantRangeCount = 1;
  layout.pPushConstantRanges = &range;
  layout.setLayoutCount = sets.size();
  layout.pSetLayouts = sets.data();
  return create("open the device", &Api::vkCreatePipelineLayout, &Api::vkDestroyPipelineLayout, layout);
}

Context::Queue& Context::least_used_queue(priority level) {
  return *std::ranges::min_element(queues_, {}, [&](const Queue& queue) {
    return std::tuple(queue.level != level, queue.level != priority::normal, queue.streams.load());
  });
}

void Context::submit(Queue& queue, const VkSubmitInfo& work) const {
  const std::lock_guard lock(queue.mutex);
  throw_if_shut_down();
  check(api().vkQueueSubmit(queue.handle, 1, &work, VK_NULL_HANDLE), "start work");
}

void Context::shut_down() {
  shut_down_ = true;
  for (std::deque<Queue>* family : {&queues_, &copy_queues_}) {
    for (Queue& queue : *family) {
      const std::lock_guard lock(queue.mutex);  // Waits for any submission in progress.
      // A software driver's threads would run on while its statics are destroyed.
      if (physical_.description.software && queue.handle != VK_NULL_HANDLE) api().vkQueueWaitIdle(queue.handle);
    }
  }
}

void Context::throw_if_shut_down() const {
  if (is_shut_down()) fail(errc::unsupported, name_, " has shut down, because the process is exiting");
}

void Context::raise(VkResult result, std::string_view action, std::string_view log) const {
  const std::string message = concat("cannot ", action, " on ", name_, ": ", explain(result), log);
  if (result == VK_ERROR_DEVICE_LOST)
    owner_.mark_lost(
        concat(message, ". A kernel probably used a bad address, or ran for longer than the driver allows"));
  const bool exhausted = result == VK_ERROR_OUT_OF_HOST_MEMORY || result == VK_ERROR_OUT_OF_DEVICE_MEMORY ||
                         result == VK_ERROR_TOO_MANY_OBJECTS;
  throw error(exhausted ? errc::out_of_memory : errc::unsupported, message);
}

}  // namespace weft::runtime::vulkan
