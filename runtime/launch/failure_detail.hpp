// Formats the part of a failure's message that is known only at run time.
#pragma once

#include "contract/report.hpp"

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace weft::runtime {

/// Formats as printf does. `text` is for the `%s`, and each other conversion takes the next number.
std::string format_detail(std::string_view format, std::span<const std::uint64_t> numbers, std::string_view text);

/// Returns the record's detail, which may be empty. `texts` are those of the variant that failed.
std::string detail_of(const image::FailureRecord& record, const std::vector<std::string>& texts);

}  // namespace weft::runtime
