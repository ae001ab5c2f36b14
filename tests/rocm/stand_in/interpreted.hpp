// A code object that a stream of the processor can run.
#pragma once

#include "runtime/backends/cpu/stream.hpp"
#include "tests/rocm/interpreter/code_object.hpp"
#include "tests/rocm/metadata.hpp"

namespace weft::runtime::rocm {

class Interpreted final : public cpu::Runnable {
 public:
  Interpreted(std::string_view code, const weft_test::Metadata& metadata, const std::string& chip);

  bool is_short(const backend::Launch& /*launch*/) const override { return false; }
  /// Takes the whole segment of arguments, and all shared memory that the launch allocates.
  void run(const backend::Launch& launch, cpu::Workers workers) override;

 private:
  weft_test::amd::CodeObject code_;
  image::Kernel kernel_;
};

}  // namespace weft::runtime::rocm
