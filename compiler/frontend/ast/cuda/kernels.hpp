// Gives each `__global__` function what a launch needs.
#pragma once

#include <clang/Sema/Sema.h>
#include <llvm/ADT/SetVector.h>

namespace weft::frontend {

class CudaKernels {
 public:
  /// Notes the kernels that a declaration defines.
  void collect(clang::Decl& declaration);
  /// Instantiates `weft::detail::cuda::adopt_kernel` for each kernel that the object file will have.
  void instantiate_stubs(clang::Sema& sema);

 private:
  llvm::SetVector<clang::FunctionDecl*> kernels_;
};

}  // namespace weft::frontend
