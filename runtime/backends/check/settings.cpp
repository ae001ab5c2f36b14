#include "runtime/backends/check/settings.hpp"

#include "runtime/core/message.hpp"

#include <algorithm>
#include <bit>
#include <charconv>

namespace weft::runtime::check {
namespace {

bool read_number(std::string_view text, std::uint32_t& number) {
  const auto [stop, problem] = std::from_chars(text.data(), text.data() + text.size(), number);
  return problem == std::errc() && stop == text.data() + text.size();
}

bool apply(std::string_view setting, Settings& settings) {
  constexpr std::string_view orders[] = {"order=forward", "order=reverse", "order=random"};
  const std::string_view value = setting.substr(setting.find('=') + 1);
  if (setting.starts_with("seed=")) return read_number(value, settings.seed);
  if (std::uint32_t& size = settings.subgroup_size; setting.starts_with("subgroup=")) {
    settings.names_subgroup_size = true;
    return read_number(value, size) && std::has_single_bit(size) && size <= 64;
  }
  const auto* const order = std::ranges::find(orders, setting);
  settings.order = static_cast<Settings::Order>(order - orders);
  return order != std::end(orders);
}

}  // namespace

Settings parse_settings(std::string_view text) {
  Settings settings;
  for (std::size_t start = 0; start <= text.size();) {
    const std::string_view setting = text.substr(start, text.find(',', start) - start);
    if (!apply(setting, settings))
      fail(errc::invalid_argument, "the check device has no setting '", setting,
           "'. Between commas it takes subgroup=N (a power of two up to 64), order=forward, order=reverse, "
           "order=random and seed=N");
    start += setting.size() + 1;
  }
  return settings;
}

}  // namespace weft::runtime::check
