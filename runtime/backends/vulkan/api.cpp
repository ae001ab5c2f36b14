#include "runtime/backends/vulkan/api.hpp"

#include "runtime/core/message.hpp"

#include <dlfcn.h>
#include <algorithm>

namespace weft::runtime::vulkan {
namespace {

#ifdef __APPLE__
// The system looks in neither the Vulkan SDK's folder nor Homebrew's. MoltenVK also works without a loader.
constexpr const char* loader_names[] = {
    "@rpath/libvulkan.1.dylib", "/usr/local/lib/libvulkan.1.dylib", "/opt/homebrew/lib/libvulkan.1.dylib",
    "@rpath/libMoltenVK.dylib", "/usr/local/lib/libMoltenVK.dylib", "/opt/homebrew/lib/libMoltenVK.dylib"};
#else
constexpr const char* loader_names[] = {"libvulkan.so.1"};
#endif

template <class Function> void assign(Function& function, PFN_vkVoidFunction found, const char* name) {
  if (found == nullptr) fail(errc::unsupported, "the Vulkan loader is too old: it lacks ", name);
  function = reinterpret_cast<Function>(found);
}

}  // namespace

#define WEFT_BIND(name) assign(api.name, api.vkGetInstanceProcAddr(instance, #name), #name);

Api Api::open() {
  void* library = nullptr;
  const auto open_any = [&](int mode) {
    for (const char* const name : loader_names)
      if (library == nullptr) library = dlopen(name, RTLD_NOW | RTLD_LOCAL | mode);
    return library != nullptr;
  };
  Api api;
  api.is_shared = open_any(RTLD_NOLOAD);
  if (!open_any(0)) fail(errc::unsupported, "the Vulkan loader is not installed (", dlerror(), ")");
  constexpr const char* entry = "vkGetInstanceProcAddr";
  assign(api.vkGetInstanceProcAddr, reinterpret_cast<PFN_vkVoidFunction>(dlsym(library, entry)), entry);
  VkInstance instance = VK_NULL_HANDLE;
  WEFT_VULKAN_GLOBAL_FUNCTIONS(WEFT_BIND)

  std::uint32_t version = 0;
  if (!query_succeeded(api.vkEnumerateInstanceVersion(&version)) || version < VK_API_VERSION_1_2)
    fail(errc::unsupported, "the Vulkan loader is older than Vulkan 1.2");
  return api;
}

bool query_succeeded(VkResult result) {
  if (result == VK_ERROR_OUT_OF_HOST_MEMORY || result == VK_ERROR_OUT_OF_DEVICE_MEMORY)
    fail(errc::out_of_memory, "cannot query Vulkan's driver: ", explain(result));
  return result >= VK_SUCCESS;
}

void Api::bind(VkInstance instance) {
  Api& api = *this;
  WEFT_VULKAN_INSTANCE_FUNCTIONS(WEFT_BIND)
}

std::string explain(VkResult result) {
  switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY: return "the host is out of memory (VK_ERROR_OUT_OF_HOST_MEMORY)";
    case VK_ERROR_OUT_OF_DEVICE_MEMORY: return "the device is out of memory (VK_ERROR_OUT_OF_DEVICE_MEMORY)";
    case VK_ERROR_INITIALIZATION_FAILED: return "the driver could not set it up (VK_ERROR_INITIALIZATION_FAILED)";
    case VK_ERROR_DEVICE_LOST: return "the device was lost (VK_ERROR_DEVICE_LOST)";
    case VK_ERROR_MEMORY_MAP_FAILED: return "memory could not be mapped (VK_ERROR_MEMORY_MAP_FAILED)";
    case VK_ERROR_LAYER_NOT_PRESENT: return "a layer is missing (VK_ERROR_LAYER_NOT_PRESENT)";
    case VK_ERROR_EXTENSION_NOT_PRESENT: return "an extension is missing (VK_ERROR_EXTENSION_NOT_PRESENT)";
    case VK_ERROR_FEATURE_NOT_PRESENT: return "a feature is missing (VK_ERROR_FEATURE_NOT_PRESENT)";
    case VK_ERROR_INCOMPATIBLE_DRIVER: return "no usable driver is installed (VK_ERROR_INCOMPATIBLE_DRIVER)";
    case VK_ERROR_TOO_MANY_OBJECTS: return "the driver has too many objects (VK_ERROR_TOO_MANY_OBJECTS)";
    case VK_ERROR_UNKNOWN: return "the driver failed (VK_ERROR_UNKNOWN)";
    case VK_ERROR_INVALID_SHADER_NV: return "the driver rejects the shader (VK_ERROR_INVALID_SHADER_NV)";
    default: return concat("Vulkan error ", static_cast<int>(result));
  }
}

bool lists(const std::vector<VkExtensionProperties>& extensions, std::string_view name) {
  return std::ranges::any_of(extensions, [&](const VkExtensionProperties& each) { return each.extensionName == name; });
}

}  // namespace weft::runtime::vulkan
