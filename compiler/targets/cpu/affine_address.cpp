#include "compiler/targets/cpu/affine_address.hpp"

#include "compiler/targets/cpu/step.hpp"
#include "contract/programs/cpu.hpp"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>

#include <cmath>

namespace weft::compiler {
namespace {

/// The polynomial variables with fixed numbers. `variable_for` numbers the rest after them.
enum : std::uint8_t { group_x, group_y, group_z, thread_y, thread_z, group_width, fixed_variables };

constexpr double usual_group_width = 256;
/// An expression with more terms counts as one unknown value.
constexpr std::size_t max_terms = 64;

Polynomial variable(unsigned number) { return Polynomial(1, {number}); }

}  // namespace

Polynomial::Polynomial(double number, const Variables& variables) { add_term(variables, number); }

std::optional<double> Polynomial::constant() const {
  if (is_zero()) return 0;
  return terms_.rbegin()->first.empty() ? std::optional(terms_.begin()->second) : std::nullopt;
}

void Polynomial::add_term(const Variables& variables, double number) {
  const double sum = terms_[variables] += number;
  if (sum == 0) terms_.erase(variables);
}

void Polynomial::add(const Polynomial& other, double times) {
  for (const auto& [variables, number] : other.terms_) add_term(variables, number * times);
}

Polynomial Polynomial::operator*(const Polynomial& other) const {
  Polynomial product;
  for (const auto& [left, a] : terms_) {
    for (const auto& [right, b] : other.terms_) {
      Variables both;
      std::ranges::merge(left, right, std::back_inserter(both));
      product.add_term(both, a * b);
    }
  }
  return product;
}

Polynomial Polynomial::derivative(unsigned variable) const {
  Polynomial result;
  for (const auto& [variables, number] : terms_) {
    Variables rest = variables;
    if (!is_contained(rest, variable)) continue;
    rest.erase(find(rest, variable));
    result.add_term(rest, number * count(variables, variable));
  }
  return result;
}

Polynomial Polynomial::with(unsigned variable, double value) const {
  Polynomial result;
  for (const auto& [variables, number] : terms_) {
    Variables rest = variables;
    erase(rest, variable);
    result.add_term(rest, number * std::pow(value, variables.size() - rest.size()));
  }
  return result;
}

double Polynomial::multiple_of(const Polynomial& unit) const {
  if (unit.is_zero()) return 0;
  const auto& [leading, number] =
      *std::ranges::max_element(unit.terms_, {}, [](const auto& term) { return term.first.size(); });
  const auto own = terms_.find(leading);
  return own != terms_.end() ? own->second / number : 0;
}

AffineAddresses::AffineAddresses(Function& step) : step_(step), loops_(DominatorTree(step)), evolution_(step, loops_) {}

AffineAddress AffineAddresses::of(Instruction& access) {
  const Polynomial& value = expand(evolution_->getSCEV(getLoadStorePointerOperand(&access)));
  // If the group size is fixed at one row, the step does not use its y, and the next row is in the next group.
  const auto along = [&](StepParameter place, unsigned in_group, unsigned of_group) {
    return value.derivative(parameter(step_, place)->use_empty() ? of_group : in_group);
  };
  const Loop* const loop = loops_.getLoopFor(access.getParent());
  return {.value = value,
          .per_row = along(StepParameter::y, thread_y, group_y),
          .per_plane = along(StepParameter::z, thread_z, group_z),
          .has_rows_in_group = !value.derivative(thread_y).is_zero(),
          .per_group = value.derivative(group_x).with(group_width, usual_group_width),
          .per_iteration = loop != nullptr ? value.derivative(variable_for(loop)) : Polynomial()};
}

const Polynomial& AffineAddresses::expand(const SCEV* expression) {
  if (const auto known = known_.find(expression); known != known_.end()) return known->second;
  Polynomial result = expand_uncached(expression);
  return known_[expression] = result.size() <= max_terms ? std::move(result) : variable(variable_for(expression));
}

Polynomial AffineAddresses::expand_uncached(const SCEV* expression) {
  if (const auto* number = dyn_cast<SCEVConstant>(expression))
    return Polynomial(number->getAPInt().signedRoundToDouble());
  if (const auto* unknown = dyn_cast<SCEVUnknown>(expression)) return expand_unknown(*unknown->getValue());
  if (const auto* conversion = dyn_cast<SCEVCastExpr>(expression)) return expand(conversion->getOperand());
  Polynomial result;
  if (isa<SCEVAddExpr>(expression)) {
    for (const SCEV* term : expression->operands()) result.add(expand(term));
  } else if (isa<SCEVMulExpr>(expression)) {
    result = Polynomial(1);
    for (const SCEV* factor : expression->operands())
      if (result.size() <= max_terms) result = result * expand(factor);
  } else if (const auto* counter = dyn_cast<SCEVAddRecExpr>(expression)) {
    result = expand(counter->getStepRecurrence(*evolution_));
    result = result * variable(variable_for(counter->getLoop()));
    result.add(expand(counter->getStart()));
  } else if (const auto* quotient = dyn_cast<SCEVUDivExpr>(expression);
             quotient != nullptr && expand(quotient->getRHS()).constant() > 0) {
    result.add(expand(quotient->getLHS()), 1 / *expand(quotient->getRHS()).constant());
  } else {
    result = variable(variable_for(expression));
  }
  return result;
}

Polynomial AffineAddresses::expand_unknown(Value& value) {
  using namespace PatternMatch;
  for (const unsigned axis : {0U, 1U, 2U})
    if (loads_group_field(value, offsetof(image::CpuGroup, id) + axis * sizeof(std::uint32_t)))
      return variable(group_x + axis);
  if (loads_group_field(value, offsetof(image::CpuGroup, size))) return variable(group_width);
  if (&value == parameter(step_, StepParameter::y)) return variable(thread_y);
  if (&value == parameter(step_, StepParameter::z)) return variable(thread_z);

  // ScalarEvolution treats freezes, arithmetic shifts and signed divisions as opaque.
  Value* inner = nullptr;
  const APInt* constant = nullptr;
  if (match(&value, m_Freeze(m_Value(inner)))) return expand(evolution_->getSCEV(inner));
  if (match(&value, m_AShr(m_Value(inner), m_APInt(constant))))
    return expand(evolution_->getSCEV(inner)) * Polynomial(std::exp2(-constant->roundToDouble()));
  if (match(&value, m_SDiv(m_Value(inner), m_StrictlyPositive(constant))))
    return expand(evolution_->getSCEV(inner)) * Polynomial(1 / constant->roundToDouble());
  return variable(variable_for(&value));
}

unsigned AffineAddresses::variable_for(const void* identity) {
  return variables_.try_emplace(identity, fixed_variables + variables_.size()).first->second;
}

}  // namespace weft::compiler
