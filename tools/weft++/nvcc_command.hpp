// Lets weft++ stand in for nvcc.
#pragma once

#include "tools/weft++/process.hpp"

namespace weft::driver {

/// The first word of a command that has been translated already.
inline constexpr llvm::StringLiteral translated_marker = "--weft-translated";

/// If the command names a CUDA file or has an option that only nvcc knows, returns it in weft++'s own terms, and
/// otherwise as it is. Each file needs options of its own, so for a command with several it instead runs `self` on
/// each, links them if asked to, and exits.
Words translate_nvcc_command(const Words& given, const std::string& self);

}  // namespace weft::driver
