// Shaders that copy and fill device memory. Vulkan's own commands may run on a copy engine, which has a fraction of the
// memory's bandwidth and takes microseconds to hand over to.
#pragma once

#include "runtime/backends/vulkan/program.hpp"

namespace weft::runtime::vulkan {

class Mover {
 public:
  /// A copy, or a fill with `pattern` if `from` is 0. Both addresses and the size are multiples of 4.
  struct Move {
    Address to, from;
    std::uint64_t bytes;
    std::uint32_t pattern = 0;
  };

  explicit Mover(const Context& context);

  /// Calls `submit` with each of the launches that together make the move.
  void plan(const Move& move, const std::function<void(const backend::Launch&)>& submit);

 private:
  const image::Kernel kernel_;
  Program by_words_, by_vectors_;
};

}  // namespace weft::runtime::vulkan
