// The code of a `metal` variant, and how the runtime calls it.
#pragma once

#include "contract/archive.hpp"
#include "contract/dispatch.hpp"

namespace weft::image {

/// Metal Shading Language, of the version that the variant's architecture names.
struct MetalProgram {
  struct Buffer {
    /// In the order in which a kernel takes them.
    enum class Kind : std::uint8_t {
      // The whole buffer in whose virtual range the address at `offset` in the argument block lies.
      // Metal assumes that buffers do not overlap. So if an earlier `written` one is the same buffer,
      // the kernel uses that one for these two kinds, and needs only a placeholder.
      written,
      read,
      unchanging,  ///< a pointer's whole buffer, where no thread writes what it reads
      failure,     ///< the whole buffer of `LaunchContext::failure`
      output,      ///< the whole buffer of `LaunchContext::output`
      constants,   ///< a buffer that starts with `constants`
      ranges,      ///< the `gpuAddress` of each range's buffer; all of those must be resident
      arguments,   ///< the argument block, padded to a multiple of 8 bytes
      context,     ///< a `DispatchContext`
      /// A table, in which a texture's native handle is an index. An entry is the `gpuResourceID` of a texture and that
      /// of a sampler. All those textures must be resident.
      textures,
    };

    Kind kind = Kind::arguments;
    std::uint32_t offset = 0;

    void fields(auto& visit) {
      visit(1, "kind", kind);
      visit(2, "offset", offset);
    }
  };

  static constexpr std::size_t max_buffers = 31;
  /// Indices of threadgroup memory, and of the function constant that holds the width of a subgroup.
  static constexpr unsigned dynamic_shared_index = 0, subgroup_arrays_index = 1, subgroup_size_index = 0;

  std::string source;
  std::string function;  ///< the kernel's name, which is a hash of its code
  std::string constants;
  std::vector<Buffer> buffers;  ///< by index
  bool dynamic_shared = false, subgroup_arrays = false;
  /// Whether the source has the subgroup-size function constant, a `uint` that must divide the pipeline's execution
  /// width.
  bool uses_subgroups = false;

  void fields(auto& visit) {
    visit(1, "source", source);
    visit(2, "function", function);
    visit(3, "constants", constants);
    visit(4, "buffers", buffers);
    visit(5, "dynamic_shared", dynamic_shared);
    visit(6, "subgroup_arrays", subgroup_arrays);
    visit(7, "uses_subgroups", uses_subgroups);
  }
};

}  // namespace weft::image
