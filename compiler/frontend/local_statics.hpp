// Finds the initialisers of local statics in the IR that Clang made for the host.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// The code that initialises a local static, the first time that control passes its declaration.
struct StaticInitialiser {
  LoadInst* test;     ///< the load of the guard, whose block branches to `begin` or to `end`
  BasicBlock* begin;  ///< reached if the guard is not set
  BasicBlock* end;    ///< the code after the declaration

  /// Returns the initialiser that starts with this instruction, if it is the load of a local static's guard.
  static std::optional<StaticInitialiser> at(Value& instruction);
  /// Returns one of the initialisers under a guard. There are several if Clang has emitted a function in several forms.
  static std::optional<StaticInitialiser> under(GlobalVariable& guard);

  GlobalVariable& guard() const { return *cast<GlobalVariable>(test->getPointerOperand()); }
};

/// What it would mean to run an initialiser before a launch. Each value is safer than the one before.
enum class EarlyRun : std::uint8_t {
  impossible,  ///< it uses the function's arguments or local variables, or a kernel's builtins
  noticeable,  ///< it has side effects, or its value depends on when it runs
  may_throw,   ///< it is harmless, but may leave the variable uninitialised
  harmless,
};

EarlyRun judge_early_run(const StaticInitialiser& initialiser);

/// Converts between the symbols of a local static and of its guard.
inline std::string guard_symbol_of(StringRef variable) { return ("_ZGV" + variable.substr(2)).str(); }
inline std::string guarded_symbol_of(StringRef guard) { return ("_Z" + guard.substr(4)).str(); }
inline bool is_local_guard(StringRef symbol) { return symbol.starts_with("_ZGVZ"); }

}  // namespace weft::compiler
