// Splits a printf format, so that compiler and runtime agree on what each argument is.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace weft::image {

/// Literal text, and the conversion that follows it. All views point into the format.
struct FormatPiece {
  std::string_view literal;
  std::string_view flags;
  std::string_view width;                     ///< digits, "*" or nothing
  std::optional<std::string_view> precision;  ///< digits, "*" or nothing, if there is a dot
  std::string_view length;                    ///< "ll", "z", ...
  char conversion = 0;                        ///< as written, '%' included; 0 after the last literal
};

/// Splits a format into pieces. Returns nothing if it ends inside a conversion.
std::optional<std::vector<FormatPiece>> split_format(std::string_view format);

}  // namespace weft::image
