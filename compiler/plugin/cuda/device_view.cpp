#include "compiler/plugin/cuda/device_view.hpp"

#include "compiler/frontend/cuda_source.hpp"
#include "compiler/plugin/cuda/kernels.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>

namespace weft::compiler {
namespace {

constexpr StringLiteral view_suffix = ".device_view";

/// Weft's own functions are the same in both views, and some must exist only once.
bool is_wefts(const Function& function) { return function.getName().ltrim("_ZNK").starts_with("4weft"); }

/// Whether the two views share the variable. Each has its own shared memory and constants, which may differ.
bool is_common(const GlobalVariable& variable) {
  if (variable.getSection() == (frontend::cuda_section_prefix + "shared").str()) return variable.isDeclaration();
  return !variable.isConstant() || variable.isDeclaration() || variable.getName().starts_with("_ZT");
}

void make_declaration(GlobalObject& object) {
  if (auto* function = dyn_cast<Function>(&object)) function->deleteBody();
  if (auto* variable = dyn_cast<GlobalVariable>(&object)) variable->setInitializer(nullptr);
  object.clearMetadata();
  object.setComdat(nullptr);
  object.setLinkage(GlobalValue::ExternalLinkage);
}

void make_private(GlobalObject& object) {
  if (object.isDeclaration()) return;
  object.setComdat(nullptr);
  object.setLinkage(GlobalValue::InternalLinkage);
}

/// Makes the view refer to the host's definitions, and returns the names of the functions that it has a body for too.
SmallVector<std::string> refer_to_host(Module& view, Module& host) {
  for (GlobalAlias& alias : make_early_inc_range(view.aliases())) {
    alias.replaceAllUsesWith(alias.getAliasee());
    alias.eraseFromParent();
  }
  for (GlobalVariable& variable : make_early_inc_range(view.globals())) {
    if (variable.hasAppendingLinkage()) {
      variable.eraseFromParent();
    } else {
      is_common(variable) && host.getNamedGlobal(variable.getName()) != nullptr ? make_declaration(variable)
                                                                                : make_private(variable);
    }
  }
  SmallVector<std::string> names;
  for (Function* function : to_vector(make_pointer_range(view))) {
    const std::string name = function->getName().str();
    const Function* const own = host.getFunction(name);
    if (function->isDeclaration()) continue;
    if (own == nullptr || own->isDeclaration() || own->arg_size() != function->arg_size()) {
      make_private(*function);
      continue;
    }
    if (!is_wefts(*function)) {
      Function& body =
          *Function::Create(function->getFunctionType(), GlobalValue::ExternalLinkage, name + view_suffix, view);
      body.setAttributes(function->getAttributes());
      move_body(*function, body);
      names.push_back(name);
    }
    make_declaration(*function);
  }
  return names;
}

void swap_bodies(Function& first, Function& second) {
  Function& spare = *Function::Create(first.getFunctionType(), GlobalValue::InternalLinkage, "", first.getParent());
  move_body(first, spare);
  move_body(second, first);
  move_body(spare, second);
  spare.eraseFromParent();
}

}  // namespace

DeviceView::DeviceView(Module& host, StringRef bitcode) : host_(host) {
  if (bitcode.empty()) return;
  std::unique_ptr<Module> view = cantFail(parseBitcodeFile({bitcode, "device view"}, host.getContext()));
  const SmallVector<std::string> names = refer_to_host(*view, host);

  SmallVector<std::pair<GlobalValue*, GlobalValue::LinkageTypes>> exposed;
  for (const GlobalValue& wanted : view->global_values())
    if (GlobalValue* own = host.getNamedValue(wanted.getName());
        wanted.isDeclaration() && own && own->hasLocalLinkage())
      exposed.emplace_back(own, own->getLinkage());
  for (const auto [own, linkage] : exposed) own->setLinkage(GlobalValue::ExternalLinkage);
  Linker::linkModules(host, std::move(view));
  for (const auto [own, linkage] : exposed) own->setLinkage(linkage);

  for (const std::string& name : names) {
    Function &function = *host.getFunction(name), &other = *host.getFunction(name + view_suffix.str());
    if (function.getFunctionType() != other.getFunctionType()) {
      host.getContext().emitError("weft: the type of '" + demangle(name) + "' depends on __CUDA_ARCH__");
      continue;
    }
    swap_bodies(function, other);
    other.setLinkage(GlobalValue::InternalLinkage);
    swapped_.push_back({&function, &other});
  }
}

DeviceView::~DeviceView() {
  if (swapped_.empty()) return;
  for (const Swapped& each : swapped_)
    if (each.function != nullptr && !kept_.contains(each.function))
      swap_bodies(*cast<Function>(each.function), *cast<Function>(each.other_body));
  ModuleAnalysisManager unused;
  GlobalDCEPass().run(host_, unused);
}

}  // namespace weft::compiler
