#include "compiler/ir/facts.hpp"

namespace weft::compiler {

void facts::malformed(const Metadata* node, const Twine& problem) {
  std::string text = "null";
  if (node != nullptr) raw_string_ostream(text = "") << *node;
  reportFatalUsageError("weft: bad facts in a kernel's IR: " + problem + ", at " + text);
}

void copy_facts(const Module& from, Module& to) {
  for (const NamedMDNode& named : from.named_metadata())
    if (named.getName().starts_with(facts::prefix))
      for (const MDNode* node : named.operands())
        to.getOrInsertNamedMetadata(named.getName())->addOperand(const_cast<MDNode*>(node));
}

}  // namespace weft::compiler
