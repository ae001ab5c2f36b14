#include "compiler/link/program/saved_file.hpp"

#include "compiler/link/program/protocol.hpp"
#include "contract/archive.hpp"

#include <llvm/Config/llvm-config.h>
#include <llvm/Support/Compression.h>
#include <llvm/Support/xxhash.h>

namespace weft::compiler {
namespace {

namespace archive = image::archive;

/// Every version starts a record with these bytes and then its own name, so that any other can say what it has found.
constexpr StringLiteral magic = "\177WEFT-IR";
const std::string own_version = "Weft " WEFT_VERSION " with LLVM " + std::to_string(LLVM_VERSION_MAJOR);

Error damaged() { return createStringError("its saved code is damaged"); }

std::string id_of(const FileOptions& options, StringRef bitcode) {
  return utostr(xxh3_64bits(archive::write(options) + utostr(xxh3_64bits(bitcode))));
}

/// Bitcode that is not compressed keeps its size, which is how a reader knows.
SmallVector<std::uint8_t, 0> compress(StringRef bitcode) {
  SmallVector<std::uint8_t, 0> compressed;
  if (compression::zstd::isAvailable())
    compression::zstd::compress(arrayRefFromStringRef(bitcode), compressed, compression::zstd::BestSpeedCompression);
  if (compressed.empty() || compressed.size() >= bitcode.size()) compressed.assign(bitcode.begin(), bitcode.end());
  return compressed;
}

}  // namespace

void FileOptions::set_targets(ArrayRef<SelectedTarget> selected) {
  for (const SelectedTarget& each : selected)
    targets.push_back({std::string(to_string(each.target.kind)), each.chips, each.is_required});
}

std::vector<SelectedTarget> FileOptions::selected_targets() const {
  std::vector<SelectedTarget> selected;
  for (const SavedTarget& saved : targets)
    for (const Target* each : all_targets())
      if (saved.name == to_string(each->kind)) selected.push_back({*each, saved.chips, saved.is_required});
  return selected;
}

std::string SavedFile::encode(const FileOptions& options, StringRef bitcode, std::string& id) {
  id = id_of(options, bitcode);
  std::string record = magic.str();
  archive::put_sized(record, own_version);
  archive::put_sized(record, id);
  archive::put_sized(record, archive::write(options));
  archive::put_varint(record, bitcode.size());
  archive::put_sized(record, toStringRef(compress(bitcode)));
  return record;
}

Expected<std::vector<SavedFile>> SavedFile::decode(StringRef section) try {
  std::vector<SavedFile> files;
  for (std::string_view rest = section; !rest.empty();) {
    if (!rest.starts_with(magic)) return damaged();
    rest.remove_prefix(magic.size());
    if (const StringRef version = archive::take_sized(rest); version != own_version)
      return createStringError("it was compiled by " + version + ", and this is " + own_version);
    SavedFile& file = files.emplace_back();
    file.id = archive::take_sized(rest);
    archive::read(archive::take_sized(rest), file.options);
    file.bitcode_bytes_ = archive::take_varint(rest);
    file.compressed_ = archive::take_sized(rest);
  }
  return files;
} catch (const image::FormatError&) {
  return damaged();
}

Expected<StringRef> SavedFile::bitcode() {
  if (!bitcode_.empty()) return toStringRef(bitcode_);
  if (bitcode_bytes_ > UINT32_MAX) return damaged();
  SmallVector<std::uint8_t, 0> bytes;
  if (bitcode_bytes_ == compressed_.size()) {
    bytes.assign(compressed_.begin(), compressed_.end());
  } else if (!compression::zstd::isAvailable()) {
    return createStringError("its saved code is compressed with Zstandard, which this LLVM was built without");
  } else if (errorToBool(compression::zstd::decompress(arrayRefFromStringRef(compressed_), bytes, bitcode_bytes_))) {
    return damaged();
  }
  if (id_of(options, toStringRef(bytes)) != id) return damaged();
  bitcode_ = std::move(bytes);
  return toStringRef(bitcode_);
}

StringRef saved_section_name(const Triple& host) {
  // Mach-O has no flag that excludes a section, but its linkers leave debug information in the objects.
  return host.isOSBinFormatMachO() ? "__DWARF,__weft_ir,regular,debug" : ".weft_ir";
}

bool is_saved_section(StringRef name) { return name == ".weft_ir" || name.contains("__weft_ir"); }

std::string unfinished_kernel_symbol(StringRef file_id, unsigned number) {
  return (link_protocol::kernel_symbol_prefix + file_id + "." + Twine(number)).str();
}

std::string symbol_of_local(StringRef name, StringRef file_id) { return (name + ".weft." + file_id).str(); }

}  // namespace weft::compiler
