#include "compiler/ir/heap_functions.hpp"

namespace weft::compiler {
namespace {

using Kind = HeapFunction::Kind;

std::optional<HeapFunction> find_operator(StringRef symbol) {
  const bool allocates = symbol.consume_front("_Znwm") || symbol.consume_front("_Znam");
  if (!allocates && !symbol.consume_front("_ZdlPv") && !symbol.consume_front("_ZdaPv")) return std::nullopt;
  if (!allocates) symbol.consume_front("m");
  const bool is_aligned = symbol.consume_front("St11align_val_t"), is_nothrow = symbol.consume_front("RKSt9nothrow_t");
  if (!symbol.empty()) return std::nullopt;
  return HeapFunction{allocates ? Kind::allocate : Kind::deallocate, is_aligned, is_nothrow};
}

}  // namespace

std::optional<HeapFunction> find_heap_function(StringRef symbol) {
  const auto kind = StringSwitch<std::optional<Kind>>(symbol)
                        .Case("malloc", Kind::allocate)
                        .Cases({"free", free_stack_symbol}, Kind::deallocate)
                        .Case("calloc", Kind::calloc)
                        .Case("realloc", Kind::realloc)
                        .Cases({"aligned_alloc", "memalign"}, Kind::aligned_alloc)
                        .Case("posix_memalign", Kind::posix_memalign)
                        .Case("strdup", Kind::strdup)
                        .Case(allocate_stack_symbol, Kind::allocate_stack)
                        .Default(std::nullopt);
  return kind ? HeapFunction{*kind} : find_operator(symbol);
}

std::optional<HeapFunction> heap_function_of(const Value& value) {
  const auto* const call = dyn_cast<CallInst>(&value);
  return call != nullptr ? find_heap_function(callee_name(*call)) : std::nullopt;
}

}  // namespace weft::compiler
