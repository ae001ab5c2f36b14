// Compares the runtime's own declarations of NCCL with NVIDIA's header.
#include "runtime/exchange/nccl.hpp"

#include "tests/runtime/official_types.hpp"

#include <gtest/gtest.h>

#if __has_include(<nccl.h>) && __has_include(<cuda_runtime.h>)

#include <nccl.h>

namespace weft::runtime {

template <> struct Official<nccl::Result> : std::type_identity<ncclResult_t> {};
template <> struct Official<nccl::Type> : std::type_identity<ncclDataType_t> {};
template <> struct Official<nccl::Operator> : std::type_identity<ncclRedOp_t> {};
template <> struct Official<nccl::Communicator> : std::type_identity<ncclComm_t> {};
template <> struct Official<nccl::StreamHandle> : std::type_identity<cudaStream_t> {};

}  // namespace weft::runtime

namespace weft::runtime::nccl {
namespace {

TEST(NcclHeader, HasTheSamePrototypesAndValues) {
#define WEFT_EXPECT_PROTOTYPE(member, symbol, ...) \
  EXPECT_TRUE((std::is_same_v<OfficialType<decltype(Library::member)>, decltype(&(symbol))>)) << #symbol;
  WEFT_NCCL_FUNCTIONS(WEFT_EXPECT_PROTOTYPE)
  expect_value(Result::success, ncclSuccess);
  expect_value(Type::uint8, ncclUint8);
  expect_value(Type::uint32, ncclUint32);
  expect_value(Type::uint64, ncclUint64);
  expect_value(Type::float32, ncclFloat32);
  expect_value(Type::float64, ncclFloat64);
  expect_value(Operator::sum, ncclSum);
  expect_value(Operator::product, ncclProd);
}

}  // namespace
}  // namespace weft::runtime::nccl

#else

TEST(NcclHeader, IsInstalled) { GTEST_SKIP() << "nccl.h was not found among CUDA's headers"; }

#endif
