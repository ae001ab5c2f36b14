// From a portable kernel to what a shading language can say.
#pragma once

#include "compiler/passes/library.hpp"
#include "image/kernel.hpp"

namespace weft::compiler {

/// How the structured targets differ before their printers.
struct Capabilities {
  bool addresses;                 ///< buffers have real addresses, so none needs a binding
  bool mathematics;               ///< the language's own <cmath> is accurate enough to call
  bool float_atomics;             ///< it adds to a float atomically
  bool half = false;              ///< it has a 16-bit floating-point type
  bool barriers_anywhere = true;  ///< or else the driver should see only those of one meeting place
};

/// Links, optimises and simplifies types. The result is ordinary IR that any LLVM pass may still change.
void optimise_structured(Module& module, const Capabilities& capabilities, Library& library, Optimiser& optimiser);

/// Gives every access a `Location` (see objects.hpp and memory.hpp), and leaves no other pointer.
/// The markers left are local_id, group_id (within one dispatch), group_size, subgroup_size,
/// subgroup_lane, barrier, ballot, and shuffle by index.
///
/// Fills in the variant's use of memory, and gives the bytes of the `constants` object.
std::string resolve_memory(Module& module, const Capabilities& capabilities, Optimiser& optimiser,
                           image::Variant& variant);

/// Leaves only the types and operations of types.hpp, and adds the features that they need to the variant.
void finish_structured(Module& module, Optimiser& optimiser, image::Variant& variant);

/// The functions that have a body, callees first.
SmallVector<Function*> definitions_of(Module& module);

}  // namespace weft::compiler
