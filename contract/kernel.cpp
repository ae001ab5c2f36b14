#include "contract/kernel.hpp"

#include "contract/version_1.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <unordered_set>

namespace weft::image {

namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::uint32_t format_version = 2;
constexpr std::string_view magic = "\177WEFTIMG";

struct Header {
  char magic[8];
  std::uint32_t version;
  std::uint32_t size;      ///< the bytes of the header and the body
  std::uint64_t checksum;  ///< a hash of the body
};

/// 64-bit FNV-1a.
std::uint64_t checksum_of(std::string_view bytes) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return hash;
}

Header header_at(const void* start) {
  Header header{};
  std::memcpy(&header, start, sizeof header);
  return header;
}

/// The image at the start of `bytes`, or nothing if there is no whole and undamaged one.
std::string_view intact_prefix(std::string_view bytes) {
  if (bytes.size() < sizeof(Header) || !bytes.starts_with(magic)) return {};
  const Header header = header_at(bytes.data());
  if (header.size < sizeof header || header.size > bytes.size()) return {};
  const std::string_view whole = bytes.substr(0, header.size);
  return checksum_of(whole.substr(sizeof header)) == header.checksum ? whole : std::string_view();
}

void check_offsets(const Kernel& kernel) {
  const auto inside = [&](std::uint64_t offset, std::uint64_t bytes) {
    if (bytes > 8 || offset + bytes > kernel.argument_bytes)
      throw FormatError("the kernel image refers to bytes outside its arguments");
  };
  inside(kernel.given_bytes, 0);
  if (kernel.variable_count != 0) inside((kernel.given_bytes + 7ULL) / 8 * 8 + 8ULL * kernel.variable_count, 0);
  for (const ImplicitArgument& argument : kernel.implicit_arguments) {
    if (argument.kind > ImplicitArgument::Kind::stack_heap)
      throw FormatError("the kernel image has an implicit argument of an unknown kind; use a later runtime");
    inside(argument.offset + std::uint64_t{argument.kind == ImplicitArgument::Kind::host_value ? argument.bytes : 8},
           0);
  }
  for (const HostPointer& pointer : kernel.host_access.pointers) {
    if (pointer.path.empty()) throw FormatError("the kernel image has a host pointer without a path");
    inside(pointer.path.front(), 8);
    inside(pointer.redirected, 8);
  }
  if (kernel.host_access.windows != 0) inside(kernel.host_access.windows + std::uint64_t{sizeof(HostWindows)}, 0);
  for (const Parameter& parameter : kernel.parameters) {
    using enum Parameter::Form;
    if (parameter.form > span || parameter.number > Parameter::Number::brain_floating)
      throw FormatError("the kernel image has a parameter of an unknown kind");
    const std::uint64_t bytes = parameter.form == value ? parameter.bytes : parameter.form == pointer ? 8 : 16;
    inside(parameter.offset + bytes, 0);
  }
  const auto guards_inside = [&](const std::vector<Guard>& guards) {
    for (const Guard& guard : guards) {
      if (guard.relation > Guard::Relation::at_least)
        throw FormatError("the kernel image has a guard of an unknown kind");
      inside(guard.offset, guard.bytes);
    }
  };
  for (const Variant& variant : kernel.variants) {
    for (const Resource& slot : variant.resources) {
      if (slot.kind != Resource::Kind::buffer)
        throw FormatError("the kernel image has a resource of an unknown kind; use a later runtime");
      inside(slot.offset, 8);
      guards_inside(slot.guards);
    }
    std::ranges::for_each(variant.dynamic_shared_accesses, guards_inside);
    for (const std::uint32_t offset : variant.aligned_resources) inside(offset, 8);
    for (const auto [kind, offset, bytes] : variant.foldables) {
      if (kind == Foldable::Kind::argument)
        inside(offset, bytes);
      else if (kind > Foldable::Kind::group_count || offset >= 3)
        throw FormatError("the kernel image has a foldable of an unknown kind");
    }
  }
  for (const ArgumentRange& range : kernel.ranges) {
    inside(range.offset, 8);
    guards_inside(range.guards);
    for (const auto [size_offset, stride_offset] : range.dimensions) {
      inside(size_offset, 8);
      if (stride_offset != ArgumentRange::Dimension::unit_stride) inside(stride_offset, 8);
    }
  }
}

}  // namespace

bool Guard::holds(const std::byte* arguments) const {
  std::uint64_t field = 0;
  std::memcpy(&field, arguments + offset, bytes);
  const std::uint64_t left = (field & mask) ^ flip, right = value ^ flip;
  switch (relation) {
    case Relation::equal: return left == right;
    case Relation::unequal: return left != right;
    case Relation::below: return left < right;
    case Relation::at_least: return left >= right;
  }
  return false;
}

bool Resource::in_use(const std::byte* arguments) const {
  return dereferenced && std::ranges::all_of(guards, [&](const Guard& guard) { return guard.holds(arguments); });
}

std::string encode(const Kernel& kernel) {
  const std::string body = archive::write(kernel);
  Header header{.magic = {},
                .version = format_version,
                .size = static_cast<std::uint32_t>(sizeof(Header) + body.size()),
                .checksum = checksum_of(body)};
  std::ranges::copy(magic, header.magic);
  return std::string(reinterpret_cast<const char*>(&header), sizeof header) + body;
}

Kernel decode(std::string_view bytes) {
  const std::string_view whole = intact_prefix(bytes);
  if (whole.empty()) throw FormatError("the kernel image is truncated or damaged");
  const std::string_view body = whole.substr(sizeof(Header));
  Kernel kernel;
  if (const std::uint32_t version = header_at(whole.data()).version; version == format_version) {
    archive::read(body, kernel);
  } else if (version == 1) {
    kernel = read_version_1(body);
  } else {
    throw FormatError("the kernel image has format version " + std::to_string(version) +
                      ", and this Weft reads up to " + std::to_string(format_version) + "; use a later runtime");
  }
  check_offsets(kernel);
  return kernel;
}

std::string_view extent_of(const std::byte* start) {
  return {reinterpret_cast<const char*>(start), header_at(start).size};
}

std::uint64_t checksum_at(const std::byte* start) { return header_at(start).checksum; }

std::vector<std::string_view> find_all(std::string_view file) {
  std::vector<std::string_view> found;
  std::unordered_set<std::string_view> seen;
  for (std::size_t at = file.find(magic); at != std::string_view::npos; at = file.find(magic, at)) {
    const std::string_view image = intact_prefix(file.substr(at));
    if (!image.empty() && seen.insert(image).second) found.push_back(image);
    at += std::max(image.size(), magic.size());
  }
  return found;
}

}  // namespace weft::image
