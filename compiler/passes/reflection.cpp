#include "compiler/passes/reflection.hpp"

#include "compiler/passes/markers.hpp"
#include "image/report.hpp"

#include <llvm/IR/ConstantRange.h>

namespace weft::compiler {
namespace {

std::optional<Question> constant_question(const CallInst& call) {
  if (!isa<ConstantInt>(call.getArgOperand(0)) || !isa<ConstantInt>(call.getArgOperand(1))) return std::nullopt;
  return Question{static_cast<target>(constant_argument(call, 0)), static_cast<unsigned>(constant_argument(call, 1))};
}

Value* device_version(IRBuilderBase& builder) {
  return load_field(builder, emit(builder, Marker::context), offsetof(image::LaunchContext, device_version));
}

void fix_group_size(Function& entry, const std::array<std::uint32_t, 3>& size) {
  for (CallInst* call : calls_of(entry, Marker::group_size)) {
    IRBuilder<> builder(call);
    replace(*call, select_axis(builder, *call, [&](unsigned axis) { return builder.getInt32(size[axis]); }));
  }
  for (CallInst* call : calls_of(entry, Marker::local_id)) {
    if (!isa<ConstantInt>(call->getArgOperand(0))) continue;
    const std::uint32_t limit = size[constant_argument(*call, 0)];
    if (limit == 1) {
      replace(*call, ConstantInt::get(call->getType(), 0));
    } else {
      call->addRangeRetAttr(ConstantRange(APInt(32, 0), APInt(32, limit)));
    }
  }
}

std::array<std::uint32_t, 3> declared_size(Function& entry, Marker marker, StringRef what) {
  std::array<std::uint32_t, 3> declared{};
  for (CallInst* call : calls_of(entry, marker)) {
    std::array<std::uint32_t, 3> size{};
    for (const unsigned axis : {0, 1, 2}) size[axis] = constant_argument(*call, axis);
    if (declared[0] != 0 && declared != size) {
      refuse(*call, "the kernel declares two different " + what + " sizes");
    } else {
      declared = size;
      call->eraseFromParent();
    }
  }
  return declared;
}

}  // namespace

std::string Declarations::refusal(target where) const {
  if ((targets >> static_cast<int>(where) & 1) != 0) return unavailable;
  return std::string("it declares with weft::only_for that it is not for ") + to_string(where);
}

std::set<Question> questions_of(Function& entry) {
  std::set<Question> questions;
  for (const CallInst* call : calls_of(entry, Marker::on)) {
    if (const std::optional<Question> question = constant_question(*call)) {
      questions.insert(*question);
    } else {
      for (int where = 0; where < weft::detail::target_count; ++where)
        questions.insert({static_cast<target>(where), 0});
    }
  }
  return questions;
}

void fold_reflection(Function& entry, target where, unsigned version, int matrix_lanes) {
  for (CallInst* call : calls_of(entry, Marker::matrix_lanes))
    replace(*call, ConstantInt::getSigned(call->getType(), matrix_lanes));
  for (CallInst* call : calls_of(entry, Marker::on)) {
    IRBuilder<> builder(call);
    if (const std::optional<Question> question = constant_question(*call)) {
      replace(*call, builder.getInt1(question->holds_for(where, version)));
    } else {
      Value* const here = builder.CreateICmpEQ(call->getArgOperand(0), builder.getInt32(static_cast<unsigned>(where)));
      replace(*call, builder.CreateAnd(here, builder.CreateICmpULE(call->getArgOperand(1), device_version(builder))));
    }
  }
  for (CallInst* call : calls_of(entry, Marker::target_version)) {
    IRBuilder<> builder(call);
    replace(*call, device_version(builder));
  }
}

Declarations apply_declarations(Function& entry) {
  Declarations declared;
  for (CallInst* call : calls_of(entry, Marker::only_for)) {
    declared.targets &= constant_argument(*call, 0);
    call->eraseFromParent();
  }
  for (CallInst* call : calls_of(entry, Marker::unavailable)) {
    if (declared.unavailable.empty()) declared.unavailable = *constant_string(call->getArgOperand(0));
    call->eraseFromParent();
  }
  for (CallInst* call : calls_of(entry, Marker::independent_threads)) {
    declared.independent_threads = true;
    call->eraseFromParent();
  }
  declared.group_size = declared_size(entry, Marker::fixed_group_size, "group");
  declared.cluster_size = declared_size(entry, Marker::cluster_size, "cluster");
  for (CallInst* call : calls_of(entry, Marker::resident_groups)) {
    if (declared.group_size[0] == 0) {
      refuse(*call, "weft::resident_groups needs weft::fixed_group_size");
    } else {
      declared.resident_groups = std::max<std::uint32_t>(declared.resident_groups, constant_argument(*call, 0));
      call->eraseFromParent();
    }
  }
  if (declared.group_size[0] != 0) fix_group_size(entry, declared.group_size);
  return declared;
}

}  // namespace weft::compiler
