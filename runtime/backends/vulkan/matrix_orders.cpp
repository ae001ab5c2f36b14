#include "runtime/backends/vulkan/matrix_orders.hpp"

#include "contract/programs/cooperative_matrix.hpp"

#include <span>

namespace weft::runtime::vulkan {

void renumber_matrix_elements(Words& module, const MatrixOrders& orders) {
  using detail::tiles::element;
  namespace cooperative = image::cooperative;
  if (orders.empty()) return;
  // All three maps are keyed by id. `order_of` holds both matrix values and matrix types.
  std::map<std::uint32_t, element> scalars;
  std::map<std::uint32_t, std::uint32_t> constants;
  std::map<std::uint32_t, std::string_view> order_of;
  const auto renumber = [&](std::uint32_t id, std::uint32_t& index) {
    if (const auto order = order_of.find(id); order != order_of.end() && index < order->second.size())
      index = static_cast<unsigned char>(order->second[index]);
  };
  for (std::size_t start = header_words; start < module.size(); start += module[start] >> spv::WordCountShift) {
    const std::uint32_t opcode = module[start] & spv::OpCodeMask;
    const std::span operands(&module[start] + 1, (module[start] >> spv::WordCountShift) - 1);
    if (operands.size() < 2) continue;
    if (opcode == spv::OpTypeInt) scalars[operands[0]] = element::int8;
    if (opcode == spv::OpTypeFloat) scalars[operands[0]] = operands.size() == 3 ? element::bfloat16 : element::half;
    if (opcode == spv::OpConstant) constants[operands[1]] = operands.back();
    if (opcode == cooperative::op_type) {
      const auto order = orders.find({scalars[operands[1]], static_cast<tile_role>(constants[operands.back()])});
      if (order != orders.end()) order_of[operands[0]] = order->second;
    }
    if (opcode == cooperative::op_load || opcode == cooperative::op_multiply_add)
      order_of[operands[1]] = order_of[operands[0]];
    if (opcode == spv::OpCompositeInsert) renumber(operands[0], operands.back());
    if (opcode == spv::OpCompositeExtract && operands.size() == 4) renumber(operands[2], operands.back());
  }
}

}  // namespace weft::runtime::vulkan
