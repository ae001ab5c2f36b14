// The little SPIR-V that the runtime writes.
#pragma once

#include <spirv/unified1/spirv.hpp>

#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

namespace weft::runtime::vulkan {

using Words = std::vector<std::uint32_t>;

inline constexpr std::size_t header_words = 5;

inline void append(Words& section, std::uint32_t opcode, const Words& operands) {
  section.push_back((operands.size() + 1) << spv::WordCountShift | opcode);
  section.insert(section.end(), operands.begin(), operands.end());
}

inline Words literal(std::string_view text) {
  Words words(text.size() / sizeof(std::uint32_t) + 1);
  std::memcpy(words.data(), text.data(), text.size());
  return words;
}

}  // namespace weft::runtime::vulkan
