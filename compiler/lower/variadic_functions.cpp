#include "compiler/lower/variadic_functions.hpp"

namespace weft::compiler {
namespace {

constexpr Align slot_alignment = Align::Constant<8>();

/// The host's `va_list`.
struct ListLayout {
  std::uint64_t bytes, stack_offset;
  std::optional<std::uint64_t> counters_offset = {};  ///< of the two 32-bit counters of the registers that are used
  std::uint64_t all_used = 0;                         ///< their value when no register is left
  Align slot = slot_alignment;
  bool points_to_aggregates = false;  ///< whether a slot holds an aggregate's address, and not its bytes
};

ListLayout list_layout(const Triple& host) {
  if (host.isWasm()) return {.bytes = 8, .stack_offset = 0, .slot = Align(4), .points_to_aggregates = true};
  if (host.isX86()) return {24, 8, 0, std::uint64_t{176} << 32 | 48};
  return host.isOSDarwin() ? ListLayout{8, 0} : ListLayout{32, 0, 24};
}

Align alignment_of(Type* type, const DataLayout& data) { return std::max(slot_alignment, data.getABITypeAlign(type)); }

/// Only Apple's ABI leaves `va_arg` as an instruction. Its list is a plain pointer.
void lower_va_arg(VAArgInst& take) {
  IRBuilder<> builder(&take);
  const DataLayout& data = take.getDataLayout();
  Value* at = builder.CreateLoad(builder.getPtrTy(), take.getPointerOperand());
  if (const std::uint64_t alignment = alignment_of(take.getType(), data).value(); alignment > slot_alignment.value())
    at = builder.CreateIntrinsic(
        builder.getPtrTy(), Intrinsic::ptrmask,
        {builder.CreatePtrAdd(at, builder.getInt64(alignment - 1)), builder.getInt64(-alignment)});
  const std::uint64_t bytes = alignTo(data.getTypeAllocSize(take.getType()), slot_alignment);
  builder.CreateStore(builder.CreatePtrAdd(at, builder.getInt64(bytes)), take.getPointerOperand());
  replace(take, builder.CreateLoad(take.getType(), at));
}

void start_list(VAStartInst& start, Value* rest, const ListLayout& layout) {
  IRBuilder<> builder(&start);
  const auto field = [&](std::uint64_t offset) {
    return builder.CreatePtrAdd(start.getArgList(), builder.getInt64(offset));
  };
  builder.CreateMemSet(start.getArgList(), builder.getInt8(0), layout.bytes, slot_alignment);
  builder.CreateStore(rest, field(layout.stack_offset));
  if (layout.counters_offset) builder.CreateStore(builder.getInt64(layout.all_used), field(*layout.counters_offset));
  start.eraseFromParent();
}

void pass_in_array(CallInst& call, Function& expanded, const ListLayout& layout) {
  const DataLayout& data = call.getDataLayout();
  const unsigned named = call.getFunctionType()->getNumParams();
  IRBuilder<> builder(&call);
  AllocaInst* const rest = IRBuilder<>(&call.getFunction()->front().front()).CreateAlloca(builder.getInt8Ty());
  rest->setAlignment(slot_alignment);
  std::uint64_t size = 0;
  for (const unsigned index : seq(named, call.arg_size())) {
    Value* const argument = call.getArgOperand(index);
    const bool is_copied = call.isByValArgument(index) && !layout.points_to_aggregates;
    Type* const type = is_copied ? call.getParamByValType(index) : argument->getType();
    const Align alignment = std::max(
        {layout.slot, data.getABITypeAlign(type), is_copied ? call.getParamAlign(index).valueOrOne() : Align()});
    size = alignTo(size, alignment);
    Value* const slot = builder.CreatePtrAdd(rest, builder.getInt64(size));
    if (is_copied) {
      builder.CreateMemCpy(slot, alignment, argument, {}, data.getTypeAllocSize(type));
    } else {
      builder.CreateAlignedStore(argument, slot, alignment);
    }
    size += data.getTypeAllocSize(type);
    rest->setAlignment(std::max(rest->getAlign(), alignment));
  }
  rest->setAllocatedType(ArrayType::get(builder.getInt64Ty(), size / 8 + 1));
  SmallVector<Value*> arguments(call.arg_begin(), call.arg_begin() + named);
  arguments.push_back(rest);
  CallInst* const replacement = builder.CreateCall(&expanded, arguments);
  replacement->setAttributes(expanded.getAttributes().removeFnAttributes(call.getContext()));
  replacement->copyMetadata(call);
  replace(call, replacement);
}

void expand(Function& function, const ListLayout& layout) {
  SmallVector<Type*> parameters(function.getFunctionType()->params());
  parameters.push_back(PointerType::getUnqual(function.getContext()));
  Function& expanded = *Function::Create(FunctionType::get(function.getReturnType(), parameters, false),
                                         function.getLinkage(), "", function.getParent());
  expanded.setAttributes(function.getAttributes());
  expanded.setSubprogram(function.getSubprogram());
  expanded.takeName(&function);
  expanded.splice(expanded.begin(), &function);
  for (auto [before, after] : zip(function.args(), expanded.args())) before.replaceAllUsesWith(&after);
  for (VAStartInst* start : all<VAStartInst>(expanded))
    start_list(*start, expanded.getArg(function.arg_size()), layout);
  for (User* call : make_early_inc_range(function.users())) pass_in_array(*cast<CallInst>(call), expanded, layout);
  function.eraseFromParent();
}

}  // namespace

void expand_variadic_calls(Module& module, const KernelInfo& info) {
  const ListLayout layout = list_layout(Triple(info.host));
  for (Function& function : make_early_inc_range(module))
    if (function.isVarArg() && !function.hasAddressTaken() && !all<VAStartInst>(function).empty())
      expand(function, layout);
  for (Function& function : module) {
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
      if (auto* take = dyn_cast<VAArgInst>(&instruction)) {
        lower_va_arg(*take);
      } else if (auto* copy = dyn_cast<VACopyInst>(&instruction)) {
        IRBuilder<>(copy).CreateMemCpy(copy->getDest(), slot_alignment, copy->getSrc(), slot_alignment, layout.bytes);
        copy->eraseFromParent();
      } else if (isa<VAEndInst>(instruction)) {
        instruction.eraseFromParent();
      }
    }
  }
}

}  // namespace weft::compiler
