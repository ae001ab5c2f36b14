// A GPU's primary context, which Weft shares with the CUDA runtime and its libraries.
#pragma once

#include "runtime/backend.hpp"
#include "runtime/backends/cuda/driver.hpp"

#include <string_view>

namespace weft::runtime::cuda {

class Context {
 public:
  /// `owner` is told of faults, and `name` is for messages.
  Context(const Driver& driver, DeviceHandle device, backend::Device& owner, std::string name)
      : driver_(driver), device_(device), owner_(owner), name_(std::move(name)) {}

  const Driver& driver() const { return driver_; }

  /// Must precede any `call`. It takes time and memory, so listing devices does without.
  void open();

  /// Calls a function of the driver with this context current. If the thread had another, it gets that back.
  template <class Function, class... Arguments>
  Result try_call(Function Driver::* function, Arguments... arguments) const noexcept {
    ContextHandle before = nullptr;
    if (const Result result = driver_.current_context(&before); result != Result::success) return result;
    if (before == handle_) return (driver_.*function)(arguments...);
    if (const Result result = driver_.set_current_context(handle_); result != Result::success) return result;
    const Result result = (driver_.*function)(arguments...);
    if (before != nullptr) driver_.set_current_context(before);
    return result;
  }

  /// As `try_call`, but throws. `action` completes "cannot ...".
  template <class Function, class... Arguments>
  void call(const char* action, Function Driver::* function, Arguments... arguments) const {
    check(try_call(function, arguments...), action);
  }

  void check(Result result, const char* action) const {
    if (result != Result::success) raise(result, action);
  }

  /// For a query: whether the work has finished.
  bool finished(Result result, const char* action) const {
    if (result == Result::not_ready) return false;
    check(result, action);
    return true;
  }

  [[noreturn, gnu::cold]] void raise(Result result, std::string_view action, std::string_view detail = {}) const;

 private:
  const Driver driver_;
  const DeviceHandle device_;
  backend::Device& owner_;
  const std::string name_;
  std::mutex opening_;
  ContextHandle handle_ = nullptr;
};

}  // namespace weft::runtime::cuda
