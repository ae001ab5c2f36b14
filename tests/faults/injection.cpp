#include "tests/faults/injection.hpp"

#include "runtime/backends/cuda/driver.hpp"
#include "runtime/backends/metal/api.hpp"
#include "runtime/backends/opencl/api.hpp"
#include "runtime/backends/rocm/driver.hpp"
#include "runtime/backends/vulkan/api.hpp"
#include "runtime/backends/webgpu/native_api.hpp"
#include "runtime/core/leaked.hpp"

#include <atomic>
#include <regex>
#include <tuple>

// NOLINTNEXTLINE(bugprone-reserved-identifier): the linker's name
extern "C" void* __real_dlsym(void* library, const char* name);

namespace weft_test::injection {
namespace {

using namespace weft::runtime;

struct State {
  std::mutex mutex;
  std::map<std::string, int> calls;
  std::pair<std::string, int> victim;
  bool has_struck = false;
  std::atomic<int> live_objects = 0;
};

bool strikes(const std::string& function) {
  State& state = leaked<State>();
  const std::lock_guard lock(state.mutex);
  const bool is_victim = state.victim == std::pair(function, state.calls[function]++);
  state.has_struck |= is_victim;
  return is_victim;
}

bool matches(const std::string& name, const char* pattern) { return std::regex_search(name, std::regex(pattern)); }

template <class Result>
constexpr bool can_fail = !std::is_void_v<Result> && !std::is_same_v<Result, const char*> &&
                          !std::is_unsigned_v<Result> && !std::is_same_v<Result, PFN_vkVoidFunction>;

template <class Result, class... Arguments> Result failure([[maybe_unused]] Arguments... arguments) {
  if constexpr (std::is_pointer_v<Result>) {
    if constexpr (const auto last = std::get<sizeof...(Arguments) - 1>(std::tuple(arguments...));
                  std::is_same_v<decltype(last), cl_int* const>)
      if (last != nullptr) *last = CL_OUT_OF_HOST_MEMORY;
    return nullptr;
  } else if constexpr (std::is_same_v<Result, VkResult>) {
    return VK_ERROR_OUT_OF_HOST_MEMORY;
  } else if constexpr (std::is_same_v<Result, cl_int>) {
    return CL_OUT_OF_HOST_MEMORY;
  } else {
    return Result::out_of_memory;
  }
}

template <int Number, class Result, class... Arguments>
auto wrapped(const std::string& symbol, Result (*function)(Arguments...)) {
  static Result (*real)(Arguments...) = nullptr;
  static const std::string& name = *new std::string(symbol);
  static const int makes =
      matches(name, "Create|Alloc(?!ateCommand)|Malloc|LoadData|Instantiate|EndCapture|HostRegister|Marker") ? 1
      : matches(name, "Destroy|Free|Release|Unload|Unregister")                                              ? -1
                                                                                                             : 0;
  // A driver that reports trouble with these has still stopped using what they name.
  static const bool takes_effect =
      makes < 0 || matches(name, "Synchronize|Finish|WaitFor|WaitSem|WaitIdle|EndCapture|Flush");
  real = function;
  return +[](Arguments... arguments) -> Result {
    if constexpr (can_fail<Result>) {
      const bool fails = strikes(name);
      if (fails && !takes_effect) return failure<Result>(arguments...);
      const Result result = real(arguments...);
      if (std::is_pointer_v<Result> == (result != Result{})) leaked<State>().live_objects += makes;
      return fails ? failure<Result>(arguments...) : result;
    } else {
      leaked<State>().live_objects += makes;
      return real(arguments...);
    }
  };
}

/// wgpu-native reports some failures through a callback, and panics at the others.
template <int Number, class Result, class... Arguments>
auto wrapped_wgpu(const std::string& symbol, Result (*function)(Arguments...)) {
  static Result (*real)(Arguments...) = nullptr;
  static const std::string& name = *new std::string(symbol);
  static const bool panics = matches(name, "QueueSubmit|Poll|MappedRange|CreateInstance");
  static const bool reports =
      matches(name, "Create(Buffer|BindGroup|ComputePipeline|QuerySet)$|RequestDevice|Finish|WriteBuffer");
  static const int makes = name == "wgpuDeviceCreateBuffer" ? 1 : name == "wgpuBufferRelease" ? -1 : 0;
  real = function;
  return +[](Arguments... arguments) -> Result {
    if (panics && strikes(name)) std::abort();
    if (reports && strikes(name)) wgpu::note_problem(wgpu::Problem::Kind::out_of_memory, "Not enough memory left");
    leaked<State>().live_objects += makes;
    return real(arguments...);
  };
}

#define WEFT_WRAP(symbol, Type) \
  if (name == #symbol) return reinterpret_cast<void*>(wrapped<__COUNTER__>(name, reinterpret_cast<Type>(found)));

void* wrapped_vulkan(const std::string& name, void* found) {
#define WEFT_WRAP_VULKAN(symbol) WEFT_WRAP(symbol, PFN_##symbol)
  WEFT_VULKAN_GLOBAL_FUNCTIONS(WEFT_WRAP_VULKAN)
  WEFT_VULKAN_INSTANCE_FUNCTIONS(WEFT_WRAP_VULKAN)
  return found;
}

void* wrapped_symbol(const std::string& name, void* found) {
#define WEFT_WRAP_CUDA(member, symbol, ...) WEFT_WRAP(symbol, decltype(cuda::Driver::member))
#define WEFT_WRAP_HIP(member, symbol, ...) WEFT_WRAP(symbol, decltype(rocm::Driver::member))
#define WEFT_WRAP_OPENCL(symbol) WEFT_WRAP(symbol, decltype(opencl::Api::symbol))
  WEFT_CUDA_FUNCTIONS(WEFT_WRAP_CUDA)
  WEFT_HIP_FUNCTIONS(WEFT_WRAP_HIP)
  WEFT_OPENCL_FUNCTIONS(WEFT_WRAP_OPENCL)
#define WEFT_WRAP_WGPU(symbol, ...) \
  if (name == #symbol)              \
    return reinterpret_cast<void*>( \
        wrapped_wgpu<__COUNTER__>(name, reinterpret_cast<decltype(wgpu::Api::symbol)>(found)));
  WEFT_WGPU_FUNCTIONS(WEFT_WRAP_WGPU)
  if (name != "vkGetInstanceProcAddr") return found;
  static const auto real = reinterpret_cast<PFN_vkGetInstanceProcAddr>(found);
  return reinterpret_cast<void*>(+[](VkInstance instance, const char* wanted) {
    void* const function = reinterpret_cast<void*>(real(instance, wanted));
    return function != nullptr ? wrapped_vulkan(wanted, function) : nullptr;
  });
}

}  // namespace

void fail_at(const std::string& function, int call) {
  const std::lock_guard lock(leaked<State>().mutex);
  leaked<State>().victim = {function, call};
}

void disarm() { fail_at("", 0); }

bool has_struck() {
  const std::lock_guard lock(leaked<State>().mutex);
  return leaked<State>().has_struck;
}

void intercept_metal() {
  auto& api = const_cast<metal::Api&>(metal::api());
#define WEFT_WRAP_MESSAGE(member) api.member.send = wrapped<__COUNTER__>(#member, api.member.send)
  WEFT_WRAP_MESSAGE(new_buffer);
  WEFT_WRAP_MESSAGE(new_queue);
  WEFT_WRAP_MESSAGE(new_library_from_source);
  WEFT_WRAP_MESSAGE(new_function);
  WEFT_WRAP_MESSAGE(new_specialised_function);
  WEFT_WRAP_MESSAGE(new_pipeline);
  WEFT_WRAP_MESSAGE(command_buffer);
  WEFT_WRAP_MESSAGE(compute_encoder);
  WEFT_WRAP_MESSAGE(blit_encoder);
}

std::map<std::string, int> calls() {
  const std::lock_guard lock(leaked<State>().mutex);
  return leaked<State>().calls;
}

int live_objects() { return leaked<State>().live_objects; }

}  // namespace weft_test::injection

// NOLINTNEXTLINE(bugprone-reserved-identifier): the linker's name
extern "C" void* __wrap_dlsym(void* library, const char* name) {
  void* const found = __real_dlsym(library, name);
  return found != nullptr ? weft_test::injection::wrapped_symbol(name, found) : nullptr;
}
