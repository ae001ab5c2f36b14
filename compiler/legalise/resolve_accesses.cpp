#include "compiler/analysis/points_to.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/kernel_module.hpp"
#include "compiler/ir/objects.hpp"
#include "compiler/legalise/access_runs.hpp"
#include "compiler/legalise/memory.hpp"
#include "compiler/legalise/retyper.hpp"
#include "contract/dispatch.hpp"

namespace weft::compiler {
namespace {

/// `start` plus the bytes that a getelementptr moves by, in `start`'s type.
Value* add_gep_offset(IRBuilderBase& builder, GetElementPtrInst& gep, Value* start) {
  SmallMapVector<Value*, APInt, 4> indices;
  APInt constant(64, 0);
  gep.collectOffset(gep.getDataLayout(), 64, indices, constant);
  const unsigned bits = start->getType()->getIntegerBitWidth();
  const auto add = [&](Value* term) {
    if (isa<ConstantInt>(start) && cast<ConstantInt>(start)->isZero()) {
      start = term;
    } else {
      start = builder.CreateAdd(start, term);
    }
  };
  for (auto [index, scale] : indices) {
    // Most indices are 32-bit values that were widened just for this.
    if (isa<ZExtInst, SExtInst>(index) && cast<CastInst>(index)->getSrcTy() == start->getType())
      index = cast<CastInst>(index)->getOperand(0);
    Value* const term = builder.CreateSExtOrTrunc(index, start->getType());
    add(scale.isOne() ? term : builder.CreateMul(term, builder.getInt(scale.trunc(bits))));
  }
  if (!constant.isZero()) add(builder.getInt(constant.trunc(bits)));
  return start;
}

/// The address may be in another address space than the old one, which for a builtin changes the type of the call.
void set_address(Instruction& access, Value* address) {
  address_of(access)->set(address);
  if (auto* call = dyn_cast<CallInst>(&access)) {
    const auto types = map_to_vector(call->args(), [](const Value* argument) { return argument->getType(); });
    call->mutateFunctionType(FunctionType::get(call->getType(), types, false));
  }
}

class Resolver {
 public:
  Resolver(Function& function, const PointsTo& points_to) : function_(function), points_to_(points_to) {}

  void resolve(const AccessRun& run) {
    Instruction& access = *run.anchor;
    Value* const pointer = address_of(access)->get();
    SmallVector<Value*, 2> objects = points_to_.objects(pointer);
    if (!isa<LoadInst>(access))
      erase_if(objects, [](const Value* object) { return object != nullptr && is_read_only(kind_of(*object)); });
    if (loads_matrix(access))
      erase_if(objects, [](const Value* object) { return object == nullptr || !is_shared(kind_of(*object)); });

    IRBuilder<> builder(&access);
    if (loads_matrix(access) && objects.size() > 1) return resolve_among(access, objects);
    const auto results =
        map_to_vector(run.members, [](const AccessRun::Member& member) { return result_of(*member.access); });
    const auto at = [&](Value* object) {
      Value* const offset = offset_in(builder, pointer, object);
      return map_to_vector(run.members,
                           [&](const AccessRun::Member& member) { return copy_at(builder, member, {object, offset}); });
    };

    // With no object, the pointer is null or undefined, and the access never runs.
    auto values = map_to_vector(results, [](const Instruction* result) -> Value* {
      return result->use_empty() ? nullptr : UndefValue::get(result->getType());
    });
    if (objects.size() == 1) {
      values = at(objects[0]);
    } else if (!objects.empty()) {
      Value* const range =
          builder.CreateLShr(builder.CreatePtrToInt(pointer, builder.getInt64Ty()), image::virtual_range_bits);
      BasicBlock* const first = access.getParent();
      BasicBlock* const after = first->splitBasicBlock(&access);
      first->getTerminator()->eraseFromParent();
      for (Value*& value : values)
        if (value != nullptr) value = PHINode::Create(value->getType(), objects.size(), "", after->begin());
      builder.SetInsertPoint(first);
      for (const auto [index, object] : enumerate(objects)) {
        BasicBlock* next = nullptr;
        if (index + 1 != objects.size()) {
          BasicBlock* const here = BasicBlock::Create(access.getContext(), "", &function_, after);
          next = BasicBlock::Create(access.getContext(), "", &function_, after);
          builder.CreateCondBr(
              builder.CreateICmpEQ(range, builder.CreateLShr(start_of(builder, *object), image::virtual_range_bits)),
              here, next);
          builder.SetInsertPoint(here);
        }
        for (const auto [merge, loaded] : zip(values, at(object)))
          if (merge != nullptr) cast<PHINode>(merge)->addIncoming(loaded, builder.GetInsertBlock());
        builder.CreateBr(after);
        if (next != nullptr) builder.SetInsertPoint(next);
      }
    }
    for (const auto [member, result, value] : zip(run.members, results, values)) {
      replace(*result, result->use_empty() ? nullptr : value);
      if (result != member.access) member.access->eraseFromParent();
    }
  }

  /// Rewrites a comparison of two pointers into one object as one of their offsets, so that a loop over the object
  /// keeps no 64-bit address.
  void compare_offsets(ICmpInst& test) {
    if (!test.getOperand(0)->getType()->isPointerTy()) return;
    SmallVector<const Value*> origins;
    for (const Value* pointer : test.operand_values()) getUnderlyingObjects(pointer, origins, nullptr, 0);
    const SmallVector<Value*, 2> objects = points_to_.objects(test.getOperand(0));
    if (objects.size() != 1 || !all_equal(origins) || origins.front() != objects[0]) return;
    Value* const first = traced_offset(test.getOperand(0), *objects[0]);
    replace(test, IRBuilder<>(&test).CreateICmp(test.getSignedPredicate(), first,
                                                traced_offset(test.getOperand(1), *objects[0])));
  }

  SmallPtrSet<Value*, 32> addresses;  ///< the addresses that the resolver has built

 private:
  /// A cmpxchg's result is its only user, an extractvalue.
  static Instruction* result_of(Instruction& access) {
    return isa<AtomicCmpXchgInst>(access) && !access.use_empty() ? access.user_back() : &access;
  }

  /// Repeats a member of a run whose anchor is at `place`, and returns its result.
  Value* copy_at(IRBuilderBase& builder, const AccessRun::Member& member, Location place) {
    if (member.distance != 0)
      place.offset = builder.CreateAdd(place.offset, ConstantInt::getSigned(place.offset->getType(), member.distance));
    Value* const address = create_address(builder, place);
    addresses.insert(address);
    Instruction* const copy = builder.Insert(member.access->clone());
    set_address(*copy, address);
    return result_of(*member.access) == member.access ? copy : builder.CreateExtractValue(copy, 0);
  }

  /// Resolves a `load_matrix` that may read several objects. Each object gets a copy of the load and of the
  /// `matrix_word` calls after it.
  void resolve_among(Instruction& load, ArrayRef<Value*> objects) {
    Value* const pointer = address_of(load)->get();
    SmallVector<Instruction*> words;
    for (Instruction& next : make_range(std::next(load.getIterator()), load.getParent()->end())) {
      if (is_collective(next)) break;
      if (builtin_of(next) == Builtin::matrix_word) words.push_back(&next);
    }
    IRBuilder<> builder(&load);
    Value* const range =
        builder.CreateLShr(builder.CreatePtrToInt(pointer, builder.getInt64Ty()), image::virtual_range_bits);
    SmallVector<Value*> found(words.size(), builder.getInt32(0));
    for (Value* object : objects) {
      Value* const is_here =
          builder.CreateICmpEQ(range, builder.CreateLShr(start_of(builder, *object), image::virtual_range_bits));
      BasicBlock* const before = load.getParent();
      IRBuilder<> here(SplitBlockAndInsertIfThen(is_here, load.getIterator(), false));
      Value* const address = create_address(here, {object, from_address(here, pointer, object)});
      addresses.insert(address);
      set_address(*here.Insert(load.clone()), address);
      builder.SetInsertPoint(&load);
      for (const auto [word, value] : zip(words, found)) {
        PHINode* const merge = builder.CreatePHI(value->getType(), 2);
        merge->addIncoming(here.Insert(word->clone()), here.GetInsertBlock());
        merge->addIncoming(std::exchange(value, merge), before);
      }
    }
    for (const auto [word, value] : zip(words, found)) replace(*word, value);
    load.eraseFromParent();
  }

  /// An address in the object's range.
  Value* start_of(IRBuilderBase& builder, Value& object) {
    if (kind_of(object) != ObjectKind::binding) return builder.getInt64(points_to_.address_of(object));
    choose_by_range(object);
    const BindingSource source = source_of(object);
    Value* const address =
        create_address(builder, {&object_of(*function_.getParent(), source.holder), builder.getInt32(source.offset)});
    addresses.insert(address);
    return builder.CreateLoad(builder.getInt64Ty(), address);
  }

  static Value* from_address(IRBuilderBase& builder, Value* pointer, const Value* object) {
    Value* const address = builder.CreatePtrToInt(pointer, builder.getInt64Ty());
    if (object == nullptr) return address;
    if (kind_of(*object) == ObjectKind::binding)
      return builder.CreateAnd(address, maskTrailingOnes<std::uint64_t>(image::virtual_range_bits));
    return builder.CreateTrunc(address, builder.getInt32Ty());
  }

  Value* offset_in(IRBuilderBase& builder, Value* pointer, Value* object) {
    if (object == nullptr || points_to_.objects(pointer).size() != 1) return from_address(builder, pointer, object);
    return traced_offset(pointer, *object);
  }

  /// Returns the pointer's offset in the object. It is computed in parallel with the pointer, so that the pointer
  /// itself is seldom needed.
  Value* traced_offset(Value* pointer, Value& object) {
    Type* const type = Type::getIntNTy(object.getContext(), kind_of(object) == ObjectKind::binding ? 64 : 32);
    auto* const definition = dyn_cast<Instruction>(pointer);
    if (definition == nullptr || pointer == &object) return Constant::getNullValue(type);
    if (Value* known = offsets_.lookup({pointer, type})) return known;

    IRBuilder<> builder(definition);
    Value* offset = nullptr;
    if (auto* merge = dyn_cast<PHINode>(pointer)) {
      PHINode* const offsets = builder.CreatePHI(type, merge->getNumIncomingValues());
      offsets_[{pointer, type}] = offsets;
      for (const auto [value, from] : zip(merge->incoming_values(), merge->blocks()))
        offsets->addIncoming(traced_offset(value, object), from);
      return offsets;
    }
    if (auto* gep = dyn_cast<GetElementPtrInst>(pointer);
        gep != nullptr && !isa<ConstantPointerNull>(gep->getPointerOperand())) {
      offset = add_gep_offset(builder, *gep, traced_offset(gep->getPointerOperand(), object));
    } else if (auto* choice = dyn_cast<SelectInst>(pointer)) {
      Value *const yes = traced_offset(choice->getTrueValue(), object), *const no = traced_offset(
                                                                            choice->getFalseValue(), object);
      offset = builder.CreateSelect(choice->getCondition(), yes, no);
    } else if (isa<AddrSpaceCastInst, FreezeInst>(pointer)) {
      offset = traced_offset(definition->getOperand(0), object);
    } else {
      builder.SetInsertPoint(*definition->getInsertionPointAfterDef());
      offset = from_address(builder, pointer, &object);
    }
    return offsets_[{pointer, type}] = offset;
  }

  Function& function_;
  const PointsTo& points_to_;
  DenseMap<std::pair<Value*, Type*>, WeakTrackingVH> offsets_;
};

class PointerLowerer final : public Retyper {
 public:
  PointerLowerer(const PointsTo& points_to, const SmallPtrSetImpl<Value*>& addresses)
      : points_to_(points_to), addresses_(addresses) {}

 private:
  SmallVector<Type*, 2> part_types(Type* type) const override {
    if (!type->isPointerTy()) return {};
    return {Type::getInt64Ty(type->getContext())};
  }

  Parts split_constant(Constant& constant) override { return {address_of_object(constant)}; }

  Value* address_of_object(Value& object) const {
    return ConstantInt::get(Type::getInt64Ty(object.getContext()),
                            isa<ConstantPointerNull>(object) ? 0 : points_to_.address_of(object));
  }

  Parts rewrite(IRBuilderBase& builder, Instruction& instruction) override {
    if (isa<AllocaInst, CallInst>(instruction) || addresses_.contains(&instruction) ||
        address_of(instruction) != nullptr)
      return kept;
    const auto number = [&](unsigned index) {
      Value* const operand = instruction.getOperand(index);
      return isa<AllocaInst>(operand) ? address_of_object(*operand) : part(operand);
    };
    if (auto* gep = dyn_cast<GetElementPtrInst>(&instruction)) return {add_gep_offset(builder, *gep, number(0))};
    if (auto* comparison = dyn_cast<ICmpInst>(&instruction))
      return {builder.CreateICmp(comparison->getPredicate(), number(0), number(1))};
    if (!isa<CastInst>(instruction)) unexpected(instruction);
    return {builder.CreateZExtOrTrunc(number(0),
                                      changes(instruction.getType()) ? builder.getInt64Ty() : instruction.getType())};
  }

  const PointsTo& points_to_;
  const SmallPtrSetImpl<Value*>& addresses_;
};

}  // namespace

void resolve_accesses(Function& function, const PointsTo& points_to) {
  Resolver resolver(function, points_to);
  const auto needs_choice = [&](Value* address) { return points_to.objects(address).size() > 1; };
  for (const AccessRun& run : find_access_runs(function, needs_choice)) resolver.resolve(run);
  for (ICmpInst* test : all<ICmpInst>(function)) resolver.compare_offsets(*test);

  expand_constant_expressions(function);
  // An alloca stays as the object of its accesses. Every other use goes through a zero-offset GEP, which is then
  // lowered to the alloca's virtual address.
  for (AllocaInst* variable : all<AllocaInst>(function)) {
    IRBuilder<> builder(variable->getNextNode());
    Value* const gep = builder.Insert(GetElementPtrInst::Create(builder.getInt8Ty(), variable, {builder.getInt64(0)}));
    variable->replaceUsesWithIf(
        gep, [&](const Use& use) { return use.getUser() != gep && !resolver.addresses.contains(use.getUser()); });
  }
  PointerLowerer(points_to, resolver.addresses).run(function);
}

}  // namespace weft::compiler
