#include "compiler/plugin/cuda/kernels.hpp"

namespace weft::compiler {
namespace {

/// `bind_kernel(kernel, stub, run)` of <weft/cuda/detail/kernel.hpp>.
constexpr StringLiteral binding_marker = "weft_cuda_bind_kernel";

/// Takes out of a symbol what Clang adds to a kernel's name.
std::string plain_name(StringRef symbol) {
  constexpr StringLiteral added = "__device_stub__";
  const auto [before, after] = symbol.split(added);
  // A mangled name has its length in front, and the name of a namespace in front of that may end in digits too.
  unsigned length = 0;
  for (std::size_t digits = 2; digits <= std::min<std::size_t>(3, before.size()); ++digits)
    if (to_integer(before.take_back(digits), length, 10) && length > added.size() && !after.empty())
      return (before.drop_back(digits) + Twine(length - added.size()) + after).str();
  return (before + after).str();
}

void split(Function& kernel, Function& stub, Function& run) {
  Function& body = *Function::Create(kernel.getFunctionType(), GlobalValue::InternalLinkage,
                                     plain_name(kernel.getName()), kernel.getParent());
  body.setAttributes(kernel.getAttributes());
  move_body(kernel, body);
  if (DISubprogram* const source = body.getSubprogram(); source != nullptr && !source->getLinkageName().empty())
    source->replaceLinkageName(MDString::get(body.getContext(), body.getName()));
  kernel.replaceUsesWithIf(&body, [&](const Use& use) {
    return isa<Instruction>(use.getUser()) && cast<Instruction>(use.getUser())->getFunction() == &run;
  });

  kernel.setAttributes(stub.getAttributes());
  IRBuilder<> builder(BasicBlock::Create(kernel.getContext(), "", &kernel));
  builder.CreateCall(kernel.getFunctionType(), &stub, SmallVector<Value*>(make_pointer_range(kernel.args())))
      ->setAttributes(stub.getAttributes().removeFnAttributes(kernel.getContext()));
  builder.CreateRetVoid();
}

}  // namespace

void move_body(Function& from, Function& to) {
  to.splice(to.end(), &from);
  for (auto [old, argument] : zip(from.args(), to.args())) old.replaceAllUsesWith(&argument);
  to.setSubprogram(from.getSubprogram());
  from.setSubprogram(nullptr);
  to.setPersonalityFn(from.hasPersonalityFn() ? from.getPersonalityFn() : nullptr);
  from.setPersonalityFn(nullptr);
}

SmallVector<Function*> split_cuda_kernels(Module& host) {
  Function* const marker = host.getFunction(binding_marker);
  if (marker == nullptr) return {};
  SmallVector<Function*> kernels;
  for (User* user : make_early_inc_range(marker->users())) {
    auto& binding = *cast<CallInst>(user);
    const auto function = [&](unsigned index) { return cast<Function>(binding.getArgOperand(index)); };
    split(*kernels.emplace_back(function(0)), *function(1), *function(2));
    binding.eraseFromParent();
  }
  marker->eraseFromParent();
  return kernels;
}

}  // namespace weft::compiler
