// The parts of Metal and Foundation that Weft uses, reached through the Objective-C runtime.
//
// tests/metal/check_api.py compares all that is declared here with two lists of Apple's API.
#pragma once

#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>

namespace weft::runtime::metal {

struct Object;
struct SelectorName;
using Id = Object*;
using Selector = SelectorName*;
using UInt = unsigned long;  ///< NSUInteger
using Bool = bool;           ///< BOOL: one byte, of 0 or 1

struct Size {
  UInt width, height, depth;
};

struct Range {
  UInt location, length;
};

struct SystemVersion {
  long major, minor, patch;
};

inline constexpr UInt NSUTF8StringEncoding = 4;
inline constexpr UInt MTLResourceStorageModeShared = 0;
inline constexpr UInt MTLResourceStorageModeManaged = 16;
inline constexpr UInt MTLResourceStorageModePrivate = 32;
inline constexpr UInt MTLResourceUsageRead = 1;
inline constexpr UInt MTLResourceUsageWrite = 2;
inline constexpr UInt MTLCommandBufferStatusCompleted = 4;
inline constexpr UInt MTLCommandBufferStatusError = 5;
inline constexpr UInt MTLLanguageVersion3_0 = 196608;
inline constexpr UInt MTLLanguageVersion3_2 = 196610;
inline constexpr UInt MTLDataTypeUInt = 33;
inline constexpr UInt MTLPipelineOptionNone = 0;
inline constexpr long MTLGPUFamilyApple5 = 1005;
inline constexpr long MTLGPUFamilyApple7 = 1007;
inline constexpr long MTLGPUFamilyApple11 = 1011;
inline constexpr long MTLGPUFamilyMetal3 = 5001;

// Each entry is a receiver, Weft's name, the selector, and its type. Results of `alloc`, `init` and `new` are owned.
#define WEFT_METAL_MESSAGES(X)                                                                                \
  X(NSObject, alloc, "alloc", Id())                                                                           \
  X(NSObject, init, "init", Id())                                                                             \
  X(NSString, string_with, "stringWithCString:encoding:", Id(const char*, UInt))                              \
  X(NSString, utf8, "UTF8String", const char*())                                                              \
  X(NSArray, count, "count", UInt())                                                                          \
  X(NSArray, object_at, "objectAtIndex:", Id(UInt))                                                           \
  X(NSError, description, "localizedDescription", Id())                                                       \
  X(NSURL, file_url, "fileURLWithPath:", Id(Id))                                                              \
  X(NSProcessInfo, process_info, "processInfo", Id())                                                         \
  X(NSProcessInfo, system_is_at_least, "isOperatingSystemAtLeastVersion:", Bool(SystemVersion))               \
  X(MTLDevice, name, "name", Id())                                                                            \
  X(MTLDevice, supports_family, "supportsFamily:", Bool(long))                                                \
  X(MTLDevice, has_unified_memory, "hasUnifiedMemory", Bool())                                                \
  X(MTLDevice, working_set_size, "recommendedMaxWorkingSetSize", std::uint64_t())                             \
  X(MTLDevice, max_buffer_length, "maxBufferLength", UInt())                                                  \
  X(MTLDevice, max_group_size, "maxThreadsPerThreadgroup", Size())                                            \
  X(MTLDevice, max_group_memory, "maxThreadgroupMemoryLength", UInt())                                        \
  X(MTLDevice, new_buffer, "newBufferWithLength:options:", Id(UInt, UInt))                                    \
  X(MTLDevice, new_queue, "newCommandQueueWithMaxCommandBufferCount:", Id(UInt))                              \
  X(MTLDevice, new_library_from_source, "newLibraryWithSource:options:error:", Id(Id, Id, Id*))               \
  X(MTLDevice, new_library_from_file, "newLibraryWithURL:error:", Id(Id, Id*))                                \
  X(MTLDevice, new_pipeline,                                                                                  \
    "newComputePipelineStateWithDescriptor:options:reflection:error:", Id(Id, UInt, Id*, Id*))                \
  X(MTLBuffer, contents, "contents", void*())                                                                 \
  X(MTLBuffer, gpu_address, "gpuAddress", std::uint64_t())                                                    \
  X(MTLBuffer, did_modify, "didModifyRange:", void(Range))                                                    \
  X(MTLCompileOptions, set_fast_math, "setFastMathEnabled:", void(Bool))                                      \
  X(MTLCompileOptions, set_language_version, "setLanguageVersion:", void(UInt))                               \
  X(MTLLibrary, new_function, "newFunctionWithName:", Id(Id))                                                 \
  X(MTLLibrary, new_specialised_function, "newFunctionWithName:constantValues:error:", Id(Id, Id, Id*))       \
  X(MTLFunctionConstantValues, set_constant, "setConstantValue:type:atIndex:", void(const void*, UInt, UInt)) \
  X(MTLComputePipelineDescriptor, set_function, "setComputeFunction:", void(Id))                              \
  X(MTLComputePipelineDescriptor, set_max_threads, "setMaxTotalThreadsPerThreadgroup:", void(UInt))           \
  X(MTLComputePipelineState, max_threads, "maxTotalThreadsPerThreadgroup", UInt())                            \
  X(MTLComputePipelineState, execution_width, "threadExecutionWidth", UInt())                                 \
  X(MTLComputePipelineState, static_group_memory, "staticThreadgroupMemoryLength", UInt())                    \
  X(MTLCommandQueue, command_buffer, "commandBuffer", Id())                                                   \
  X(MTLCommandBuffer, compute_encoder, "computeCommandEncoder", Id())                                         \
  X(MTLCommandBuffer, blit_encoder, "blitCommandEncoder", Id())                                               \
  X(MTLCommandBuffer, commit, "commit", void())                                                               \
  X(MTLCommandBuffer, wait_until_completed, "waitUntilCompleted", void())                                     \
  X(MTLCommandBuffer, status, "status", UInt())                                                               \
  X(MTLCommandBuffer, error, "error", Id())                                                                   \
  X(MTLCommandBuffer, start_time, "GPUStartTime", double())                                                   \
  X(MTLCommandBuffer, end_time, "GPUEndTime", double())                                                       \
  X(MTLCommandEncoder, end_encoding, "endEncoding", void())                                                   \
  X(MTLComputeCommandEncoder, set_pipeline, "setComputePipelineState:", void(Id))                             \
  X(MTLComputeCommandEncoder, set_buffer, "setBuffer:offset:atIndex:", void(Id, UInt, UInt))                  \
  X(MTLComputeCommandEncoder, set_bytes, "setBytes:length:atIndex:", void(const void*, UInt, UInt))           \
  X(MTLComputeCommandEncoder, set_group_memory, "setThreadgroupMemoryLength:atIndex:", void(UInt, UInt))      \
  X(MTLComputeCommandEncoder, use_resources, "useResources:count:usage:", void(const Id*, UInt, UInt))        \
  X(MTLComputeCommandEncoder, dispatch, "dispatchThreadgroups:threadsPerThreadgroup:", void(Size, Size))      \
  X(MTLBlitCommandEncoder, copy,                                                                              \
    "copyFromBuffer:sourceOffset:toBuffer:destinationOffset:size:", void(Id, UInt, Id, UInt, UInt))           \
  X(MTLBlitCommandEncoder, fill, "fillBuffer:range:value:", void(Id, Range, std::uint8_t))

template <class Signature> struct Message;

template <class Result, class... Parameters> struct Message<Result(Parameters...)> {
  Result operator()(Id receiver, Parameters... arguments) const { return send(receiver, selector, arguments...); }

  /// objc_msgSend must be called with the method's own prototype.
  Result (*send)(Id, Selector, Parameters...) = nullptr;
  Selector selector = nullptr;
};

struct Api {
  /// Loads Metal. Throws with the reason if it is absent.
  Api();

#define WEFT_DECLARE(receiver, member, selector, signature) Message<signature> member;
  WEFT_METAL_MESSAGES(WEFT_DECLARE)
#undef WEFT_DECLARE

  Id (*MTLCopyAllDevices)() = nullptr;
  Id (*objc_getClass)(const char*) = nullptr;
  Id (*objc_retain)(Id) = nullptr;
  void (*objc_release)(Id) = nullptr;
  void* (*objc_autoreleasePoolPush)() = nullptr;
  void (*objc_autoreleasePoolPop)(void*) = nullptr;

  /// True if WEFT_METAL_FRAMEWORK names a replacement for Apple's framework, so that the devices are not hardware.
  bool is_replaced = false;
};

/// Returns Metal's functions. The first call loads the frameworks.
const Api& api();

/// An owning reference to an Objective-C object. May be null.
class Owned {
 public:
  Owned() = default;
  explicit Owned(Id adopted) : object_(adopted) {}
  Owned(const Owned& other) : Owned(retain(other.object_)) {}
  Owned(Owned&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  Owned& operator=(Owned other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Owned() {
    if (object_ != nullptr) api().objc_release(object_);
  }

  static Owned retain(Id object) { return Owned(object != nullptr ? api().objc_retain(object) : nullptr); }
  static Owned instance_of(const char* class_name) {
    return Owned(api().init(api().alloc(api().objc_getClass(class_name))));
  }

  explicit operator bool() const { return object_ != nullptr; }
  Id get() const { return object_; }

 private:
  Id object_ = nullptr;
};

/// Releases the objects that are autoreleased during its scope. Any message to Metal may create some.
class AutoreleasePool {
 public:
  AutoreleasePool() = default;
  AutoreleasePool(const AutoreleasePool&) = delete;
  AutoreleasePool& operator=(const AutoreleasePool&) = delete;
  ~AutoreleasePool() { api().objc_autoreleasePoolPop(token_); }

 private:
  void* token_ = api().objc_autoreleasePoolPush();
};

/// Returns an autoreleased NSString. Throws if the text is not UTF-8.
Id to_ns_string(const std::string& text);
std::string from_ns_string(Id string);
/// Returns the description of an NSError, which may be null.
std::string explain(Id error);

}  // namespace weft::runtime::metal
