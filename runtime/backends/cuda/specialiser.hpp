// Learns which of a kernel's integers stay the same from launch to launch, and has the kernel compiled for them.
//
// Compiling happens in the background, and its result goes to the disk cache for the program's later runs. The run that
// learns does not load it, since loading may wait for a running kernel that is itself waiting for the next launch.
#pragma once

#include "runtime/backends/cuda/folding.hpp"
#include "runtime/os/disk_cache.hpp"

namespace weft::runtime::cuda {

struct Specialisation {
  Folding folding;
  std::string machine_code;  ///< empty if the driver failed

  void fields(auto& visit) {
    visit(1, "folding", folding);
    visit(2, "machine_code", machine_code);
  }
};

class Specialiser {
 public:
  /// Returns the machine code for some PTX, or nothing. Any thread may call it.
  using Compile = std::function<std::string(std::string ptx)>;

  static constexpr std::size_t max_specialisations = 4;

  /// `identity` names the device and its driver.
  Specialiser(const image::Variant& variant, std::string identity, Compile compile, DiskCache cache = DiskCache())
      : variant_(variant),
        identity_(std::move(identity) + image::archive::write(variant.foldables)),
        compile_(std::move(compile)),
        cache_(std::move(cache)) {}

  /// Returns what earlier runs have compiled, with those that fold the most first.
  std::vector<Specialisation> stored() const;

  /// Notes a launch that no specialisation serves. Returns the values that are now worth compiling for, if any.
  std::optional<Folding> observe(const backend::Launch& launch);

  Specialisation compile(Folding folding) const;
  /// Compiles for these values, and stores the result. Once the store is full, a program's values evidently vary from
  /// run to run, and so it compiles only for those that all its runs have shared.
  void compile_and_store(Folding folding) const;

 private:
  DiskCache::Key key() const { return {"cuda specialisations", identity_, variant_.code}; }

  const image::Variant& variant_;
  const std::string identity_;
  const Compile compile_;
  const DiskCache cache_;

  std::mutex mutex_;
  Folding steady_;  ///< the values that all the launches so far have had
  std::optional<Folding> requested_;
  std::uint64_t launches_ = 0, next_decision_ = 2;
};

}  // namespace weft::runtime::cuda
