#include "runtime/backends/cuda/context.hpp"

namespace weft::runtime::cuda {

void Context::open() {
  const std::lock_guard lock(opening_);
  if (handle_ != nullptr) return;
  ContextHandle retained = nullptr;
  check(driver().retain_primary_context(&retained, device_), "create a context");
  handle_ = retained;
}

}  // namespace weft::runtime::cuda
