#include "runtime/launch/printed_output.hpp"

#include "contract/print_format.hpp"
#include "contract/report.hpp"
#include "runtime/core/message.hpp"
#include "runtime/memory/address.hpp"

#include <bit>
#include <cstdio>

namespace weft::runtime {
namespace {

/// Reads a record's values in order. Reading past the end gives zeros and makes `intact` false.
class RecordReader {
 public:
  RecordReader(std::span<const std::uint32_t> words, const std::vector<std::string>& texts)
      : words_(words), texts_(texts) {}

  bool intact() const { return intact_; }

  std::uint64_t number() {
    const std::uint64_t low = word();
    return low | std::uint64_t{word()} << 32;
  }

  std::string text() {
    const std::uint32_t index = word();
    if (index < texts_.size()) return texts_[index];
    intact_ &= index == image::inline_text;
    const std::uint32_t bytes = word();
    const auto padded = take(divide_up(bytes, sizeof(std::uint32_t)));
    return padded.empty() ? std::string() : std::string(reinterpret_cast<const char*>(padded.data()), bytes);
  }

 private:
  std::span<const std::uint32_t> take(std::size_t count) {
    intact_ &= count <= words_.size();
    if (!intact_) return {};
    const auto taken = words_.first(count);
    words_ = words_.subspan(count);
    return taken;
  }

  std::uint32_t word() {
    const auto taken = take(1);
    return taken.empty() ? 0 : taken[0];
  }

  std::span<const std::uint32_t> words_;
  const std::vector<std::string>& texts_;
  bool intact_ = true;
};

template <class Value> std::string printed(const std::string& format, Value value) {
  const int size = std::snprintf(nullptr, 0, format.c_str(), value);
  if (size <= 0) return {};
  std::string text(static_cast<std::size_t>(size), '\0');
  std::snprintf(text.data(), text.size() + 1, format.c_str(), value);
  return text;
}

/// Returns a conversion specification up to its length modifier, with each `*` replaced by its value.
std::string prefix_of(const image::FormatPiece& piece, RecordReader& record) {
  std::string prefix = concat("%", piece.flags);
  prefix += piece.width == "*" ? concat(static_cast<int>(record.number())) : concat(piece.width);
  if (piece.precision == "*") {
    if (const int precision = static_cast<int>(record.number()); precision >= 0) prefix += concat(".", precision);
  } else if (piece.precision) {
    prefix += concat(".", *piece.precision);
  }
  return prefix;
}

std::string convert(const image::FormatPiece& piece, RecordReader& record) {
  if (piece.conversion == '\0') return "";
  if (piece.conversion == '%') return "%";
  const std::string prefix = prefix_of(piece, record);
  const std::string_view conversion(&piece.conversion, 1);
  const auto is_one_of = [&](std::string_view set) { return set.find(piece.conversion) != std::string_view::npos; };

  if (is_one_of("diouxXbB")) {
    if (piece.length.empty() || piece.length == "h" || piece.length == "hh")
      return printed(concat(prefix, piece.length, conversion), static_cast<unsigned>(record.number()));
    return printed(concat(prefix, "ll", conversion), static_cast<unsigned long long>(record.number()));
  }
  if (is_one_of("aAeEfFgG")) return printed(concat(prefix, conversion), std::bit_cast<double>(record.number()));
  if (conversion == "c") return printed(concat(prefix, conversion), static_cast<int>(record.number()));
  if (conversion == "p") return printed(concat(prefix, conversion), reinterpret_cast<void*>(record.number()));
  if (conversion == "s") return printed(concat(prefix, conversion), record.text().c_str());
  // Nothing else may reach snprintf: %n would write through a pointer.
  return concat(prefix, piece.length, conversion);
}

std::string format_record(RecordReader record) {
  const std::string format = record.text();
  const auto pieces = image::split_format(format);
  if (!pieces) return "";
  std::string text;
  for (const image::FormatPiece& piece : *pieces) text += concat(piece.literal, convert(piece, record));
  return record.intact() ? text : "";
}

}  // namespace

std::string format_output(std::span<const std::uint32_t> words, const TextsOfKernel& texts_of) {
  constexpr std::size_t heading_words = 2;  // The length and the kernel.
  std::string text;
  while (!words.empty() && words[0] > heading_words && words[0] <= words.size()) {
    const auto record = words.first(words[0]);
    if (const auto* const texts = texts_of(record[1])) text += format_record({record.subspan(heading_words), *texts});
    words = words.subspan(record.size());
  }
  return text;
}

}  // namespace weft::runtime
