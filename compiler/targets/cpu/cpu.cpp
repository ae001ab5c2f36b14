#include "compiler/targets/cpu/cpu.hpp"

#include "compiler/passes/importer.hpp"
#include "compiler/passes/leaving.hpp"
#include "compiler/passes/legality.hpp"
#include "compiler/passes/markers.hpp"
#include "compiler/passes/polling.hpp"
#include "compiler/passes/shared_memory.hpp"
#include "compiler/targets/cpu/flat_link.hpp"
#include "compiler/targets/machine.hpp"

namespace weft::compiler {
namespace {

using image::CpuGroup;
using image::CpuSync;

constexpr unsigned baseline_version = 100;
constexpr unsigned turns_between_yields = 16;

using LocalId = std::array<Value*, 3>;

Value* load_axis(IRBuilderBase& builder, Value* group, std::size_t offset, unsigned axis) {
  return load_field(builder, group, offset + axis * sizeof(std::uint32_t));
}

/// Leaves the builder in the body of loops over the whole group, x innermost.
LocalId loop_over_group(IRBuilderBase& builder, Value* group) {
  LocalId id{};
  for (const unsigned axis : {2, 1, 0}) {
    Value* const size = load_axis(builder, group, offsetof(CpuGroup, size), axis);
    const auto [body, index] = SplitBlockAndInsertSimpleForLoop(size, builder.GetInsertPoint());
    builder.SetInsertPoint(body);
    id[axis] = index;
  }
  return id;
}

Value* synchronise(IRBuilderBase& builder, Value* group, CpuSync operation, Value* word = nullptr,
                   Value* operand = nullptr) {
  Type* const i32 = builder.getInt32Ty();
  auto* type = FunctionType::get(builder.getInt64Ty(), {builder.getPtrTy(), i32, i32, i32}, false);
  Value* const function = load_field(builder, group, offsetof(CpuGroup, sync), builder.getPtrTy());
  const auto or_zero = [&](Value* value) {
    return value == nullptr ? builder.getInt32(0) : builder.CreateZExt(value, i32);
  };
  CallInst* const call = builder.CreateCall(
      type, function, {group, builder.getInt32(static_cast<unsigned>(operation)), or_zero(word), or_zero(operand)});
  call->setDoesNotThrow();
  call->setConvergent();
  return call;
}

Value* lane(IRBuilderBase& builder, Value* group, const LocalId& id) {
  Value* rank = id[2];
  for (const unsigned axis : {1, 0})
    rank =
        builder.CreateAdd(builder.CreateMul(rank, load_axis(builder, group, offsetof(CpuGroup, size), axis)), id[axis]);
  return builder.CreateAnd(rank, image::cpu_subgroup_size - 1);
}

void lower_cpu_markers(Function& entry, Value* group, const LocalId& id) {
  lower_markers(entry, [&](IRBuilderBase& builder, Marker marker, CallInst& call) -> Value* {
    const auto group_field = [&](std::size_t offset) {
      return select_axis(builder, call, [&](unsigned axis) { return load_axis(builder, group, offset, axis); });
    };
    switch (marker) {
      case Marker::local_id: return select_axis(builder, call, [&](unsigned axis) { return id[axis]; });
      case Marker::group_id: return group_field(offsetof(CpuGroup, id));
      case Marker::group_size: return group_field(offsetof(CpuGroup, size));
      case Marker::group_count: return group_field(offsetof(CpuGroup, count));
      case Marker::subgroup_size: return builder.getInt32(image::cpu_subgroup_size);
      case Marker::subgroup_lane: return lane(builder, group, id);
      case Marker::barrier: return synchronise(builder, group, CpuSync::barrier);
      case Marker::yield: return synchronise(builder, group, CpuSync::yield);
      case Marker::ballot: return synchronise(builder, group, CpuSync::ballot, call.getArgOperand(0));
      case Marker::shuffle:
        return builder.CreateTrunc(synchronise(builder, group, static_cast<CpuSync>(constant_argument(call, 2)),
                                               call.getArgOperand(0), call.getArgOperand(1)),
                                   builder.getInt32Ty());
      case Marker::dynamic_shared_bytes:
        return load_field(builder, group, offsetof(CpuGroup, context.dynamic_shared_bytes));
      case Marker::context:
        return builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), group, offsetof(CpuGroup, context));
      case Marker::in_space: return call.getArgOperand(0);
      default: llvm_unreachable("an earlier pass removes this marker");
    }
  });
}

/// Gives the kernel the type of a `CpuEntry`.
void make_entry(Module& module, image::Variant& variant) {
  LLVMContext& context = module.getContext();
  Type* const pointer = PointerType::getUnqual(context);
  Type* const i32 = Type::getInt32Ty(context);
  LocalId id{};
  Value* shared = nullptr;
  Function& entry =
      wrap_entry(module, FunctionType::get(Type::getVoidTy(context), {pointer, pointer, i32, i32, i32}, false),
                 [&](IRBuilderBase& builder, Function& body) {
                   Function& wrapper = *builder.GetInsertBlock()->getParent();
                   Value* const group = wrapper.getArg(1);
                   shared = load_field(builder, group, offsetof(CpuGroup, shared), pointer);
                   builder.SetInsertPoint(builder.CreateRetVoid());
                   id = variant.synchronises ? LocalId{wrapper.getArg(2), wrapper.getArg(3), wrapper.getArg(4)}
                                             : loop_over_group(builder, group);
                   return builder.CreateCall(&body, {wrapper.getArg(0)});
                 });
  lower_cpu_markers(entry, entry.getArg(1), id);
  size_subgroup_arrays(module, image::cpu_subgroup_size);
  variant.shared_bytes = variant.launch_shared_bytes = pack_shared_memory(entry, shared);
}

class CpuTarget final : public Target {
 public:
  explicit CpuTarget(const Triple& host) : architecture_(Triple::getArchTypeName(host.getArch())) {}

  std::vector<unsigned> versions(const std::set<unsigned>& /*tested*/) const override { return {baseline_version}; }

  Expected<Variants> compile(Module& module, const image::Kernel& /*kernel*/, image::Variant variant) override {
    variant.architecture = architecture_;
    // ELF on every system, since the result is linked here. Apple reserves x18.
    const bool is_arm = architecture_ == "aarch64";
    if (!machine_)
      machine_.emplace(Triple(architecture_ + "-unknown-linux-gnu"), is_arm ? "generic" : "x86-64",
                       is_arm ? "+reserve-x18" : "", true);
    machine_->adopt(module);

    // A group's threads take turns on one core, so one that waits for another must give way.
    add_to_polling_loops(entry_of(module), turns_between_yields, [&](IRBuilderBase& builder) {
      emit(builder, Marker::yield);
      variant.synchronises = true;
    });
    leave_by_returning(entry_of(module));
    make_entry(module, variant);
    machine_->optimiser().run(module, "default<O2>");

    variant.private_bytes = private_bytes(module);
    Expected<image::CpuProgram> program = link_flat(machine_->emit(module, CodeGenFileType::ObjectFile));
    if (!program) return program.takeError();
    variant.code = encode(*program);
    return Variants{std::move(variant)};
  }

 private:
  std::string architecture_;
  std::optional<Machine> machine_;
};

}  // namespace

Expected<std::unique_ptr<Target>> create_cpu_target(ArrayRef<StringRef> /*chips*/, const Triple& host,
                                                    Library& /*library*/) {
  if (!host.isArch64Bit() || host.isX32() || (host.getArch() != Triple::x86_64 && host.getArch() != Triple::aarch64))
    return createStringError("kernels need an x86-64 or AArch64 host, and this one is " + host.str());
  return std::make_unique<CpuTarget>(host);
}

}  // namespace weft::compiler
