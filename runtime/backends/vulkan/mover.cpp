#include "runtime/backends/vulkan/mover.hpp"

namespace weft::runtime::vulkan {
namespace {

constexpr std::uint32_t shader_for_words[] = {
#include "mover_4.spv.inc"
};
constexpr std::uint32_t shader_for_vectors[] = {
#include "mover_16.spv.inc"
};

constexpr std::uint32_t group_size = 256, word_bytes = 4, vector_bytes = 16;
/// A dispatch numbers its threads with 32 bits.
constexpr std::uint64_t max_pieces = std::uint64_t{1} << 31;
/// Below this, one launch by words is quicker than two or three.
constexpr std::uint64_t min_split_bytes = 1 << 20;

struct Arguments {
  Address to, from;
  std::uint64_t count;
  std::uint32_t pattern;
};

image::VulkanProgram code_of(std::span<const std::uint32_t> words) {
  return {{reinterpret_cast<const char*>(words.data()), words.size_bytes()}, ""};
}

}  // namespace

Mover::Mover(const Context& context)
    : kernel_{.name = "copy", .argument_bytes = sizeof(Arguments), .variants = {{}}},
      by_words_(context, kernel_, kernel_.variants.front(), code_of(shader_for_words), 0),
      by_vectors_(context, kernel_, kernel_.variants.front(), code_of(shader_for_vectors), 0) {}

void Mover::plan(const Move& move, const std::function<void(const backend::Launch&)>& submit) {
  const auto cover = [&](std::uint64_t start, std::uint64_t end, std::uint32_t width) {
    for (; start < end; start += max_pieces * width) {
      const Arguments arguments{move.to + start, move.from != 0 ? move.from + start : 0,
                                std::min((end - start) / width, max_pieces), move.pattern};
      const auto groups = static_cast<std::uint32_t>(divide_up(arguments.count, group_size));
      submit({width == word_bytes ? &by_words_ : &by_vectors_, {groups, 1, 1}, {group_size, 1, 1}, &arguments, {}});
    }
  };
  const bool is_whole = (move.to | move.bytes) % vector_bytes == 0;
  if ((move.from != 0 && (move.to - move.from) % vector_bytes != 0) || (!is_whole && move.bytes < min_split_bytes))
    return cover(0, move.bytes, word_bytes);
  const std::uint64_t head = -move.to % vector_bytes, tail = move.bytes - (move.bytes - head) % vector_bytes;
  cover(0, head, word_bytes);
  cover(head, tail, vector_bytes);
  cover(tail, move.bytes, word_bytes);
}

}  // namespace weft::runtime::vulkan
