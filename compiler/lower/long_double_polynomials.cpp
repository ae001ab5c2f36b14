#include "compiler/lower/long_double_polynomials.hpp"

#include "compiler/ir/kernel_module.hpp"
#include "compiler/ir/long_double.hpp"

namespace weft::compiler {
namespace {

constexpr std::size_t min_steps = 2;

/// Computes `factors[0] * factors[1] + coefficient`.
struct Step {
  std::array<Value*, 2> factors;
  Constant* coefficient;
};

struct Run {
  Instruction* end;
  WeakTrackingVH start, variable;       ///< either may be the end of another run
  SmallVector<Constant*> coefficients;  ///< the last step's comes first
};

std::optional<Step> step_of(Value* value) {
  using namespace PatternMatch;
  // With fast math, narrowing is better still.
  if (!is_long_double(value->getType()) || !isa<FPMathOperator>(value) || cast<FPMathOperator>(value)->hasApproxFunc())
    return std::nullopt;
  Value *a = nullptr, *b = nullptr;
  ConstantFP* coefficient = nullptr;
  if (match(value, m_FAdd(m_OneUse(m_FMul(m_Value(a), m_Value(b))), m_ConstantFP(coefficient))) ||
      match(value, m_Intrinsic<Intrinsic::fmuladd>(m_Value(a), m_Value(b), m_ConstantFP(coefficient))))
    return Step{{a, b}, coefficient};
  return std::nullopt;
}

/// Returns the steps that lead to `end` and multiply by `variable`, and whose results nothing else needs.
Run run_to(Instruction& end, Value* variable) {
  Run run{&end, &end, variable, {}};
  while (const std::optional<Step> step = step_of(run.start)) {
    const auto [a, b] = step->factors;
    if ((a != variable && b != variable) || cast<Instruction>(run.start)->getParent() != end.getParent() ||
        (run.start != &end && !run.start->hasOneUse()))
      break;
    run.coefficients.push_back(step->coefficient);
    run.start = a == variable ? b : a;
  }
  return run;
}

void find_runs(BasicBlock& block, MapVector<Type*, std::vector<Run>>& runs) {
  SmallPtrSet<const Value*, 16> taken;
  for (Instruction& end : reverse(block)) {
    const std::optional<Step> last = taken.contains(&end) ? std::nullopt : step_of(&end);
    if (!last) continue;
    Run run = run_to(end, last->factors[1]);
    if (run.coefficients.size() < min_steps) run = run_to(end, last->factors[0]);
    if (run.coefficients.size() < min_steps) continue;
    for (Value* each = &end; each != run.start;) {
      taken.insert(each);
      const auto [a, b] = step_of(each)->factors;
      each = a == run.variable ? b : a;
    }
    runs[end.getType()].push_back(std::move(run));
  }
}

Function& define_horner(Module& module, Type* real, ArrayRef<Constant*> coefficients) {
  IRBuilder<> builder(module.getContext());
  ArrayType* const array = ArrayType::get(real, coefficients.size());
  auto* const table = new GlobalVariable(module, array, true, GlobalValue::PrivateLinkage,
                                         ConstantArray::get(array, coefficients), "coefficients");
  table->setAlignment(Align(16));
  table->setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
  Function& horner =
      *Function::Create(FunctionType::get(real, {real, real, builder.getInt32Ty(), builder.getInt32Ty()}, false),
                        GlobalValue::InternalLinkage, "horner", module);
  for (const Attribute::AttrKind kind : {Attribute::Cold, Attribute::NoUnwind, Attribute::WillReturn})
    horner.addFnAttr(kind);
  const auto new_block = [&] { return BasicBlock::Create(module.getContext(), "", &horner); };
  BasicBlock *const before = new_block(), *const loop = new_block(), *const after = new_block();
  builder.SetInsertPoint(before);
  builder.CreateBr(loop);

  builder.SetInsertPoint(loop);
  PHINode *const sum = builder.CreatePHI(real, 2), *const index = builder.CreatePHI(builder.getInt32Ty(), 2);
  Value* const coefficient = builder.CreateLoad(real, builder.CreateInBoundsGEP(real, table, index));
  Value* const next_sum = builder.CreateFAdd(builder.CreateFMul(sum, horner.getArg(1)), coefficient);
  Value* const next_index = builder.CreateAdd(index, builder.getInt32(1));
  builder.CreateCondBr(builder.CreateICmpEQ(next_index, horner.getArg(3)), after, loop);
  sum->addIncoming(horner.getArg(0), before);
  sum->addIncoming(next_sum, loop);
  index->addIncoming(horner.getArg(2), before);
  index->addIncoming(next_index, loop);
  builder.SetInsertPoint(after);
  builder.CreateRet(next_sum);
  return horner;
}

}  // namespace

void roll_long_double_polynomials(Module& module) {
  MapVector<Type*, std::vector<Run>> runs_by_format;
  for (Function* function : definitions_of(module))
    for (BasicBlock& block : *function) find_runs(block, runs_by_format);
  for (const auto& [real, runs] : runs_by_format) {
    SmallVector<Constant*> table;
    std::map<SmallVector<Constant*>, std::uint32_t> firsts;
    for (const Run& run : runs)
      if (firsts.try_emplace(run.coefficients, table.size()).second) append_range(table, reverse(run.coefficients));
    Function& horner = define_horner(module, real, table);
    for (const Run& run : runs) {
      IRBuilder<> builder(run.end);
      const std::uint32_t first = firsts[run.coefficients];
      CallInst* const call = builder.CreateCall(&horner, {run.start, run.variable, builder.getInt32(first),
                                                          builder.getInt32(first + run.coefficients.size())});
      call->setIsNoInline();
      run.end->replaceAllUsesWith(call);
      RecursivelyDeleteTriviallyDeadInstructions(run.end);
    }
  }
}

}  // namespace weft::compiler
