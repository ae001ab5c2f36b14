#include "runtime/backends/opencl/context.hpp"

#include "runtime/core/message.hpp"

namespace weft::runtime::opencl {

void Context::open() {
  const std::lock_guard lock(opening_);
  if (handle_) return;
  const cl_context_properties platform[] = {CL_CONTEXT_PLATFORM,
                                            reinterpret_cast<cl_context_properties>(properties_.platform), 0};
  cl_int result = CL_SUCCESS;
  handle_ = api_.own(api_.clCreateContext(platform, 1, &properties_.device, nullptr, nullptr, &result));
  check(result, "create a context");
}

Owned<cl_command_queue> Context::create_queue(cl_command_queue_properties flags, priority level) const {
  constexpr const char* action = "create a queue";
  if (level == priority::normal || !properties_.has_priorities)
    return create(action, &Api::clCreateCommandQueue, properties_.device, flags);
  const auto create_with_properties = reinterpret_cast<clCreateCommandQueueWithPropertiesKHR_fn>(
      api_.clGetExtensionFunctionAddressForPlatform(properties_.platform, "clCreateCommandQueueWithPropertiesKHR"));
  const cl_queue_properties_khr hint = level == priority::high ? CL_QUEUE_PRIORITY_HIGH_KHR : CL_QUEUE_PRIORITY_LOW_KHR;
  const cl_queue_properties_khr wanted[] = {CL_QUEUE_PROPERTIES, flags, CL_QUEUE_PRIORITY_KHR, hint, 0};
  cl_int result = CL_SUCCESS;
  Owned<cl_command_queue> queue = api_.own(create_with_properties(handle(), properties_.device, wanted, &result));
  check(result, action);
  return queue;
}

void Context::check_outcome(cl_int result) const {
  if (result == CL_SUCCESS) return;
  if (is_exhaustion(result)) raise(result, "finish a queue's work");
  // OpenCL has no error code for a fault, and each driver uses a different one.
  owner_.mark_lost(concat(name_, " is lost until the process ends: its driver reports ", explain(result),
                          " for work that it had accepted, as it does after a bad address or a timeout"));
}

void Context::suspect_fault(cl_int result, cl_command_queue queue) const {
  constexpr cl_int nvidia_illegal_address = -9999;
  if (result == CL_OUT_OF_RESOURCES || result == CL_INVALID_COMMAND_QUEUE || result == nvidia_illegal_address)
    check_outcome(api_.clFinish(queue));
}

void Context::raise(cl_int result, std::string_view action, std::string_view detail) const {
  fail(is_exhaustion(result) ? errc::out_of_memory : errc::unsupported, "cannot ", action, " on ", name_, ": ",
       explain(result), detail);
}

}  // namespace weft::runtime::opencl
