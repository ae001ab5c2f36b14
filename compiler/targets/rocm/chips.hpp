// AMD's chips, and which of them share a version of a kernel.
#pragma once

#include "compiler/pipeline/pass.hpp"
#include "compiler/targets/target.hpp"
#include "contract/kernel.hpp"

namespace weft::compiler {

inline constexpr const char* amdgpu_triple = "amdgcn-amd-amdhsa";

/// Each named chip or family ("gfx942", "gfx11-generic") gets a variant. Without any, they are those of
/// WEFT_ROCM_CHIPS, or else CDNA 2 to 4 and RDNA 2 to 4.
Expected<std::vector<std::string>> choose_rocm_chips(ArrayRef<StringRef> named, const Triple& host);
std::vector<unsigned> rocm_versions(ArrayRef<std::string> chips, const std::set<unsigned>& tested);

/// Makes a version for the chips with 64 lanes and one for those with 32. Each is optimised once for all its chips.
Versions version_by_wave_size(std::unique_ptr<Module> module, const Devices& devices, const image::Variant& variant);

/// Makes a version for each of the chips that `version_by_wave_size` has left to this one.
Versions version_by_rocm_chip(std::unique_ptr<Module> module, const Devices& devices);

/// Sets the version of AMD's code object format, such as 5.
void set_code_object_version(Module& module, unsigned version);

}  // namespace weft::compiler
