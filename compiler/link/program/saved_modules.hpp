// Loads saved IR into a context.
#pragma once

#include "compiler/link/program/program.hpp"

namespace weft::compiler {

/// Returns the whole module of a file whose kernels are to be finished.
Expected<std::unique_ptr<Module>> load_whole_module(SavedFile& file, LLVMContext& context, const Program& program);

/// The modules of a program's files, each opened on first use and without its functions' bodies.
class SavedModules {
 public:
  /// `host` is the module of `file`, from `load_whole_module`.
  SavedModules(Module& host, SavedFile& file, const Program& program);

  /// Returns null if the file cannot be read, and then gives `object` the reason.
  Module* load(SavedFile& file, LinkedObject& object);
  void read_body(GlobalValue& value) const;
  const SavedFile& file_of(const Module& module) const { return *files_.lookup(&module); }

  /// Hands over another file's module, without the parts that would clash with the host module's or enlarge it.
  std::unique_ptr<Module> release(Module& module);

 private:
  Module& host_;
  const Program& program_;
  DenseMap<const Module*, const SavedFile*> files_;
  StringMap<std::unique_ptr<Module>> others_;  ///< by the file's id
};

}  // namespace weft::compiler
