// Chooses between a device's texture units and the software that <weft/texture.hpp> has for each texture access.
#pragma once

#include "compiler/ir/profile.hpp"
#include "compiler/pipeline/pass.hpp"

namespace weft::compiler {

/// Folds `has_texture_units`. If the profile's units serve the kernel, it first gets a version that uses them and needs
/// that feature. The last version is always in software.
Versions version_by_texture_units(std::unique_ptr<Module> module, const Profile& profile, Optimiser& optimiser);

}  // namespace weft::compiler
