#include "runtime/backends/cuda/context.hpp"

#include "runtime/message.hpp"

namespace weft::runtime::cuda {
namespace {

errc code_of(Result result) {
  switch (result) {
    case Result::out_of_memory: return errc::out_of_memory;
    case Result::invalid_value:
    case Result::launch_out_of_resources: return errc::invalid_argument;
    case Result::ecc_uncorrectable:
    case Result::illegal_address:
    case Result::launch_timeout:
    case Result::context_is_destroyed:
    case Result::device_assert:
    case Result::hardware_stack_error:
    case Result::illegal_instruction:
    case Result::misaligned_address:
    case Result::invalid_address_space:
    case Result::invalid_pc:
    case Result::launch_failed: return errc::device_lost;
    default: return errc::unsupported;
  }
}

}  // namespace

void Context::open() {
  const std::lock_guard lock(opening_);
  if (handle_ != nullptr) return;
  ContextHandle retained = nullptr;
  check(driver_.retain_primary_context(&retained, device_), "create a context");
  handle_ = retained;
}

void Context::raise(Result result, std::string_view action, std::string_view detail) const {
  const errc code = code_of(result);
  // A fault comes from some earlier kernel, and not from the call that meets it.
  if (code == errc::device_lost)
    owner_.lose(concat(name_, " is lost until the process ends: ", driver_.explain(result)));
  fail(code, "cannot ", action, " on ", name_, ": ", driver_.explain(result), detail);
}

}  // namespace weft::runtime::cuda
