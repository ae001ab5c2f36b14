// Facts are what the compiler knows about a kernel beside its code. They are plain structures that travel in the module
// as named metadata, so they survive cloning and saving, and a test can write them by hand:
//
//   struct KernelInfo { ... };       !weft.KernelInfo = !{!0}
//                                    !0 = !{!"stage", !"portable", !"argument_bytes", i64 24}
//
// A structure lists its members in `void fields(auto& visit)`, as `visit("name", member)`. A member that has its
// default value is left out. An enumeration is written by name if it has a `names_of` function, and otherwise by
// number.
#pragma once

#include "compiler/llvm.hpp"

#include <llvm/Support/TypeName.h>

namespace weft::compiler {

namespace facts {

/// Reports malformed facts as a fatal error. Only hand-written IR can have them.
[[noreturn]] void malformed(const Metadata* node, const Twine& problem);

template <class T> T& expect(Metadata* node, StringRef kind) {
  if (!isa_and_present<T>(node)) malformed(node, "expected " + kind);
  return *cast<T>(node);
}

/// Calls `visit(name, member)` for each member. The structures in contract/ put a tag in front, which is dropped.
template <class T, class Visit> void for_each_member(T& value, Visit visit) {
  const auto either = makeVisitor([&](const char* name, auto& member) { visit(name, member); },
                                  [&](auto /*tag*/, const char* name, auto& member) { visit(name, member); });
  value.fields(either);
}

template <class T> Metadata* write(const T& value, LLVMContext& context) {
  if constexpr (requires { names_of(value); }) {
    return MDString::get(context, names_of(value)[static_cast<std::size_t>(value)]);
  } else if constexpr (std::is_scalar_v<T>) {
    return ConstantAsMetadata::get(ConstantInt::get(Type::getInt64Ty(context), static_cast<std::uint64_t>(value)));
  } else if constexpr (std::is_same_v<T, std::string>) {
    return MDString::get(context, value);
  } else if constexpr (requires { value.size(); }) {
    return MDTuple::get(context, map_to_vector(value, [&](const auto& item) { return write(item, context); }));
  } else {
    T fresh{};
    SmallVector<Metadata*, 32> defaults, operands;
    for_each_member(fresh, [&](const char* /*name*/, auto& member) { defaults.push_back(write(member, context)); });
    Metadata* const* next_default = defaults.begin();
    for_each_member(const_cast<T&>(value), [&](const char* name, auto& member) {
      if (Metadata* const written = write(member, context); written != *next_default++)
        operands.append({MDString::get(context, name), written});
    });
    return MDTuple::get(context, operands);
  }
}

template <class T> void read(Metadata* node, T& value) {
  if constexpr (requires { names_of(value); }) {
    const ArrayRef<StringLiteral> names = names_of(value);
    const auto* const found = find(names, expect<MDString>(node, "a name").getString());
    if (found == names.end()) malformed(node, "expected one of " + join(names, ", "));
    value = static_cast<T>(found - names.begin());
  } else if constexpr (std::is_scalar_v<T>) {
    const auto* const number = mdconst::dyn_extract_or_null<ConstantInt>(node);
    if (number == nullptr) malformed(node, "expected an integer");
    value = static_cast<T>(number->getZExtValue());
  } else if constexpr (std::is_same_v<T, std::string>) {
    value = expect<MDString>(node, "a string").getString();
  } else if constexpr (requires { value.size(); }) {
    const MDTuple& items = expect<MDTuple>(node, "a list");
    if constexpr (requires { value.clear(); }) value.assign(items.getNumOperands(), {});
    if (value.size() != items.getNumOperands()) malformed(node, "expected " + Twine(value.size()) + " items");
    for (auto [operand, item] : zip(items.operands(), value)) read(operand, item);
  } else {
    const MDTuple& pairs = expect<MDTuple>(node, "names and values");
    if (pairs.getNumOperands() % 2 != 0) malformed(node, "expected a value after each name");
    for (unsigned i = 0; i < pairs.getNumOperands(); i += 2) {
      const StringRef wanted = expect<MDString>(pairs.getOperand(i), "a name").getString();
      bool is_known = false;
      for_each_member(value, [&](const char* name, auto& member) {
        if (wanted != name) return;
        read(pairs.getOperand(i + 1), member);
        is_known = true;
      });
      if (!is_known) malformed(node, "there is no member '" + wanted + "'");
    }
  }
}

inline constexpr StringLiteral prefix = "weft.";

template <class T> std::string metadata_name() { return (prefix + getTypeName<T>().rsplit("::").second).str(); }

}  // namespace facts

/// Returns the module's facts of one type, or their defaults if it has none.
template <class T> T load_facts(const Module& module) {
  T value{};
  if (const NamedMDNode* named = module.getNamedMetadata(facts::metadata_name<T>()))
    for (const MDNode* node : named->operands()) facts::read(const_cast<MDNode*>(node), value);
  return value;
}

/// Replaces the module's facts of one type. Storing the defaults removes them.
template <class T> void store_facts(Module& module, const T& value) {
  if (NamedMDNode* old = module.getNamedMetadata(facts::metadata_name<T>())) old->eraseFromParent();
  auto* const node = cast<MDNode>(facts::write(value, module.getContext()));
  if (node->getNumOperands() != 0) module.getOrInsertNamedMetadata(facts::metadata_name<T>())->addOperand(node);
}

template <class T> void update_facts(Module& module, function_ref<void(T&)> change) {
  T value = load_facts<T>(module);
  change(value);
  store_facts(module, value);
}

/// Copies all facts to a module of the same context that has none yet.
void copy_facts(const Module& from, Module& to);

}  // namespace weft::compiler
