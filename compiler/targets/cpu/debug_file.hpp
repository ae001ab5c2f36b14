// The object file that describes a kernel's code to a debugger.
#pragma once

#include "compiler/ir/kernel_module.hpp"
#include "compiler/targets/cpu/flat_link.hpp"

namespace weft::compiler {

/// Does what `adopt_machine` does, but keeps the source lines. The functions that this target builds have no
/// subprograms, so each gets one, and the entry's has the kernel's name.
///
///   before:  define void @weft_kernel(...) {             after:  define void @weft_kernel(...) !dbg !"scale" {
///              store ..., !dbg !(line 7 of "helper")               store ..., !dbg !(line 7 of "helper", in "scale")
void describe_source_lines(Module& module, const KernelInfo& info);

/// Makes the back end describe the module's functions, and nothing else of the file that they came from.
void enable_debug_information(Module& module);

/// Gives the object's sections the offsets that they have in the linked code. Returns the positions of those 64-bit
/// words in the object.
std::vector<std::uint32_t> place_sections(std::string& object, const FlatLayout& layout);

}  // namespace weft::compiler
