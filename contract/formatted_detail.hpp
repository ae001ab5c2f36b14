// The form of a failure's detail that the host formats. Device code includes this too.
#pragma once

#include <cstdint>

namespace weft::image {

/// What `FailureRecord::detail` holds in place of a string when the message has values.
struct FormattedDetail {
  static constexpr std::uint32_t expected_mark = 0xffffff00;  ///< reads as an empty string
  static constexpr std::uint32_t max_numbers = 6;

  std::uint32_t mark;
  std::uint32_t format;                   ///< index of a printf format with no `*` and at most one `%s`
  std::uint32_t numbers[max_numbers][2];  ///< as in a printed record
  char text[160];                         ///< for the `%s`; NUL-terminated
};

}  // namespace weft::image
