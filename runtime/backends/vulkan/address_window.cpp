#include "runtime/backends/vulkan/address_window.hpp"

#include <atomic>
#include <span>

namespace weft::runtime::vulkan {
namespace {

/// Systems put nothing in the windows from here on.
constexpr Address first_index = 0x20;
/// Where a module's header has the number after its last id.
constexpr std::size_t bound_word = 3;

}  // namespace

AddressWindow AddressWindow::around(Address on_device) {
  static constinit std::atomic<Address> next_index = first_index;
  const Address index = next_index++, middle = (2 * index + 1) << (size_bits - 1);
  return {index, (on_device >> 32 << 32) - middle};
}

Address AddressWindow::host_address_of(Address on_device, std::size_t bytes) const {
  const Address start = on_device - distance;
  return start >> size_bits == index && (start + bytes) >> size_bits == index ? start : 0;
}

Words with_translation(const Words& module, const AddressWindow& window) {
  Words result(module.begin(), module.begin() + header_words);
  std::uint32_t next_id = module[bound_word], boolean = 0, wide = 0, shift = 0, index = 0, distance = 0;
  const auto define = [&](spv::Op opcode, std::uint32_t type, Words operands) {
    operands.insert(operands.begin(), {type, next_id});
    append(result, opcode, operands);
    return next_id++;
  };
  const auto constant = [&](std::uint64_t value) {
    return define(spv::OpConstant, wide, {static_cast<std::uint32_t>(value), static_cast<std::uint32_t>(value >> 32)});
  };

  for (std::size_t start = header_words; start < module.size(); start += module[start] >> spv::WordCountShift) {
    const std::span words(&module[start], module[start] >> spv::WordCountShift);
    const std::uint32_t opcode = words[0] & spv::OpCodeMask;
    if (opcode == spv::OpTypeBool && words.size() == 2) boolean = words[1];
    if (opcode == spv::OpTypeInt && words.size() == 4 && words[2] == 64 && words[3] == 0) wide = words[1];
    if (opcode == spv::OpFunction && shift == 0 && wide != 0) {
      if (boolean == 0) append(result, spv::OpTypeBool, {boolean = next_id++});
      shift = constant(AddressWindow::size_bits);
      index = constant(window.index);
      distance = constant(window.distance);
    }
    if (opcode == spv::OpConvertUToPtr && words.size() == 4) {
      const std::uint32_t address = words[3], range = define(spv::OpShiftRightLogical, wide, {address, shift}),
                          is_inside = define(spv::OpIEqual, boolean, {range, index}),
                          moved = define(spv::OpIAdd, wide, {address, distance});
      append(result, opcode, {words[1], words[2], define(spv::OpSelect, wide, {is_inside, moved, address})});
    } else {
      result.insert(result.end(), words.begin(), words.end());
    }
  }
  result[bound_word] = next_id;
  return result;
}

}  // namespace weft::runtime::vulkan
