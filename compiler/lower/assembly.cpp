#include "compiler/lower/assembly.hpp"

#include "compiler/ir/builtins.hpp"

#include <weft/contract/operands.hpp>

#include <llvm/IR/InlineAsm.h>

namespace weft::compiler {
namespace {

using weft::detail::operand_kind;

constexpr unsigned leading_arguments = 3;

struct Operand {
  Value* address;
  Type* type;
  StringRef letters;
  bool reads, writes;
};

Error problem(const Twine& text) { return createStringError(text); }

Type* type_of(operand_kind kind, IRBuilderBase& builder) {
  if (kind == operand_kind::pointer) return builder.getPtrTy();
  if (kind == operand_kind::float32) return builder.getFloatTy();
  if (kind == operand_kind::float64) return builder.getDoubleTy();
  return builder.getIntNTy(8U << static_cast<int>(kind));
}

bool fits(target where, StringRef letters, Type* type) {
  if (letters == "n") return type->isIntegerTy();
  if (where != target::cuda) return is_contained({"r", "x", "w", "v", "s"}, letters);
  return StringSwitch<bool>(letters)
      .Case("h", type->isIntegerTy(16))
      .Case("r", type->isIntegerTy(32))
      .Case("l", type->isIntegerTy(64) || type->isPointerTy())
      .Case("s", type->isPointerTy())
      .Case("f", type->isFloatTy())
      .Case("d", type->isDoubleTy())
      .Default(false);
}

bool is_shared_address(target where, const Operand& operand) { return where == target::cuda && operand.letters == "s"; }

Expected<SmallVector<Operand>> parse_operands(IRBuilderBase& builder, CallInst& call, target where,
                                              ArrayRef<StringRef> constraints) {
  const unsigned count = (call.arg_size() - leading_arguments) / 2;
  if (constraints.size() != count)
    return problem("it has " + Twine(count) + " operands and " + Twine(constraints.size()) + " constraints");
  SmallVector<Operand> operands;
  for (unsigned i = 0; i < count; ++i) {
    const std::uint64_t code = constant_argument(call, leading_arguments + i);
    const StringRef constraint = constraints[i].trim();
    const bool writes = constraint.starts_with("=") || constraint.starts_with("+");
    const Operand operand{.address = call.getArgOperand(leading_arguments + count + i),
                          .type = type_of(static_cast<operand_kind>(code / 2), builder),
                          .letters = constraint.drop_front(writes ? 1 : 0),
                          .reads = !constraint.starts_with("="),
                          .writes = writes};
    if (!fits(where, operand.letters, operand.type) ||
        (writes && (operand.letters == "n" || is_shared_address(where, operand))))
      return problem("the constraint '" + constraint + "' does not fit the type of operand " + Twine(i));
    if (writes && code % 2 == 0) return problem("operand " + Twine(i) + " is an output, but not a variable");
    if (writes && i > 0 && !operands.back().writes) return problem("outputs must come before inputs");
    operands.push_back(operand);
  }
  return operands;
}

/// Translates an assembly template from GCC's syntax to LLVM's. A percent sign before a letter starts a register's
/// name.
Expected<std::string> translate(StringRef text, unsigned operand_count) {
  std::string result;
  while (!text.empty()) {
    unsigned operand = 0;
    if (text.consume_front("%%")) {
      result += '%';
    } else if (text.size() > 1 && text[0] == '%' && isDigit(text[1])) {
      text = text.drop_front();
      if (text.consumeInteger(10, operand) || operand >= operand_count)
        return problem("its text names an operand that it does not have");
      result += "${" + utostr(operand) + "}";
    } else {
      result.append(text[0] == '$' ? 2 : 1, text[0]);
      text = text.drop_front();
    }
  }
  return result;
}

Error lower(CallInst& call) {
  const auto where = static_cast<target>(constant_argument(call, 0));
  const std::optional<StringRef> text = constant_string(call.getArgOperand(1));
  const std::optional<StringRef> listed = constant_string(call.getArgOperand(2));
  if (!text || !listed) return problem("its text and constraints must be constant strings");
  SmallVector<StringRef> written;
  listed->split(written, ',', -1, false);
  const StringRef last = written.empty() ? "" : written.back().trim();
  const bool touches_memory = last == "memory", is_pure = last == "pure";

  IRBuilder<> builder(&call);
  Expected<SmallVector<Operand>> operands =
      parse_operands(builder, call, where, ArrayRef(written).drop_back(touches_memory || is_pure));
  if (!operands) return operands.takeError();
  Expected<std::string> translated = translate(*text, operands->size());
  if (!translated) return translated.takeError();

  SmallVector<std::string> constraints;
  SmallVector<Type*> results;
  SmallVector<Value*> inputs;
  for (const Operand& operand : *operands) {
    constraints.push_back((operand.writes ? "=" : "") + operand.letters.str());
    if (operand.writes) {
      results.push_back(operand.type);
    } else if (is_shared_address(where, operand)) {
      constraints.back() = "r";
      Value* const pointer = builder.CreateLoad(operand.type, operand.address);
      inputs.push_back(builder.CreatePtrToInt(builder.CreateAddrSpaceCast(pointer, builder.getPtrTy(shared_space)),
                                              builder.getInt32Ty()));
    } else {
      inputs.push_back(builder.CreateLoad(operand.type, operand.address));
    }
  }
  // LLVM spells "+" as an output, and a last input that is tied to it.
  for (const auto [index, operand] : enumerate(*operands)) {
    if (!operand.reads || !operand.writes) continue;
    constraints.push_back(utostr(index));
    inputs.push_back(builder.CreateLoad(operand.type, operand.address));
  }
  if (touches_memory) constraints.push_back("~{memory}");

  Type* const result = results.empty()       ? builder.getVoidTy()
                       : results.size() == 1 ? results[0]
                                             : StructType::get(call.getContext(), results);
  auto* type =
      FunctionType::get(result, map_to_vector(inputs, [](const Value* input) { return input->getType(); }), false);
  CallInst* const assembly =
      builder.CreateCall(InlineAsm::get(type, *translated, join(constraints, ","), !is_pure), inputs);
  assembly->setDoesNotThrow();
  assembly->addFnAttr(Attribute::get(call.getContext(), assembly_attribute, utostr(static_cast<unsigned>(where))));
  if (is_pure) {
    assembly->setDoesNotAccessMemory();
    assembly->addFnAttr(Attribute::WillReturn);
  } else {
    assembly->setConvergent();
    assembly->addFnAttr(Attribute::NoMerge);
    if (!touches_memory) assembly->setOnlyAccessesInaccessibleMemory();
  }
  for (unsigned i = 0; i < results.size(); ++i)
    builder.CreateStore(results.size() == 1 ? assembly : builder.CreateExtractValue(assembly, i),
                        (*operands)[i].address);
  call.eraseFromParent();
  return Error::success();
}

}  // namespace

void lower_assembly(Function& entry) {
  for (CallInst* call : calls_of(entry, Builtin::assembly))
    if (Error error = lower(*call)) refuse(*call, "this weft::assembly is malformed: " + toString(std::move(error)));
}

}  // namespace weft::compiler
