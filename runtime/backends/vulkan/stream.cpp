#include "runtime/backends/vulkan/stream.hpp"

#include "runtime/backends/vulkan/fence.hpp"
#include "runtime/backends/vulkan/program.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace weft::runtime::vulkan {
namespace {

/// Updates and fills work on whole, aligned words.
constexpr std::size_t word_bytes = 4;

/// The host fills or empties one piece while the device copies another.
constexpr std::size_t staging_pieces = 4;
constexpr std::size_t staging_piece_bytes = std::size_t{2} << 20;

class Stream final : public backend::Stream {
 public:
  Stream(Context& context, Memory& memory)
      : context_(context), api_(context.api()), memory_(memory), submitter_(make_ref<Submitter>(context)) {}
  ~Stream() override { submitter_->stop(); }

  void launch(const backend::Launch& launch) override {
    auto& program = static_cast<Program&>(*launch.program);
    VkPipeline pipeline = program.pipeline_for(launch);
    image::VulkanPushConstants push = program.push_constants_for(launch);
    const std::span<const std::byte> arguments = program.buffered_arguments_of(launch);
    submitter_->append([&](VkCommandBuffer commands) {
      if (!arguments.empty()) {
        const std::size_t offset = put_in_scratch(commands, arguments);
        push.argument_buffer = scratch_->address() + offset;
      }
      await_earlier_commands(commands);
      api_.vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
      dispatch_in_parts(commands, push);
    });
  }

  void upload(Address to, const void* from, std::size_t bytes) override {
    const Place target = memory_.place_of(to);
    if (const std::optional<Place> pinned = memory_.pinned_place_of(from)) {
      append_copy(target, *pinned, bytes);
      return;
    }
    // Downloads of ours to ordinary memory are over when they return, so only foreign work may still write the range.
    submitter_->wait_until_released();
    const auto* const source = static_cast<const std::byte*>(from);
    if (bytes <= backend::max_write_bytes) return write(to, {source, bytes});

    const std::lock_guard lock(staging_mutex_);
    for (std::size_t done = 0; done < bytes; done += staging_piece_bytes) {
      const std::size_t size = std::min(staging_piece_bytes, bytes - done);
      Piece& piece = staging_piece(uploaded_pieces_++);
      submitter_->wait_until_finished(piece.last_use);
      std::memcpy(piece.buffer->host_bytes(), source + done, size);
      piece.last_use = append_copy({target.buffer, target.offset + done}, piece.buffer->at(0), size);
      submitter_->flush_through(piece.last_use);
    }
  }

  void download(void* to, Address from, std::size_t bytes) override {
    const Place source = memory_.place_of(from);
    if (const std::optional<Place> pinned = memory_.pinned_place_of(to)) {
      append_copy_to_host(*pinned, source, bytes);
      return;
    }
    const auto size_of = [&](std::size_t index) {
      return std::min(staging_piece_bytes, bytes - index * staging_piece_bytes);
    };
    const std::size_t count = divide_up(bytes, staging_piece_bytes);
    const std::lock_guard lock(staging_mutex_);
    for (std::size_t started = 0, done = 0; done < count; ++done) {
      for (; started < std::min(count, done + staging_pieces); ++started) {
        Piece& piece = staging_piece(started);
        piece.last_use = append_copy_to_host(
            piece.buffer->at(0), {source.buffer, source.offset + started * staging_piece_bytes}, size_of(started));
        submitter_->flush_through(piece.last_use);
      }
      const Piece& piece = staging_piece(done);
      submitter_->wait_until_finished(piece.last_use);
      std::memcpy(static_cast<std::byte*>(to) + done * staging_piece_bytes, piece.buffer->host_bytes(), size_of(done));
    }
  }

  void copy(Address to, Address from, std::size_t bytes) override {
    append_copy(memory_.place_of(to), memory_.place_of(from), bytes);
  }

  void write(Address to, std::span<const std::byte> from) override {
    const Place target = memory_.place_of(to);
    submitter_->append([&](VkCommandBuffer commands) { record_write(commands, target, from); });
  }

  void fill(Address to, std::size_t bytes, std::span<const std::byte> pattern) override {
    std::array<std::byte, word_bytes> repeated{};
    for (std::size_t i = 0; i < word_bytes; ++i) repeated[i] = pattern[i % pattern.size()];
    const Place target = memory_.place_of(to);
    const std::size_t head = std::min<std::size_t>(bytes, round_up(target.offset, word_bytes) - target.offset);
    const std::size_t tail = (bytes - head) % word_bytes;
    const std::size_t middle = bytes - head - tail;
    submitter_->append([&](VkCommandBuffer commands) {
      if (head != 0) record_write(commands, target, std::span(repeated).first(head));
      if (middle != 0) {
        await_earlier_commands(commands);
        api_.vkCmdFillBuffer(commands, target.buffer, target.offset + head, middle,
                             std::bit_cast<std::uint32_t>(repeated));
      }
      if (tail != 0)
        record_write(commands, {target.buffer, target.offset + head + middle}, std::span(repeated).first(tail));
    });
  }

  Ref<backend::Fence> record() override { return make_ref<Fence>(submitter_); }

  void wait(Ref<backend::Fence> fence) override {
    const auto* const own = dynamic_cast<const Fence*>(&*fence);
    if (own != nullptr && &*own->submitter() == &*submitter_) return;
    if (fence->ready()) return;
    if (own != nullptr && &own->submitter()->context() == &context_ && own->submitter()->is_submitted(own->batch()))
      return submitter_->follow(own->submitter(), own->batch());
    submitter_->hold_for(std::move(fence));
  }

  void finish() override { submitter_->wait_until_finished(submitter_->flush()); }

  bool idle() override { return submitter_->is_finished(submitter_->flush()); }

 private:
  struct Piece {
    std::optional<Buffer> buffer;
    BatchNumber last_use = 0;
  };

  Piece& staging_piece(std::size_t index) {
    Piece& piece = staging_[index % staging_pieces];
    if (!piece.buffer) piece.buffer = Buffer::on_host(context_, staging_piece_bytes);
    return piece;
  }

  BatchNumber append_copy(Place to, Place from, std::size_t bytes) {
    return submitter_->append([&](VkCommandBuffer commands) { record_copy(commands, to, from, bytes); });
  }

  BatchNumber append_copy_to_host(Place to, Place from, std::size_t bytes) {
    return submitter_->append([&](VkCommandBuffer commands) {
      record_copy(commands, to, from, bytes);
      record_barrier(commands, VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
    });
  }

  void record_barrier(VkCommandBuffer commands, VkPipelineStageFlags later_stages, VkAccessFlags later_accesses) const {
    auto barrier = blank<VkMemoryBarrier>(VK_STRUCTURE_TYPE_MEMORY_BARRIER);
    barrier.srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;
    barrier.dstAccessMask = later_accesses;
    api_.vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT,
                              later_stages, 0, 1, &barrier, 0, nullptr, 0, nullptr);
  }

  /// This reaches back over earlier batches too.
  void await_earlier_commands(VkCommandBuffer commands) const {
    record_barrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT,
                   VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_READ_BIT |
                       VK_ACCESS_TRANSFER_WRITE_BIT);
  }

  void record_copy(VkCommandBuffer commands, Place to, Place from, std::size_t bytes) const {
    await_earlier_commands(commands);
    const VkBufferCopy region{from.offset, to.offset, bytes};
    api_.vkCmdCopyBuffer(commands, from.buffer, to.buffer, 1, &region);
  }

  void record_write(VkCommandBuffer commands, Place to, std::span<const std::byte> from) {
    if (to.offset % word_bytes != 0 || from.size() % word_bytes != 0) {
      const std::size_t offset = put_in_scratch(commands, from);
      return record_copy(commands, to, scratch_->at(offset), from.size());
    }
    await_earlier_commands(commands);
    api_.vkCmdUpdateBuffer(commands, to.buffer, to.offset, from.size(), from.data());
  }

  /// Gives their offset, for one command to read after its barrier. The halves take turns, so that the
  /// previous command may still be reading the other and no second barrier is needed.
  std::size_t put_in_scratch(VkCommandBuffer commands, std::span<const std::byte> bytes) {
    // No argument block is aligned to more than its size.
    if (!scratch_) scratch_ = Buffer::on_device(context_, 2 * max_argument_bytes, max_argument_bytes);
    scratch_offset_ = max_argument_bytes - scratch_offset_;
    const Place start = scratch_->at(scratch_offset_);
    const std::size_t whole = bytes.size() / word_bytes * word_bytes;
    if (whole != 0) api_.vkCmdUpdateBuffer(commands, start.buffer, start.offset, whole, bytes.data());
    if (whole != bytes.size()) {
      std::array<std::byte, word_bytes> last{};
      std::ranges::copy(bytes.subspan(whole), last.begin());
      api_.vkCmdUpdateBuffer(commands, start.buffer, start.offset + whole, word_bytes, last.data());
    }
    return scratch_offset_;
  }

  void dispatch_in_parts(VkCommandBuffer commands, image::VulkanPushConstants& push) const {
    const auto& most = context_.physical().limits.maxComputeWorkGroupCount;
    auto& first = push.context.first_group;
    const auto part = [&](int axis) { return std::min(most[axis], push.context.group_count[axis] - first[axis]); };
    for (first[2] = 0; part(2) != 0; first[2] += part(2)) {
      for (first[1] = 0; part(1) != 0; first[1] += part(1)) {
        for (first[0] = 0; part(0) != 0; first[0] += part(0)) {
          api_.vkCmdPushConstants(commands, context_.layout(), VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof push, &push);
          api_.vkCmdDispatch(commands, part(0), part(1), part(2));
        }
      }
    }
  }

  Context& context_;
  const Api& api_;
  Memory& memory_;

  /// These two are under the submitter's lock.
  std::optional<Buffer> scratch_;
  std::size_t scratch_offset_ = 0;

  std::mutex staging_mutex_;
  std::array<Piece, staging_pieces> staging_;
  std::size_t uploaded_pieces_ = 0;

  const Ref<Submitter> submitter_;
};

}  // namespace

std::unique_ptr<backend::Stream> make_stream(Context& context, Memory& memory) {
  return std::make_unique<Stream>(context, memory);
}

}  // namespace weft::runtime::vulkan
