// A source file's unoptimised IR, as its object file keeps it for the link step.
#pragma once

#include "compiler/driver/target_selection.hpp"

namespace weft::compiler {

/// The variable of a saved module that lists the functions and vtables whose addresses the file takes.
inline constexpr StringLiteral address_taken_symbol = "weft.address_taken";
/// Metadata on a call of the `kernel` builtin that the link step may finish. It holds the kernel's number in the file.
inline constexpr StringLiteral unfinished_metadata = "weft.unfinished";

/// How a file's kernels are to be compiled.
struct FileOptions {
  struct SavedTarget {
    std::string name;
    std::vector<std::string> chips;
    bool is_required = false;

    void fields(auto& visit) {
      visit(1, "name", name);
      visit(2, "chips", chips);
      visit(3, "is_required", is_required);
    }
  };

  void set_targets(ArrayRef<SelectedTarget> selected);
  std::vector<SelectedTarget> selected_targets() const;

  std::vector<SavedTarget> targets = {};
  bool for_debugger = false, host_never_unrolls = false, wants_remarks = false;
  std::uint32_t unfinished_kernels = 0;

  void fields(auto& visit) {
    visit(1, "targets", targets);
    visit(2, "for_debugger", for_debugger);
    visit(3, "host_never_unrolls", host_never_unrolls);
    visit(4, "wants_remarks", wants_remarks);
    visit(5, "unfinished_kernels", unfinished_kernels);
  }
};

/// One record of an object's section. `ld -r` joins sections, so an object may have several.
class SavedFile {
 public:
  /// Returns the record's bytes, and sets `id`.
  static std::string encode(const FileOptions& options, StringRef bitcode, std::string& id);
  /// Fails if the section is damaged or is from another version. The records refer to its bytes.
  static Expected<std::vector<SavedFile>> decode(StringRef section);

  /// Decompresses the bitcode on first use.
  Expected<StringRef> bitcode();

  std::string id;  ///< a hash of the contents, which tells this file's symbols from those of others
  FileOptions options;

 private:
  StringRef compressed_;
  std::uint64_t bitcode_bytes_ = 0;
  SmallVector<std::uint8_t, 0> bitcode_;
};

/// The section that holds the records. Linkers leave it out of programs and shared libraries.
StringRef saved_section_name(const Triple& host);
/// Takes a section's name as IR or an object file gives it.
bool is_saved_section(StringRef name);

/// The symbol of a file's kernel that the link step may finish.
std::string unfinished_kernel_symbol(StringRef file_id, unsigned number);
/// The symbol through which other objects can reach something that has internal linkage.
std::string symbol_of_local(StringRef name, StringRef file_id);

}  // namespace weft::compiler
