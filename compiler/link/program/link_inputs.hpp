// Opens the files and archive members that a linker says it has loaded.
#pragma once

#include "compiler/link/program/linked_object.hpp"

#include <llvm/ADT/StringMap.h>
#include <llvm/Object/Archive.h>
#include <llvm/Support/MemoryBuffer.h>

namespace weft::compiler {

class LinkInputs {
 public:
  /// Each name is a path or `archive(member)`. Names of no file, such as those of a linker's temporary files, are
  /// ignored. So is an archive's own name, unless `takes_whole_archives`.
  LinkInputs(ArrayRef<StringRef> names, bool takes_whole_archives);

  /// In the linker's order.
  MutableArrayRef<LinkedObject> objects() { return objects_; }

 private:
  using Member = object::Archive::Child;
  struct OpenArchive {
    std::unique_ptr<object::Archive> archive;
    std::vector<Member> members;
    StringMap<SmallVector<unsigned, 1>> by_name;  ///< indices in `members`
  };
  /// A name that several members of an archive have, and the places in `objects_` at which the linker loaded one.
  struct Namesakes {
    std::vector<LinkedObject> candidates;
    SmallVector<std::size_t> places;
  };

  const MemoryBuffer* open(StringRef path);
  OpenArchive* open_archive(StringRef path);
  void add_file(StringRef path, const MemoryBuffer& contents, bool takes_whole_archives);
  void add_member(StringRef name);
  void choose_among_namesakes();

  StringMap<std::unique_ptr<MemoryBuffer>> files_;
  StringMap<OpenArchive> archives_;
  std::map<std::string, Namesakes> namesakes_;
  std::vector<LinkedObject> objects_;
};

}  // namespace weft::compiler
