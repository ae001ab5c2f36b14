// The whole way from a kernel in host IR to its image.
#pragma once

#include "compiler/passes/extract.hpp"
#include "compiler/passes/legality.hpp"
#include "compiler/passes/reflection.hpp"
#include "compiler/plugin/image_cache.hpp"
#include "compiler/targets/target.hpp"

namespace weft::compiler {

struct Options {
  std::string targets;          ///< as --weft-targets gives them
  bool print_portable = false;  ///< prints each kernel's IR as the targets receive it
  bool host_never_unrolls = false;
};

struct CompiledKernel {
  image::Kernel kernel;
  std::vector<ProgramVariable> variables;  ///< those with a slot, in its order
  std::vector<Violation> remarks;
  std::vector<Violation> errors;  ///< if there are any, the kernel is incomplete
};

/// Compiles the kernels of one translation unit.
class KernelCompiler {
 public:
  static Expected<std::unique_ptr<KernelCompiler>> create(Module& host, const Options& options);

  /// `entry` is an instance of `weft::detail::entry`, whose block has this size and alignment.
  CompiledKernel compile(Function& entry, std::uint64_t argument_bytes, std::uint64_t argument_alignment);

  const SourceMap& sources() const { return sources_; }

 private:
  struct Portable;

  KernelCompiler(Module& host, Options options)
      : sources_(host),
        library_(host),
        options_(std::move(options)),
        host_(host.getTargetTriple().str()),
        cache_(host.getContext()) {}

  /// Stops early if it finds that more of the host's constants are `escaping`.
  CompiledKernel try_compile(Function& entry, std::uint64_t argument_bytes, std::uint64_t argument_alignment,
                             SetVector<GlobalVariable*>& escaping);
  Portable specialise(const ExtractedKernel& extracted, target where, unsigned version, int matrix_lanes);
  /// Gives what was illegal beforehand, with the lines that optimising may lose.
  std::vector<Violation> simplify(Module& module);
  /// Simplifies the kernel without the library's code for threads that have returned, and again with it if any can.
  std::vector<Violation> simplify_for_whole_groups(Portable& portable);
  void finish(Portable& portable, const ExtractedKernel& extracted);
  Variants build_variants(Portable& portable, const KernelSource& source, const SelectedTarget& selected,
                          unsigned version, unsigned next_version, CompiledKernel& result);
  Expected<Variants> run_target(Portable& portable, Target& compiler, const image::Variant& variant,
                                unsigned next_version, const CompiledKernel& result);

  SourceMap sources_;
  Library library_;
  Optimiser optimiser_;
  Options options_;
  std::string host_;
  ImageCache cache_;
  std::vector<SelectedTarget> targets_;
};

}  // namespace weft::compiler
