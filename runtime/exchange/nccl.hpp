// The part of NCCL that Weft uses, declared here so that building needs none of it. AMD's RCCL has the same interface.
//
// A test compares every prototype and value with nccl.h.
#pragma once

#include <cstddef>

namespace weft::runtime::nccl {

using Communicator = struct OpaqueCommunicator*;
using StreamHandle = struct OpaqueStream*;  // NOLINT(bugprone-forward-declaration-namespace): so have CUDA and HIP

enum class Result : unsigned { success = 0 };
enum class Type : unsigned { uint8 = 1, uint32 = 3, uint64 = 5, float32 = 7, float64 = 8 };
enum class Operator : unsigned { sum = 0, product = 1 };

/// Calls `X(member, symbol, result, parameters...)` for each function.
#define WEFT_NCCL_FUNCTIONS(X)                                                                                      \
  X(error_string, ncclGetErrorString, const char*, Result)                                                          \
  X(connect, ncclCommInitAll, Result, Communicator*, int, const int*)                                               \
  X(start_group, ncclGroupStart, Result)                                                                            \
  X(end_group, ncclGroupEnd, Result)                                                                                \
  X(all_reduce, ncclAllReduce, Result, const void*, void*, std::size_t, Type, Operator, Communicator, StreamHandle) \
  X(broadcast, ncclBroadcast, Result, const void*, void*, std::size_t, Type, int, Communicator, StreamHandle)       \
  X(all_gather, ncclAllGather, Result, const void*, void*, std::size_t, Type, Communicator, StreamHandle)

struct Library {
#define WEFT_DECLARE(member, symbol, Returned, ...) \
  Returned (*member)(__VA_ARGS__) = nullptr;  // NOLINT(bugprone-macro-parentheses)
  WEFT_NCCL_FUNCTIONS(WEFT_DECLARE)
#undef WEFT_DECLARE
};

}  // namespace weft::runtime::nccl
