#include "options.hpp"

#include <charconv>
#include <stdexcept>
#include <string_view>

namespace tracer {
namespace {

constexpr std::uint32_t max_side = 8192;
constexpr std::uint32_t max_samples = 65536;

std::uint32_t parse_count(const std::string& text, const std::string& what, std::uint32_t most) {
  std::uint32_t count = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, count);
  if (error != std::errc{} || stop != end || count < 1 || count > most)
    throw std::invalid_argument(what + " must be a whole number from 1 to " + std::to_string(most) + ", not '" + text +
                                "'");
  return count;
}

}  // namespace

Options parse_options(std::span<char* const> arguments) {
  Options options;
  for (const std::string_view argument : arguments) {
    const std::string value(argument.substr(argument.find('=') + 1));
    if (argument.starts_with("--size=")) {
      const std::size_t times = value.find('x');
      if (times == std::string::npos) throw std::invalid_argument("--size must be like 800x450, not '" + value + "'");
      options.width = parse_count(value.substr(0, times), "the width in --size", max_side);
      options.height = parse_count(value.substr(times + 1), "the height in --size", max_side);
    } else if (argument.starts_with("--samples=")) {
      options.samples = parse_count(value, "--samples", max_samples);
    } else if (argument.starts_with("--output=")) {
      if (value.empty()) throw std::invalid_argument("--output needs a file name");
      options.output = value;
    } else if (argument == "--help" || argument == "-h") {
      options.help = true;
    } else {
      throw std::invalid_argument("unknown option '" + std::string(argument) +
                                  "'; the options are --size=WxH, --samples=N, --output=FILE and --help");
    }
  }
  return options;
}

}  // namespace tracer
