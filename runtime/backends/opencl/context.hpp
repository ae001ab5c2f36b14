// One device's OpenCL context, and what its errors mean.
#pragma once

#include "runtime/backends/opencl/properties.hpp"

#include <string_view>

namespace weft::runtime::opencl {

class Context {
 public:
  /// `api` and `properties` must outlive the context. `owner` is marked as lost after a fault. `name` is for error
  /// messages.
  Context(const Api& api, const Properties& properties, backend::Device& owner, std::string name)
      : api_(api), properties_(properties), owner_(owner), name_(std::move(name)) {}

  const Api& api() const { return api_; }
  const Properties& properties() const { return properties_; }
  const std::string& name() const { return name_; }

  /// Creates the context, and must precede `handle`. It costs time and memory, so listing devices does not do it.
  void open();
  cl_context handle() const { return handle_.get(); }

  /// Calls a function that creates an object in this context, and throws if it fails. `action` follows "cannot" in the
  /// message.
  template <class Function, class... Arguments>
  auto create(const char* action, Function Api::* function, Arguments... arguments) const {
    cl_int result = CL_SUCCESS;
    auto object = api_.own((api_.*function)(handle(), arguments..., &result));
    check(result, action);
    return object;
  }

  Owned<cl_command_queue> create_queue(cl_command_queue_properties flags = 0, priority level = priority::normal) const;

  void check(cl_int result, const char* action) const {
    if (result != CL_SUCCESS) raise(result, action);
  }

  /// Checks the outcome of commands that the driver had accepted. Any failure but lack of memory marks the device as
  /// lost.
  void check_outcome(cl_int result) const;

  /// Called when `queue` has rejected a command. Throws if the cause is a fault in earlier work.
  void suspect_fault(cl_int result, cl_command_queue queue) const;

  [[noreturn, gnu::cold]] void raise(cl_int result, std::string_view action, std::string_view detail = {}) const;

 private:
  const Api& api_;
  const Properties& properties_;
  backend::Device& owner_;
  const std::string name_;
  std::mutex opening_;
  Owned<cl_context> handle_;
};

inline bool is_exhaustion(cl_int result) {
  return result == CL_MEM_OBJECT_ALLOCATION_FAILURE || result == CL_OUT_OF_HOST_MEMORY;
}

}  // namespace weft::runtime::opencl
