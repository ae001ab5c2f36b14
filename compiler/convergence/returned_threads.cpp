#include "compiler/convergence/returned_threads.hpp"

#include "compiler/convergence/block_order.hpp"
#include "compiler/convergence/lane_masks.hpp"
#include "compiler/convergence/linearisation.hpp"
#include "compiler/convergence/predication.hpp"
#include "compiler/convergence/scope.hpp"
#include "compiler/convergence/whole_groups.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/source_location.hpp"
#include "compiler/ir/texts.hpp"
#include "compiler/link/library.hpp"

namespace weft::compiler {
namespace {

/// A group's inactive threads skip its subgroups' collectives, so the group goes first.
constexpr Scope scopes[] = {Scope::group, Scope::subgroup};

/// Metadata on a collective that a thread may miss. It holds the index of the report's text, plus one.
constexpr StringLiteral missed_metadata = "weft.missed";

std::optional<Violation> find_divergence_in(Scope scope, Function& function, Optimiser& optimiser) {
  const BlockOrder order(function, scope, Failures::ignored, optimiser);
  const Linearisation path(order);
  const PathSegment* const segment = path.first_divergent_segment();
  if (segment == nullptr) return std::nullopt;
  return Violation{"some threads may not reach this collective, so the kernel is predicated, which is slower",
                   order.collective_at(segment->first)->getDebugLoc()};
}

/// Reports the collectives that a thread missed on its way to another. A thread notes one as it is carried past it,
/// and the note counts if the thread is ever active at a collective again. The report waits until the kernel's end,
/// so that nobody has to stop: every thread is still carried through every barrier.
class MissedCollectives {
 public:
  MissedCollectives(Function& entry, Texts& texts, Optimiser& optimiser) : entry_(entry) {
    for (const Scope scope : scopes)
      if (has_collectives(entry, scope)) mark(scope, texts, optimiser);
    if (!is_possible_) return;
    IRBuilder<> builder(&entry.front(), entry.front().begin());
    for (AllocaInst** variable : {&noted_[0], &noted_[1], &confirmed_}) {
      *variable = builder.CreateAlloca(builder.getInt32Ty());
      builder.CreateStore(builder.getInt32(0), *variable, true);
    }
    for (CallInst* call : all<CallInst>(entry)) {
      if (!is_collective(*call)) continue;
      // The update goes after the collective, since a thread may run the code before it long before the collective
      // executes.
      Instruction* next = call->getNextNode();
      while (!is_collective(*next) && !next->isTerminator()) next = next->getNextNode();
      builder.SetInsertPoint(next);
      for (const Scope scope : scopes)
        if (synchronises(*call, scope)) raise(builder, confirmed_, load(builder, noted(scope)));
    }
    gather_allocas(entry);
  }

  void note(IRBuilderBase& builder, Scope scope, CallInst& collective, Value* is_active) const {
    const MDNode* const text = collective.getMetadata(missed_metadata);
    if (text == nullptr || !belongs_to(collective, scope)) return;
    raise(builder, noted(scope),
          builder.CreateSelect(is_active, builder.getInt32(0), mdconst::extract<Constant>(text->getOperand(0))));
  }

  bool report() const {
    if (!is_possible_) return false;
    for (ReturnInst* last : all<ReturnInst>(entry_)) {
      IRBuilder<> builder(last);
      Value* const text = load(builder, confirmed_);
      builder.SetInsertPoint(SplitBlockAndInsertIfThen(builder.CreateIsNotNull(text), last->getIterator(), false));
      call_reporting(builder, "failure", builder.getVoidTy(),
                     {builder.CreateSub(text, builder.getInt32(1)), ConstantPointerNull::get(builder.getPtrTy())});
    }
    for (AllocaInst* variable : {noted_[0], noted_[1], confirmed_}) {
      for (User* access : variable->users()) {
        if (auto* read = dyn_cast<LoadInst>(access)) read->setVolatile(false);
        if (auto* write = dyn_cast<StoreInst>(access)) write->setVolatile(false);
      }
    }
    for (CallInst* call : all<CallInst>(entry_)) call->setMetadata(missed_metadata, nullptr);
    return true;
  }

 private:
  void mark(Scope scope, Texts& texts, Optimiser& optimiser) {
    const BlockOrder order(entry_, scope, Failures::ignored, optimiser);
    const Linearisation path(order);
    // Lanes that diverge at a barrier do not reconverge, so they may then miss any of their collectives.
    const bool diverges_at_barrier = any_of(path.segments(), [&](const PathSegment& segment) {
      return segment.may_be_missed && !belongs_to(*order.collective_at(segment.first), scope);
    });
    for (const PathSegment& segment : path.segments()) {
      CallInst* collective = order.collective_at(segment.first);
      if (collective == nullptr || !(segment.may_be_missed || (diverges_at_barrier && belongs_to(*collective, scope))))
        continue;
      if (is_partial(*collective)) continue;
      if (!belongs_to(*collective, scope)) {
        // Inactive threads will execute the barrier itself, so a ballot stands for it in the subgroup.
        IRBuilder<> builder(collective);
        collective = emit(builder, Builtin::ballot, {builder.getTrue()});
      }
      std::string text =
          formatv("a thread ran a different collective, and skipped the one that others of its {0} reached",
                  scope == Scope::group ? "group" : "subgroup");
      if (const DILocation* place = user_location(collective->getDebugLoc())) text += " at " + file_and_line(*place);
      Constant* const number = ConstantInt::get(Type::getInt32Ty(entry_.getContext()), texts.index_of(text) + 1);
      collective->setMetadata(missed_metadata, MDNode::get(entry_.getContext(), ConstantAsMetadata::get(number)));
      is_possible_ = true;
    }
    optimiser.run(entry_, "simplifycfg<no-speculate-blocks>");
  }

  AllocaInst* noted(Scope scope) const { return noted_[static_cast<int>(scope)]; }

  /// The variables are volatile until all their uses exist, or the optimiser would fold them away before that.
  static Value* load(IRBuilderBase& builder, AllocaInst* variable) {
    return builder.CreateLoad(builder.getInt32Ty(), variable, true);
  }

  static void raise(IRBuilderBase& builder, AllocaInst* variable, Value* text) {
    builder.CreateStore(builder.CreateBinaryIntrinsic(Intrinsic::umax, load(builder, variable), text), variable, true);
  }

  Function& entry_;
  bool is_possible_ = false;
  AllocaInst *noted_[2] = {}, *confirmed_ = nullptr;
};

}  // namespace

bool asks_whether_whole(Function& function) {
  return !calls_of(function, Builtin::subgroup_is_whole).empty() ||
         !calls_of(function, Builtin::barrier_is_whole).empty();
}

void answer_whether_whole(Function& function, bool answer) {
  for (const Scope scope : scopes) assume_whole(function, scope, answer);
}

std::optional<Violation> find_divergence(Function& entry, Optimiser& optimiser) {
  for (const Scope scope : scopes) {
    if (!has_collectives(entry, scope)) continue;
    // Ordering the blocks splits them, and a convergent kernel is to stay exactly as it is.
    ValueToValueMapTy unused;
    Function& copy = *CloneFunction(&entry, unused);
    const std::optional<Violation> found = find_divergence_in(scope, copy, optimiser);
    copy.eraseFromParent();
    if (found) return found;
  }
  return std::nullopt;
}

void make_convergent(Function& entry, image::Variant& variant, Optimiser& optimiser) {
  Texts texts(variant.texts);
  copy_for_whole_groups(entry, optimiser);
  const MissedCollectives missed(entry, texts, optimiser);
  for (const Scope scope : scopes) {
    if (!has_collectives(entry, scope)) continue;
    const BlockOrder order(entry, scope, Failures::ignored, optimiser);
    const auto note = [&](IRBuilderBase& builder, CallInst& collective, Value* is_active) {
      missed.note(builder, scope, collective, is_active);
    };
    predicate(Linearisation(order), optimiser, {.before_collective = note});
  }
  variant.can_fail |= missed.report();
  optimiser.tidy(entry);
}

void drop_subgroup_uniform_builtins(Function& function) {
  for (CallInst* hint : calls_of(function, Builtin::subgroup_uniform)) replace(*hint, hint->getArgOperand(0));
}

void drop_uniformity_hints(Function& function) {
  drop_subgroup_uniform_builtins(function);
  for (CallInst* ballot : calls_of(function, Builtin::ballot))
    if (ballot->use_empty()) ballot->eraseFromParent();
}

}  // namespace weft::compiler
