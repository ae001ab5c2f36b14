// The byte encoding of images: little-endian integers, and sequences after their 32-bit length.
//
// A structure lists its members once, in a `fields` overload, for both directions.
#pragma once

#include "image/kernel.hpp"

#include <array>
#include <bit>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace weft::image {

static_assert(std::endian::native == std::endian::little);

class Writer {
 public:
  template <class... T> void operator()(const T&... values) { (write(values), ...); }

  std::string take() { return std::move(bytes_); }

 private:
  template <class T> void write(const T& value) {
    if constexpr (std::is_scalar_v<T>) {
      bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else {
      fields(*this, const_cast<T&>(value));
    }
  }
  void write(const std::string& text) {
    write(static_cast<std::uint32_t>(text.size()));
    bytes_ += text;
  }
  template <class T, std::size_t N> void write(const std::array<T, N>& items) {
    for (const T& item : items) write(item);
  }
  template <class T> void write(const std::vector<T>& items) {
    write(static_cast<std::uint32_t>(items.size()));
    for (const T& item : items) write(item);
  }

  std::string bytes_;
};

class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  template <class... T> void operator()(T&... values) { (read(values), ...); }

  bool at_end() const { return rest_.empty(); }

 private:
  std::string_view take(std::size_t size) {
    if (size > rest_.size()) throw FormatError("the kernel image is truncated");
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }
  std::uint32_t length() {
    std::uint32_t value = 0;
    read(value);
    return value;
  }

  template <class T> void read(T& value) {
    if constexpr (std::is_scalar_v<T>) {
      const std::string_view bytes = take(sizeof value);
      std::memcpy(&value, bytes.data(), bytes.size());
    } else {
      fields(*this, value);
    }
  }
  void read(bool& value) { value = take(1)[0] != 0; }
  void read(std::string& text) { text = take(length()); }
  template <class T, std::size_t N> void read(std::array<T, N>& items) {
    for (T& item : items) read(item);
  }
  template <class T> void read(std::vector<T>& items) {
    // Grows item by item, so that a false length runs out of bytes before it runs out of memory.
    for (std::uint32_t left = length(); left != 0; --left) read(items.emplace_back());
  }

  std::string_view rest_;
};

}  // namespace weft::image
