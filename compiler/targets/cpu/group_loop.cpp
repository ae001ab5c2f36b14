#include "compiler/targets/cpu/group_loop.hpp"

#include "compiler/emit/machine.hpp"
#include "compiler/ir/kernel_module.hpp"
#include "compiler/pipeline/pass.hpp"
#include "contract/programs/cpu.hpp"

namespace weft::compiler {
namespace {

/// With more states than this, the code that several reach might be copied too often. One loop then serves
/// all barriers, and one all yields.
constexpr std::size_t max_loops = 12;
/// The bits of the yield states, which are the odd ones, in a bit set of states.
constexpr std::uint32_t yield_bits = 0xaaaaaaaa;

/// Builds loops whose variables live in memory until the optimiser runs.
class GroupLoop {
 public:
  GroupLoop(IRBuilderBase& builder, Function& step, const ThreadLayout& layout, ArrayRef<unsigned> states,
            std::uint64_t frame_bytes)
      : b_(builder),
        entry_(*builder.GetInsertBlock()->getParent()),
        step_(step),
        layout_(layout),
        states_(states),
        frame_bytes_(frame_bytes) {}

  /// Builds the loops, and inlines every call of the step function but the last, which it returns.
  CallInst* build() {
    Value* const group = entry_.getArg(1);

    extents_ = loop_extents(b_, group, layout_);
    end_ = new_block();
    ReturnInst::Create(b_.getContext(), end_);
    next_state_ = variable(b_.getInt32(0));
    if (states_.empty()) {
      for_each_vector([&](const Axes& place) { call(place, frames_, b_.getInt32(state_start)); });
    } else {
      in_passes();
    }
    b_.CreateBr(end_);
    for (CallInst* copy : drop_end(calls_)) {
      InlineFunctionInfo info;
      InlineFunction(*copy, info);
    }
    return calls_.back();
  }

 private:
  BasicBlock* new_block() { return BasicBlock::Create(b_.getContext(), "", &entry_); }
  Value* load(AllocaInst* variable) { return b_.CreateLoad(variable->getAllocatedType(), variable); }

  AllocaInst* variable(Value* initial) {
    AllocaInst* const made = IRBuilder<>(&entry_.front(), entry_.front().begin()).CreateAlloca(initial->getType());
    b_.CreateStore(initial, made);
    return made;
  }

  /// Builds a do-while loop. `body` returns the condition for another iteration.
  void repeat(function_ref<Value*()> body) {
    BasicBlock *const start = new_block(), *const after = new_block();
    b_.CreateBr(start);
    b_.SetInsertPoint(start);
    Value* const again = body();
    b_.CreateCondBr(again, start, after);
    b_.SetInsertPoint(after);
  }

  void for_each_vector(function_ref<void(const Axes&)> body, Axes place = {}, int axis = 2) {
    if (axis < 0) return body(place);
    AllocaInst* const index = variable(b_.getInt32(0));
    repeat([&] {
      place[axis] = load(index);
      for_each_vector(body, place, axis - 1);
      Value* const next = b_.CreateAdd(place[axis], b_.getInt32(axis == 0 ? layout_.width : 1), "", true, true);
      b_.CreateStore(next, index);
      return b_.CreateICmpULT(next, extents_[axis]);
    });
  }

  void only_if(Value* condition, function_ref<void()> body) {
    BasicBlock *const inside = new_block(), *const after = new_block();
    b_.CreateCondBr(condition, inside, after);
    b_.SetInsertPoint(inside);
    body();
    b_.CreateBr(after);
    b_.SetInsertPoint(after);
  }

  /// Calls the step function, and returns the state that it ends in. A failure ends the group instead.
  Value* call(const Axes& place, Value* frame, Value* state) {
    b_.CreateStore(b_.getInt32(state_finished), next_state_);
    calls_.push_back(b_.CreateCall(&step_, {entry_.getArg(0), entry_.getArg(1), shared_, frame, frame, place[0],
                                            place[1], place[2], state, next_state_}));
    Value* const next = load(next_state_);
    only_if(b_.CreateICmpEQ(next, b_.getInt32(state_failed)), [&] {
      b_.CreateBr(end_);
      b_.SetInsertPoint(new_block());
    });
    return next;
  }

  bool has_loop_for_each_state() const { return states_.size() <= max_loops; }

  /// Returns a bit set that holds only the loop which runs `state`, or no loop if the state is `state_finished`.
  Value* loop_for(Value* state) {
    Value* const bit = b_.CreateShl(b_.getInt32(1), has_loop_for_each_state() ? state : b_.CreateAnd(state, 1));
    return b_.CreateSelect(b_.CreateICmpEQ(state, b_.getInt32(state_finished)), b_.getInt32(0), bit);
  }

  void for_each_frame(function_ref<void(const Axes&, Value* frame)> body) {
    AllocaInst* const frame = variable(frames_);
    for_each_vector([&](const Axes& place) {
      Value* const own = load(frame);
      body(place, own);
      b_.CreateStore(b_.CreateConstGEP1_64(b_.getInt8Ty(), own, frame_bytes_), frame);
    });
  }

  /// Runs the vectors in passes until all have finished. Each pass resumes a vector at most once, so none passes a
  /// barrier before the others reach it. Vectors that yielded go before those at barriers.
  void in_passes() {
    static_assert(offsetof(FrameHeader, state) == 0);
    AllocaInst *const wanted = variable(b_.getInt32(0)), *const pass = variable(b_.getInt32(0));
    const auto last_pass = [&](Value* frame) {
      return b_.CreateConstGEP1_64(b_.getInt8Ty(), frame, offsetof(FrameHeader, last_pass));
    };
    const auto advance = [&](const Axes& place, Value* frame, Value* state) {
      Value* const next = call(place, frame, state);
      b_.CreateStore(next, frame);
      b_.CreateStore(load(pass), last_pass(frame));
      b_.CreateStore(b_.CreateOr(loop_for(next), load(wanted)), wanted);
    };
    for_each_frame([&](const Axes& place, Value* frame) { advance(place, frame, b_.getInt32(state_start)); });

    repeat([&] {
      Value *const waiting = load(wanted), *const yielded = b_.CreateAnd(waiting, yield_bits);
      Value* const now = b_.CreateSelect(b_.CreateIsNull(yielded), waiting, yielded);
      b_.CreateStore(b_.CreateXor(waiting, now), wanted);
      b_.CreateStore(b_.CreateAdd(load(pass), b_.getInt32(1)), pass);
      for (const unsigned loop : has_loop_for_each_state() ? to_vector<2>(states_) : SmallVector<unsigned, 2>{0, 1}) {
        only_if(b_.CreateIsNotNull(b_.CreateAnd(now, 1U << loop)), [&] {
          for_each_frame([&](const Axes& place, Value* frame) {
            Value* const state = b_.CreateLoad(b_.getInt32Ty(), frame);
            Value* const belongs = has_loop_for_each_state()
                                       ? b_.CreateICmpEQ(state, b_.getInt32(loop))
                                       : b_.CreateICmpEQ(loop_for(state), b_.getInt32(1U << loop));
            Value* const is_due = b_.CreateICmpNE(b_.CreateLoad(b_.getInt32Ty(), last_pass(frame)), load(pass));
            only_if(b_.CreateAnd(belongs, is_due),
                    [&] { advance(place, frame, has_loop_for_each_state() ? b_.getInt32(loop) : state); });
          });
        });
      }
      return b_.CreateIsNotNull(load(wanted));
    });
  }

  IRBuilderBase& b_;
  Function &entry_, &step_;
  const ThreadLayout& layout_;
  ArrayRef<unsigned> states_;
  std::uint64_t frame_bytes_;
  Axes extents_{};
  Value *shared_ = entry_.getArg(2), *frames_ = entry_.getArg(3);
  BasicBlock* end_ = nullptr;
  AllocaInst* next_state_ = nullptr;
  SmallVector<CallInst*> calls_;
};

}  // namespace

void loop_over_group(Module& module, const ThreadLayout& layout, const Frame& frame) {
  const ArrayRef<unsigned> states = frame.states;
  const std::uint64_t frame_bytes = alignTo(frame.bytes, frame.alignment);
  Type* const pointer = PointerType::getUnqual(module.getContext());
  const AttributeList attributes = entry_of(module).getAttributes();
  Function& entry = wrap_entry(
      module, FunctionType::get(Type::getVoidTy(module.getContext()), {pointer, pointer, pointer, pointer}, false),
      [&](IRBuilderBase& builder, Function& step) {
        parameter(step, StepParameter::group)->removeAttr(Attribute::NoAlias);
        return GroupLoop(builder, step, layout, states, frame_bytes).build();
      });
  for (const unsigned index : {0, 1})
    entry.addParamAttrs(index, AttrBuilder(module.getContext(), attributes.getParamAttrs(index)));
  // With `noalias`, a value that all vectors read from shared memory in one phase can be loaded once.
  for (const unsigned index : {2, 3}) entry.addParamAttr(index, Attribute::NoAlias);
  entry.addDereferenceableParamAttr(2, image::cpu_max_shared_bytes);
  entry.addParamAttr(2, Attribute::getWithAlignment(module.getContext(), Align(image::cpu_shared_alignment)));
}

}  // namespace weft::compiler
