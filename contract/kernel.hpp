// A compiled kernel: what the compiler writes into a program and the runtime reads.
#pragma once

#include "contract/archive.hpp"

#include <cstddef>

namespace weft::image {

/// A condition on the argument block: `(field & mask) <relation> value`, compared without sign
/// after both sides are XORed with `flip`. Flipping the top bit makes it a signed comparison.
struct Guard {
  enum class Relation : std::uint8_t { equal, unequal, below, at_least };

  std::uint32_t offset = 0;
  std::uint32_t bytes = 0;  ///< 1 to 8
  std::uint64_t mask = ~std::uint64_t{0};
  std::uint64_t flip = 0;
  Relation relation = Relation::unequal;
  std::uint64_t value = 0;

  bool holds(const std::byte* arguments) const;

  void fields(auto& visit) {
    visit(1, "offset", offset);
    visit(2, "bytes", bytes);
    visit(3, "mask", mask);
    visit(4, "flip", flip);
    visit(5, "relation", relation);
    visit(6, "value", value);
  }
  friend bool operator==(const Guard&, const Guard&) = default;
};

/// A slot: eight bytes of the argument block through which the kernel may reach something that the runtime owns.
struct Resource {
  enum class Kind : std::uint8_t {
    buffer,  ///< the slot holds an address
  };

  std::uint32_t offset = 0;
  /// If this is set and all `guards` hold, the kernel certainly uses the slot, and a value that names no resource of
  /// the device is an error. Otherwise the slot may hold anything.
  bool dereferenced = false;
  std::vector<Guard> guards;
  Kind kind = Kind::buffer;

  bool in_use(const std::byte* arguments) const;

  void fields(auto& visit) {
    visit(1, "offset", offset);
    visit(2, "dereferenced", dereferenced);
    visit(3, "guards", guards);
    visit(4, "kind", kind);
  }
  friend bool operator==(const Resource&, const Resource&) = default;
};

/// A span or view in the argument block. A launch that follows its pointer must find all its elements in one buffer.
struct ArgumentRange {
  /// The offsets in the block of a 64-bit size, and of a signed 64-bit stride that counts elements.
  struct Dimension {
    static constexpr std::uint32_t unit_stride = UINT32_MAX;

    std::uint32_t size_offset = 0;
    std::uint32_t stride_offset = unit_stride;

    void fields(auto& visit) {
      visit(1, "size_offset", size_offset);
      visit(2, "stride_offset", stride_offset);
    }
    friend bool operator==(const Dimension&, const Dimension&) = default;
  };

  std::uint32_t offset = 0;  ///< the offset of its pointer in the block
  std::uint64_t element_bytes = 0;
  std::vector<Dimension> dimensions;  ///< a span of constant size has none, and counts as one large element
  std::vector<Guard> guards;          ///< all hold if every optional or variant around the range contains it

  void fields(auto& visit) {
    visit(1, "offset", offset);
    visit(2, "element_bytes", element_bytes);
    visit(3, "dimensions", dimensions);
    visit(4, "guards", guards);
  }
  friend bool operator==(const ArgumentRange&, const ArgumentRange&) = default;
};

/// A parameter of a kernel that is launched by name. It has the layout and the numbers of `abi::parameter`.
struct Parameter {
  enum class Form : std::uint8_t { value, pointer, span };
  enum class Number : std::uint8_t { none, boolean, signed_integer, unsigned_integer, floating, brain_floating };

  Form form = Form::value;
  Number number = Number::none;  ///< type of the value, or of an element
  std::uint8_t is_const = 0;
  std::uint32_t bytes = 0;  ///< size of the value, or of an element; 0 for `void`
  std::uint32_t offset = 0;

  void fields(auto& visit) {
    visit(1, "form", form);
    visit(2, "number", number);
    visit(3, "is_const", is_const);
    visit(4, "bytes", bytes);
    visit(5, "offset", offset);
  }
  friend bool operator==(const Parameter&, const Parameter&) = default;
};

/// An integer of a launch that the driver may be given as a constant. PTX marks each operand that is the n-th of these
/// with `/*foldable n*/` in front, and that operand ends its instruction.
struct Foldable {
  enum class Kind : std::uint8_t { argument, group_size, group_count };

  Kind kind = Kind::argument;
  std::uint32_t offset = 0;  ///< in the argument block, or the axis
  std::uint32_t bytes = 4;

  void fields(auto& visit) {
    visit(1, "kind", kind);
    visit(2, "offset", offset);
    visit(3, "bytes", bytes);
  }
  friend auto operator<=>(const Foldable&, const Foldable&) = default;
};

inline constexpr std::string_view foldable_marker = "/*foldable ";
/// The alignment of the addresses in `Variant::aligned_resources`.
inline constexpr std::uint32_t resource_alignment = 16;

/// The kernel for one target, version and set of features.
struct Variant {
  std::string target;               ///< such as "cuda"
  std::string architecture;         ///< such as "sm_70" or "x86-64-v3"
  std::uint32_t min_version = 0;    ///< the oldest device version that runs it
  std::uint64_t features = 0;       ///< the `feature_bit`s that it needs
  std::uint32_t subgroup_size = 0;  ///< the only subgroup size that it runs with, or 0 for any
  /// Why there is no code. A launch that picks this variant reports it.
  std::string refusal;

  std::array<std::uint32_t, 3> fixed_group_size = {};  ///< zeros if any size will do
  std::array<std::uint32_t, 3> cluster_size = {};      ///< zeros if groups form no clusters
  std::uint32_t resident_groups = 0;                   ///< groups that should fit on one compute unit, or 0
  std::uint32_t shared_bytes = 0;                      ///< all static shared memory
  /// How much of `shared_bytes` the launch must allocate, in front of the dynamic shared memory.
  std::uint32_t launch_shared_bytes = 0;
  /// More shared memory for each subgroup of a group, where only the launch knows how many there are.
  std::uint32_t shared_bytes_per_subgroup = 0;
  std::uint32_t private_bytes = 0;  ///< a thread's arrays that stayed in memory
  bool takes_context = false;       ///< reads its `LaunchContext`
  bool can_fail = false;
  bool prints = false;
  bool whole_subgroups = false;          ///< a group's last subgroup must be full
  bool follows_stored_pointers = false;  ///< it may reach buffers that its `resources` do not name
  /// It is for indirect launches, and any number of groups along x runs the whole grid that its arguments describe.
  bool loops_over_groups = false;

  std::vector<Resource> resources;  ///< by offset
  /// The kernel is certain to access dynamic shared memory if all the guards of any of these lists hold.
  std::vector<std::vector<Guard>> dynamic_shared_accesses;
  /// It serves only a launch in which the buffer of the resource at each of these offsets is that of no other resource.
  std::vector<std::uint32_t> exclusive_resources;
  /// It serves only a launch in which the address at each of these offsets is a multiple of `resource_alignment`.
  std::vector<std::uint32_t> aligned_resources;
  std::vector<Foldable> foldables;
  std::vector<std::string> texts;  ///< what reports refer to by index
  std::string code;                ///< PTX, a code object, or one of the structures in programs/, encoded
  std::string machine_code;        ///< what `code` compiles to for `architecture`, if the build has done that already

  /// The name of a foreign kernel's entry point. If it is not empty, `code` is another compiler's output, as the driver
  /// takes it, and each pointer or span in the arguments is an address and a number of bytes.
  std::string foreign_entry;
  std::string foreign_file;  ///< the absolute path that a foreign kernel's code came from, if any

  /// Whether it serves only launches whose buffers suit it, and leaves the others to a later variant.
  bool is_conditional() const { return !exclusive_resources.empty() || !aligned_resources.empty(); }

  void fields(auto& visit) {
    visit(1, "target", target);
    visit(2, "architecture", architecture);
    visit(3, "min_version", min_version);
    visit(4, "features", features);
    visit(5, "subgroup_size", subgroup_size);
    visit(6, "refusal", refusal);
    visit(7, "fixed_group_size", fixed_group_size);
    visit(8, "cluster_size", cluster_size);
    visit(ignorable(9), "resident_groups", resident_groups);
    visit(10, "shared_bytes", shared_bytes);
    visit(11, "launch_shared_bytes", launch_shared_bytes);
    visit(12, "shared_bytes_per_subgroup", shared_bytes_per_subgroup);
    visit(13, "private_bytes", private_bytes);
    visit(14, "takes_context", takes_context);
    visit(15, "can_fail", can_fail);
    visit(16, "prints", prints);
    visit(17, "whole_subgroups", whole_subgroups);
    visit(18, "follows_stored_pointers", follows_stored_pointers);
    visit(19, "resources", resources);
    visit(ignorable(20), "dynamic_shared_accesses", dynamic_shared_accesses);
    visit(21, "texts", texts);
    visit(22, "code", code);
    visit(23, "foreign_entry", foreign_entry);
    visit(24, "foreign_file", foreign_file);
    visit(25, "loops_over_groups", loops_over_groups);
    visit(26, "exclusive_resources", exclusive_resources);
    visit(ignorable(27), "machine_code", machine_code);
    visit(28, "aligned_resources", aligned_resources);
    visit(ignorable(29), "foldables", foldables);
  }
  friend bool operator==(const Variant&, const Variant&) = default;
};

/// Bytes of the argument block that the runtime fills in at each launch, behind those that the launch passes.
struct ImplicitArgument {
  enum class Kind : std::uint8_t {
    heap,           ///< the address of the device's heap
    host_address,   ///< the host's own address of a function or object, which the kernel compares and never follows
    host_value,     ///< the bytes that a host variable holds at the launch
    host_constant,  ///< the address of a copy of a host variable that never changes
    host_snapshot,  ///< the address of a copy of the bytes that a host variable holds at the launch
    random_seed,    ///< a number that the launch draws from the host's `rand`
    host_strays,    ///< which of a host variable's speculative pointers cannot be followed; see `PointerRun`
    stack_heap,     ///< the heap's address again, through which a kernel reaches only its threads' stacks
  };

  Kind kind = Kind::heap;
  std::uint32_t offset = 0, bytes = 8;
  std::uint32_t variable = 0;  ///< for each kind of the host's, an index in `abi::kernel::variables`

  bool names_host_object() const { return kind != Kind::heap && kind != Kind::stack_heap && kind != Kind::random_seed; }

  void fields(auto& visit) {
    visit(1, "kind", kind);
    visit(2, "offset", offset);
    visit(3, "bytes", bytes);
    visit(4, "variable", variable);
  }
  friend bool operator==(const ImplicitArgument&, const ImplicitArgument&) = default;
};

/// A pointer that a kernel follows, and that may lead to the host's own memory.
struct HostPointer {
  /// The offset in the argument block of the pointer, or of the first of a chain of pointers that leads to it. Each
  /// further number is where the next pointer lies from the address before.
  std::vector<std::uint32_t> path;
  /// For a path of one number, the slot that the runtime fills with the address that the kernel accesses in its place.
  std::uint32_t redirected = 0;
  bool is_written = false;

  void fields(auto& visit) {
    visit(1, "path", path);
    visit(2, "redirected", redirected);
    visit(3, "is_written", is_written);
  }
  friend bool operator==(const HostPointer&, const HostPointer&) = default;
};

/// What the runtime tells a kernel whose stored pointers may lead to the host's own memory.
struct HostWindows {
  /// A range of the host's addresses, and the buffer that holds a copy of it.
  struct Window {
    std::uint64_t start, bytes, copy;
  };

  Window windows[2];  ///< the launching thread's stack, and the program's constants
  /// The range outside which a pointer is certainly not to the device's memory.
  std::uint64_t reach_start, reach_bytes;
};

/// How a kernel of a file with `--weft-stdpar` reaches the host's stack and constants. Its pointers keep the host's
/// values, and only its accesses go to copies. The variants of a device that shares the host's memory need no copies.
struct HostAccess {
  bool is_enabled = false;
  std::vector<HostPointer> pointers = {};
  std::uint32_t windows = 0;     ///< the offset of the `HostWindows` in the argument block, or 0 if there are none
  bool writes_untraced = false;  ///< it writes through a pointer that is not among the `pointers`
  bool is_optional = false;      ///< the host can do the work instead, so the launch should refuse it if in doubt
  /// The host could notice if a pointer in a global were changed to lead to a copy, so the launch must refuse to.
  bool exposes_pointers_of_globals = false;

  void fields(auto& visit) {
    visit(1, "is_enabled", is_enabled);
    visit(2, "pointers", pointers);
    visit(3, "windows", windows);
    visit(4, "writes_untraced", writes_untraced);
    visit(5, "is_optional", is_optional);
    visit(6, "exposes_pointers_of_globals", exposes_pointers_of_globals);
  }
  friend bool operator==(const HostAccess&, const HostAccess&) = default;
};

struct Kernel {
  std::string name;  ///< the name as written in the source
  std::uint32_t argument_bytes = 0;
  std::uint32_t argument_alignment = 1;
  /// In order of preference: the runtime takes the first that fits the device.
  std::vector<Variant> variants;
  /// A launch passes the first `given_bytes` of the argument block. The addresses of `variable_count` program
  /// variables follow, from the next multiple of 8 bytes, and then the `implicit_arguments`.
  std::uint32_t given_bytes = 0, variable_count = 0;
  bool is_exported = false;  ///< it can be launched by `name`, with `parameters`
  std::vector<Parameter> parameters = {};
  std::vector<ArgumentRange> ranges = {};  ///< by offset
  std::vector<ImplicitArgument> implicit_arguments = {};
  HostAccess host_access = {};

  void fields(auto& visit) {
    visit(1, "name", name);
    visit(2, "argument_bytes", argument_bytes);
    visit(3, "argument_alignment", argument_alignment);
    visit(4, "variants", variants);
    visit(5, "given_bytes", given_bytes);
    visit(6, "variable_count", variable_count);
    visit(7, "is_exported", is_exported);
    visit(8, "parameters", parameters);
    visit(ignorable(9), "ranges", ranges);
    visit(10, "implicit_arguments", implicit_arguments);
    visit(11, "host_access", host_access);
  }
  friend bool operator==(const Kernel&, const Kernel&) = default;
};

/// The symbol that every variant's code starts at.
inline constexpr const char* entry_symbol = "weft_kernel";

/// Encodes a kernel as an image. Equal kernels always give equal bytes.
std::string encode(const Kernel& kernel);

/// Decodes an image. Throws `FormatError` if it is damaged or needs a later runtime.
Kernel decode(std::string_view bytes);

/// The whole of the encoded kernel that starts at `start`.
std::string_view extent_of(const std::byte* start);

/// A hash of the contents of the encoded kernel that starts at `start`.
std::uint64_t checksum_at(const std::byte* start);

/// Every distinct encoded kernel inside a program, library, archive or object file.
std::vector<std::string_view> find_all(std::string_view file);

}  // namespace weft::image
