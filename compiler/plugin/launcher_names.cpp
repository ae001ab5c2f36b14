#include "compiler/plugin/launcher_names.hpp"

#include "compiler/link/program/symbols.hpp"

#include <llvm/Support/xxhash.h>

namespace weft::compiler {
namespace {

/// The mergeable functions that lead to `image`. The search ends at a definition that the whole program shares: an
/// ordinary function, or a variable such as a virtual table.
SmallVector<Function*> launchers_of(GlobalVariable& image) {
  SetVector<Value*> reached;
  reached.insert(&image);
  SmallVector<Function*> launchers;
  for (std::size_t next = 0; next < reached.size(); ++next) {
    for (User* user : reached[next]->users()) {
      if (auto* instruction = dyn_cast<Instruction>(user)) user = instruction->getFunction();
      const auto* const global = dyn_cast<GlobalValue>(user);
      const bool goes_on = global == nullptr || global->hasLocalLinkage() || global->getName().starts_with("weft.") ||
                           (is_mergeable(*global) && !isa<GlobalVariable>(global));
      if (goes_on && reached.insert(user) && isa<Function>(user) && is_mergeable(*global))
        launchers.push_back(cast<Function>(user));
    }
  }
  return launchers;
}

/// Moves this file's uses to a copy, so that the symbol stays for other files.
Function& copy_for_own_use(Function& function) {
  ValueToValueMapTy locals;
  Function& copy = *CloneFunction(&function, locals);
  // A constructor's second symbol is an alias of its first.
  for (User* user : function.users())
    if (isa<GlobalAlias>(user)) user->replaceAllUsesWith(&copy);
  function.replaceUsesWithIf(&copy, [](const Use& use) { return !isa<GlobalAlias>(use.getUser()); });
  return copy;
}

}  // namespace

void name_launchers_after_images(Module& host, ArrayRef<GlobalVariable*> images) {
  MapVector<Function*, std::uint64_t> hashes;
  for (GlobalVariable* image : images) {
    const std::uint64_t hash = xxh3_64bits(image->getName());
    for (Function* launcher : launchers_of(*image)) hashes[launcher] += hash;
  }

  SmallVector<GlobalValue*> marked_used;
  for (const bool by_compiler : {false, true}) collectUsedGlobalVariables(host, marked_used, by_compiler);
  for (const auto [launcher, hash] : hashes) {
    if (is_contained(marked_used, launcher)) launcher->setLinkage(GlobalValue::WeakODRLinkage);
    const std::string name = (launcher->getName() + ".weft." + Twine(hash)).str();
    Function& own = launcher->hasWeakODRLinkage() ? copy_for_own_use(*launcher) : *launcher;
    own.setName(name);
    own.setLinkage(GlobalValue::LinkOnceODRLinkage);
    if (host.getTargetTriple().supportsCOMDAT()) own.setComdat(host.getOrInsertComdat(name));
  }
}

}  // namespace weft::compiler
