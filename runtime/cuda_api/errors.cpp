#include "runtime/cuda_api/errors.hpp"

#include <atomic>
#include <cstdio>
#include <string_view>
#include <utility>

namespace weft::runtime::cuda_api {
namespace {

constinit thread_local cudaError_t last_error = cudaSuccess;
constinit std::atomic<cudaError_t> lasting_failure = cudaSuccess;

cudaError_t code_of(const error& problem) {
  switch (problem.code()) {
    case errc::invalid_argument: return cudaErrorInvalidValue;
    case errc::out_of_memory: return cudaErrorMemoryAllocation;
    case errc::unsupported: return cudaErrorNotSupported;
    case errc::kernel_failed:
    case errc::device_lost: break;
  }
  const bool is_assert = std::string_view(problem.what()).find("assertion") != std::string_view::npos;
  return lasting_failure = is_assert ? cudaErrorAssert : cudaErrorLaunchFailure;
}

cudaError_t code_of_current_exception() try { throw; } catch (const Refusal& refusal) {
  return refusal.code;
} catch (const std::bad_alloc&) {
  return cudaErrorMemoryAllocation;
} catch (const std::exception& problem) {
  std::fprintf(stderr, "weft: %s\n", problem.what());
  const auto* const own = dynamic_cast<const error*>(&problem);
  return own != nullptr ? code_of(*own) : cudaErrorUnknown;
}

}  // namespace

cudaError_t note_current_exception() noexcept { return last_error = code_of_current_exception(); }

void throw_if_failed() { require(lasting_failure == cudaSuccess, lasting_failure); }

void forget_failure() { lasting_failure = last_error = cudaSuccess; }

}  // namespace weft::runtime::cuda_api

using namespace weft::runtime::cuda_api;

cudaError_t cudaPeekAtLastError() { return lasting_failure != cudaSuccess ? lasting_failure.load() : last_error; }

cudaError_t cudaGetLastError() {
  const cudaError_t found = cudaPeekAtLastError();
  last_error = cudaSuccess;
  return found;
}

const char* cudaGetErrorName(cudaError_t error) {
  switch (error) {
#define WEFT_CASE(name, value, description) \
  case name: return #name;
    WEFT_CUDA_ERRORS(WEFT_CASE)
#undef WEFT_CASE
  }
  return "unrecognized error code";
}

const char* cudaGetErrorString(cudaError_t error) {
  switch (error) {
#define WEFT_CASE(name, value, description) \
  case name: return description;
    WEFT_CUDA_ERRORS(WEFT_CASE)
#undef WEFT_CASE
  }
  return "unrecognized error code";
}
