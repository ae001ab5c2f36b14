// The values that a kernel's foldables have in a launch, and PTX that has them as constants.
#pragma once

#include "runtime/backends/backend.hpp"

namespace weft::runtime::cuda {

/// Values for some of a variant's foldables.
struct Folding {
  struct Value {
    std::uint32_t index = 0;  ///< in `Variant::foldables`
    std::uint64_t bits = 0;

    void fields(auto& visit) {
      visit(1, "index", index);
      visit(2, "bits", bits);
    }
    friend bool operator==(const Value&, const Value&) = default;
  };

  /// Returns the values of all the foldables.
  static Folding of(const image::Variant& variant, const backend::Launch& launch);

  bool holds_in(const image::Variant& variant, const backend::Launch& launch) const;
  /// Drops the values that the launch does not have.
  void narrow_to(const image::Variant& variant, const backend::Launch& launch);
  /// Drops the values that the other folding does not have.
  void narrow_to(const Folding& other);

  /// Returns the PTX with these values in place of the operands that are marked as theirs.
  std::string applied_to(std::string_view ptx) const;

  std::vector<Value> values;

  void fields(auto& visit) { visit(1, "values", values); }
  friend bool operator==(const Folding&, const Folding&) = default;
};

}  // namespace weft::runtime::cuda
