// Prepares the proof that a type may be copied to a device as bytes, although C++ does not call its copy trivial.
#pragma once

#include <llvm/ADT/SmallVector.h>

namespace clang {
class FunctionDecl;
class Sema;
}  // namespace clang

namespace weft::frontend {

/// Takes apart each type that the headers have listed in `weft::detail::awaits_copy_proof`, down to the classes whose
/// copy constructor or destructor somebody wrote. Instantiates a probe for each such function, and returns the probes.
/// plugin/copy_proofs.hpp judges their IR.
llvm::SmallVector<clang::FunctionDecl*> instantiate_copy_probes(clang::Sema& sema);

}  // namespace weft::frontend
