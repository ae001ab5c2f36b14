// The values that a caller keeps on the save stack while its callee runs.
#pragma once

#include "compiler/link/argument_origins.hpp"
#include "compiler/link/call_stack.hpp"

namespace weft::compiler {

/// A call inside a state machine. The call ends its block, but for a branch to `continuation`.
struct CallSite {
  struct Saved {
    Instruction* value;
    Value* base;  ///< if not null, the value is a pointer that is saved as its distance from this one
    std::uint64_t offset = 0;
  };

  CallInst* call;
  BasicBlock* continuation;
  bool is_tail = false;           ///< the caller only returns the result, so nothing is saved
  SmallVector<Saved> saved = {};  ///< the record's fields, which its label follows
  std::uint64_t record_bytes = 0;
};

/// The last bytes of each record, which say where its caller goes on.
inline constexpr std::uint64_t label_bytes = 4;

/// Moves computations so that fewer values are live across calls. What only depends on the machine's arguments goes to
/// `prologue`, and what is cheaper to repeat than to save goes to its users. Definitions must come before their uses
/// in `blocks`.
void shorten_lifetimes(ArrayRef<BasicBlock*> blocks, BasicBlock& prologue);

/// Lists at each site the values of `blocks` that are live across it. `machine`'s arguments have `origins`, and so do
/// the values that stand for its members' parameters.
void find_saved_values(ArrayRef<BasicBlock*> blocks, MutableArrayRef<CallSite> sites, Function& machine,
                       const Origins& origins);

/// Returns the alignment that the site's record needs.
Align record_alignment(const CallSite& site);
/// Gives each saved value its offset, and the record a size that is a multiple of `alignment`.
void lay_out_record(CallSite& site, Align alignment);

/// Pushes each site's record before its call, pops it at its continuation, and makes later code use the popped values.
/// The record of `sites[i]` gets the label `first_label + i`.
void save_and_restore(ArrayRef<CallSite> sites, unsigned first_label, Align alignment, CallStack& stack);

}  // namespace weft::compiler
