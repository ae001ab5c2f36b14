#include "runtime/launch/failure_detail.hpp"

#include "contract/formatted_detail.hpp"
#include "contract/print_format.hpp"
#include "runtime/launch/printed_output.hpp"
#include "runtime/os/float_environment.hpp"

#include <cstring>

namespace weft::runtime {

std::string format_detail(std::string_view format, std::span<const std::uint64_t> numbers, std::string_view text) {
  const std::vector<std::string> texts{std::string(format), std::string(text)};
  std::vector<std::uint32_t> record(3);  // Its length, its kernel, and the index of its format.
  for (const image::FormatPiece& piece : image::split_format(format).value_or(std::vector<image::FormatPiece>())) {
    if (piece.conversion == 's') {
      record.push_back(1);
    } else if (piece.conversion != '\0' && piece.conversion != '%' && !numbers.empty()) {
      record.insert(record.end(),
                    {static_cast<std::uint32_t>(numbers[0]), static_cast<std::uint32_t>(numbers[0] >> 32)});
      numbers = numbers.subspan(1);
    }
  }
  record[0] = record.size();
  const DefaultFloatEnvironment environment;
  std::string formatted = format_output(record, [&](std::uint32_t) { return &texts; });
  formatted.erase(formatted.find_last_not_of(" \n") + 1);
  return formatted;
}

std::string detail_of(const image::FailureRecord& record, const std::vector<std::string>& texts) {
  image::FormattedDetail detail{};
  static_assert(sizeof detail == sizeof record.detail);
  std::memcpy(&detail, record.detail, sizeof detail);
  if (detail.mark != image::FormattedDetail::expected_mark || detail.format >= texts.size())
    return {record.detail, strnlen(record.detail, sizeof record.detail)};
  std::vector<std::uint64_t> numbers;
  for (const auto& [low, high] : detail.numbers) numbers.push_back(std::uint64_t{high} << 32 | low);
  return format_detail(texts[detail.format], numbers, {detail.text, strnlen(detail.text, sizeof detail.text)});
}

}  // namespace weft::runtime
