#include "compiler/lower/error_report.hpp"

#include "compiler/frontend/recognise.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/lower/message_writer.hpp"

namespace weft::compiler {
namespace {

/// Bounds on the skipped code that is read for one message.
constexpr unsigned max_depth = 12, max_steps = 5000;
constexpr std::size_t max_named_endings = 3;

/// Whether the call only guards other code, as the checks in a container do.
bool is_incidental(const CallInst& call) {
  const std::optional<Ending> ending = ending_of(call);
  const StringRef what = ending ? StringRef(ending->what) : callee_name(call);
  return what.starts_with("assertion") || what.contains("length_error") || what.contains("bad_a");
}

/// The blocks that a thread can reach from one, nearest first, each with the block before it.
using Reached = MapVector<BasicBlock*, BasicBlock*>;

Reached reached_from(BasicBlock& start, DoomedCode& doomed) {
  Reached reached;
  reached[&start] = nullptr;
  for (std::size_t next = 0; next < reached.size(); ++next)
    if (BasicBlock* block = (reached.begin() + next)->first; doomed.failing_call(*block) == nullptr)
      for (BasicBlock* after : successors(block)) reached.try_emplace(after, block);
  return reached;
}

bool has_one_way_in(BasicBlock& block, const Reached& reached) {
  return count_if(predecessors(&block), [&](BasicBlock* before) { return reached.contains(before); }) == 1;
}

/// Returns where the code is headed: its returns, or else its own failures, or else the incidental ones.
SmallVector<BasicBlock*> goals_among(const Reached& reached, DoomedCode& doomed) {
  SmallVector<BasicBlock*> returns, failures, checks;
  for (BasicBlock* block : reached.keys()) {
    if (const CallInst* call = doomed.failing_call(*block)) {
      (is_incidental(*call) ? checks : failures).push_back(block);
    } else if (isa<ReturnInst>(block->getTerminator())) {
      returns.push_back(block);
    }
  }
  return !returns.empty() ? returns : !failures.empty() ? failures : checks;
}

/// Reads the skipped code in order, into the functions that it calls. Only an instruction that is on every path to the
/// goal adds to the message. Any other only makes what it may write unknown.
class Reader {
 public:
  Reader(Instruction& cut, DoomedCode& doomed, SkippedCode& code)
      : doomed_(doomed), code_(code), writer_(code, *cut.getModule()) {
    Frame frame;
    read_from(cut, frame, 0);
  }

  Message message() { return writer_.message(); }

 private:
  using Frame = DenseMap<const Value*, SkippedValue>;

  static SkippedValue value_of(Value* value, const Frame& frame) {
    const auto known = frame.find(value);
    return known != frame.end() ? known->second : value_before_cut(*value);
  }

  static SmallVector<SkippedValue> values_of(User::op_range operands, const Frame& frame) {
    return map_to_vector(operands, [&](const Use& operand) { return value_of(operand, frame); });
  }

  /// Returns where a branch goes that tests a known text, as one does that gives a null message its default.
  static BasicBlock* known_successor(BasicBlock& block, const Frame& frame) {
    const auto* const branch = dyn_cast<BranchInst>(block.getTerminator());
    if (branch == nullptr || branch->isUnconditional() || !isa<ICmpInst>(branch->getCondition())) return nullptr;
    const auto* const answer = dyn_cast_if_present<ConstantInt>(value_of(branch->getCondition(), frame).at_cut);
    return answer != nullptr ? branch->getSuccessor(answer->isOne() ? 0 : 1) : nullptr;
  }

  /// Returns the function's result.
  std::optional<SkippedValue> read_from(Instruction& start, Frame& frame, unsigned depth) {
    const Reached reached = reached_from(*start.getParent(), doomed_);
    const SmallVector<BasicBlock*> goals = goals_among(reached, doomed_);
    if (goals.empty()) return std::nullopt;
    SmallVector<BasicBlock*> path;
    for (BasicBlock* block = goals.front(); block != nullptr; block = reached.lookup(block)) path.push_back(block);
    std::ranges::reverse(path);
    DenseMap<const BasicBlock*, std::size_t> positions;
    for (const auto [position, block] : enumerate(path)) positions[block] = position;
    // Values that are defined later are unknown until they have been read.
    for (BasicBlock* block : reached.keys())
      for (Instruction& each : make_range(block == path[0] ? start.getIterator() : block->begin(), block->end()))
        frame[&each] = {each.getType(), nullptr, each.getType()->isPointerTy() ? &each : nullptr};

    SetVector<BasicBlock*> detours;
    std::size_t rejoins = 0;  // The furthest position on the path that a detour leads to.
    for (const auto [position, block] : enumerate(path)) {
      for (Instruction& each : make_range(position == 0 ? start.getIterator() : block->begin(), block->end())) {
        if (has_ended_ || ++steps_ > max_steps) return std::nullopt;
        if (auto* exit = dyn_cast<ReturnInst>(&each);
            exit != nullptr && rejoins <= position && exit->getNumOperands() != 0)
          return value_of(exit->getReturnValue(), frame);
        if (auto* phi = dyn_cast<PHINode>(&each); phi != nullptr && position != 0 && has_one_way_in(*block, reached)) {
          const SkippedValue incoming = value_of(phi->getIncomingValueForBlock(path[position - 1]), frame);
          frame[phi] = incoming;
          continue;
        }
        rejoins <= position ? read(each, frame, depth) : skim(each, frame);
      }
      if (BasicBlock* taken = rejoins <= position ? known_successor(*block, frame) : nullptr)
        return read_from(taken->front(), frame, depth);
      const auto go_on_from = [&](BasicBlock* from) {
        for (BasicBlock* next : successors(from))
          positions.contains(next) ? void(rejoins = std::max(rejoins, positions[next])) : void(detours.insert(next));
      };
      std::size_t next = detours.size();
      for (go_on_from(block); next < detours.size(); ++next) {
        BasicBlock* const detour = detours[next];
        if (is_contained(goals, detour)) rejoins = path.size();
        if (doomed_.failing_call(*detour) != nullptr) {
          code_.distrust_memory();  // The check may be what makes a later load safe.
          continue;
        }
        for (Instruction& each : *detour) skim(each, frame);
        go_on_from(detour);
      }
    }
    return std::nullopt;
  }

  void skim(Instruction& instruction, Frame& frame) {
    if (const auto* load = dyn_cast<LoadInst>(&instruction); load != nullptr && load->getType()->isPointerTy())
      frame[load].object = code_.load(value_of(load->getOperand(0), frame), load->getType()).object;
    if (isa<GetElementPtrInst>(instruction)) {
      Value* const object = value_of(instruction.getOperand(0), frame).object;
      frame[&instruction].object = object;
    }
    if (!instruction.mayWriteToMemory() || instruction.isLifetimeStartOrEnd()) return;
    const auto* const call = dyn_cast<CallInst>(&instruction);
    const bool is_text = call != nullptr && callee_of(*call) != nullptr && is_text_function(*callee_of(*call));
    for (const Use& operand : instruction.operands()) {
      const bool is_source = isa<StoreInst>(instruction)
                                 ? operand.getOperandNo() == 0
                                 : (is_text || isa<MemIntrinsic>(instruction)) && operand.getOperandNo() != 0;
      if (operand->getType()->isPointerTy() && !is_source) code_.overwrite(value_of(operand, frame));
    }
  }

  void read(Instruction& instruction, Frame& frame, unsigned depth) {
    for (Value* operand : instruction.operands())
      if (isa<GlobalVariable>(operand) && operand->getName().starts_with(".str") && constant_string(operand) &&
          depth == 0)
        writer_.note_literal(*operand);
    SkippedValue result{instruction.getType()};
    if (auto* call = dyn_cast<CallInst>(&instruction)) {
      result = read_call(*call, frame, depth);
    } else if (auto* store = dyn_cast<StoreInst>(&instruction)) {
      code_.store(value_of(store->getPointerOperand(), frame), value_of(store->getValueOperand(), frame));
    } else if (auto* load = dyn_cast<LoadInst>(&instruction); load != nullptr && load->isSimple()) {
      result = code_.load(value_of(load->getPointerOperand(), frame), load->getType(), load->getAlign());
    } else if (instruction.mayReadOrWriteMemory() || instruction.isTerminator() || isa<PHINode>(instruction)) {
      return skim(instruction, frame);
    } else {
      if (isa<AllocaInst>(instruction)) writer_.forget(instruction);
      result = code_.compute(instruction, values_of(instruction.operands(), frame));
    }
    frame[&instruction] = result;
  }

  SkippedValue read_call(CallInst& call, Frame& frame, unsigned depth) {
    const SmallVector<SkippedValue> arguments = values_of(call.args(), frame);
    const SkippedValue unknown{call.getType(), nullptr, call.getType()->isPointerTy() ? &call : nullptr};
    Function* const callee = callee_of(call);
    if (const std::optional<Ending> ending = ending_of(call)) {
      writer_.follow_ending(call, *ending, arguments,
                            ending->detail != nullptr ? value_of(ending->detail, frame) : unknown);
      if (builtin_of(call)) writer_.show(message_after_cut(call, frame));
      has_ended_ = true;
      return unknown;
    }
    if (builtin_of(call) != Builtin::print && (callee == nullptr || callee->isIntrinsic() || builtin_of(call))) {
      if (callee != nullptr && call.doesNotAccessMemory() && !call.isConvergent() && !callee->isTargetIntrinsic())
        return code_.compute(call, arguments);
      skim(call, frame);
      return unknown;
    }
    if (writer_.follow_replacement(call, arguments)) return unknown;
    if (callee->isDeclaration() || is_text_function(*callee) || depth == max_depth ||
        call.getFunctionType() != callee->getFunctionType())
      return writer_.follow(call, arguments);
    Frame inner;
    for (const Argument& parameter : callee->args()) inner[&parameter] = arguments[parameter.getArgNo()];
    if (callee->isVarArg()) writer_.set_variadic_arguments(ArrayRef(arguments).drop_front(callee->arg_size()));
    const SkippedValue result = read_from(callee->front().front(), inner, depth + 1).value_or(unknown);
    has_ended_ |= doomed_.always_fails(callee);
    return result;
  }

  /// Returns the message of an earlier cut, with the values that can still be had.
  static Message message_after_cut(const CallInst& failure, const Frame& frame) {
    Message message = message_of(failure);
    for (MessagePiece& piece : message)
      if (piece.value != nullptr) piece.value = value_of(piece.value, frame).at_cut;
    return message;
  }

  DoomedCode& doomed_;
  SkippedCode& code_;
  MessageWriter writer_;
  unsigned steps_ = 0;
  bool has_ended_ = false;
};

}  // namespace

ErrorReport::ErrorReport(Instruction& cut, DoomedCode& doomed)
    : cut_(cut),
      doomed_(doomed),
      code_(cut),
      message_(Reader(cut, doomed, code_).message()),
      place_(cut.getDebugLoc()) {
  note_endings(*cut.getParent(), false, 0);
}

void ErrorReport::note_endings(BasicBlock& start, bool is_caught, unsigned depth) {
  const SmallVector<BasicBlock*> goals = goals_among(reached_from(start, doomed_), doomed_);
  for (BasicBlock* goal : goals) {
    const CallInst* const call = doomed_.failing_call(*goal);
    if (call == nullptr) continue;
    if (depth == 0 && goals.size() == 1 && call->getDebugLoc()) place_ = call->getDebugLoc();
    const bool is_in_try = is_caught || call->hasMetadata(caught_metadata);
    if (const std::optional<Ending> ending = ending_of(*call)) {
      whats_.insert(ending->what);
      throws_ |= ending->throws;
      is_caught_ |= ending->throws && is_in_try;
    } else if (entered_.insert(callee_of(*call)).second) {
      note_endings(callee_of(*call)->front(), is_in_try, depth + 1);
    }
  }
}

CallInst& ErrorReport::emit() {
  code_.place(message_);
  IRBuilder<> builder(&cut_);
  builder.SetCurrentDebugLocation(place_);
  const bool can_name = !whats_.empty() && whats_.size() <= max_named_endings;
  CallInst& failure =
      *emit_failure(builder, can_name ? join(whats_, ", or ") : "an error path was taken", nullptr, message_);
  MDNode* const mark = MDNode::get(cut_.getContext(), {});
  if (throws_) failure.setMetadata(thrown_metadata, mark);
  if (is_caught_) failure.setMetadata(caught_metadata, mark);
  return failure;
}

}  // namespace weft::compiler
