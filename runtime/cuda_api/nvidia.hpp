// NVIDIA's driver, for the parts of the API that Weft's own has no counterpart of.
#pragma once

#include "runtime/backends/cuda/driver.hpp"
#include "runtime/cuda_api/context.hpp"

#include <weft/interop.hpp>

namespace weft::runtime::cuda_api {

inline const cuda::Driver& nvidia_driver() {
  static const cuda::Driver driver = cuda::Driver::open();
  return driver;
}

/// Calls `work(driver, stream)` with the card's context current, and throws if it returns an error.
template <class Work> void on_card(const queue& q, const Work& work) {
  cuda::Result result{};
  with_native(q, [&](const native_queue& native) {
    result = work(nvidia_driver(), static_cast<cuda::StreamHandle>(native.stream));
  });
  if (result != cuda::Result::success) throw error(cuda::Driver::code_of(result), nvidia_driver().explain(result));
}

/// For destructors. A release fails only on a lost device, where nothing is left to release.
template <class Work> void release_on_card(const queue& q, const Work& work) noexcept try {
  on_card(q, work);
} catch (...) {  // NOLINT(bugprone-empty-catch)
}

inline cuda::DeviceHandle card_of(Context& context) {
  native_queue native{};
  detail::check(detail::abi::native_of(detail::handle_of(context.default_stream().queue), &native));
  return static_cast<cuda::DeviceHandle>(reinterpret_cast<std::intptr_t>(native.device));
}

}  // namespace weft::runtime::cuda_api
