#include "runtime/backends/vulkan/encoder.hpp"

#include "runtime/backends/vulkan/foreign_program.hpp"
#include "runtime/backends/vulkan/program.hpp"

#include <algorithm>
#include <bit>

namespace weft::runtime::vulkan {
namespace {

/// Updates and fills work on whole, aligned words.
constexpr std::size_t word_bytes = 4;
constexpr VkPipelineStageFlags working_stages = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;

void record_barrier(const Api& api, VkCommandBuffer commands, VkPipelineStageFlags later_stages,
                    VkAccessFlags later_accesses) {
  auto barrier = make_struct<VkMemoryBarrier>(VK_STRUCTURE_TYPE_MEMORY_BARRIER);
  barrier.srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;
  barrier.dstAccessMask = later_accesses;
  api.vkCmdPipelineBarrier(commands, working_stages, later_stages, 0, 1, &barrier, 0, nullptr, 0, nullptr);
}

}  // namespace

void await_earlier_commands(const Api& api, VkCommandBuffer commands) {
  record_barrier(api, commands, working_stages,
                 VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_READ_BIT |
                     VK_ACCESS_TRANSFER_WRITE_BIT);
}

void make_visible_to_host(const Api& api, VkCommandBuffer commands) {
  record_barrier(api, commands, VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
}

VkPipeline Encoder::pipeline_for(const backend::Launch& launch) {
  if (launch.is_foreign) return static_cast<ForeignProgram&>(*launch.program).pipeline_for(launch);
  return static_cast<Program&>(*launch.program).pipeline_for(launch);
}

void Encoder::launch(VkCommandBuffer commands, const backend::Launch& launch, VkPipeline pipeline) {
  const auto bind = [&] {
    await_earlier_commands(api_, commands);
    api_.vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
  };
  if (launch.is_foreign) {
    bind();
    return static_cast<const ForeignProgram&>(*launch.program).dispatch(commands, launch);
  }
  const auto& program = static_cast<const Program&>(*launch.program);
  image::VulkanPushConstants push = program.push_constants_for(launch);
  if (const std::span<const std::byte> arguments = program.buffered_arguments_of(launch); !arguments.empty()) {
    const std::size_t offset = put_in_scratch(commands, arguments);
    push.argument_buffer = scratch_->address() + offset;
  }
  bind();
  if (const Descriptors* const textures = program.textures()) textures->bind(commands);
  dispatch_grid(commands, push, program.push_constant_bytes());
}

void Encoder::copy(VkCommandBuffer commands, BufferOffset to, BufferOffset from, std::size_t bytes) const {
  await_earlier_commands(api_, commands);
  const VkBufferCopy region{from.offset, to.offset, bytes};
  api_.vkCmdCopyBuffer(commands, from.buffer, to.buffer, 1, &region);
}

void Encoder::copy_on_device(VkCommandBuffer commands, Address to, Address from, std::size_t bytes) {
  if (!try_shader(commands, {to, from, bytes})) copy(commands, memory_.resolve(to), memory_.resolve(from), bytes);
}

bool Encoder::try_shader(VkCommandBuffer commands, const Mover::Move& move) {
  // A software driver has the C library for long moves.
  constexpr std::size_t max_software_bytes = 2 << 20;
  if ((move.to | move.from | move.bytes) % word_bytes != 0 ||
      (context_.physical().description.software && move.bytes > max_software_bytes))
    return false;
  memory_.mover().plan(move, [&](const backend::Launch& part) { launch(commands, part, pipeline_for(part)); });
  return true;
}

void Encoder::copy_rows(VkCommandBuffer commands, BufferOffset to, BufferOffset from, const backend::Rows& rows) const {
  await_earlier_commands(api_, commands);
  std::array<VkBufferCopy, 64> regions;
  for (std::size_t row = 0; row < rows.count;) {
    std::uint32_t count = 0;
    for (; count < regions.size() && row < rows.count; ++row)
      regions[count++] = {from.offset + row * rows.from_pitch, to.offset + row * rows.to_pitch, rows.bytes};
    api_.vkCmdCopyBuffer(commands, from.buffer, to.buffer, count, regions.data());
  }
}

void Encoder::write(VkCommandBuffer commands, BufferOffset to, std::span<const std::byte> from) {
  if (to.offset % word_bytes != 0 || from.size() % word_bytes != 0) {
    const std::size_t offset = put_in_scratch(commands, from);
    return copy(commands, to, scratch_->at(offset), from.size());
  }
  await_earlier_commands(api_, commands);
  api_.vkCmdUpdateBuffer(commands, to.buffer, to.offset, from.size(), from.data());
}

void Encoder::fill(VkCommandBuffer commands, Address to, std::size_t bytes, std::span<const std::byte> pattern) {
  std::array<std::byte, word_bytes> repeated{};
  for (std::size_t i = 0; i < word_bytes; ++i) repeated[i] = pattern[i % pattern.size()];
  const BufferOffset target = memory_.resolve(to);
  const std::size_t head = std::min<std::size_t>(bytes, round_up(target.offset, word_bytes) - target.offset);
  const std::size_t tail = (bytes - head) % word_bytes;
  const std::size_t middle = bytes - head - tail;
  if (head != 0) write(commands, target, std::span(repeated).first(head));
  if (middle != 0 && !try_shader(commands, {to + head, 0, middle, std::bit_cast<std::uint32_t>(repeated)})) {
    await_earlier_commands(api_, commands);
    api_.vkCmdFillBuffer(commands, target.buffer, target.offset + head, middle, std::bit_cast<std::uint32_t>(repeated));
  }
  if (tail != 0) write(commands, {target.buffer, target.offset + head + middle}, std::span(repeated).first(tail));
}

/// Copies bytes to scratch memory for one command to read after its barrier, and returns their offset. The two halves
/// of the scratch buffer alternate, so the previous command may still be reading the other half and no second barrier
/// is needed.
std::size_t Encoder::put_in_scratch(VkCommandBuffer commands, std::span<const std::byte> bytes) {
  // No argument block is aligned to more than its size.
  if (!scratch_) scratch_ = Buffer::on_device(context_, 2 * max_argument_bytes, max_argument_bytes);
  scratch_offset_ = max_argument_bytes - scratch_offset_;
  const BufferOffset start = scratch_->at(scratch_offset_);
  const std::size_t whole = bytes.size() / word_bytes * word_bytes;
  if (whole != 0) api_.vkCmdUpdateBuffer(commands, start.buffer, start.offset, whole, bytes.data());
  if (whole != bytes.size()) {
    std::array<std::byte, word_bytes> last{};
    std::ranges::copy(bytes.subspan(whole), last.begin());
    api_.vkCmdUpdateBuffer(commands, start.buffer, start.offset + whole, word_bytes, last.data());
  }
  return scratch_offset_;
}

void Encoder::dispatch_grid(VkCommandBuffer commands, image::VulkanPushConstants& push,
                            std::uint32_t push_bytes) const {
  const auto& max_extent = context_.physical().limits.maxComputeWorkGroupCount;
  auto& first = push.context.first_group;
  const auto groups_along = [&](int axis) {
    return std::min(max_extent[axis], push.context.group_count[axis] - first[axis]);
  };
  for (first[2] = 0; groups_along(2) != 0; first[2] += groups_along(2)) {
    for (first[1] = 0; groups_along(1) != 0; first[1] += groups_along(1)) {
      for (first[0] = 0; groups_along(0) != 0; first[0] += groups_along(0)) {
        api_.vkCmdPushConstants(commands, context_.layout(), VK_SHADER_STAGE_COMPUTE_BIT, 0, push_bytes, &push);
        api_.vkCmdDispatch(commands, groups_along(0), groups_along(1), groups_along(2));
      }
    }
  }
}

}  // namespace weft::runtime::vulkan
