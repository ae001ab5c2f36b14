#include "compiler/ir/implicit_arguments.hpp"

namespace weft::compiler {

const ImplicitArgument* find_implicit_argument(const KernelInfo& info, ImplicitKind kind, StringRef host_symbol) {
  const auto found = find_if(info.implicit_arguments, [&](const ImplicitArgument& each) {
    return each.kind == kind && each.host_symbol == host_symbol;
  });
  return found != info.implicit_arguments.end() ? &*found : nullptr;
}

std::uint64_t implicit_argument(KernelInfo& info, const ImplicitArgument& wanted, Align alignment) {
  if (const ImplicitArgument* known = find_implicit_argument(info, wanted.kind, wanted.host_symbol))
    return known->offset;
  ImplicitArgument& added = info.implicit_arguments.emplace_back(wanted);
  added.offset = alignTo(info.argument_bytes, alignment);
  info.argument_alignment = std::max(info.argument_alignment, alignment.value());
  info.argument_bytes = alignTo(added.offset + bytes_in_block(added), 8);
  return added.offset;
}

void adopt_argument_block(KernelInfo& info, const KernelInfo& latest) {
  info.argument_bytes = latest.argument_bytes;
  info.argument_alignment = latest.argument_alignment;
  info.implicit_arguments = latest.implicit_arguments;
  info.tabled_addresses = latest.tabled_addresses;
}

}  // namespace weft::compiler
