// How the kernel IR holds function pointers and vtables.
//
// The address of a function or of a vtable is a *marker*: an undefined global that is compared, and never followed. A
// marker that survives simplification gets the host's value, so pointers and objects pass between host and kernels.
//
// A call through a pointer is a call of a *dispatcher*, which takes that pointer as its first argument, the *selector*:
//
//   define i32 @weft.dispatch(ptr %selector, i32 %x) {
//     if (%selector == @weft.address.0.doubled) return call @doubled(%x)
//     if (%selector == @weft.address.0.squared) return call @squared(%x)
//     return call @weft.no_callee("why")
//   }
//
// For a virtual call the selector is the object's vtable pointer. Other reads of a vtable have dispatchers too, whose
// cases return constants.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// What a marker stands for.
struct HostAddress {
  StringRef symbol;
  std::uint64_t offset = 0;
};

GlobalVariable& marker_for(Module& module, HostAddress address);
/// Returns what the value stands for, or nothing if it is not a marker.
std::optional<HostAddress> marked_address(const Value& value);

/// Whether the value is a marker, or a constant from which one can be reached.
bool holds_marker(const Value* value);

/// Attribute of a dispatcher whose cases are calls.
inline constexpr StringLiteral dispatcher_attribute = "weft.dispatcher";

/// Creates a dispatcher with no cases. `why` is the failure for an unknown selector, and `user` is any function that
/// will call it.
Function& create_dispatcher(FunctionType* type, StringRef why, Function& user);

/// Adds a case, and returns its empty block.
BasicBlock& add_case(Function& dispatcher, GlobalVariable& marker);
/// Makes one more marker lead to a block from `add_case`.
void add_case(Function& dispatcher, GlobalVariable& marker, BasicBlock& block);
/// The block that a dispatcher runs for an unknown selector.
BasicBlock& default_case(Function& dispatcher);

/// Returns the function that each marker selects. Expects a dispatcher that no pass has changed.
DenseMap<const Value*, Function*> callees_of_dispatcher(Function& dispatcher);

/// Whether the instruction is a dispatcher's call for an unknown selector. Its argument is the text of the failure.
bool is_missing_callee(const Instruction& instruction);

/// Gives a function that the compiler has made a scope without a line, and returns a location in it. Returns null if
/// `like` has no debug information.
DILocation* add_hidden_scope(Function& function, const Function& like);

/// Returns a location whose code is speculative, inside `caller`.
DILocation* speculative_location(DILocation* caller);

/// Returns the outermost function that leads to the location only because a dispatcher might select it, or null if
/// the code is not speculative in that way.
const DISubprogram* speculative_callee(const DILocation* location);
/// Whether the location is that of a dispatcher's own call, or is speculative.
bool is_behind_dispatcher(const DILocation* location);

/// Gives a new direct call the attributes of its callee that decide how arguments are passed, such as `byval`.
void copy_passing_attributes(CallInst& call);

/// The operand bundle of a call of `qsort` or the like. It holds the dispatcher through which the device library's
/// version is to call the function that it is given.
inline constexpr StringLiteral callback_bundle = "weft.callback";

/// Returns a call's selector, followed by its arguments.
SmallVector<Value*> with_selector(Value* selector, const CallInst& call);

}  // namespace weft::compiler
