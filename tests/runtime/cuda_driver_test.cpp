// Compares the runtime's own declarations of CUDA's driver API with NVIDIA's header.
#include "runtime/backends/cuda/driver.hpp"

#include "tests/runtime/official_types.hpp"

#include <gtest/gtest.h>

#if __has_include(<cuda.h>)

#include <cuda.h>

#include <string_view>
#include <type_traits>

namespace weft::runtime {

template <> struct Official<cuda::Result> : std::type_identity<CUresult> {};
template <> struct Official<cuda::DeviceAttribute> : std::type_identity<CUdevice_attribute> {};
template <> struct Official<cuda::FunctionAttribute> : std::type_identity<CUfunction_attribute> {};
template <> struct Official<cuda::JitOption> : std::type_identity<CUjit_option> {};
template <> struct Official<cuda::JitInput> : std::type_identity<CUjitInputType> {};
template <> struct Official<cuda::LinkHandle> : std::type_identity<CUlinkState> {};
template <> struct Official<cuda::TensorMap> : std::type_identity<CUtensorMap> {};
template <> struct Official<cuda::TensorElement> : std::type_identity<CUtensorMapDataType> {};
template <> struct Official<cuda::TensorInterleave> : std::type_identity<CUtensorMapInterleave> {};
template <> struct Official<cuda::TensorSwizzle> : std::type_identity<CUtensorMapSwizzle> {};
template <> struct Official<cuda::TensorPromotion> : std::type_identity<CUtensorMapL2promotion> {};
template <> struct Official<cuda::TensorFill> : std::type_identity<CUtensorMapFloatOOBfill> {};
template <> struct Official<cuda::ContextHandle> : std::type_identity<CUcontext> {};
template <> struct Official<cuda::ModuleHandle> : std::type_identity<CUmodule> {};
template <> struct Official<cuda::FunctionHandle> : std::type_identity<CUfunction> {};
template <> struct Official<cuda::StreamHandle> : std::type_identity<CUstream> {};
template <> struct Official<cuda::EventHandle> : std::type_identity<CUevent> {};
template <> struct Official<cuda::GraphHandle> : std::type_identity<CUgraph> {};
template <> struct Official<cuda::GraphExecHandle> : std::type_identity<CUgraphExec> {};
template <> struct Official<cuda::PointerAttribute> : std::type_identity<CUpointer_attribute> {};
template <> struct Official<cuda::MemoryAdvice> : std::type_identity<CUmem_advise> {};
template <> struct Official<cuda::MemoryLocation> : std::type_identity<CUmemLocation> {};
template <> struct Official<cuda::CaptureMode> : std::type_identity<CUstreamCaptureMode> {};
template <> struct Official<cuda::MemoryType> : std::type_identity<CUmemorytype> {};
template <> struct Official<cuda::PitchedCopy> : std::type_identity<CUDA_MEMCPY2D> {};
template <> struct Official<cuda::BoxCopy> : std::type_identity<CUDA_MEMCPY3D> {};
template <> struct Official<cuda::ArrayHandle> : std::type_identity<CUarray> {};
template <> struct Official<cuda::MipmappedArrayHandle> : std::type_identity<CUmipmappedArray> {};
template <> struct Official<cuda::ArrayDescription> : std::type_identity<CUDA_ARRAY3D_DESCRIPTOR> {};
template <> struct Official<cuda::ResourceDescription> : std::type_identity<CUDA_RESOURCE_DESC> {};
template <> struct Official<cuda::SamplerDescription> : std::type_identity<CUDA_TEXTURE_DESC> {};
template <> struct Official<cuda::ResourceViewDescription> : std::type_identity<CUDA_RESOURCE_VIEW_DESC> {};
template <> struct Official<cuda::ArrayFormat> : std::type_identity<CUarray_format> {};
template <> struct Official<cuda::ResourceType> : std::type_identity<CUresourcetype> {};
template <> struct Official<cuda::AddressMode> : std::type_identity<CUaddress_mode> {};
template <> struct Official<cuda::FilterMode> : std::type_identity<CUfilter_mode> {};

}  // namespace weft::runtime

namespace weft::runtime::cuda {
namespace {

TEST(CudaHeader, HasTheSamePrototypes) {
#define WEFT_EXPECT_PROTOTYPE(member, symbol, ...) \
  EXPECT_TRUE((std::is_same_v<OfficialType<decltype(Driver::member)>, decltype(&(symbol))>)) << #symbol;
  WEFT_CUDA_FUNCTIONS(WEFT_EXPECT_PROTOTYPE)
  WEFT_EXPECT_PROTOTYPE(encode_tensor_map, cuTensorMapEncodeTiled)
  WEFT_EXPECT_PROTOTYPE(encode_im2col_map, cuTensorMapEncodeIm2col)
  WEFT_EXPECT_PROTOTYPE(wait_for_value, cuStreamWaitValue32_v2)
#if CUDA_VERSION >= 12040
  WEFT_EXPECT_PROTOTYPE(prefetch, cuMemPrefetchAsync_v2)
  WEFT_EXPECT_PROTOTYPE(advise, cuMemAdvise_v2)
  WEFT_EXPECT_PROTOTYPE(parameter_info, cuFuncGetParamInfo)
#endif
}

TEST(CudaHeader, HasTheSamePitchedCopy) {
  EXPECT_EQ(sizeof(PitchedCopy), sizeof(CUDA_MEMCPY2D));
#define WEFT_EXPECT_FIELD(ours, official) EXPECT_EQ(offsetof(PitchedCopy, ours), offsetof(CUDA_MEMCPY2D, official))
  WEFT_EXPECT_FIELD(from.type, srcMemoryType);
  WEFT_EXPECT_FIELD(from.host, srcHost);
  WEFT_EXPECT_FIELD(from.device, srcDevice);
  WEFT_EXPECT_FIELD(from.pitch, srcPitch);
  WEFT_EXPECT_FIELD(to.type, dstMemoryType);
  WEFT_EXPECT_FIELD(to.pitch, dstPitch);
  WEFT_EXPECT_FIELD(row_bytes, WidthInBytes);
  WEFT_EXPECT_FIELD(rows, Height);
}

TEST(CudaHeader, HasTheSameTextureStructures) {
  EXPECT_EQ(sizeof(BoxCopy), sizeof(CUDA_MEMCPY3D));
  EXPECT_EQ(offsetof(BoxCopy, from.z), offsetof(CUDA_MEMCPY3D, srcZ));
  EXPECT_EQ(offsetof(BoxCopy, from.type), offsetof(CUDA_MEMCPY3D, srcMemoryType));
  EXPECT_EQ(offsetof(BoxCopy, from.device), offsetof(CUDA_MEMCPY3D, srcDevice));
  EXPECT_EQ(offsetof(BoxCopy, from.array), offsetof(CUDA_MEMCPY3D, srcArray));
  EXPECT_EQ(offsetof(BoxCopy, from.pitch), offsetof(CUDA_MEMCPY3D, srcPitch));
  EXPECT_EQ(offsetof(BoxCopy, from.height), offsetof(CUDA_MEMCPY3D, srcHeight));
  EXPECT_EQ(offsetof(BoxCopy, to.x_bytes), offsetof(CUDA_MEMCPY3D, dstXInBytes));
  EXPECT_EQ(offsetof(BoxCopy, row_bytes), offsetof(CUDA_MEMCPY3D, WidthInBytes));
  EXPECT_EQ(offsetof(BoxCopy, depth), offsetof(CUDA_MEMCPY3D, Depth));
  EXPECT_EQ(sizeof(ArrayDescription), sizeof(CUDA_ARRAY3D_DESCRIPTOR));
  EXPECT_EQ(offsetof(ArrayDescription, depth), offsetof(CUDA_ARRAY3D_DESCRIPTOR, Depth));
  EXPECT_EQ(offsetof(ArrayDescription, format), offsetof(CUDA_ARRAY3D_DESCRIPTOR, Format));
  EXPECT_EQ(offsetof(ArrayDescription, channels), offsetof(CUDA_ARRAY3D_DESCRIPTOR, NumChannels));
  EXPECT_EQ(offsetof(ArrayDescription, flags), offsetof(CUDA_ARRAY3D_DESCRIPTOR, Flags));
  EXPECT_EQ(sizeof(ResourceDescription), sizeof(CUDA_RESOURCE_DESC));
  EXPECT_EQ(offsetof(ResourceDescription, memory), offsetof(CUDA_RESOURCE_DESC, res));
  EXPECT_EQ(offsetof(ResourceDescription, width), offsetof(CUDA_RESOURCE_DESC, res.linear.sizeInBytes));
  EXPECT_EQ(offsetof(ResourceDescription, pitch), offsetof(CUDA_RESOURCE_DESC, res.pitch2D.pitchInBytes));
  EXPECT_EQ(offsetof(ResourceDescription, flags), offsetof(CUDA_RESOURCE_DESC, flags));
  EXPECT_EQ(sizeof(SamplerDescription), sizeof(CUDA_TEXTURE_DESC));
  EXPECT_EQ(offsetof(SamplerDescription, filter), offsetof(CUDA_TEXTURE_DESC, filterMode));
  EXPECT_EQ(offsetof(SamplerDescription, flags), offsetof(CUDA_TEXTURE_DESC, flags));
  EXPECT_EQ(offsetof(SamplerDescription, level_filter), offsetof(CUDA_TEXTURE_DESC, mipmapFilterMode));
  EXPECT_EQ(offsetof(SamplerDescription, max_level), offsetof(CUDA_TEXTURE_DESC, maxMipmapLevelClamp));
  EXPECT_EQ(offsetof(SamplerDescription, border), offsetof(CUDA_TEXTURE_DESC, borderColor));
}

TEST(CudaHeader, HasTheSameTextureValues) {
  expect_value(MemoryType::array, CU_MEMORYTYPE_ARRAY);
  expect_value(ArrayFormat::uint8, CU_AD_FORMAT_UNSIGNED_INT8);
  expect_value(ArrayFormat::uint16, CU_AD_FORMAT_UNSIGNED_INT16);
  expect_value(ArrayFormat::uint32, CU_AD_FORMAT_UNSIGNED_INT32);
  expect_value(ArrayFormat::int8, CU_AD_FORMAT_SIGNED_INT8);
  expect_value(ArrayFormat::int16, CU_AD_FORMAT_SIGNED_INT16);
  expect_value(ArrayFormat::int32, CU_AD_FORMAT_SIGNED_INT32);
  expect_value(ArrayFormat::half, CU_AD_FORMAT_HALF);
  expect_value(ArrayFormat::single, CU_AD_FORMAT_FLOAT);
  expect_value(ResourceType::array, CU_RESOURCE_TYPE_ARRAY);
  expect_value(ResourceType::mipmapped_array, CU_RESOURCE_TYPE_MIPMAPPED_ARRAY);
  expect_value(ResourceType::linear, CU_RESOURCE_TYPE_LINEAR);
  expect_value(ResourceType::pitched, CU_RESOURCE_TYPE_PITCH2D);
  expect_value(AddressMode::wrap, CU_TR_ADDRESS_MODE_WRAP);
  expect_value(AddressMode::clamp, CU_TR_ADDRESS_MODE_CLAMP);
  expect_value(AddressMode::mirror, CU_TR_ADDRESS_MODE_MIRROR);
  expect_value(AddressMode::border, CU_TR_ADDRESS_MODE_BORDER);
  expect_value(FilterMode::point, CU_TR_FILTER_MODE_POINT);
  expect_value(FilterMode::linear, CU_TR_FILTER_MODE_LINEAR);
  expect_value(ArrayDescription::layered, CUDA_ARRAY3D_LAYERED);
  expect_value(ArrayDescription::surface, CUDA_ARRAY3D_SURFACE_LDST);
  expect_value(SamplerDescription::read_as_integer, CU_TRSF_READ_AS_INTEGER);
  expect_value(SamplerDescription::normalised_coordinates, CU_TRSF_NORMALIZED_COORDINATES);
  expect_value(SamplerDescription::srgb, CU_TRSF_SRGB);
  expect_value(SamplerDescription::exact_trilinear, CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION);
  expect_value(DeviceAttribute::max_texture_2d_width, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_WIDTH);
  expect_value(DeviceAttribute::max_texture_2d_height, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_HEIGHT);
  expect_value(DeviceAttribute::max_texture_3d_width, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_WIDTH);
  expect_value(DeviceAttribute::max_texture_3d_height, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_HEIGHT);
  expect_value(DeviceAttribute::max_texture_3d_depth, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_DEPTH);
  expect_value(DeviceAttribute::max_texture_layered_width, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_WIDTH);
  expect_value(DeviceAttribute::max_texture_layered_height, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_HEIGHT);
  expect_value(DeviceAttribute::max_texture_layers, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_LAYERS);
  expect_value(DeviceAttribute::max_texture_mipmapped_width, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_MIPMAPPED_WIDTH);
  expect_value(DeviceAttribute::max_texture_mipmapped_height, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_MIPMAPPED_HEIGHT);
}

// The header renames functions by macro, and the plain name in the library is then an older function.
TEST(CudaHeader, RenamesNoSymbol) {
  const auto expect_same = [](std::string_view ours, std::string_view official) {
    if (ours == "cuEventElapsedTime") return;  // Both versions take and give the same.
    EXPECT_EQ(ours, official);
  };
#define WEFT_EXPANDED(symbol) #symbol
#define WEFT_EXPECT_SYMBOL(member, symbol, ...) expect_same(#symbol, WEFT_EXPANDED(symbol));
  WEFT_CUDA_FUNCTIONS(WEFT_EXPECT_SYMBOL)
}

TEST(CudaHeader, HasTheSameValues) {
  expect_value(Result::success, CUDA_SUCCESS);
  expect_value(Result::invalid_value, CUDA_ERROR_INVALID_VALUE);
  expect_value(Result::out_of_memory, CUDA_ERROR_OUT_OF_MEMORY);
  expect_value(Result::no_device, CUDA_ERROR_NO_DEVICE);
  expect_value(Result::ecc_uncorrectable, CUDA_ERROR_ECC_UNCORRECTABLE);
  expect_value(Result::unsupported_ptx_version, CUDA_ERROR_UNSUPPORTED_PTX_VERSION);
  expect_value(Result::not_supported, CUDA_ERROR_NOT_SUPPORTED);
  expect_value(Driver::wait_for_at_least, CU_STREAM_WAIT_VALUE_GEQ);
  expect_value(Result::not_ready, CUDA_ERROR_NOT_READY);
  expect_value(Result::illegal_address, CUDA_ERROR_ILLEGAL_ADDRESS);
  expect_value(Result::launch_out_of_resources, CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES);
  expect_value(Result::launch_timeout, CUDA_ERROR_LAUNCH_TIMEOUT);
  expect_value(Result::context_is_destroyed, CUDA_ERROR_CONTEXT_IS_DESTROYED);
  expect_value(Result::device_assert, CUDA_ERROR_ASSERT);
  expect_value(Result::hardware_stack_error, CUDA_ERROR_HARDWARE_STACK_ERROR);
  expect_value(Result::illegal_instruction, CUDA_ERROR_ILLEGAL_INSTRUCTION);
  expect_value(Result::misaligned_address, CUDA_ERROR_MISALIGNED_ADDRESS);
  expect_value(Result::invalid_address_space, CUDA_ERROR_INVALID_ADDRESS_SPACE);
  expect_value(Result::invalid_pc, CUDA_ERROR_INVALID_PC);
  expect_value(Result::launch_failed, CUDA_ERROR_LAUNCH_FAILED);
  expect_value(DeviceAttribute::max_threads_per_block, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  expect_value(DeviceAttribute::max_block_dim_x, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X);
  expect_value(DeviceAttribute::max_block_dim_y, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y);
  expect_value(DeviceAttribute::max_block_dim_z, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z);
  expect_value(DeviceAttribute::max_grid_dim_x, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X);
  expect_value(DeviceAttribute::max_grid_dim_y, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y);
  expect_value(DeviceAttribute::max_grid_dim_z, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z);
  expect_value(DeviceAttribute::max_shared_memory_per_block, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK);
  expect_value(DeviceAttribute::warp_size, CU_DEVICE_ATTRIBUTE_WARP_SIZE);
  expect_value(DeviceAttribute::multiprocessor_count, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  expect_value(DeviceAttribute::compute_capability_major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
  expect_value(DeviceAttribute::compute_capability_minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  expect_value(DeviceAttribute::max_shared_memory_per_block_optin,
               CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
  expect_value(FunctionAttribute::max_threads_per_block, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  expect_value(FunctionAttribute::shared_size_bytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
  expect_value(FunctionAttribute::max_dynamic_shared_size_bytes, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
  expect_value(JitOption::error_log_buffer, CU_JIT_ERROR_LOG_BUFFER);
  expect_value(JitOption::error_log_buffer_size_bytes, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES);
  expect_value(TensorElement::uint8, CU_TENSOR_MAP_DATA_TYPE_UINT8);
  expect_value(TensorElement::uint16, CU_TENSOR_MAP_DATA_TYPE_UINT16);
  expect_value(TensorElement::uint32, CU_TENSOR_MAP_DATA_TYPE_UINT32);
  expect_value(TensorElement::uint64, CU_TENSOR_MAP_DATA_TYPE_UINT64);
  expect_value(TensorInterleave::none, CU_TENSOR_MAP_INTERLEAVE_NONE);
  expect_value(TensorSwizzle::none, CU_TENSOR_MAP_SWIZZLE_NONE);
  expect_value(TensorSwizzle::bytes_32, CU_TENSOR_MAP_SWIZZLE_32B);
  expect_value(TensorSwizzle::bytes_64, CU_TENSOR_MAP_SWIZZLE_64B);
  expect_value(TensorSwizzle::bytes_128, CU_TENSOR_MAP_SWIZZLE_128B);
  expect_value(TensorPromotion::bytes_256, CU_TENSOR_MAP_L2_PROMOTION_L2_256B);
  expect_value(TensorFill::zeros, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  expect_value(Result::not_found, CUDA_ERROR_NOT_FOUND);
  expect_value(Result::already_locked, CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED);
  expect_value(DeviceAttribute::concurrent_managed_access, CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS);
  expect_value(FunctionAttribute::local_size_bytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
  expect_value(FunctionAttribute::registers, CU_FUNC_ATTRIBUTE_NUM_REGS);
  expect_value(PointerAttribute::device_ordinal, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL);
  expect_value(CaptureMode::relaxed, CU_STREAM_CAPTURE_MODE_RELAXED);
  expect_value(MemoryType::host, CU_MEMORYTYPE_HOST);
  expect_value(MemoryType::device, CU_MEMORYTYPE_DEVICE);
  expect_value(Driver::locked_for_all_devices, CU_MEMHOSTREGISTER_PORTABLE);
  expect_value(PointerAttribute::is_managed, CU_POINTER_ATTRIBUTE_IS_MANAGED);
  expect_value(Driver::pinned_and_mapped, CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP);
  expect_value(Driver::managed_for_all_streams, CU_MEM_ATTACH_GLOBAL);
  expect_value(Driver::stream_non_blocking, CU_STREAM_NON_BLOCKING);
  expect_value(Driver::event_default, CU_EVENT_DEFAULT);
}

}  // namespace
}  // namespace weft::runtime::cuda

#else

TEST(CudaHeader, IsInstalled) { GTEST_SKIP() << "cuda.h was not found; set CUDA_HOME to compare with it"; }

#endif
