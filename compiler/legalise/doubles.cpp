#include "compiler/legalise/doubles.hpp"

#include "compiler/legalise/narrowing.hpp"
#include "compiler/legalise/pipeline.hpp"
#include "compiler/legalise/soft_floats.hpp"

namespace weft::compiler {
namespace {

bool is_double(const Type* type) { return type->isDoubleTy(); }

}  // namespace

std::unique_ptr<Module> copy_without_doubles(Module& module) {
  if (!computes_with(module, is_double)) return nullptr;
  std::unique_ptr<Module> copy = clone_kernel(module);
  update_facts<Profile>(*copy, [](Profile& profile) { profile.has_double = false; });
  return copy;
}

void soften_doubles(Module& module, const Profile& profile, const image::Variant& variant, Library& library,
                    Optimiser& optimiser, Diagnostics& diagnostics) {
  if (profile.has_double || !computes_with(module, is_double)) return;
  for (Function* function : definitions_of(module))
    narrow_operations(*function, is_double, Type::getFloatTy(module.getContext()));
  // This brings in the functions of double that were left to the driver.
  link_c_library(module, profile, library, optimiser);
  for (Function* function : definitions_of(module)) soften_arithmetic(*function, is_double);
  for (const StringRef name : {"binary64_add", "binary64_multiply"})
    if (Function* operation = module.getFunction(name); operation != nullptr && profile.widest_integer < 64)
      operation->setName(name + "_by_words");
  remark_on_software(module, is_double,
                     "on " + variant.target + " devices without fp64, this computes with double in software",
                     diagnostics);
  keep_as_bits(module, is_double);
  link_c_library(module, profile, library, optimiser);
  for (Function* function : definitions_of(module)) optimiser.run(*function, "early-cse," + combine + ",adce");
  optimiser.run(module, "globaldce");
}

}  // namespace weft::compiler
