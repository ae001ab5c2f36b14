#include "compiler/passes/contraction.hpp"

#include "compiler/frontend/annotations.hpp"

namespace weft::compiler {

void allow_contraction(Function& function) {
  for (BinaryOperator* operation : all<BinaryOperator>(function))
    if (is_contained({Instruction::FAdd, Instruction::FSub, Instruction::FMul}, operation->getOpcode()))
      operation->setHasAllowContract(true);
}

void honour_contraction_pragmas(Function& function, StringRef limited) {
  const DISubprogram* const source = function.getSubprogram();
  if (!limited.contains(source != nullptr ? frontend::body_key(source->getFilename(), source->getScopeLine())
                                          : frontend::body_key()))
    return;
  SetVector<Function*> reached(from_range, std::array{&function});
  for (std::size_t next = 0; next < reached.size(); ++next) {
    for (Instruction& instruction : instructions(*reached[next])) {
      if (isa<FPMathOperator>(instruction)) instruction.setHasAllowContract(false);
      if (const auto* call = dyn_cast<CallInst>(&instruction); call != nullptr && callee_of(*call) != nullptr)
        reached.insert(callee_of(*call));
    }
  }
}

}  // namespace weft::compiler
