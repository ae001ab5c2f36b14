// The tagged encoding of kernel images. docs/reference/module-format.md describes the bytes.
//
// A structure lists its members once, for both directions, in rising order of their tags:
//
//   void fields(auto& visit) {
//     visit(1, "offset", offset);
//     visit(ignorable(2), "guards", guards);
//   }
//
// To add a member, give it a new tag. Its zero or empty value must mean what older images meant, because that value is
// not stored. Never reuse a tag.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace weft::image {

/// Bytes that are truncated, damaged, or from a later release.
class FormatError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Tag {
  constexpr Tag(std::uint32_t number, bool is_ignorable = false) : number(number), is_ignorable(is_ignorable) {}

  std::uint32_t number;
  bool is_ignorable;
};

/// Tags a field that an older reader may skip, because the kernel runs correctly without it. A reader refuses an image
/// that has any other field which it does not know.
constexpr Tag ignorable(std::uint32_t number) { return {number, true}; }

namespace archive {

template <class T>
concept Number = std::is_unsigned_v<T> || std::is_enum_v<T>;

void put_varint(std::string& bytes, std::uint64_t number);
/// Appends a payload behind its length.
void put_sized(std::string& bytes, std::string_view payload);

/// Removes a varint from the front of `bytes` and returns it. Throws `FormatError` if it is truncated.
std::uint64_t take_varint(std::string_view& bytes);
/// Removes a length and its payload from the front of `bytes`, and returns the payload. Throws `FormatError` if it is
/// truncated.
std::string_view take_sized(std::string_view& bytes);

/// Removes the fields up to the one with this tag from `record`, and returns its payload, which is empty if it is
/// absent. Throws `FormatError` if it passes a field that is not ignorable.
std::string_view take_field(std::string_view& record, std::uint64_t tag);

std::string write_number(std::uint64_t number);
std::uint64_t read_number(std::string_view payload, std::size_t max_bytes);

/// Returns the payload of a number, a string, a sequence or a structure.
template <class T> std::string write(const T& value) {
  std::string bytes;
  if constexpr (Number<T>) {
    bytes = write_number(static_cast<std::uint64_t>(value));
  } else if constexpr (std::is_same_v<T, std::string>) {
    bytes = value;
  } else if constexpr (requires { value.size(); }) {
    if constexpr (requires { value.fill({}); })
      if (value == T{}) return bytes;
    for (const auto& item : value) put_sized(bytes, write(item));
  } else {
    const auto put = [&](Tag tag, const char* /*name*/, const auto& member) {
      const std::string payload = write(member);
      if (payload.empty()) return;
      put_varint(bytes, std::uint64_t{tag.number} * 2 + (tag.is_ignorable ? 1 : 0));
      put_sized(bytes, payload);
    };
    const_cast<T&>(value).fields(put);
  }
  return bytes;
}

template <class T> void read(std::string_view payload, T& value) {
  if constexpr (Number<T>) {
    value = static_cast<T>(read_number(payload, sizeof value));
  } else if constexpr (std::is_same_v<T, std::string>) {
    value = payload;
  } else if constexpr (requires { value.emplace_back(); }) {
    value.clear();
    while (!payload.empty()) read(take_sized(payload), value.emplace_back());
  } else if constexpr (requires { value.size(); }) {
    for (auto& item : value) read(payload.empty() ? payload : take_sized(payload), item);
  } else {
    const auto take = [&](Tag tag, const char* /*name*/, auto& member) {
      read(take_field(payload, tag.number), member);
    };
    value.fields(take);
    take_field(payload, UINT64_MAX);
  }
}

}  // namespace archive

/// Encodes the code of a target that has more than text, such as a `CpuProgram`.
template <class Program> std::string encode_program(const Program& program) {
  std::string bytes;
  archive::put_sized(bytes, archive::write(program));
  return bytes;
}

/// Throws `FormatError` if the bytes are damaged, or if the program has an `is_consistent` that returns false.
template <class Program> Program decode_program(std::string_view code) {
  Program program;
  archive::read(archive::take_sized(code), program);
  if constexpr (requires { program.is_consistent(); })
    if (!program.is_consistent()) throw FormatError("the kernel image refers to bytes outside its code");
  return program;
}

}  // namespace weft::image
