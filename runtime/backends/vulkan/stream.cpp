#include "runtime/backends/vulkan/stream.hpp"

#include "runtime/backends/vulkan/fence.hpp"
#include "runtime/backends/vulkan/sequence.hpp"
#include "runtime/backends/vulkan/texture.hpp"

#include <algorithm>
#include <cstring>

namespace weft::runtime::vulkan {
namespace {

using watchdog::Work;

/// The host fills or empties one piece while the device copies another.
constexpr std::size_t staging_pieces = 4;
constexpr std::size_t staging_piece_bytes = std::size_t{2} << 20;
/// A shorter transfer takes less time than passing the work to another hardware queue and back.
constexpr std::size_t min_engine_bytes = std::size_t{1} << 20;

class Stream final : public backend::Stream {
 public:
  Stream(Context& context, Memory& memory, priority level)
      : context_(context), api_(context.api()), memory_(memory), submitter_(make_ref<Submitter>(context, level)) {}
  ~Stream() override { submitter_->stop(); }

  void launch(const backend::Launch& launch) override {
    VkPipeline pipeline = Encoder::pipeline_for(launch);
    submitter_->append(Work::of_launch(launch),
                       [&](VkCommandBuffer commands) { encoder_.launch(commands, launch, pipeline); });
  }

  void upload(Address to, const void* from, std::size_t bytes) override {
    const BufferOffset target = memory_.resolve(to);
    if (const std::optional<BufferOffset> pinned = memory_.resolve_pinned(from)) {
      if (!try_copy_engine({target, *pinned, bytes, false})) append_copy(target, *pinned, bytes);
      return;
    }
    // This stream's downloads to pageable memory are synchronous, so only another back end can still be writing the
    // range.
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
    const BufferOffset source = memory_.resolve(from);
    if (const std::optional<BufferOffset> pinned = memory_.resolve_pinned(to)) {
      if (!try_copy_engine({*pinned, source, bytes, true})) append_copy_to_host(*pinned, source, bytes);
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
    submitter_->append(Work::of_transfer(bytes),
                       [&](VkCommandBuffer commands) { encoder_.copy_on_device(commands, to, from, bytes); });
  }

  void write(Address to, std::span<const std::byte> from) override {
    const BufferOffset target = memory_.resolve(to);
    submitter_->append(Work::of_transfer(from.size()),
                       [&](VkCommandBuffer commands) { encoder_.write(commands, target, from); });
  }

  void fill(Address to, std::size_t bytes, std::span<const std::byte> pattern) override {
    submitter_->append(Work::of_transfer(bytes),
                       [&](VkCommandBuffer commands) { encoder_.fill(commands, to, bytes, pattern); });
  }

  backend::IfSupported<> copy_rows(const backend::Rows& rows) override {
    using Direction = backend::Rows::Direction;
    const auto resolve = [&](Address address, bool is_host) {
      return is_host ? memory_.resolve_pinned(reinterpret_cast<const void*>(address)) : memory_.resolve(address);
    };
    const std::optional<BufferOffset> to = resolve(rows.to, rows.direction == Direction::download),
                                      from = resolve(rows.from, rows.direction == Direction::upload);
    if (!to || !from) return backend::unsupported;
    submitter_->append(Work::of_transfer(rows.bytes * rows.count), [&](VkCommandBuffer commands) {
      encoder_.copy_rows(commands, *to, *from, rows);
      if (rows.direction == Direction::download) make_visible_to_host(api_, commands);
    });
    return backend::done;
  }

  void copy_texels(const backend::TexelCopy& copy) override {
    const BufferOffset texels = memory_.resolve(copy.texels);
    submitter_->append(Work::of_transfer(copy.bytes), [&](VkCommandBuffer commands) {
      await_earlier_commands(api_, commands);
      static_cast<const Texture&>(*copy.texture).record_copy(commands, copy, texels);
    });
  }

  backend::IfSupported<std::unique_ptr<backend::Sequence>> prepare(
      const std::function<void(backend::Stream&)>& commands) override {
    return std::make_unique<Sequence>(context_, memory_, commands);
  }

  void replay(backend::Sequence& sequence) override {
    const auto& own = static_cast<const Sequence&>(sequence);
    for (const Sequence::Segment& segment : own.segments()) {
      if (const std::optional<Work> work = submitter_->combine(segment.works); work && !own.is_outdated()) {
        submitter_->append(
            *work, [&](VkCommandBuffer commands) { api_.vkCmdExecuteCommands(commands, 1, &segment.recorded); });
      } else {
        for (const CommandList::Command& command : segment.commands) command.play(*this);
      }
    }
  }

  native_queue native() override { return {context_.physical().handle, context_.device(), nullptr, nullptr}; }

  void run_native(const std::function<void(const native_queue&)>& work) override {
    submitter_->append(Work(), [&](VkCommandBuffer commands) {
      await_earlier_commands(api_, commands);
      work({context_.physical().handle, context_.device(), nullptr, commands});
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

  bool try_copy_engine(const HostTransfer& transfer) {
    return transfer.bytes >= min_engine_bytes && submitter_->try_copy_engine(transfer);
  }

  BatchNumber append_copy(BufferOffset to, BufferOffset from, std::size_t bytes) {
    return submitter_->append(Work::of_transfer(bytes),
                              [&](VkCommandBuffer commands) { encoder_.copy(commands, to, from, bytes); });
  }

  BatchNumber append_copy_to_host(BufferOffset to, BufferOffset from, std::size_t bytes) {
    return submitter_->append(Work::of_transfer(bytes), [&](VkCommandBuffer commands) {
      encoder_.copy(commands, to, from, bytes);
      make_visible_to_host(api_, commands);
    });
  }

  Context& context_;
  const Api& api_;
  Memory& memory_;

  Encoder encoder_{context_, memory_};  ///< guarded by the submitter's lock

  std::mutex staging_mutex_;
  std::array<Piece, staging_pieces> staging_;
  std::size_t uploaded_pieces_ = 0;

  const Ref<Submitter> submitter_;
};

}  // namespace

std::unique_ptr<backend::Stream> make_stream(Context& context, Memory& memory, priority level) {
  return std::make_unique<Stream>(context, memory, level);
}

}  // namespace weft::runtime::vulkan
