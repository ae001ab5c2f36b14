// NVIDIA's chips, and which of them share a version of a kernel.
#pragma once

#include "compiler/ir/diagnostics.hpp"
#include "compiler/ir/kernel_module.hpp"
#include "compiler/pipeline/pass.hpp"
#include "compiler/targets/cuda/inline_ptx.hpp"
#include "compiler/targets/target.hpp"

namespace weft::compiler {

/// The version of sm_70, from which PTX has memory orders and a warp's threads are scheduled independently.
inline constexpr unsigned volta = 700;

/// The fact that says which chip a version is compiled for.
struct CudaChip {
  unsigned version = 0;
  bool also_serves_pascal = false;  ///< it is optimised once, for this chip and for the older ones

  void fields(auto& visit) {
    visit("version", version);
    visit("also_serves_pascal", also_serves_pascal);
  }
};

/// Each named chip, such as "sm_61", gets a variant. Without any, the baseline is sm_60.
Expected<std::vector<std::string>> choose_cuda_chips(ArrayRef<StringRef> named, const Triple& host);
std::vector<unsigned> cuda_versions(ArrayRef<std::string> chips, const std::set<unsigned>& tested);

/// Picks the chip to optimise for. Pascal gets a version of its own if the kernel has locks, which need different code
/// there, and a refusal if the arguments are too large for it.
Versions version_by_cuda_chip(std::unique_ptr<Module> module, const KernelInfo& info, const Devices& devices,
                              Diagnostics& diagnostics);

/// Gives an optimised kernel that also serves Pascal one version for all chips, or two if later chips gain from that.
Versions version_for_pascal(std::unique_ptr<Module> module, const CudaChip& chip, const InlinePtx& ptx);

}  // namespace weft::compiler
