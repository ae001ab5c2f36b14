#include "compiler/ir/host_variables.hpp"

namespace weft::compiler {
namespace {

/// Whether the type is an array of unknown bound, or a structure that ends with one.
bool is_open_ended(const Type* type) {
  if (type->isArrayTy()) return type->getArrayNumElements() == 0;
  return type->isStructTy() && type->getNumContainedTypes() != 0 && is_open_ended(type->subtypes().back());
}

bool is_standard_stream(StringRef name) {
  if (name.consume_front("_ZSt4") || name.consume_front("_ZNSt3__14") || name.consume_front("_ZNSt3__24"))
    return is_contained({"cout", "cerr", "clog"}, name.rtrim('E'));
  return is_contained({"stdin", "stdout", "stderr", "__stdinp", "__stdoutp", "__stderrp"}, name);
}

}  // namespace

bool is_plain_data(const GlobalVariable& variable) {
  const StringRef name = variable.getName();
  if (name.starts_with("_ZT") || name.starts_with("weft.") || name.starts_with("llvm.") || is_standard_stream(name) ||
      is_contained({"__dso_handle", "__libc_single_threaded", "_ZSt7nothrow"}, name))
    return false;
  Type* const type = variable.getValueType();
  return variable.getAddressSpace() == 0 && type->isSized() && !is_open_ended(type) &&
         variable.getDataLayout().getTypeAllocSize(type) != 0;
}

std::vector<image::PointerRun> pointers_in(Type* type, const DataLayout& layout) {
  std::vector<image::PointerRun> runs;
  if (type->isPointerTy()) {
    runs.emplace_back();
  } else if (auto* structure = dyn_cast<StructType>(type)) {
    for (const auto [index, member] : enumerate(structure->elements())) {
      for (image::PointerRun run : pointers_in(member, layout)) {
        run.offset += layout.getStructLayout(structure)->getElementOffset(index);
        runs.push_back(run);
      }
    }
  } else if (type->isArrayTy()) {
    const std::uint64_t stride = layout.getTypeAllocSize(type->getArrayElementType()),
                        count = type->getArrayNumElements();
    for (const image::PointerRun& inner : pointers_in(type->getArrayElementType(), layout)) {
      if (count < inner.count) {
        for (std::uint64_t i = 0; i < count; ++i)
          runs.push_back({inner.offset + i * stride, inner.stride, inner.count});
      } else {
        for (std::uint64_t i = 0; i < inner.count; ++i)
          runs.push_back({inner.offset + i * inner.stride, stride, count});
      }
    }
  }
  return runs;
}

}  // namespace weft::compiler
