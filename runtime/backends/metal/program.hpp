// A kernel's pipeline, and how a launch of it is encoded.
#pragma once

#include "contract/programs/metal.hpp"
#include "runtime/backends/metal/commands.hpp"
#include "runtime/backends/metal/library.hpp"

#include <optional>

namespace weft::runtime::metal {

class Program final : public backend::Program {
 public:
  /// Compiles the source, unless `precompiled` has the function. `textures` is null unless the variant needs the
  /// texture units. The caller holds an autorelease pool.
  Program(const Gpu& gpu, const Memory& memory, const image::Kernel& kernel, const image::Variant& variant,
          const std::optional<Library>& precompiled, TextureTable* textures);

  /// Returns the device's limit, since a group that is too large for the first pipeline gets a second pipeline.
  std::uint32_t max_group_threads() const override { return gpu_.description.limits.max_group_threads; }

  /// Returns the launch's pipeline, compiling it if necessary. Throws if the launch cannot run.
  const Pipeline& pipeline_for(const backend::Launch& launch);
  /// Returns the arguments if they are too large to go in the command buffer, and otherwise an empty span.
  std::span<const std::byte> buffered_arguments_of(const backend::Launch& launch) const;
  bool may_access_any_chunk() const { return takes(Kind::ranges); }

  void encode(Commands& commands, const Pipeline& pipeline, const backend::Launch& launch,
              const std::shared_ptr<const Chunks>& chunks, BufferOffset buffered_arguments) const;

 private:
  using Kind = image::MetalProgram::Buffer::Kind;

  bool takes(Kind kind) const;
  Pipeline create_pipeline(UInt group_threads) const;
  /// Returns the threadgroup memory lengths for the dynamic shared memory and for the subgroups' arrays; 0 if unused.
  std::array<UInt, 2> group_memory_lengths(const backend::Launch& launch) const;
  BufferOffset chunk_for(std::size_t index, const backend::Launch& launch, const Chunks& chunks) const;

  const Gpu& gpu_;
  const Memory& memory_;
  TextureTable* const textures_;
  const image::Kernel& kernel_;
  const image::Variant& variant_;
  const image::MetalProgram code_;
  const Owned function_;
  const Pipeline pipeline_;
  const UInt static_group_memory_;
  Buffer constants_;

  std::mutex widening_;
  std::optional<Pipeline> for_largest_groups_;
};

}  // namespace weft::runtime::metal
