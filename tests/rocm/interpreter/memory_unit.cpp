// Loads, stores and atomics. Every address becomes a flat one, and is checked against the memory that it leads to.
#include "tests/rocm/interpreter/atomics.hpp"
#include "tests/rocm/interpreter/wave.hpp"

#include <cstring>

namespace weft_test::amd {
namespace {

enum class Space : u8 { global, flat, scratch, buffer, shared };

u64 lane_value(const Wave& wave, const Operand& operand, u32 lane, u32 words, u32 skipped = 0) {
  if (operand.kind != Operand::vector) return 0;
  const u32 first = operand.first + skipped;
  return wave.v[first][lane] | (words == 2 ? u64{wave.v[first + 1][lane]} << 32 : 0);
}

struct Addressing {
  u64 of(const Wave& wave, u32 lane) const {
    const u64 own = lane_value(wave, vector, lane, vector.count) + offset;
    switch (space) {
      case Space::global: return own + wave.read(scalar, {64});
      case Space::flat: return own;
      case Space::scratch: return private_aperture + static_cast<u32>(own + wave.read(scalar, {}));
      // Its scalar offset counts the bytes of all lanes, which lie interleaved.
      case Space::buffer: return private_aperture + static_cast<u32>(own + wave.read(scalar, {}) / wave.size);
      default: return shared_aperture + static_cast<u32>(own);
    }
  }

  Space space;
  Operand vector, scalar = {};
  u64 offset = 0;
};

u8* within(std::span<u8> memory, u32 offset, u32 bytes, const char* whose) {
  if (u64{offset} + bytes > memory.size())
    throw Fault("the ", bytes, " bytes at ", offset, " are outside the ", memory.size(), " of ", whose);
  return &memory[offset];
}

u8* locate(Wave& wave, u64 address, u32 lane, u32 bytes, bool writes) {
  const u64 aperture = address >> 32 << 32;
  if (aperture == shared_aperture) return within(wave.memory->shared, address, bytes, "the group's shared memory");
  if (aperture == private_aperture)
    return within(std::span(wave.private_memory).subspan(std::size_t{lane} * wave.private_bytes, wave.private_bytes),
                  address, bytes, "the thread's private memory");
  if (!wave.memory->region_of(address, bytes).is_writable && writes) throw Fault("the memory is read-only");
  return reinterpret_cast<u8*>(address);
}

/// Which counters an access goes through.
struct Counting {
  Counting(Space space, bool returns, bool writes, const Chip& chip)
      : vector(returns || chip.generation() == 9 ? vector_loads : vector_stores),
        is_vector(space != Space::shared),
        is_shared(space == Space::shared || space == Space::flat),
        // CDNA's waves of a group share a cache that keeps the order. RDNA's may run on two compute units.
        awaits_vector(writes && space == Space::global && chip.generation() >= 10),
        awaits_shared(writes && is_shared) {}

  void issue(Wave& wave, const Operand& result) const {
    if (is_vector) wave.waits.issue(vector, result);
    if (is_shared) wave.waits.issue(shared_accesses, result);
    if (awaits_vector) wave.waits.note_write_for_group(vector);
    if (awaits_shared) wave.waits.note_write_for_group(shared_accesses);
  }

  Counter vector;
  bool is_vector, is_shared, awaits_vector, awaits_shared;
};

/// How much a load or store moves, and where in the register.
struct Format {
  /// Takes what follows "load_" or "store_".
  explicit Format(std::string name) {
    shift = remove_part(name, "d16_hi") ? 16 : 0;
    is_half = shift != 0 || remove_part(name, "d16");
    std::erase(name, '_');
    static const std::map<std::string, u32> sizes = {{"byte", 1},   {"ubyte", 1},  {"sbyte", 1}, {"short", 2},
                                                     {"ushort", 2}, {"sshort", 2}, {"dword", 4}};
    is_signed = name == "sbyte" || name == "sshort" || name.starts_with('i');
    if (sizes.contains(name)) {
      bytes = sizes.at(name);
    } else if (remove_prefix(name, "dwordx")) {
      bytes = 4 * std::stoul(name);
    } else if (name.size() > 1 && name.find_first_not_of("0123456789", 1) == std::string::npos) {
      bytes = std::stoul(name.substr(1)) / 8;
    } else {
      unknown();
    }
  }

  u32 bytes = 0, shift = 0;
  bool is_half = false, is_signed = false;
};

/// In one piece, so that a 64-bit value is never torn.
void copy(void* to, const void* from, u32 bytes) {
  switch (bytes) {
    case 4: std::memcpy(to, from, 4); break;
    case 8: std::memcpy(to, from, 8); break;
    case 16: std::memcpy(to, from, 16); break;
    default: std::memcpy(to, from, bytes);
  }
}

/// Shared memory's instructions may have two.
struct Transfer {
  u32 first_register;
  u64 offset;
};

void load_lane(Wave& wave, u32 lane, u64 address, const Format& format, u32 first_register) {
  std::array<u32, 4> words = {};
  copy(words.data(), locate(wave, address, lane, format.bytes, false), format.bytes);
  if (format.is_signed) words[0] = sign_extended(words[0], 8 * format.bytes);
  if (format.is_half)
    words[0] = (wave.v[first_register][lane] & ~(0xffffU << format.shift)) | (words[0] & 0xffff) << format.shift;
  for (u32 word = 0; 4 * word < format.bytes; ++word) wave.v[first_register + word][lane] = words[word];
}

void store_lane(Wave& wave, u32 lane, u64 address, const Format& format, u32 first_register) {
  std::array<u32, 4> words = {};
  for (u32 word = 0; 4 * word < format.bytes; ++word) words[word] = wave.v[first_register + word][lane] >> format.shift;
  copy(locate(wave, address, lane, format.bytes, true), words.data(), format.bytes);
}

/// Takes the operands that hold the address from the list.
Addressing take_address(Assembly& assembly, Space space, std::size_t position) {
  std::vector<Operand>& operands = assembly.operands;
  Addressing address{space, operands.at(position), {}, assembly.take_number("offset")};
  if (space != Space::flat && space != Space::shared) {
    address.scalar = operands.back();
    operands.pop_back();
  }
  if (space == Space::buffer) {
    assembly.take("offen");
    operands.pop_back();
  }
  operands.erase(operands.begin() + static_cast<std::ptrdiff_t>(position));
  return address;
}

Instruction decode_transfer(Assembly& assembly, Space space, bool loads, std::string name, const Chip& chip) {
  const bool is_pair = remove_prefix(name, "_2addr") || remove_prefix(name, "2");
  const u32 stride = remove_prefix(name, "_stride64") || remove_prefix(name, "st64") ? 64 : 1;
  const Format format(name);
  if (format.bytes > 16) unknown();
  const Operand descriptor = space == Space::buffer ? assembly.operands.at(2) : Operand();
  const Addressing address = take_address(assembly, space, loads || space == Space::buffer ? 1 : 0);
  const Operand data = assembly.operands.at(0);
  std::vector<Transfer> transfers = {{data.first, assembly.take_number("offset0") * format.bytes * stride}};
  if (is_pair)
    transfers.push_back({loads ? data.first + format.bytes / 4 : assembly.operands.at(1).first,
                         assembly.take_number("offset1") * format.bytes * stride});

  const Counting counting(space, loads, !loads, chip);
  const auto run = [=](Wave& wave) {
    if (descriptor.count != 0 && wave.s[descriptor.first + 3] != private_descriptor_mark)
      throw Fault("the interpreter knows only the buffer of private memory");
    wave.for_each_active_lane([&](u32 lane) {
      const u64 start = address.of(wave, lane);
      for (const auto [first_register, offset] : transfers) {
        // An address in shared memory wraps, as LLVM expects.
        const u64 place = is_pair ? shared_aperture + static_cast<u32>(start + offset) : start;
        loads ? load_lane(wave, lane, place, format, first_register)
              : store_lane(wave, lane, place, format, first_register);
      }
    });
    counting.issue(wave, loads ? data : Operand());
  };
  return {.run = run, .loaded = loads && counting.is_vector && !counting.is_shared ? data : Operand()};
}

Instruction decode_atomic(Assembly& assembly, Space space, std::string name, const Chip& chip) {
  const bool returns =
      space == Space::shared ? remove_part(name, "_rtn") : assembly.operands.size() == (space == Space::flat ? 3 : 4);
  if (space == Space::scratch || space == Space::buffer) unknown();
  const Atomic atomic = Atomic::named(name);
  const Addressing address = take_address(assembly, space, returns ? 1 : 0);
  const Operand result = returns ? assembly.operands.at(0) : Operand();
  const u32 words = atomic.bytes / 4;
  Operand data = assembly.operands.at(returns ? 1 : 0), expected;
  if (atomic.compares)
    expected = space == Space::shared ? assembly.operands.back() : Operand{Operand::vector, data.first + words};
  // RDNA 3 renamed this one, and turned its operands round.
  if (name.starts_with("cmpst_")) std::swap(data, expected);

  const bool works_anywhere = atomic.is_carried_by_pci_express || chip.has_all_atomics_on_fine_grained_memory();
  return {[=, counting = Counting(space, returns, true, chip)](Wave& wave) {
    wave.for_each_active_lane([&](u32 lane) {
      const u64 place = address.of(wave, lane);
      if (place % atomic.bytes != 0) throw Fault("the atomic's address is not aligned");
      if (place >= private_aperture) throw Fault("private memory has no atomics");
      if (place < shared_aperture && !works_anywhere && wave.memory->region_of(place, atomic.bytes).is_fine_grained)
        throw Fault("this chip may drop such an atomic on fine-grained memory");
      const u64 old = atomic.apply(locate(wave, place, lane, atomic.bytes, true), lane_value(wave, data, lane, words),
                                   lane_value(wave, expected, lane, words));
      for (u32 word = 0; word < result.count; ++word) wave.v[result.first + word][lane] = old >> 32 * word;
    });
    counting.issue(wave, result);
  }};
}

Instruction decode_scalar_load(Assembly& assembly, const std::string& name) {
  return {[format = Format(name), operands = assembly.operands, offset = assembly.take_number("offset")](Wave& wave) {
    // The instruction's own offset has a sign, and a register's has none.
    const Operand& added = operands.at(2);
    const u64 address =
        wave.read(operands[1], {64}) + offset + (added.kind == Operand::scalar ? wave.s[added.first] : added.value);
    std::array<u32, 16> words = {};
    wave.memory->read_through_scalar_cache(address & -u64{std::min(format.bytes, 4U)},
                                           {reinterpret_cast<u8*>(words.data()), format.bytes});
    if (format.is_signed) words[0] = sign_extended(words[0], 8 * format.bytes);
    std::copy_n(words.begin(), operands[0].count, &wave.s[operands[0].first]);
    wave.waits.issue(scalar_loads, operands[0]);
  }};
}

}  // namespace

Instruction decode_memory(Assembly& assembly, const Chip& chip) {
  for (const char* const cache_policy : {"glc", "slc", "dlc", "sc0", "sc1", "nt", "scope", "th"})
    assembly.take(cache_policy);
  std::string name = assembly.name;
  if (remove_prefix(name, "s_load_")) return decode_scalar_load(assembly, name);
  const Space space = remove_prefix(name, "global_")    ? Space::global
                      : remove_prefix(name, "flat_")    ? Space::flat
                      : remove_prefix(name, "scratch_") ? Space::scratch
                      : remove_prefix(name, "buffer_")  ? Space::buffer
                                                        : Space::shared;
  if (space == Space::shared && !remove_prefix(name, "ds_")) unknown();
  if (remove_prefix(name, "load") || remove_prefix(name, "read"))
    return decode_transfer(assembly, space, true, name, chip);
  if (!name.starts_with("storexchg") && (remove_prefix(name, "store") || remove_prefix(name, "write")))
    return decode_transfer(assembly, space, false, name, chip);
  remove_prefix(name, "atomic_");
  return decode_atomic(assembly, space, name, chip);
}

}  // namespace weft_test::amd
