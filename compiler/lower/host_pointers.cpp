#include "compiler/lower/host_pointers.hpp"

#include "compiler/analysis/points_to.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/implicit_arguments.hpp"
#include "compiler/ir/textures.hpp"
#include "compiler/lower/heap_calls.hpp"
#include "compiler/lower/inlining.hpp"

namespace weft::compiler {
namespace {

using image::HostWindows;
using Path = std::vector<std::uint32_t>;

constexpr StringLiteral stray_text =
    "a pointer that is stored in memory leads to host memory that the device cannot reach, such as a global variable "
    "or a mapped file; keep that data on the heap";

struct Access {
  Use* address;
  bool writes;
};

bool follows_pointer_arguments(const CallInst& call) {
  if (const std::optional<HeapFunction> heap = heap_function_of(call))
    return is_contained({HeapFunction::Kind::posix_memalign, HeapFunction::Kind::strdup}, heap->kind);
  const auto* const intrinsic = dyn_cast<IntrinsicInst>(&call);
  return !call.doesNotAccessMemory() && !call.isInlineAsm() && !is_texture_access(call) &&
         (intrinsic == nullptr || !intrinsic->isAssumeLikeIntrinsic());
}

SmallVector<Access> accesses_of(Function& entry) {
  SmallVector<Access> found;
  for (Instruction& instruction : instructions(entry)) {
    if (Use* address = address_of(instruction)) {
      found.push_back({address, !isa<LoadInst, CallInst>(instruction)});
    } else if (auto* call = dyn_cast<CallInst>(&instruction); call != nullptr && follows_pointer_arguments(*call)) {
      for (Use& argument : call->args())
        if (argument->getType()->isPointerTy())
          found.push_back({&argument, !builtin_of(*call) && !call->onlyReadsMemory(argument.getOperandNo())});
    }
  }
  return found;
}

/// If the instruction only moves pointers or chooses among them, returns those operands.
SmallVector<Use*, 2> moved_pointers(Instruction& instruction) {
  if (isa<PHINode, SelectInst>(instruction))
    return SmallVector<Use*, 2>(make_pointer_range(drop_begin(instruction.operands(), isa<SelectInst>(instruction))));
  const auto* const intrinsic = dyn_cast<IntrinsicInst>(&instruction);
  const bool moves = isa<GetElementPtrInst, AddrSpaceCastInst, FreezeInst>(instruction) ||
                     builtin_of(instruction) == Builtin::in_space ||
                     (intrinsic != nullptr && intrinsic->getIntrinsicID() == Intrinsic::ptrmask);
  if (!moves || isa<ConstantPointerNull>(instruction.getOperand(0))) return {};
  return {&instruction.getOperandUse(0)};
}

/// A search such as `memchr` returns an address in the copy. This turns each such result into the host's address, and
/// returns the casts that must be given the searched copy's address, with their calls.
SmallVector<std::pair<Instruction*, CallInst*>> restore_search_results(Function& entry) {
  SmallVector<std::pair<Instruction*, CallInst*>> starts;
  for (CallInst* call : all<CallInst>(entry)) {
    if (!call->getType()->isPointerTy() || call->arg_empty() || call->getArgOperand(0)->getType() != call->getType() ||
        heap_function_of(*call) || !follows_pointer_arguments(*call))
      continue;
    const SmallVector<Use*> uses(make_pointer_range(call->uses()));
    IRBuilder<> builder(call->getNextNode());
    Value* const searched = call->getArgOperand(0);
    starts.emplace_back(builder.Insert(new PtrToIntInst(searched, builder.getInt64Ty())), call);
    Value* const offset = builder.CreateSub(builder.CreatePtrToInt(call, builder.getInt64Ty()), starts.back().first);
    Value* const found = builder.CreatePtrAdd(searched, offset);
    Value* const result =
        builder.CreateSelect(builder.CreateIsNull(call), Constant::getNullValue(call->getType()), found);
    for (Use* use : uses) use->set(result);
  }
  return starts;
}

class Redirector {
 public:
  Redirector(Function& entry, KernelInfo& info) : entry_(entry), info_(info), points_to_(entry) {}

  void run() {
    const SmallVector<Access> accesses = accesses_of(entry_);
    // Paths are read from the original addresses, so every access is traced before any changes.
    for (const auto [address, writes] : accesses) trace(*address, writes);
    const SmallVector<std::pair<Instruction*, Value*>> checks = plan_checks(accesses);
    const auto copies = map_to_vector(accesses, [&](const Access& access) { return redirect(*access.address); });
    const auto checked = map_to_vector(checks, [&](const auto& check) { return redirect(check.second); });
    for (const auto [access, copy] : zip(accesses, copies)) access.address->set(copy);
    for (const auto [access, pointer] : zip(make_first_range(checks), checked)) check_reach(*access, pointer);
  }

 private:
  /// Returns the instruction that defines a pointer, unless the pointer is certain to be to the kernel's own memory.
  Instruction* foreign(Value* pointer) const {
    return is_contained(points_to_.objects(pointer), nullptr) ? dyn_cast<Instruction>(pointer) : nullptr;
  }

  /// Returns the offsets that lead from the argument block to a pointer, if they are all constant.
  std::optional<Path> path_of(Value* pointer) const {
    if (pointer == entry_.getArg(0)) return Path();
    auto* const load = dyn_cast<LoadInst>(isa<IntToPtrInst>(pointer) ? cast<User>(pointer)->getOperand(0) : pointer);
    if (load == nullptr || entry_.getDataLayout().getTypeStoreSize(load->getType()) != 8) return std::nullopt;
    std::int64_t offset = 0;
    Value* const holder = GetPointerBaseWithConstantOffset(load->getPointerOperand(), offset, entry_.getDataLayout());
    std::optional<Path> path = isUInt<32>(offset) ? path_of(holder) : std::nullopt;
    if (path) path->push_back(offset);
    return path;
  }

  /// The runtime has already made the pointers that it adds to the block right for the device.
  bool is_implicit(const Path& path) const { return path.size() == 1 && path.front() >= info_.given_bytes; }

  bool needs_no_copy(Instruction& pointer) const {
    const std::optional<Path> path = path_of(&pointer);
    return heap_function_of(pointer) || (path && is_implicit(*path));
  }

  image::HostPointer& listed(const Path& path) {
    std::vector<image::HostPointer>& pointers = info_.host_access.pointers;
    const auto known = std::ranges::find(pointers, path, &image::HostPointer::path);
    return known != pointers.end() ? *known : pointers.emplace_back(path);
  }

  /// Lists the pointers from which an address may come.
  void trace(Value* address, bool writes) {
    for (SmallVector<Value*> pending{address}; !pending.empty();) {
      Instruction* const pointer = foreign(pending.pop_back_val());
      if (pointer == nullptr || !traced_[writes ? 1 : 0].insert(pointer).second || needs_no_copy(*pointer)) continue;
      if (const SmallVector<Use*, 2> moved = moved_pointers(*pointer); !moved.empty()) {
        for (const Use* operand : moved) pending.push_back(*operand);
      } else if (const std::optional<Path> path = path_of(pointer)) {
        listed(*path).is_written |= writes;
      } else {
        info_.host_access.writes_untraced |= writes;
      }
    }
  }

  /// Returns the accesses that must check a stored pointer first, with that pointer. One check serves all the accesses
  /// that it dominates.
  SmallVector<std::pair<Instruction*, Value*>> plan_checks(ArrayRef<Access> accesses) const {
    const DominatorTree dominators(entry_);
    MapVector<Value*, SmallVector<Instruction*>> by_pointer;
    for (const Access& access : accesses) {
      auto* const user = cast<Instruction>(access.address->getUser());
      // A call may be given a pointer that it does not follow, as a copy of no bytes is.
      const auto* const copy = dyn_cast<MemIntrinsic>(user);
      if (isa<CallInst>(user) && (copy == nullptr || !isa<ConstantInt>(copy->getLength()))) continue;
      Value* const address = *access.address;
      if (!points_to_.may_be_stored(address) || points_to_.objects(address) != SmallVector<Value*, 2>{nullptr})
        continue;
      SmallVector<const Value*> origins;
      getUnderlyingObjects(address, origins, nullptr, 0);
      const bool has_one_origin = origins.size() == 1 && dominators.dominates(origins.front(), user) &&
                                  origins.front()->getType() == address->getType();
      SmallVector<Instruction*>& checks = by_pointer[has_one_origin ? const_cast<Value*>(origins.front()) : address];
      if (none_of(checks, [&](Instruction* check) { return check == user || dominators.dominates(check, user); }))
        checks.push_back(user);
    }
    SmallVector<std::pair<Instruction*, Value*>> planned;
    for (const auto& [pointer, checks] : by_pointer)
      for (Instruction* check : checks) planned.emplace_back(check, pointer);
    return planned;
  }

  Value* redirect(Value* address) {
    // A work list, since a chain of pointers may be as long as the kernel.
    SmallVector<Use*> pending;
    Value* const result = start_redirecting(address, pending);
    while (!pending.empty()) {
      Use* const operand = pending.pop_back_val();
      operand->set(start_redirecting(*operand, pending));
    }
    return result;
  }

  /// Returns the value that stands for a pointer in accesses, and adds its operands that still need the same.
  Value* start_redirecting(Value* address, SmallVector<Use*>& pending) {
    if (Value* known = redirected_.lookup(address)) return known;
    Instruction* const pointer = foreign(address);
    if (pointer == nullptr || needs_no_copy(*pointer)) return address;
    if (!moved_pointers(*pointer).empty()) {
      Instruction* const copy = IRBuilder<>(pointer).Insert(pointer->clone());
      append_range(pending, moved_pointers(*copy));
      return redirected_[address] = copy;
    }
    IRBuilder<> builder(&**pointer->getInsertionPointAfterDef());
    const std::optional<Path> path = path_of(pointer);
    if (!path || path->size() != 1) return redirected_[address] = through_windows(builder, pointer);
    std::uint32_t& slot = listed(*path).redirected;
    if (slot == 0) slot = extend_argument_block(info_, 8);
    return redirected_[address] = load_field(builder, entry_.getArg(0), slot, pointer->getType());
  }

  Value* window_field(IRBuilderBase& builder, std::size_t offset, Type* type = nullptr) {
    std::uint32_t& windows = info_.host_access.windows;
    if (windows == 0) windows = extend_argument_block(info_, sizeof(HostWindows));
    return load_field(builder, entry_.getArg(0), windows + offset, type != nullptr ? type : builder.getInt64Ty());
  }

  Value* through_windows(IRBuilderBase& builder, Value* pointer) {
    using Window = HostWindows::Window;
    Value* const number = builder.CreatePtrToInt(pointer, builder.getInt64Ty());
    for (const std::size_t index : seq(std::extent_v<decltype(HostWindows::windows)>)) {
      const std::size_t window = index * sizeof(Window);
      Value* const offset = builder.CreateSub(number, window_field(builder, window + offsetof(Window, start)));
      Value* const is_inside = builder.CreateICmpULT(offset, window_field(builder, window + offsetof(Window, bytes)));
      Value* const copy = window_field(builder, window + offsetof(Window, copy), pointer->getType());
      pointer = builder.CreateSelect(is_inside, builder.CreatePtrAdd(copy, offset), pointer);
    }
    return pointer;
  }

  void check_reach(Instruction& access, Value* pointer) {
    IRBuilder<> builder(&access);
    Value* const number = builder.CreatePtrToInt(pointer, builder.getInt64Ty());
    Value* const offset = builder.CreateSub(number, window_field(builder, offsetof(HostWindows, reach_start)));
    fail_if(builder, builder.CreateICmpUGE(offset, window_field(builder, offsetof(HostWindows, reach_bytes))),
            stray_text);
  }

  Function& entry_;
  KernelInfo& info_;
  const PointsTo points_to_;
  SmallPtrSet<Value*, 32> traced_[2];  ///< for reading and for writing
  DenseMap<Value*, Value*> redirected_;
};

}  // namespace

void redirect_host_pointers(Function& entry, KernelInfo& info, const Specialisation& device, Optimiser& optimiser) {
  if (!device.copies_host_memory) return;
  const auto searches = restore_search_results(entry);
  Redirector(entry, info).run();
  for (const auto [start, call] : searches) start->setOperand(0, call->getArgOperand(0));
  gather_allocas(entry);
  describe_argument_block(entry, info);
  optimiser.run(*entry.getParent(), "function(early-cse<memssa>,adce)");
}

}  // namespace weft::compiler
