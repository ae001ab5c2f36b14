// A kernel in a user's MSL source or .metallib file. Each parameter is bound to the buffer index of its position.
#pragma once

#include "runtime/backends/metal/commands.hpp"
#include "runtime/backends/metal/library.hpp"

namespace weft::runtime::metal {

class ForeignProgram final : public backend::Program {
 public:
  /// The caller holds an autorelease pool.
  ForeignProgram(const Gpu& gpu, const Memory& memory, const image::Kernel& kernel, const image::Variant& variant);

  std::uint32_t max_group_threads() const override { return pipeline_.max_group_threads; }

  /// Throws if the launch cannot run.
  void check(const backend::Launch& launch) const;
  void encode(Commands& commands, const backend::Launch& launch, const Chunks& chunks) const;

 private:
  const Gpu& gpu_;
  const Memory& memory_;
  const image::Kernel& kernel_;
  const Pipeline pipeline_;
  const UInt static_group_memory_;
};

}  // namespace weft::runtime::metal
