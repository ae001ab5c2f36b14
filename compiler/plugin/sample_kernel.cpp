#include "compiler/plugin/sample_kernel.hpp"

#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace weft::compiler {
namespace {

constexpr StringLiteral add_sample = "_ZN4weft6detail3abi10add_sampleEPKv",
                        remove_sample = "_ZN4weft6detail3abi13remove_sampleEPKv";
/// The earliest constructor priority that the system does not reserve, since a queue may be a global variable.
constexpr int priority = 101;

Function* make_caller(StringRef callee, GlobalVariable& image) {
  Module& host = *image.getParent();
  Type* const nothing = Type::getVoidTy(host.getContext());
  Function* const caller = Function::createWithDefaultAttr(FunctionType::get(nothing, false),
                                                           GlobalValue::InternalLinkage, 0, "weft.sample", &host);
  caller->setDoesNotThrow();
  IRBuilder<> builder(BasicBlock::Create(host.getContext(), "", caller));
  builder.CreateCall(host.getOrInsertFunction(callee, nothing, image.getType()), &image);
  builder.CreateRetVoid();
  return caller;
}

}  // namespace

void SampleKernel::consider(const image::Kernel& kernel, GlobalVariable& image) {
  // A module's kernels are launched by whoever loads it, and it need not be linked with the runtime.
  if (kernel.is_exported) return;
  // An optional kernel that no device runs should not rule them all out.
  if (kernel.host_access.is_optional && all_of(kernel.variants, [](const auto& each) { return each.code.empty(); }))
    return;
  Demands demands = {0, 0, image.getValueType()->getArrayNumElements()};
  std::map<StringRef, std::uint64_t> min_features;  // A target's last variant needs the fewest.
  for (const image::Variant& variant : kernel.variants) {
    demands[0] += variant.refusal.empty() ? 0 : 1;
    min_features[variant.target] = variant.features;
  }
  for (const auto& [target, features] : min_features) demands[1] += popcount(features);
  if (image_ != nullptr && demands_ <= demands) return;
  image_ = &image;
  demands_ = demands;
}

void SampleKernel::announce() const {
  if (image_ == nullptr) return;
  appendToGlobalCtors(*image_->getParent(), make_caller(add_sample, *image_), priority);
  appendToGlobalDtors(*image_->getParent(), make_caller(remove_sample, *image_), priority);
}

}  // namespace weft::compiler
