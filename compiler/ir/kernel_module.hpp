// The kernel IR: an LLVM module that holds one kernel. It is all that front ends, lowering and targets share.
//
// - Its entry is `void @weft_kernel(ptr %arguments)`, which one thread runs. The argument block is read-only.
// - What LLVM has no instruction for is a call of a builtin (builtins.hpp).
// - Pointers are generic. Shared variables are globals in address space 3 (shared_memory.hpp).
// - All else that is known about the kernel is in its facts (facts.hpp).
// - Source lines are debug locations (source_location.hpp).
//
// Each `Stage` promises more, and verifier.hpp checks that. kernel_file.hpp saves and loads a module at any stage.
#pragma once

#include "compiler/llvm.hpp"
#include "contract/kernel.hpp"

namespace weft::compiler {

enum class Stage : std::uint8_t {
  /// A front end's output: everything that the entry reaches, unoptimised, without unwinding or the host processor's
  /// attributes. It may still hold code that no device can run.
  source,
  /// Only the entry has builtins or takes pointers. Each other function maps scalars to a scalar.
  inlined,
  /// Specialised for some targets, simplified and legal. Failures and `printf` write reports, all threads reach each
  /// collective together, and the only builtins left are those that targets lower.
  portable,
  /// Ready for a shading language. Each access has a `Location`, no other value is a pointer, types are those of
  /// legalise/types.hpp, and each loop has one entry and one exit.
  structured,
  /// Ready for one of LLVM's back ends. No builtin is left, and the entry has the target's own signature.
  machine,
};

ArrayRef<StringLiteral> names_of(Stage stage);

/// A `global_variable`, `constant_variable` or `shared_variable`, or a constant whose address passes between kernels.
struct ProgramVariable {
  std::string host_symbol;
  std::uint64_t bytes = 0, alignment = 1;
  bool is_shared = false;
  std::uint64_t slot = 0;  ///< where in the argument block the runtime puts its address, unless it is shared

  void fields(auto& visit) {
    visit("host_symbol", host_symbol);
    visit("bytes", bytes);
    visit("alignment", alignment);
    visit("is_shared", is_shared);
    visit("slot", slot);
  }
};

/// Bytes that the runtime adds to the argument block for the kernel. implicit_arguments.hpp makes them.
struct ImplicitArgument {
  image::ImplicitArgument::Kind kind = image::ImplicitArgument::Kind::heap;
  std::string host_symbol = {};  ///< empty for the heap and the seed
  std::uint64_t host_bytes = 0;  ///< the size of the host's variable
  std::uint64_t offset = 0;

  void fields(auto& visit) {
    visit("kind", kind);
    visit("host_symbol", host_symbol);
    visit("host_bytes", host_bytes);
    visit("offset", offset);
  }
};

/// Attribute of a global that mirrors a host variable. Its value is the host's symbol.
inline constexpr StringLiteral host_symbol_attribute = "weft.host_symbol";
/// Attribute of the function that the user launched, which the entry calls.
inline constexpr StringLiteral launched_attribute = "weft.launched";
/// Attribute of a function in which the user has restricted floating-point contraction.
inline constexpr StringLiteral uncontracted_attribute = "weft.uncontracted";

/// The facts that every kernel has. What the runtime needs is in a separate fact, `image::Variant`.
struct KernelInfo {
  Stage stage = Stage::source;
  std::string name;                                          ///< the name as written in the source
  std::string host;                                          ///< the host's triple
  std::uint64_t given_bytes = 0;                             ///< the size of the argument block that a launch passes
  std::uint64_t argument_bytes = 0, argument_alignment = 1;  ///< including all that the runtime adds
  std::vector<ProgramVariable> variables;
  std::vector<ImplicitArgument> implicit_arguments;
  /// The host's functions and vtables whose addresses are in a table, since too many are implicit arguments already.
  std::vector<std::string> tabled_addresses;
  image::HostAccess host_access;
  bool is_exported = false;  ///< it may be launched from a module, without the program that it was compiled in
  bool has_debug_information = false;  ///< full debug information, and not only line tables

  // The members below are known once the kernel is specialised.
  unsigned fixed_subgroup_size = 0;  ///< 0 if the kernel takes the device's
  bool emulates_subgroups = false;
  unsigned max_group_threads = 0;  ///< 0 if the kernel declares no limit

  // The members below are known from the portable stage on.
  bool is_convergent = true;      ///< as it was written, no thread returns before a collective that others reach
  bool may_gain_callees = false;  ///< it calls through a pointer, which may lead to a function of another file
  std::uint64_t shared_bytes = 0, shared_bytes_per_subgroup = 0;  ///< the variables' sizes, without padding

  void fields(auto& visit) {
    visit("stage", stage);
    visit("name", name);
    visit("host", host);
    visit("given_bytes", given_bytes);
    visit("argument_bytes", argument_bytes);
    visit("argument_alignment", argument_alignment);
    visit("variables", variables);
    visit("implicit_arguments", implicit_arguments);
    visit("tabled_addresses", tabled_addresses);
    visit("host_access", host_access);
    visit("is_exported", is_exported);
    visit("has_debug_information", has_debug_information);
    visit("fixed_subgroup_size", fixed_subgroup_size);
    visit("emulates_subgroups", emulates_subgroups);
    visit("max_group_threads", max_group_threads);
    visit("is_convergent", is_convergent);
    visit("may_gain_callees", may_gain_callees);
    visit("shared_bytes", shared_bytes);
    visit("shared_bytes_per_subgroup", shared_bytes_per_subgroup);
  }
};

Function& entry_of(Module& module);

/// The entry and all the defined functions that it calls, callees first.
SmallVector<Function*> definitions_of(Module& module);

/// Returns a new module with the entry of `kernel`, everything that the entry reaches, and the same facts.
std::unique_ptr<Module> clone_kernel(Module& kernel);

/// Folds branches on constants, and removes the blocks that nothing then reaches.
void drop_dead_branches(Function& function);

/// The bytes of a thread's variables that stayed in memory; at most 2^32 - 1.
std::uint32_t private_bytes(Module& module);

/// Stops the compiler, because an earlier pass should have removed this value.
[[noreturn]] void unexpected(const Value& value);

}  // namespace weft::compiler
