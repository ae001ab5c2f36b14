// Carries a host task across the boundary to the runtime.
#pragma once

#include <weft/contract/abi.hpp>

#include <exception>
#include <utility>

namespace weft::detail {

template <class Function> void run_host_task(void* function, abi::host_task_failure* failure) noexcept {
  try {
    (*static_cast<Function*>(function))();
  } catch (const std::exception& problem) {
    abi::fail_host_task(failure, problem.what());
  } catch (...) {
    abi::fail_host_task(failure, "it threw an exception that is not a std::exception");
  }
}

template <class Function> abi::host_task host_task_of(Function function) {
  return {new Function(std::move(function)), run_host_task<Function>,
          [](void* owned) noexcept { delete static_cast<Function*>(owned); }};
}

}  // namespace weft::detail
