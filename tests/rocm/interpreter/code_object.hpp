// A code object in memory, whose instructions are decoded as they are first run.
#pragma once

#include "tests/rocm/interpreter/wave.hpp"

#include <atomic>
#include <deque>
#include <mutex>

namespace weft_test::amd {

/// The 64 bytes in front of a kernel that tell the hardware how to start it.
struct Descriptor {
  u32 shared_bytes, private_bytes, argument_bytes, reserved_0;
  i64 entry_offset;
  std::array<u32, 5> reserved_1;
  u32 resources_3, resources_1, resources_2;
  u16 properties, preloaded_arguments;
  u32 reserved_2;
};
static_assert(sizeof(Descriptor) == 64);

class CodeObject {
 public:
  /// Takes a linked ELF file and the kernel's name. Throws if it asks for what the interpreter lacks.
  CodeObject(std::string_view elf, const std::string& kernel, Chip chip);

  const Chip& chip() const { return chip_; }
  const Descriptor& descriptor() const { return *descriptor_; }
  u64 entry() const { return reinterpret_cast<u64>(descriptor_) + descriptor_->entry_offset; }
  u32 wave_size() const { return chip_.generation() >= 10 && (descriptor_->properties >> 10 & 1) != 0 ? 32 : 64; }
  VectorFile vector_file() const;
  Region region() const { return {reinterpret_cast<u64>(image_.data()), image_.size(), false}; }

  const Instruction& at(u64 address) {
    const u64 offset = address - region().start;
    if (offset >= image_.size() || offset % 4 != 0) throw Fault("the wave has jumped out of its code");
    const Instruction* const known = by_word_[offset / 4].load(std::memory_order_acquire);
    return known != nullptr ? *known : decode_at(offset);
  }

 private:
  const Instruction& decode_at(u64 offset);
  Instruction decode(const std::string& text) const;

  const Chip chip_;
  std::vector<u8> storage_;
  std::span<u8> image_;
  const Descriptor* descriptor_ = nullptr;

  std::mutex decoding_;
  const Disassembler disassembler_{chip_};
  std::deque<Instruction> instructions_;
  std::vector<std::atomic<const Instruction*>> by_word_;
};

}  // namespace weft_test::amd
