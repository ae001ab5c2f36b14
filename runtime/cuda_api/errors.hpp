// Turns Weft's exceptions into CUDA's error codes.
#pragma once

#include "runtime/os/in_runtime.hpp"

#include <weft/contract/cuda.hpp>

#include <type_traits>

namespace weft::runtime::cuda_api {

/// Thrown for a mistake that CUDA too would answer with this code, and with no message.
struct Refusal {
  cudaError_t code;
};

inline void require(bool condition, cudaError_t otherwise = cudaErrorInvalidValue) {
  if (!condition) throw Refusal{otherwise};
}

/// Returns the code of the exception that is being handled, and makes it the thread's last error. Many programs check
/// no code, so it also prints the message of an error that is Weft's own.
cudaError_t note_current_exception() noexcept;

/// Throws the failure of an earlier kernel, which CUDA repeats until the device is reset.
void throw_if_failed();
void forget_failure();

/// Runs the body of one of the API's functions, which may return a code that is no error, such as `cudaErrorNotReady`.
template <class Body> cudaError_t answer(const Body& body) noexcept try {
  const InRuntime in_runtime;
  throw_if_failed();
  if constexpr (std::is_void_v<decltype(body())>) {
    body();
    return cudaSuccess;
  } else {
    return body();
  }
} catch (...) {
  return note_current_exception();
}

}  // namespace weft::runtime::cuda_api
