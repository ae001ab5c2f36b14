#include "tests/rocm/interpreter/dispatch.hpp"

#include <cstring>

namespace weft_test::amd {
namespace {

using State = Wave::State;

/// A wave that spins must let the others run.
constexpr u32 instructions_per_turn = 500;

/// The start of HSA's.
struct Packet {
  u16 header, dimensions;
  std::array<u16, 4> group_size;
  std::array<u32, 3> grid_size;
  u32 private_bytes, shared_bytes;
};

u32 threads_of(const Dispatch& dispatch) {
  return dispatch.group_size[0] * dispatch.group_size[1] * dispatch.group_size[2];
}

template <class Number> std::array<u32, 3> place_of(Number number, const std::array<u32, 3>& extent) {
  return {static_cast<u32>(number % extent[0]), static_cast<u32>(number / extent[0] % extent[1]),
          static_cast<u32>(number / extent[0] / extent[1])};
}

/// No word is zero or small, and no two neighbours are equal.
void fill_with_garbage(std::span<std::byte> bytes, u32& state) {
  const u32 seed = state = state * 1'664'525 + 1'013'904'223;
  for (u32 word = 0; word < bytes.size() / 4; ++word) {
    const u32 value = (seed + word * 0x9e37'79b1) | 0x4040'4040;
    std::memcpy(&bytes[std::size_t{4} * word], &value, sizeof value);
  }
}

void check_waits(Wave& wave, const Instruction& instruction) {
  bool is_early = wave.waits.is_awaited(instruction.loaded, vector_loads);
  for (const Operand& operand : instruction.registers) is_early |= wave.waits.is_awaited(operand, counter_count);
  if (is_early) throw Fault("a wait is missing: a load may not have reached one of these registers");
}

}  // namespace

ComputeUnit::ComputeUnit(CodeObject& code, const Dispatch& dispatch)
    : code_(code),
      dispatch_(dispatch),
      constants_(code.descriptor().argument_bytes / sizeof(Row) + 2),
      memory_([this](u64 address) { return find_region(address); }),
      waves_((threads_of(dispatch) + code.wave_size() - 1) / code.wave_size()) {
  const Descriptor& descriptor = code.descriptor();
  // The hardware grants whole words.
  memory_.shared.resize(std::size_t{descriptor.shared_bytes + dispatch.dynamic_shared_bytes + 3} / 4 * 4);
  std::memcpy(constants_.data(), dispatch.arguments, descriptor.argument_bytes);
  Packet packet{0, 3, {}, {}, descriptor.private_bytes, static_cast<u32>(memory_.shared.size())};
  for (int axis = 0; axis < 3; ++axis) {
    packet.group_size[axis] = dispatch.group_size[axis];
    packet.grid_size[axis] = dispatch.groups[axis] * dispatch.group_size[axis];
  }
  std::memcpy(constants_.back().data(), &packet, sizeof packet);
  for (Wave& wave : waves_) {
    wave.size = code.wave_size();
    wave.v.resize(code.vector_file().count);
    wave.memory = &memory_;
    wave.private_bytes = descriptor.private_bytes;
    wave.private_memory.resize(std::size_t{wave.private_bytes} * wave.size);
  }
}

Region ComputeUnit::find_region(u64 address) const {
  const Region constants{reinterpret_cast<u64>(constants_.data()), constants_.size() * sizeof(Row), false};
  for (const Region& own : {constants, code_.region()})
    if (own.holds(address, 1)) return own;
  return dispatch_.find_region(address);
}

void ComputeUnit::run_group(u64 number) {
  const std::array<u32, 3> group = place_of(number, dispatch_.groups);
  fill_with_garbage(std::as_writable_bytes(std::span(memory_.shared)), garbage_);
  for (u32 index = 0; index < waves_.size(); ++index) start_wave(waves_[index], index, group);
  const auto any_is = [&](State state) { return std::ranges::count(waves_, state, &Wave::state) != 0; };
  do {
    for (Wave& wave : waves_)
      if (wave.state == State::at_barrier) wave.state = State::running;
    // Groups differ in which of their waves goes first.
    while (any_is(State::running))
      for (std::size_t i = 0; i < waves_.size(); ++i) take_turn(waves_[number % 2 == 0 ? waves_.size() - 1 - i : i]);
  } while (any_is(State::at_barrier));
}

void ComputeUnit::start_wave(Wave& wave, u32 index, const std::array<u32, 3>& group) {
  fill_with_garbage(std::as_writable_bytes(std::span(wave.s)), garbage_);
  fill_with_garbage(std::as_writable_bytes(std::span(wave.v)), garbage_);
  fill_with_garbage(std::as_writable_bytes(std::span(wave.private_memory)), garbage_);
  wave.scc = garbage_ >> 31 != 0;
  wave.state = State::running;
  wave.pc = code_.entry();
  wave.waits.reset(wave.v.size());
  give_scalar_registers(wave, group);

  const u32 first = index * wave.size, axes = (code_.descriptor().resources_2 >> 11 & 3) + 1;
  const bool is_packed = code_.chip().packs_thread_ids();
  wave.set_mask(exec, low_bits(~u64{0}, std::min(wave.size, threads_of(dispatch_) - first)));
  wave.for_each_active_lane([&](u32 lane) {
    const std::array<u32, 3> thread = place_of(first + lane, dispatch_.group_size);
    wave.v[0][lane] = thread[0];
    for (u32 axis = 1; axis < axes; ++axis) {
      if (is_packed) wave.v[0][lane] |= thread[axis] << 10 * axis;
      if (!is_packed) wave.v[axis][lane] = thread[axis];
    }
  });
}

void ComputeUnit::give_scalar_registers(Wave& wave, const std::array<u32, 3>& group) const {
  const Descriptor& descriptor = code_.descriptor();
  const auto address = [](const Row& row) { return reinterpret_cast<u64>(&row); };
  u32 next = 0;
  const auto give_if = [&](u32 property, u64 value) {
    if ((descriptor.properties >> property & 1) == 0) return;
    wave.write({Operand::scalar, next, 2}, value);
    next += 2;
  };
  give_if(0, 0);
  give_if(0, u64{private_descriptor_mark} << 32);
  give_if(1, address(constants_.back()));
  give_if(2, 0);  // the queue
  give_if(3, address(constants_.front()));
  give_if(4, 0);  // the dispatch's number
  give_if(5, 0);  // the start of flat scratch memory
  if ((descriptor.properties >> 6 & 1) != 0) wave.s[next] = descriptor.private_bytes;

  if (code_.chip().generation() >= 12) {
    wave.s[first_trap_register + 9] = group[0];
    wave.s[first_trap_register + 7] = group[1] | group[2] << 16;
    return;
  }
  next = descriptor.resources_2 >> 1 & 31;
  for (u32 axis = 0; axis < 3; ++axis)
    if ((descriptor.resources_2 >> (7 + axis) & 1) != 0) wave.s[next++] = group[axis];
}

void ComputeUnit::take_turn(Wave& wave) {
  for (u32 count = 0; count < instructions_per_turn && wave.state == State::running; ++count) {
    const u64 address = wave.pc;
    const Instruction& instruction = code_.at(address);
    try {
      if (!wave.waits.is_idle()) check_waits(wave, instruction);
      wave.pc += instruction.bytes;
      instruction.run(wave);
    } catch (const Fault& fault) {
      throw Fault(fault.what(), ", in `", instruction.text, "` at ", hexadecimal(address - code_.region().start),
                  " on ", code_.chip().name);
    }
  }
  if (wave.state == State::yielding) wave.state = State::running;
}

}  // namespace weft_test::amd
