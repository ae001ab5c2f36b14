#include "compiler/lower/simd/lowering.hpp"

#include "compiler/lower/simd/rules.hpp"

#include <llvm/Support/Regex.h>

namespace weft::compiler {
namespace {

using namespace simd;

/// An intrinsic's name without its instruction set and width, and the rules that may match it.
struct Name {
  StringRef operation;
  bool is_masked = false;
  SmallVector<Rules> rules = {};
};

Name x86_name(StringRef text) {
  const auto [set, rest] = text.split('.');
  const bool has_set = is_contained(
      {"sse", "sse2", "sse3", "ssse3", "sse41", "sse42", "avx", "avx2", "avx512", "avx512bf16", "fma", "bmi"}, set);
  Name name{.operation = has_set ? rest : text,
            .rules = {x86_float_rules(), x86_conversion_rules(), x86_integer_rules(), x86_shuffle_rules(),
                      x86_memory_rules(), x86_string_rules(), bit_rules()}};
  name.is_masked = name.operation.consume_front("mask.");
  for (const StringRef width : {".128", ".256", ".512"}) name.operation.consume_back(width);
  return name;
}

Name name_of(Intrinsic::ID id) {
  StringRef text = Intrinsic::getBaseName(id);
  if (text.consume_front("llvm.x86.")) return x86_name(text);
  if (text.consume_front("llvm.aarch64.neon.") || text.consume_front("llvm.aarch64.sisd.") ||
      text.consume_front("llvm.aarch64."))
    return {
        .operation = text,
        .rules = {neon_float_rules(), neon_estimate_rules(), neon_integer_rules(), neon_memory_rules(), bit_rules()}};
  if (text.consume_front("llvm.masked.") || text.consume_front("llvm.vector."))
    return {.operation = text, .rules = {generic_rules()}};
  return {};
}

const Rule* rule_for(const Name& name) {
  for (const Rules rules : name.rules)
    for (const Rule& rule : rules)
      if (Regex(("^(" + rule.pattern + ")$").str()).match(name.operation)) return &rule;
  return nullptr;
}

void lower_calls_of(Function& intrinsic) {
  const Name name = name_of(intrinsic.getIntrinsicID());
  const Rule* const rule = rule_for(name);
  const auto is_scalable = [](const Type* type) { return type->isScalableTy(); };
  if (rule == nullptr || any_of(intrinsic.getFunctionType()->subtypes(), is_scalable)) return;
  for (User* user : make_early_inc_range(intrinsic.users())) {
    Operation operation(*cast<CallInst>(user), name.operation, name.is_masked);
    if (Value* result = rule->lower(operation)) replace(operation.call, result);
  }
  if (intrinsic.use_empty()) intrinsic.eraseFromParent();
}

}  // namespace

void lower_host_simd(Module& module) {
  for (Function* function : to_vector(make_pointer_range(module)))
    if (function->getIntrinsicID() != Intrinsic::not_intrinsic) lower_calls_of(*function);
  for (Function& function : module) {
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
      if (auto* conversion = dyn_cast<BitCastInst>(&instruction)) {
        expand_cast_of_bits(*conversion);
      } else if (auto* call = dyn_cast<CallInst>(&instruction); call != nullptr && call->isInlineAsm()) {
        lower_host_assembly(*call);
      }
    }
  }
}

}  // namespace weft::compiler
