// Turns a kernel's function pointers and vtables into the markers and dispatchers of ir/dispatch.hpp.
#pragma once

#include "compiler/frontend/host_callees.hpp"
#include "compiler/frontend/vtables.hpp"
#include "compiler/ir/importer.hpp"

namespace weft::compiler {

/// Serves the import of one kernel. A dispatcher gets a case for each callee that fits, whether the kernel itself takes
/// its address or only the host does.
class IndirectCalls {
 public:
  /// `recognise` is what the front end does to calls of C functions and builtins.
  IndirectCalls(Module& host, HostCallees& host_callees, Module& kernel, Importer& importer,
                function_ref<void(Function&)> recognise)
      : host_(host), host_callees_(host_callees), kernel_(kernel), importer_(importer), recognise_(recognise) {}

  /// Rewrites the indirect calls, reads of vtables and `dynamic_cast`s of a function that has just been imported, and
  /// replaces the addresses that it has brought in with markers.
  ///
  ///   before:  %vtable = load ptr, ptr %shape;  %f = load ptr, ptr (%vtable + 8);  call %f(%shape)
  ///   after:   %vtable = load ptr, ptr %shape;  call @weft.dispatch(%vtable, %shape)
  void rewrite(Function& function);

  /// Adds the cases that the dispatchers still lack, and returns whether there were any. Their callees may then need
  /// importing.
  bool add_cases();

 private:
  enum class Kind : std::uint8_t { pointer_call, virtual_call, entry_read, member_read, dynamic_cast_ };

  /// All that decides a dispatcher's cases.
  struct Request {
    Kind kind;
    FunctionType* type;
    std::int64_t distance = 0;                         ///< of the entry, from the address point
    const Metadata* class_type = nullptr;              ///< the identifier in Clang's type test, if there is one
    FunctionType* member_type = nullptr;               ///< of the call, if it is through a pointer to a member
    const Value *source = nullptr, *target = nullptr;  ///< the host's type information for a `dynamic_cast`

    friend auto operator<=>(const Request&, const Request&) = default;
  };
  struct Dispatcher {
    Function* function = nullptr;
    SmallPtrSet<const Value*, 8> tried;  ///< the host's functions or vtables
    DenseMap<Function*, BasicBlock*> calls;
  };

  Dispatcher& rewrite_pointer_call(CallInst& call);
  bool lacks_body(const Function& copy) const { return copy.isDeclaration() && !importer_.can_define(copy); }
  void add_comparator_dispatcher(CallInst& call);
  void add_control_block_dispatcher(CallInst& call);
  void rewrite_reads(LoadInst& vtable_pointer, const Metadata* class_type);
  void rewrite_dynamic_cast(CallInst& call);
  Dispatcher& dispatch(Request request, Instruction& replaced, ArrayRef<Value*> arguments);

  void mark_addresses(Function& function);
  Constant* with_markers(Constant* constant);
  GlobalVariable& marker_of(Function& host_function);
  void keep_only_name(GlobalVariable& type_information, StringRef symbol);

  bool is_too_wide(const Request& request);
  bool is_related(GlobalVariable& vtable);
  bool try_function(Dispatcher& dispatcher, Function& host_function);
  void add_vtable_case(const Request& request, Dispatcher& dispatcher, const AddressPoint& point);
  void add_member_case(const Request& request, Function& dispatcher, const AddressPoint& point);
  void add_call(Dispatcher& dispatcher, GlobalVariable& marker, Function& host_function);
  Function& callable(Function& host_function, Function& user);
  Constant* value_of_entry(Constant* entry, Type* type);

  Module& host_;
  HostCallees& host_callees_;
  Module& kernel_;
  Importer& importer_;
  function_ref<void(Function&)> recognise_;
  MapVector<Request, Dispatcher, std::map<Request, unsigned>> dispatchers_;
  SetVector<Function*> own_functions_;                ///< the host's functions whose addresses the kernel takes
  SetVector<GlobalVariable*> own_vtables_;            ///< the host's vtables of the objects that the kernel makes
  DenseMap<const Constant*, GlobalVariable*> types_;  ///< the kernel's copy of each of the host's `type_info`s
  SmallPtrSet<const Constant*, 32> seen_;             ///< the constants in which every address is a marker already
};

}  // namespace weft::compiler
