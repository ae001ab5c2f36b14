#include "runtime/backends/vulkan/instance.hpp"

#include "runtime/core/message.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <sstream>
#include <utility>

namespace weft::runtime::vulkan {
namespace {

constexpr std::string_view validation_layer = "VK_LAYER_KHRONOS_validation";

thread_local std::string* current_log = nullptr;

bool validation_wanted() {
  const char* const setting = std::getenv("WEFT_VULKAN_VALIDATION");
  return setting != nullptr && *setting != '\0' && *setting != '0';
}

/// Aborts the process. An exception would only leave the devices out, and tests would then pass.
[[noreturn]] void fail_validation(const char* message) {
  std::fprintf(stderr, "weft: Vulkan validation: %s\n", message);
  std::abort();
}

VKAPI_ATTR VkBool32 VKAPI_CALL log_message(VkDebugUtilsMessageSeverityFlagBitsEXT /*severity*/,
                                           VkDebugUtilsMessageTypeFlagsEXT /*types*/,
                                           const VkDebugUtilsMessengerCallbackDataEXT* message, void* /*user*/) {
  if (current_log != nullptr) *current_log += concat("\n", message->pMessage);
  return VK_FALSE;
}

VKAPI_ATTR VkBool32 VKAPI_CALL abort_on_message(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                                VkDebugUtilsMessageTypeFlagsEXT types,
                                                const VkDebugUtilsMessengerCallbackDataEXT* message, void* user) {
  const std::string_view id = message->pMessageIdName != nullptr ? message->pMessageIdName : "";
  // Older layers advise changing an image's layout for a copy, which would race with other queues that read it.
  const bool advises_layout =
      types == VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT && id.ends_with("InvalidImageLayout");
  // The loader's messages are about what is installed, not about how it is used.
  if (id != "Loader Message" && !advises_layout) fail_validation(message->pMessage);
  return log_message(severity, types, message, user);
}

VkDebugUtilsMessengerCreateInfoEXT messenger_for(bool validates) {
  auto info = make_struct<VkDebugUtilsMessengerCreateInfoEXT>(VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT);
  info.messageSeverity =
      VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT;
  info.messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT |
                     VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT;
  info.pfnUserCallback = validates ? abort_on_message : log_message;
  return info;
}

void listen(const Instance& instance) {
  const auto create = reinterpret_cast<PFN_vkCreateDebugUtilsMessengerEXT>(
      instance.api.vkGetInstanceProcAddr(instance.handle, "vkCreateDebugUtilsMessengerEXT"));
  const VkDebugUtilsMessengerCreateInfoEXT info = messenger_for(instance.validates);
  VkDebugUtilsMessengerEXT messenger = VK_NULL_HANDLE;
  if (create(instance.handle, &info, nullptr, &messenger) != VK_SUCCESS && instance.validates)
    fail_validation("the layer's messages cannot be received");
}

void require_validation_layer(const Api& api) {
  const auto layers = enumerate<VkLayerProperties>(api.vkEnumerateInstanceLayerProperties);
  if (std::ranges::none_of(layers, [](const VkLayerProperties& layer) { return layer.layerName == validation_layer; }))
    fail_validation("WEFT_VULKAN_VALIDATION is set, but VK_LAYER_KHRONOS_validation is not installed");
}

/// Finds why drivers did not load. The Vulkan loader logs the dynamic loader's reason, and then that it ignores the
/// driver.
std::vector<std::string> unloaded_drivers_in(const std::string& log) {
  std::vector<std::string> reasons;
  std::istringstream lines(log);
  for (std::string line, previous; std::getline(lines, line); previous = line)
    // Distributions list their 32-bit drivers too.
    if (line.find("Failed loading library associated with ICD") != std::string::npos &&
        previous.find("wrong ELF class") == std::string::npos && std::ranges::count(reasons, previous) == 0)
      reasons.push_back(previous);
  return reasons;
}

}  // namespace

Instance Instance::create() {
  const DriverLog log;
  Instance instance{.api = Api::open(), .validates = validation_wanted()};
  Api& api = instance.api;

  auto application = make_struct<VkApplicationInfo>(VK_STRUCTURE_TYPE_APPLICATION_INFO);
  application.pEngineName = "Weft";
  application.apiVersion = VK_API_VERSION_1_2;
  auto info = make_struct<VkInstanceCreateInfo>(VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO);
  info.pApplicationInfo = &application;

  const auto offered = enumerate<VkExtensionProperties>(api.vkEnumerateInstanceExtensionProperties, nullptr);
  std::vector<const char*> extensions;
  if (lists(offered, VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME)) {
    extensions.push_back(VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME);
    info.flags |= VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR;
  }

  const bool has_messages = instance.validates || lists(offered, VK_EXT_DEBUG_UTILS_EXTENSION_NAME);
  VkDebugUtilsMessengerCreateInfoEXT messenger = messenger_for(instance.validates);
  if (has_messages) {
    extensions.push_back(VK_EXT_DEBUG_UTILS_EXTENSION_NAME);
    extend(info, messenger);
  }

  const char* const layer = validation_layer.data();
  constexpr auto synchronisation = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
  auto checks = make_struct<VkValidationFeaturesEXT>(VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT);
  checks.enabledValidationFeatureCount = 1;
  checks.pEnabledValidationFeatures = &synchronisation;
  if (instance.validates) {
    require_validation_layer(api);
    info.enabledLayerCount = 1;
    info.ppEnabledLayerNames = &layer;
    extensions.push_back(VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME);
    extend(info, checks);
  }

  info.enabledExtensionCount = extensions.size();
  info.ppEnabledExtensionNames = extensions.data();
  const VkResult result = api.vkCreateInstance(&info, nullptr, &instance.handle);
  if (result != VK_SUCCESS) fail(errc::unsupported, "Vulkan does not start: ", explain(result), log.text());
  instance.unloaded_drivers = unloaded_drivers_in(log.text());
  api.bind(instance.handle);
  if (has_messages) listen(instance);
  return instance;
}

DriverLog::DriverLog() : outer_(std::exchange(current_log, &text_)) {}

DriverLog::~DriverLog() { current_log = outer_; }

}  // namespace weft::runtime::vulkan
