// An open device: its queues, the objects made on it, and what its errors mean.
#pragma once

#include "runtime/backends/vulkan/address_window.hpp"
#include "runtime/backends/vulkan/physical_device.hpp"

#include <deque>

namespace weft::runtime::vulkan {

class Context;

/// Owns an object of a context.
template <class Handle> class Owned {
 public:
  using Destroy = void (*Api::*)(VkDevice, Handle, const VkAllocationCallbacks*);

  Owned() = default;
  Owned(const Context& context, Destroy destroy, Handle handle) : handle_(handle, {&context, destroy}) {}

  Handle get() const { return handle_.get(); }

 private:
  struct Deleter {
    void operator()(Handle handle) const;
    const Context* context;
    Destroy destroy;
  };

  std::unique_ptr<std::remove_pointer_t<Handle>, Deleter> handle_;
};

class Context {
 public:
  /// A hardware queue. Streams share one when there are more streams than queues.
  struct Queue {
    VkQueue handle = VK_NULL_HANDLE;
    priority level = priority::normal;
    std::mutex mutex;
    std::atomic<std::size_t> streams = 0;
  };

  /// `owner` is marked as lost after a fault. `name` is the device's name, for error messages.
  Context(const PhysicalDevice& physical, backend::Device& owner, std::string name);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  const PhysicalDevice& physical() const { return physical_; }
  const Api& api() const { return physical_.instance.api; }
  const std::string& name() const { return name_; }
  VkDevice device() const { return device_.get(); }
  /// Returns the pipeline layout of the Weft kernels without textures, which has only push constants.
  VkPipelineLayout layout() const { return layout_.get(); }
  /// Creates a layout with the same push constants, and with descriptor sets.
  Owned<VkPipelineLayout> create_layout(std::span<const VkDescriptorSetLayout> sets) const;

  /// Returns the least used queue of this priority, or of normal priority if there is none.
  Queue& least_used_queue(priority level);
  /// Returns one of the `PhysicalDevice::copy_queues`.
  Queue& copy_queue(bool is_to_host) { return is_to_host ? copy_queues_.back() : copy_queues_.front(); }
  /// The families of all the queues.
  std::span<const std::uint32_t> families() const { return families_; }
  void submit(Queue& queue, const VkSubmitInfo& work) const;

  /// Calls a function whose first parameter is the device.
  template <class Function, class... Arguments>
  VkResult try_call(Function Api::* function, Arguments... arguments) const {
    throw_if_shut_down();
    return (api().*function)(device(), arguments...);
  }

  /// Calls a function whose first parameter is the device, and throws if it fails. `action` follows "cannot" in the
  /// message.
  template <class Function, class... Arguments>
  void call(std::string_view action, Function Api::* function, Arguments... arguments) const {
    check(try_call(function, arguments...), action);
  }

  template <class Info, class Handle>
  Owned<Handle> create(std::string_view action,
                       VkResult (*Api::*function)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                       Owned<Handle>::Destroy destroy, const Info& info) const {
    const DriverLog log;
    Handle handle = VK_NULL_HANDLE;
    const VkResult result = try_call(function, &info, nullptr, &handle);
    check(result, action, log.text());
    return {*this, destroy, handle};
  }

  void check(VkResult result, std::string_view action, std::string_view log = {}) const {
    if (result != VK_SUCCESS) raise(result, action, log);
  }

  /// Called when the process exits. Afterwards calls throw, and objects are left for the system to free.
  void shut_down();
  bool is_shut_down() const { return shut_down_.load(std::memory_order_relaxed); }
  void throw_if_shut_down() const;

  /// Once this is set, each batch ends with a barrier that makes its writes visible to the host.
  std::atomic<bool> has_unified_buffers = false;
  /// Null unless some unified memory lies in a window, whose addresses shaders must translate from then on.
  std::atomic<const AddressWindow*> window = nullptr;

 private:
  [[noreturn, gnu::cold]] void raise(VkResult result, std::string_view action, std::string_view log) const;

  struct CloseDevice {
    void operator()(VkDevice device) const { api->vkDestroyDevice(device, nullptr); }
    const Api* api;
  };

  const PhysicalDevice& physical_;
  backend::Device& owner_;
  const std::string name_;
  std::atomic<bool> shut_down_ = false;
  std::unique_ptr<std::remove_pointer_t<VkDevice>, CloseDevice> device_;
  std::vector<std::uint32_t> families_;
  std::deque<Queue> queues_, copy_queues_;
  Owned<VkPipelineLayout> layout_;
};

template <class Handle> void Owned<Handle>::Deleter::operator()(Handle handle) const {
  if (!context->is_shut_down()) (context->api().*destroy)(context->device(), handle, nullptr);
}

}  // namespace weft::runtime::vulkan
