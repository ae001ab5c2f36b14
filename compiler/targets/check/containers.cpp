#include "compiler/targets/check/containers.hpp"

#include "contract/programs/check.hpp"

#include <llvm/Support/Regex.h>

#include <span>

namespace weft::compiler {
namespace {

constexpr StringLiteral hook = "bounds";

/// The offset of a span's size, which follows its pointer in libstdc++ and in libc++.
constexpr std::uint64_t span_size_offset = 8;

}  // namespace

void check_container_bounds(Function& function) {
  if (!function.getName().starts_with("_ZNSt") && !function.getName().starts_with("_ZNKSt")) return;
  // libc++ has an inline namespace, and tags its functions with its version.
  static const Regex member(
      R"(^std::(__1::)?(span|array)<.*, ([0-9]+)ul>::(operator\[\]|front|back|first|last|subspan)(\[abi:[^]]*\])?\([a-z, ]*\)( const)?$)");
  const std::string name = demangle(function.getName());
  SmallVector<StringRef> parts;
  std::uint64_t extent = 0;
  if (!member.match(name, &parts) || !to_integer(parts[3], extent)) return;

  IRBuilder<> builder(&function.front(), function.front().getFirstNonPHIOrDbgOrAlloca());
  if (DISubprogram* scope = function.getSubprogram())
    builder.SetCurrentDebugLocation(DILocation::get(function.getContext(), scope->getLine(), 0, scope));
  Value *size = builder.getInt64(extent), *first = builder.getInt64(0), *count = builder.getInt64(1);
  if (extent == std::dynamic_extent)
    size = builder.CreateLoad(builder.getInt64Ty(),
                              builder.CreateConstGEP1_64(builder.getInt8Ty(), function.getArg(0), span_size_offset));
  if (parts[4] == "operator[]") {
    first = function.getArg(1);
  } else if (parts[4] == "subspan") {
    first = function.getArg(1);
    Value* const takes_rest = builder.CreateICmpEQ(function.getArg(2), builder.getInt64(std::dynamic_extent));
    count = builder.CreateSelect(takes_rest, builder.getInt64(0), function.getArg(2));
  } else if (function.arg_size() == 2) {
    count = function.getArg(1);
  }
  call_hook(builder, hook, {builder.getInt32(0), builder.getInt32(parts[2] == "span" ? 1 : 0), first, count, size});
}

void locate_bounds_checks(Module& module, Hooks& hooks) {
  const std::string name = (image::check_hook_prefix + hook).str();
  for (Function& function : module)
    for (CallInst* call : all<CallInst>(function))
      if (callee_name(*call) == name) call->setArgOperand(0, hooks.site(*call));
}

}  // namespace weft::compiler
