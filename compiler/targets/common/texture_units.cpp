#include "compiler/targets/common/texture_units.hpp"

#include "compiler/ir/textures.hpp"
#include "compiler/targets/target.hpp"

namespace weft::compiler {
namespace {

void keep_accesses_for(TextureUnits units, Module& module, Optimiser& optimiser) {
  Function& entry = entry_of(module);
  const auto has_units = [&](bool to_store) {
    return units >= (to_store ? TextureUnits::read_write : TextureUnits::read_only);
  };
  for (CallInst* question : calls_of(entry, Builtin::has_texture_units))
    replace(*question, ConstantInt::getBool(module.getContext(), has_units(constant_argument(*question, 0) != 0)));
  if (units == TextureUnits::none)
    for (CallInst* question : calls_of(entry, Builtin::has_software_textures))
      replace(*question, ConstantInt::getTrue(module.getContext()));
  // These never run, but predication may have hidden that from the optimiser.
  for (CallInst* access : texture_accesses(entry))
    if (!has_units(is_texel_access(*access)))
      replace(*access, access->getType()->isVoidTy() ? nullptr : Constant::getNullValue(access->getType()));
  optimiser.run(entry, combine + ",adce," + tidy_branches);
}

}  // namespace

Versions version_by_texture_units(std::unique_ptr<Module> module, const Profile& profile, Optimiser& optimiser) {
  if (calls_of(entry_of(*module), Builtin::has_texture_units).empty()) return one_version(std::move(module));
  Versions versions;
  if (profile.texture_units != TextureUnits::none) {
    std::unique_ptr<Module> in_units = clone_kernel(*module);
    keep_accesses_for(profile.texture_units, *in_units, optimiser);
    const SmallVector<CallInst*> accesses = texture_accesses(entry_of(*in_units));
    // Only `bind_textures` asks where a texture came from.
    if (profile.has_texture_handles)
      for (CallInst* access : accesses)
        access->setArgOperand(texture_operand::memory,
                              ConstantPointerNull::get(PointerType::getUnqual(module->getContext())));
    if (!accesses.empty())
      versions.push_back(with_variant(std::move(in_units), [](image::Variant& variant) {
        variant.features |= weft::detail::feature_bit(feature::texture_units);
      }));
  }
  keep_accesses_for(TextureUnits::none, *versions.emplace_back(std::move(module)), optimiser);
  return versions;
}

}  // namespace weft::compiler
