// Compares the runtime's own declarations of HIP with AMD's headers.
#include "runtime/backends/rocm/driver.hpp"

#include "tests/runtime/official_types.hpp"

#include <gtest/gtest.h>

#if __has_include(<hip/hip_runtime_api.h>)

#include <hip/hip_runtime_api.h>

#include <string_view>
#include <type_traits>

namespace weft::runtime {

template <> struct Official<rocm::Result> : std::type_identity<hipError_t> {};
template <> struct Official<rocm::DevicePointer> : std::type_identity<hipDeviceptr_t> {};
template <> struct Official<rocm::FunctionAttribute> : std::type_identity<hipFunction_attribute> {};
template <> struct Official<rocm::Properties> : std::type_identity<hipDeviceProp_t> {};
template <> struct Official<rocm::ModuleHandle> : std::type_identity<hipModule_t> {};
template <> struct Official<rocm::FunctionHandle> : std::type_identity<hipFunction_t> {};
template <> struct Official<rocm::StreamHandle> : std::type_identity<hipStream_t> {};
template <> struct Official<rocm::EventHandle> : std::type_identity<hipEvent_t> {};
template <> struct Official<rocm::GraphHandle> : std::type_identity<hipGraph_t> {};
template <> struct Official<rocm::GraphExecHandle> : std::type_identity<hipGraphExec_t> {};
template <> struct Official<rocm::PointerAttribute> : std::type_identity<hipPointer_attribute> {};
template <> struct Official<rocm::RangeAttribute> : std::type_identity<hipMemRangeAttribute> {};
template <> struct Official<rocm::Advice> : std::type_identity<hipMemoryAdvise> {};
template <> struct Official<rocm::Coherency> : std::type_identity<hipMemRangeCoherencyMode> {};
template <> struct Official<rocm::CaptureMode> : std::type_identity<hipStreamCaptureMode> {};
template <> struct Official<rocm::CopyKind> : std::type_identity<hipMemcpyKind> {};
// Its flags have the type of `DevicePointer`, and are none.
template <>
struct Official<rocm::Result(rocm::GraphExecHandle*, rocm::GraphHandle, unsigned long long)>
    : std::type_identity<hipError_t(hipGraphExec_t*, hipGraph_t, unsigned long long)> {};

}  // namespace weft::runtime

namespace weft::runtime::rocm {
namespace {

/// Some names are overloaded, so the question is whether one of them has this type.
#define WEFT_HAS_TYPE(symbol, ...)                                                                \
  []<class Function>(std::type_identity<Function>) {                                              \
    return requires { static_cast<Function>(&symbol); }; /* NOLINT(bugprone-macro-parentheses) */ \
  }(std::type_identity<__VA_ARGS__>())
#define WEFT_EXPECT_PROTOTYPE(member, symbol, ...) \
  expect_prototype(#symbol, WEFT_HAS_TYPE(symbol, OfficialType<decltype(Driver::member)>));

void expect_prototype(std::string_view symbol, bool same) {
  // Before HIP 7 its source is not const.
  if (symbol == "hipMemcpyHtoDAsync")
    same |= WEFT_HAS_TYPE(hipMemcpyHtoDAsync, hipError_t (*)(hipDeviceptr_t, void*, std::size_t, hipStream_t));
  EXPECT_TRUE(same) << symbol;
}

TEST(HipHeader, HasTheSamePrototypes) {
  static_assert(sizeof(DevicePointer) == sizeof(hipDeviceptr_t));
  WEFT_HIP_5_FUNCTIONS(WEFT_EXPECT_PROTOTYPE)
}

// A header may rename a function by macro, and the plain name in the library is then an older one.
TEST(HipHeader, RenamesNoSymbol) {
#define WEFT_EXPANDED(symbol) #symbol
#define WEFT_EXPECT_SYMBOL(member, symbol, ...) EXPECT_STREQ(#symbol, WEFT_EXPANDED(symbol));
  WEFT_HIP_FUNCTIONS(WEFT_EXPECT_SYMBOL)
}

TEST(HipHeader, HasTheSameValues) {
  expect_value(Result::success, hipSuccess);
  expect_value(Result::invalid_value, hipErrorInvalidValue);
  expect_value(Result::out_of_memory, hipErrorOutOfMemory);
  expect_value(Result::deinitialized, hipErrorDeinitialized);
  expect_value(Result::invalid_configuration, hipErrorInvalidConfiguration);
  expect_value(Result::no_device, hipErrorNoDevice);
  expect_value(Result::invalid_device, hipErrorInvalidDevice);
  expect_value(Result::ecc_uncorrectable, hipErrorECCNotCorrectable);
  expect_value(Result::not_supported, hipErrorNotSupported);
  expect_value(Driver::wait_for_at_least, hipStreamWaitValueGte);
  expect_value(Result::not_ready, hipErrorNotReady);
  expect_value(Result::illegal_address, hipErrorIllegalAddress);
  expect_value(Result::launch_out_of_resources, hipErrorLaunchOutOfResources);
  expect_value(Result::launch_timeout, hipErrorLaunchTimeOut);
  expect_value(Result::device_assert, hipErrorAssert);
  expect_value(Result::launch_failed, hipErrorLaunchFailure);
  expect_value(FunctionAttribute::max_threads_per_block, HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  expect_value(Result::not_found, hipErrorNotFound);
  expect_value(Result::already_locked, hipErrorHostMemoryAlreadyRegistered);
  expect_value(FunctionAttribute::shared_size_bytes, HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
  expect_value(FunctionAttribute::local_size_bytes, HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
  expect_value(FunctionAttribute::registers, HIP_FUNC_ATTRIBUTE_NUM_REGS);
  expect_value(PointerAttribute::device_ordinal, HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL);
  expect_value(RangeAttribute::coherency, hipMemRangeAttributeCoherencyMode);
  expect_value(Coherency::fine_grained, hipMemRangeCoherencyModeFineGrain);
  expect_value(Coherency::coarse_grained, hipMemRangeCoherencyModeCoarseGrain);
  expect_value(CaptureMode::relaxed, hipStreamCaptureModeRelaxed);
  expect_value(CopyKind::upload, hipMemcpyHostToDevice);
  expect_value(CopyKind::download, hipMemcpyDeviceToHost);
  expect_value(CopyKind::copy, hipMemcpyDeviceToDevice);
  expect_value(Advice::coarse_grained, hipMemAdviseSetCoarseGrain);
  expect_value(Driver::managed_for_all_streams, hipMemAttachGlobal);
  expect_value(Driver::pinned_coarse_grained, hipHostMallocNonCoherent);
  expect_value(Driver::locked_for_all_devices, hipHostRegisterPortable);
  expect_value(Driver::stream_non_blocking, hipStreamNonBlocking);
  expect_value(Driver::event_default, hipEventDefault);
  expect_value(Driver::pinned_default, hipHostMallocDefault);
}

TEST(HipHeader, HasTheSameDeviceProperties) {
#if HIP_VERSION_MAJOR >= 6
  WEFT_HIP_6_FUNCTIONS(WEFT_EXPECT_PROTOTYPE)
  EXPECT_EQ(sizeof(Properties), sizeof(hipDeviceProp_t));
  EXPECT_EQ(alignof(Properties), alignof(hipDeviceProp_t));
#define WEFT_EXPECT_FIELD(ours, official)                                     \
  EXPECT_EQ(offsetof(Properties, ours), offsetof(hipDeviceProp_t, official)); \
  EXPECT_TRUE((std::is_same_v<decltype(Properties::ours), decltype(hipDeviceProp_t::official)>))
  WEFT_EXPECT_FIELD(name, name);
  WEFT_EXPECT_FIELD(memory_bytes, totalGlobalMem);
  WEFT_EXPECT_FIELD(shared_bytes_per_block, sharedMemPerBlock);
  WEFT_EXPECT_FIELD(max_threads_per_block, maxThreadsPerBlock);
  WEFT_EXPECT_FIELD(max_block_size, maxThreadsDim);
  WEFT_EXPECT_FIELD(multiprocessor_count, multiProcessorCount);
  WEFT_EXPECT_FIELD(target_id, gcnArchName);
#else
  GTEST_SKIP() << "the structure came with HIP 6, and these headers are older; set ROCM_PATH to compare with it";
#endif
}

}  // namespace
}  // namespace weft::runtime::rocm

#else

TEST(HipHeader, IsInstalled) { GTEST_SKIP() << "HIP's headers were not found; set ROCM_PATH to compare with them"; }

#endif
