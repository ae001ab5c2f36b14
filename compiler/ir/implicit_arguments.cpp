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
  added.offset = extend_argument_block(info, bytes_in_block(added), alignment);
  return added.offset;
}

std::uint64_t extend_argument_block(KernelInfo& info, std::uint64_t bytes, Align alignment) {
  const std::uint64_t offset = alignTo(info.argument_bytes, alignment);
  info.argument_alignment = std::max(info.argument_alignment, alignment.value());
  info.argument_bytes = alignTo(offset + bytes, 8);
  return offset;
}

void adopt_argument_block(KernelInfo& info, const KernelInfo& latest) {
  info.argument_bytes = latest.argument_bytes;
  info.argument_alignment = latest.argument_alignment;
  info.implicit_arguments = latest.implicit_arguments;
  info.tabled_addresses = latest.tabled_addresses;
  info.host_access = latest.host_access;
}

}  // namespace weft::compiler
