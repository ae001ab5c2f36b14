#include "contract/print_format.hpp"

namespace weft::image {

std::optional<std::vector<FormatPiece>> split_format(std::string_view format) {
  const auto take = [&](std::size_t size) {
    const std::string_view taken = format.substr(0, size);
    format.remove_prefix(taken.size());
    return taken;
  };
  const auto take_any_of = [&](std::string_view set) { return take(format.find_first_not_of(set)); };
  const auto take_number = [&] { return format.starts_with('*') ? take(1) : take_any_of("0123456789"); };

  std::vector<FormatPiece> pieces;
  while (!format.empty()) {
    FormatPiece& piece = pieces.emplace_back();
    piece.literal = take(format.find('%'));
    if (take(1).empty()) break;
    piece.flags = take_any_of("-+ #0'");
    piece.width = take_number();
    if (format.starts_with('.')) {
      take(1);
      piece.precision = take_number();
    }
    piece.length = take_any_of("hljztL");
    if (format.empty()) return std::nullopt;
    piece.conversion = take(1)[0];
  }
  return pieces;
}

}  // namespace weft::image
