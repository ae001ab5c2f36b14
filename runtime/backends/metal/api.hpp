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

struct Origin {
  UInt x, y, z;
};

struct ResourceId {
  std::uint64_t bits;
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
inline constexpr UInt MTLStorageModePrivate = 2;
inline constexpr UInt MTLTextureType2D = 2;
inline constexpr UInt MTLTextureType2DArray = 3;
inline constexpr UInt MTLTextureType3D = 7;
inline constexpr UInt MTLTextureUsageShaderRead = 1;
inline constexpr UInt MTLSamplerMinMagFilterNearest = 0;
inline constexpr UInt MTLSamplerMinMagFilterLinear = 1;
inline constexpr UInt MTLSamplerMipFilterNearest = 1;
inline constexpr UInt MTLSamplerMipFilterLinear = 2;
inline constexpr UInt MTLSamplerAddressModeClampToEdge = 0;
inline constexpr UInt MTLSamplerAddressModeRepeat = 2;
inline constexpr UInt MTLSamplerAddressModeMirrorRepeat = 3;
inline constexpr UInt MTLSamplerAddressModeClampToZero = 4;
inline constexpr UInt MTLPixelFormatR8Unorm = 10;
inline constexpr UInt MTLPixelFormatRG8Unorm = 30;
inline constexpr UInt MTLPixelFormatRGBA8Unorm = 70;
inline constexpr UInt MTLPixelFormatR16Unorm = 20;
inline constexpr UInt MTLPixelFormatRG16Unorm = 60;
inline constexpr UInt MTLPixelFormatRGBA16Unorm = 110;
inline constexpr UInt MTLPixelFormatR8Snorm = 12;
inline constexpr UInt MTLPixelFormatRG8Snorm = 32;
inline constexpr UInt MTLPixelFormatRGBA8Snorm = 72;
inline constexpr UInt MTLPixelFormatR16Snorm = 22;
inline constexpr UInt MTLPixelFormatRG16Snorm = 62;
inline constexpr UInt MTLPixelFormatRGBA16Snorm = 112;
inline constexpr UInt MTLPixelFormatR8Uint = 13;
inline constexpr UInt MTLPixelFormatRG8Uint = 33;
inline constexpr UInt MTLPixelFormatRGBA8Uint = 73;
inline constexpr UInt MTLPixelFormatR16Uint = 23;
inline constexpr UInt MTLPixelFormatRG16Uint = 63;
inline constexpr UInt MTLPixelFormatRGBA16Uint = 113;
inline constexpr UInt MTLPixelFormatR32Uint = 53;
inline constexpr UInt MTLPixelFormatRG32Uint = 103;
inline constexpr UInt MTLPixelFormatRGBA32Uint = 123;
inline constexpr UInt MTLPixelFormatR8Sint = 14;
inline constexpr UInt MTLPixelFormatRG8Sint = 34;
inline constexpr UInt MTLPixelFormatRGBA8Sint = 74;
inline constexpr UInt MTLPixelFormatR16Sint = 24;
inline constexpr UInt MTLPixelFormatRG16Sint = 64;
inline constexpr UInt MTLPixelFormatRGBA16Sint = 114;
inline constexpr UInt MTLPixelFormatR32Sint = 54;
inline constexpr UInt MTLPixelFormatRG32Sint = 104;
inline constexpr UInt MTLPixelFormatRGBA32Sint = 124;
inline constexpr UInt MTLPixelFormatR16Float = 25;
inline constexpr UInt MTLPixelFormatRG16Float = 65;
inline constexpr UInt MTLPixelFormatRGBA16Float = 115;
inline constexpr UInt MTLPixelFormatR32Float = 55;
inline constexpr UInt MTLPixelFormatRG32Float = 105;
inline constexpr UInt MTLPixelFormatRGBA32Float = 125;
inline constexpr UInt MTLPixelFormatRGBA8Unorm_sRGB = 71;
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
  X(MTLDevice, filters_floats, "supports32BitFloatFiltering", Bool())                                         \
  X(MTLDevice, new_texture, "newTextureWithDescriptor:", Id(Id))                                              \
  X(MTLDevice, new_sampler, "newSamplerStateWithDescriptor:", Id(Id))                                         \
  X(MTLTextureDescriptor, set_texture_type, "setTextureType:", void(UInt))                                    \
  X(MTLTextureDescriptor, set_pixel_format, "setPixelFormat:", void(UInt))                                    \
  X(MTLTextureDescriptor, set_width, "setWidth:", void(UInt))                                                 \
  X(MTLTextureDescriptor, set_height, "setHeight:", void(UInt))                                               \
  X(MTLTextureDescriptor, set_depth, "setDepth:", void(UInt))                                                 \
  X(MTLTextureDescriptor, set_layers, "setArrayLength:", void(UInt))                                          \
  X(MTLTextureDescriptor, set_levels, "setMipmapLevelCount:", void(UInt))                                     \
  X(MTLTextureDescriptor, set_storage_mode, "setStorageMode:", void(UInt))                                    \
  X(MTLTextureDescriptor, set_usage, "setUsage:", void(UInt))                                                 \
  X(MTLTexture, new_texture_view,                                                                             \
    "newTextureViewWithPixelFormat:textureType:levels:slices:", Id(UInt, UInt, Range, Range))                 \
  X(MTLTexture, texture_id, "gpuResourceID", ResourceId())                                                    \
  X(MTLSamplerDescriptor, set_min_filter, "setMinFilter:", void(UInt))                                        \
  X(MTLSamplerDescriptor, set_mag_filter, "setMagFilter:", void(UInt))                                        \
  X(MTLSamplerDescriptor, set_mip_filter, "setMipFilter:", void(UInt))                                        \
  X(MTLSamplerDescriptor, set_x_edge, "setSAddressMode:", void(UInt))                                         \
  X(MTLSamplerDescriptor, set_y_edge, "setTAddressMode:", void(UInt))                                         \
  X(MTLSamplerDescriptor, set_z_edge, "setRAddressMode:", void(UInt))                                         \
  X(MTLSamplerDescriptor, set_for_argument_buffers, "setSupportArgumentBuffers:", void(Bool))                 \
  X(MTLSamplerState, sampler_id, "gpuResourceID", ResourceId())                                               \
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
  X(MTLBlitCommandEncoder, copy_to_texture,                                                                   \
    "copyFromBuffer:sourceOffset:sourceBytesPerRow:sourceBytesPerImage:sourceSize:"                           \
    "toTexture:destinationSlice:destinationLevel:destinationOrigin:",                                         \
    void(Id, UInt, UInt, UInt, Size, Id, UInt, UInt, Origin))                                                 \
  X(MTLBlitCommandEncoder, copy_from_texture,                                                                 \
    "copyFromTexture:sourceSlice:sourceLevel:sourceOrigin:sourceSize:"                                        \
    "toBuffer:destinationOffset:destinationBytesPerRow:destinationBytesPerImage:",                            \
    void(Id, UInt, UInt, Origin, Size, Id, UInt, UInt, UInt))                                                 \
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
