// The one exception type that Weft throws.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace weft {

enum class errc : std::uint8_t { invalid_argument = 1, out_of_memory, unsupported, kernel_failed, device_lost };

class [[gnu::visibility("default")]] error : public std::runtime_error {
 public:
  using enum errc;

  error(errc code, const char* message) : std::runtime_error(message), code_(code) {}
  error(errc code, const std::string& message) : std::runtime_error(message), code_(code) {}

  errc code() const noexcept { return code_; }

 private:
  errc code_;
};

}  // namespace weft
