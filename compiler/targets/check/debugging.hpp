// What a debugger needs to know about a `check` variant.
#pragma once

#include "compiler/emit/machine.hpp"
#include "compiler/targets/cpu/flat_link.hpp"
#include "contract/programs/check.hpp"

namespace weft::compiler {

/// Replaces the assignment-tracking records, which Clang emits when it optimises, with plain variable declarations.
void declare_variables_plainly(Function& function);
void forget_variables(Function& function);

/// Gives inlined code the line of its call, so that stepping stays in the function.
void attribute_to_own_lines(Function& function);

/// An object file that describes the module's functions, and nothing else of the file that they came from.
std::string emit_with_debug_information(Module& module, Machine& machine);

/// Gives the object's sections the addresses that they have in the program's code.
void attach_debug_file(std::string object, const FlatLayout& layout, image::CheckProgram& program);

}  // namespace weft::compiler
