// Reads the argument block of a foreign kernel.
#pragma once

#include "runtime/backends/backend.hpp"
#include "runtime/core/message.hpp"

#include <cstring>

namespace weft::runtime {

struct ForeignRange {
  Address start;
  std::size_t bytes;
};

inline bool is_value(const image::Parameter& parameter) { return parameter.form == image::Parameter::Form::value; }

inline const std::byte* argument_of(const backend::Launch& launch, const image::Parameter& parameter) {
  return static_cast<const std::byte*>(launch.arguments) + parameter.offset;
}

inline ForeignRange range_of(const backend::Launch& launch, const image::Parameter& parameter) {
  ForeignRange range{};
  std::memcpy(&range, argument_of(launch, parameter), sizeof range);
  return range;
}

template <class... Parts> [[noreturn]] void refuse_foreign(const image::Kernel& kernel, const Parts&... why) {
  fail(errc::invalid_argument, "cannot load foreign kernel ", kernel.name, ": ", why...);
}

template <class... Parts>
[[noreturn]] void refuse_argument(const image::Kernel& kernel, std::size_t index, const Parts&... why) {
  fail(errc::invalid_argument, "cannot launch foreign kernel ", kernel.name, ": argument ", index + 1, " ", why...);
}

}  // namespace weft::runtime
