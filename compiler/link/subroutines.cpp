#include "compiler/link/subroutines.hpp"

#include "compiler/ir/dispatch.hpp"
#include "compiler/link/constant_arguments.hpp"
#include "compiler/link/state_machine.hpp"

#include <llvm/ADT/SCCIterator.h>

namespace weft::compiler {
namespace {

/// The most instructions that the copies of a dispatcher or of a cycle's loop may add.
constexpr std::size_t max_growth = 4000;

/// A function in the graph of the calls that are left.
struct Node {
  Function* function = nullptr;
  SmallVector<Node*> callees = {};
};

}  // namespace
}  // namespace weft::compiler

// NOLINTBEGIN(readability-identifier-naming): LLVM chooses the names
template <> struct llvm::GraphTraits<weft::compiler::Node*> {
  using NodeRef = weft::compiler::Node*;
  using ChildIteratorType = NodeRef*;
  static NodeRef getEntryNode(NodeRef node) { return node; }
  static ChildIteratorType child_begin(NodeRef node) { return node->callees.begin(); }
  static ChildIteratorType child_end(NodeRef node) { return node->callees.end(); }
};
// NOLINTEND(readability-identifier-naming)

namespace weft::compiler {
namespace {

/// A strongly connected component of the call graph.
struct Component {
  SmallVector<Function*> functions;
  bool is_recursive;
};

class Remover {
 public:
  Remover(Function& entry, Inliner& inliner, Optimiser& optimiser)
      : entry_(entry), inliner_(inliner), optimiser_(optimiser) {}

  void run() {
    SetVector<Function*> reached = reached_from(entry_);
    if (reached.size() == 1) return;
    erase_bodies_except(reached);
    for (Function* function : reached)
      if (function->hasFnAttribute(dispatcher_attribute))
        for (Function* copy : specialise_for_constants(*function, optimiser_)) inliner_.add_subroutine(*copy);
    reached = reached_from(entry_);
    erase_bodies_except(reached);
    for (const Component& component : components_of(reached)) {
      if (component.is_recursive) recursive_.insert_range(component.functions);
      for (Function* function : component.functions)
        if (function != &entry_) remove_calls_into(component, *function);
    }
    if (reached_from(entry_).size() == 1) return optimiser_.tidy(entry_);

    Function& machine = machine_for(entry_);
    entry_.deleteBody();
    entry_.splice(entry_.end(), &machine);
    entry_.setSubprogram(machine.getSubprogram());
    machine.getArg(0)->replaceAllUsesWith(entry_.getArg(0));
    machine.eraseFromParent();
  }

 private:
  SmallVector<CallInst*> subroutine_calls(Function& caller) const {
    return filter_to_vector(all<CallInst>(caller),
                            [&](const CallInst* call) { return inliner_.is_subroutine(callee_of(*call)); });
  }

  /// Returns `start` and then the subroutines that it reaches, each of which is built.
  SetVector<Function*> reached_from(Function& start) {
    SetVector<Function*> reached(from_range, std::array{&start});
    for (std::size_t next = 0; next < reached.size(); ++next) {
      inliner_.build(*reached[next]);
      for (const CallInst* call : subroutine_calls(*reached[next])) reached.insert(callee_of(*call));
    }
    return reached;
  }

  /// Leaves each subroutine with only the callers that count.
  void erase_bodies_except(const SetVector<Function*>& reached) const {
    for (Function& function : *entry_.getParent())
      if (!reached.contains(&function) && !subroutine_calls(function).empty()) function.deleteBody();
  }

  /// Callees come first.
  std::vector<Component> components_of(const SetVector<Function*>& functions) const {
    std::map<const Function*, Node> nodes;
    for (Function* function : functions) {
      nodes[function].function = function;
      for (const CallInst* call : subroutine_calls(*function))
        nodes[function].callees.push_back(&nodes[callee_of(*call)]);
    }
    std::vector<Component> components;
    for (auto each = scc_begin(&nodes[&entry_]); !each.isAtEnd(); ++each)
      components.push_back({map_to_vector(*each, [](const Node* node) { return node->function; }), each.hasCycle()});
    return components;
  }

  /// Inlines the calls of one of the component's functions that come from outside it, unless the copies would add up.
  void remove_calls_into(const Component& component, Function& callee) {
    SmallVector<CallInst*> calls;
    for (User* user : callee.users())
      if (auto* call = cast<CallInst>(user); !is_contained(component.functions, call->getFunction()))
        calls.push_back(call);
    if (calls.empty() || (!component.is_recursive && !callee.hasFnAttribute(dispatcher_attribute))) return;

    // A loop that would need a copy of a shared subroutine is left to the loop of the whole kernel.
    const auto is_inside = [&](const Function* function) { return is_contained(component.functions, function); };
    if (component.is_recursive && !all_of(reached_from(callee), is_inside)) return;
    Function& body = component.is_recursive ? machine_for(callee) : callee;
    for (CallInst* call : calls) call->setCalledFunction(&body);
    if (is_worth_sharing(body, max_growth)) {
      for (CallInst* call : calls) call->setCalledFunction(&callee);
      return;
    }
    for (CallInst* call : calls) {
      InlineFunctionInfo info;
      inline_call(*call, info);
    }
    body.deleteBody();
  }

  Function& machine_for(Function& start) {
    const SetVector<Function*> members = reached_from(start);
    for (Function* member : members) optimiser_.tidy(*member);
    Function& machine = build_state_machine(reached_from(start).getArrayRef(), recursive_, optimiser_);
    optimiser_.tidy(machine);
    return machine;
  }

  Function& entry_;
  Inliner& inliner_;
  Optimiser& optimiser_;
  SmallPtrSet<Function*, 8> recursive_;
};

}  // namespace

void remove_subroutines(Function& entry, Inliner& inliner, Optimiser& optimiser) {
  Remover(entry, inliner, optimiser).run();
}

}  // namespace weft::compiler
