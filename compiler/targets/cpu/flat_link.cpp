#include "compiler/targets/cpu/flat_link.hpp"

#include "contract/kernel.hpp"

#include <llvm/ExecutionEngine/JITLink/JITLink.h>
#include <llvm/ExecutionEngine/JITLink/aarch64.h>
#include <llvm/ExecutionEngine/JITLink/x86_64.h>

namespace weft::compiler {
namespace {

using namespace jitlink;

/// Sends calls of outside functions through a table of their addresses.
template <class Table, class Stubs> void add_import_table(LinkGraph& graph) {
  Table table(graph);
  Stubs stubs(graph, table);
  visitExistingEdges(graph, table, stubs);
}

/// The graph keeps blocks in hash order, and output must not depend on that.
std::vector<Block*> blocks_in_order(LinkGraph& graph) {
  const auto key = [](Block* block) {
    std::string imported;
    for (const Block* next = block; next->getSection().getName().starts_with("$__");) {
      const Symbol& target = next->edges().begin()->getTarget();
      if (target.hasName()) imported = *target.getName();
      if (!target.isDefined()) break;
      next = &target.getBlock();
    }
    return std::tuple(block->getSection().getOrdinal(), block->getAddress(), imported);
  };
  std::vector<Block*> blocks;
  for (Block* block : graph.blocks())
    if (block->getSection().getMemLifetime() != orc::MemLifetime::NoAlloc) blocks.push_back(block);
  sort(blocks, [&](Block* a, Block* b) { return key(a) < key(b); });
  return blocks;
}

}  // namespace

Expected<image::CpuProgram> link_flat(StringRef object, FlatLayout* layout) {
  auto parsed = createLinkGraphFromObject(MemoryBufferRef(object, "kernel"), std::make_shared<orc::SymbolStringPool>());
  if (!parsed) return parsed.takeError();
  LinkGraph& graph = **parsed;
  const bool is_arm = graph.getTargetTriple().isAArch64();
  if (is_arm) {
    add_import_table<aarch64::GOTTableManager, aarch64::PLTTableManager>(graph);
  } else {
    add_import_table<x86_64::GOTTableManager, x86_64::PLTTableManager>(graph);
  }

  const std::vector<Block*> blocks = blocks_in_order(graph);
  std::uint64_t size = 0;
  for (Block* block : blocks) {
    block->setAddress(orc::ExecutorAddr(alignToBlock(size, *block)));
    size = block->getAddress().getValue() + block->getSize();
  }

  image::CpuProgram program;
  program.bytes.resize(size);
  for (Block* block : blocks) {
    if (block->isZeroFill()) continue;
    const MutableArrayRef<char> content = block->getMutableContent(graph);
    for (const Edge& edge : block->edges()) {
      const Symbol& target = edge.getTarget();
      if (edge.getKind() == (is_arm ? Edge::Kind{aarch64::Pointer64} : Edge::Kind{x86_64::Pointer64})) {
        program.fixups.push_back({static_cast<std::uint32_t>(block->getFixupAddress(edge).getValue()),
                                  target.isDefined() ? "" : (*target.getName()).str()});
      } else if (!target.isDefined()) {
        return createStringError("its code refers to the symbol '" + *target.getName() + "'");
      }
      if (Error error = is_arm ? aarch64::applyFixup(graph, *block, edge, nullptr)
                               : x86_64::applyFixup(graph, *block, edge, nullptr))
        return error;
    }
    copy(content, program.bytes.begin() + block->getAddress().getValue());
  }
  program.entry = graph.findDefinedSymbolByName(graph.intern(image::entry_symbol))->getAddress().getValue();
  if (layout == nullptr) return program;
  for (const Block* block : blocks)
    layout->sections.try_emplace(block->getSection().getName(), block->getAddress().getValue());
  for (const Symbol* symbol : graph.defined_symbols())
    if (symbol->hasName()) layout->symbols[*symbol->getName()] = symbol->getAddress().getValue();
  return program;
}

}  // namespace weft::compiler
