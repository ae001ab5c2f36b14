// What weft++, which talks to the linker, and the plugin, which finishes kernels, agree on. The two exchange files in a
// temporary folder. Each list has one item on a line.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace weft::link_protocol {

/// Starts the symbol of each kernel that the link step defines. A linker that was run without that step prints it.
inline constexpr llvm::StringLiteral kernel_symbol_prefix = "weft.kernel_uses_other_files.link_it_with_weft++.";

/// The files that the linker loaded, in its order. A member of an archive is `archive(member)`.
inline constexpr llvm::StringLiteral inputs_file = "inputs";
/// The linker's options that change what a symbol means: `--wrap=S`, `--defsym=S=T` and `-shared`.
inline constexpr llvm::StringLiteral options_file = "options";
/// An option that asks for the exported kernels alone. An archive among the inputs then stands for all its members.
inline constexpr llvm::StringLiteral exports_option = "--exports";

/// The object files that the plugin has made.
inline constexpr llvm::StringLiteral objects_file = "objects";
/// The symbols that a kernel needs and that no input defines.
inline constexpr llvm::StringLiteral undefined_file = "undefined";
/// Errors and remarks, as the user is to see them.
inline constexpr llvm::StringLiteral messages_file = "messages";
/// Exists if any message is an error.
inline constexpr llvm::StringLiteral failure_file = "failure";

}  // namespace weft::link_protocol
