// The one exception type that Weft throws.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace weft {

/// The kind of an error: a wrong argument, exhausted memory, something that the device or build does not support, a
/// failure inside a kernel, or a device that can no longer be used.
enum class errc : std::uint8_t { invalid_argument = 1, out_of_memory, unsupported, kernel_failed, device_lost };

/// The exception that Weft throws. `what()` describes the problem, and `code()` gives its kind.
class [[gnu::visibility("default")]] error : public std::runtime_error {
 public:
  using enum errc;

  /// Creates an error with a code and a message.
  error(errc code, const char* message) : std::runtime_error(message), code_(code) {}
  error(errc code, const std::string& message) : std::runtime_error(message), code_(code) {}

  /// Returns the kind of the error.
  errc code() const noexcept { return code_; }

 private:
  errc code_;
};

}  // namespace weft
