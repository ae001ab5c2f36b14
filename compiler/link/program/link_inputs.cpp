#include "compiler/link/program/link_inputs.hpp"

#include <llvm/ADT/StringSet.h>
#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Support/Path.h>

namespace weft::compiler {
namespace {

/// Linkers differ in how they spell the path of a thin archive's member.
std::string without_dots(StringRef path) {
  SmallString<128> plain(path);
  sys::path::remove_dots(plain, true);
  return plain.str().str();
}

LinkedObject read_member(StringRef archive, const object::Archive::Child& member) {
  const std::optional<MemoryBufferRef> contents = expectedToOptional(member.getMemoryBufferRef());
  if (!contents) return {};
  return read_linked_object((archive + "(" + contents->getBufferIdentifier() + ")").str(), *contents);
}

/// The symbols that a link's objects use and that none of them defines.
class NeededSymbols {
 public:
  void add(const LinkedObject& object) {
    used_.insert_range(object.undefined);
    for (const LinkedObject::Symbol& symbol : object.defined)
      if (symbol.strength != Strength::shared_library) defined_.insert(symbol.name);
  }

  bool is_any_in(const LinkedObject& object) const {
    return any_of(object.defined, [&](const LinkedObject::Symbol& symbol) {
      return used_.contains(symbol.name) && !defined_.contains(symbol.name);
    });
  }

 private:
  StringSet<> used_, defined_;
};

}  // namespace

LinkInputs::LinkInputs(ArrayRef<StringRef> names, bool takes_whole_archives) {
  StringSet<> seen;
  for (const StringRef name : names) {
    if (const MemoryBuffer* contents = open(name)) {
      if (seen.insert(name).second) add_file(name, *contents, takes_whole_archives);
    } else if (name.ends_with(")")) {
      add_member(name);
    }
  }
  choose_among_namesakes();
}

const MemoryBuffer* LinkInputs::open(StringRef path) {
  const auto [known, is_new] = files_.try_emplace(path);
  if (is_new)
    if (auto file = MemoryBuffer::getFile(path, false, false)) known->second = std::move(*file);
  return known->second.get();
}

LinkInputs::OpenArchive* LinkInputs::open_archive(StringRef path) {
  const MemoryBuffer* const contents = open(path);
  if (contents == nullptr || identify_magic(contents->getBuffer()) != file_magic::archive) return nullptr;
  const auto [known, is_new] = archives_.try_emplace(path);
  OpenArchive& opened = known->second;
  if (!is_new) return &opened;
  opened.archive = expectedToOptional(object::Archive::create(*contents)).value_or(nullptr);
  if (opened.archive == nullptr) return &opened;
  Error error = Error::success();
  for (const Member& member : opened.archive->children(error)) {
    const std::string name = without_dots(expectedToOptional(member.getName()).value_or(""));
    opened.by_name[name].push_back(opened.members.size());
    // Some linkers name a thin archive's member by its whole path.
    if (opened.archive->isThin())
      if (const std::string whole = without_dots(expectedToOptional(member.getFullName()).value_or(name));
          whole != name)
        opened.by_name[whole].push_back(opened.members.size());
    opened.members.push_back(member);
  }
  consumeError(std::move(error));  // The linker reports a damaged archive.
  return &opened;
}

void LinkInputs::add_file(StringRef path, const MemoryBuffer& contents, bool takes_whole_archives) {
  if (identify_magic(contents.getBuffer()) != file_magic::archive) {
    objects_.push_back(read_linked_object(path.str(), contents));
  } else if (takes_whole_archives) {
    for (const Member& member : open_archive(path)->members) objects_.push_back(read_member(path, member));
  }
}

void LinkInputs::add_member(StringRef name) {
  // The archive's path and the member's name may hold parentheses too.
  for (std::size_t at = name.find('('); at != StringRef::npos; at = name.find('(', at + 1)) {
    const StringRef path = name.take_front(at);
    const OpenArchive* const archive = open_archive(path);
    if (archive == nullptr) continue;
    const SmallVector<unsigned, 1> indices = archive->by_name.lookup(without_dots(name.slice(at + 1, name.size() - 1)));
    if (indices.size() == 1) objects_.push_back(read_member(path, archive->members[indices.front()]));
    if (indices.size() <= 1) return;

    Namesakes& namesakes = namesakes_[name.str()];
    if (namesakes.places.empty())
      for (const unsigned index : indices) namesakes.candidates.push_back(read_member(path, archive->members[index]));
    namesakes.places.push_back(objects_.size());
    objects_.emplace_back();
    return;
  }
}

/// A linker does not say which of several members of one name it has loaded, but it loads one only for a symbol that
/// is needed. Places that are left after that were filled by an option, such as --whole-archive.
void LinkInputs::choose_among_namesakes() {
  if (namesakes_.empty()) return;
  NeededSymbols needed;
  for (const LinkedObject& object : objects_) needed.add(object);
  const auto take = [&](Namesakes& namesakes, auto candidate) {
    needed.add(*candidate);
    objects_[namesakes.places.front()] = std::move(*candidate);
    namesakes.candidates.erase(candidate);
    namesakes.places.erase(namesakes.places.begin());
  };
  for (bool found = true; std::exchange(found, false);) {
    for (auto& [name, namesakes] : namesakes_) {
      const auto candidate = find_if(namesakes.candidates, [&](const auto& each) { return needed.is_any_in(each); });
      if (namesakes.places.empty() || candidate == namesakes.candidates.end()) continue;
      take(namesakes, candidate);
      found = true;
    }
  }
  for (auto& [name, namesakes] : namesakes_)
    while (!namesakes.places.empty() && !namesakes.candidates.empty()) take(namesakes, namesakes.candidates.begin());
}

}  // namespace weft::compiler
