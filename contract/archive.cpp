#include "contract/archive.hpp"

namespace weft::image::archive {
namespace {

[[noreturn]] void throw_truncated() { throw FormatError("the kernel image is truncated"); }

}  // namespace

void put_varint(std::string& bytes, std::uint64_t number) {
  for (; number >= 0x80; number >>= 7) bytes.push_back(static_cast<char>(number | 0x80));
  bytes.push_back(static_cast<char>(number));
}

void put_sized(std::string& bytes, std::string_view payload) {
  put_varint(bytes, payload.size());
  bytes += payload;
}

std::uint64_t take_varint(std::string_view& bytes) {
  std::uint64_t number = 0;
  for (unsigned shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
    const auto byte = static_cast<std::uint8_t>(bytes.front());
    bytes.remove_prefix(1);
    number |= std::uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return number;
  }
  throw_truncated();
}

std::string_view take_sized(std::string_view& bytes) {
  const std::uint64_t size = take_varint(bytes);
  if (size > bytes.size()) throw_truncated();
  const std::string_view payload = bytes.substr(0, size);
  bytes.remove_prefix(size);
  return payload;
}

std::string_view take_field(std::string_view& record, std::uint64_t tag) {
  while (!record.empty()) {
    std::string_view rest = record;
    const std::uint64_t key = take_varint(rest);
    if (key / 2 > tag) break;
    const std::string_view payload = take_sized(rest);
    record = rest;
    if (key / 2 == tag) return payload;
    if (key % 2 == 0) throw FormatError("the kernel image needs a feature that this Weft lacks; use a later runtime");
  }
  return {};
}

std::string write_number(std::uint64_t number) {
  std::string bytes;
  for (; number != 0; number >>= 8) bytes.push_back(static_cast<char>(number));
  return bytes;
}

std::uint64_t read_number(std::string_view payload, std::size_t max_bytes) {
  if (payload.size() > max_bytes) throw FormatError("the kernel image has a number that is too large");
  std::uint64_t number = 0;
  for (std::size_t i = 0; i < payload.size(); ++i)
    number |= std::uint64_t{static_cast<std::uint8_t>(payload[i])} << (8 * i);
  return number;
}

}  // namespace weft::image::archive
