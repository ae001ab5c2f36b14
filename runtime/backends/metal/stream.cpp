#include "runtime/backends/metal/stream.hpp"

#include "runtime/backends/metal/foreign_program.hpp"
#include "runtime/backends/metal/program.hpp"
#include "runtime/backends/metal/submitter.hpp"
#include "runtime/backends/metal/texture.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace weft::runtime::metal {
namespace {

using watchdog::Work;

/// The host fills or empties one piece while the GPU copies another.
constexpr std::size_t staging_pieces = 4;
constexpr std::size_t piece_bytes = std::size_t{2} << 20;
/// The strictest alignment of a binding's offset.
constexpr std::size_t staging_alignment = 256;

class Fence final : public backend::Fence {
 public:
  explicit Fence(Ref<Submitter> submitter) : submitter_(std::move(submitter)), end_(submitter_->mark()) {}

  void wait() override { submitter_->wait_until_finished(end_->batch); }
  bool ready() override { return submitter_->is_finished(end_->batch); }
  double seconds_since(const backend::Fence& start) const override {
    return end_->seconds - static_cast<const Fence&>(start).end_->seconds;
  }

  bool belongs_to(const Submitter& submitter) const { return &*submitter_ == &submitter; }

 private:
  Ref<Submitter> submitter_;
  Ref<Timestamp> end_;
};

class Stream final : public backend::Stream {
 public:
  Stream(backend::Device& owner, const Gpu& gpu, Memory& memory, const Transfers& transfers)
      : gpu_(gpu), memory_(memory), transfers_(transfers), submitter_(make_ref<Submitter>(owner, gpu, memory)) {}
  ~Stream() override {
    submitter_->stop();
    const AutoreleasePool pool;
    pieces_ = {};
  }

  void launch(const backend::Launch& launch) override {
    if (launch.is_foreign) {
      const auto& foreign = static_cast<const ForeignProgram&>(*launch.program);
      foreign.check(launch);
      submitter_->append(Work::of_launch(launch),
                         [&](Commands& commands) { foreign.encode(commands, launch, *memory_.chunks()); });
      return;
    }
    auto& program = static_cast<Program&>(*launch.program);
    const Pipeline& pipeline = program.pipeline_for(launch);
    const std::shared_ptr<const Chunks> chunks = memory_.chunks();
    const auto append = [&](BufferOffset arguments) {
      return submitter_->append(
          Work::of_launch(launch),
          [&](Commands& commands) { program.encode(commands, pipeline, launch, chunks, arguments); },
          program.may_access_any_chunk() ? chunks : nullptr);
    };
    if (const std::span<const std::byte> arguments = program.buffered_arguments_of(launch); !arguments.empty())
      return stage(arguments, append);
    append({});
  }

  void upload(Address to, const void* from, std::size_t bytes) override {
    if (const BufferOffset pinned = memory_.resolve_pinned(from); pinned.buffer != nullptr) {
      append_copy(resolve(to), pinned, bytes);
      return;
    }
    // This stream's downloads to pageable memory are synchronous, so only another back end can still be writing the
    // range.
    submitter_->wait_until_released();
    for (std::size_t done = 0; done < bytes; done += piece_bytes)
      write(to + done, {static_cast<const std::byte*>(from) + done, std::min(piece_bytes, bytes - done)});
  }

  void download(void* to, Address from, std::size_t bytes) override {
    const BufferOffset source = resolve(from);
    if (const BufferOffset pinned = memory_.resolve_pinned(to); pinned.buffer != nullptr) {
      append_copy(pinned, source, bytes);
    } else if (const std::byte* const shared = memory_.chunks()->find(from)->host_bytes()) {
      finish();
      std::memcpy(to, shared + source.offset, bytes);
    } else {
      download_in_pieces(static_cast<std::byte*>(to), source, bytes);
    }
  }

  void copy(Address to, Address from, std::size_t bytes) override { append_copy(resolve(to), resolve(from), bytes); }

  // Stages even if the host could access the chunk: Metal does not let the host write a buffer while the GPU writes
  // other parts.
  void write(Address to, std::span<const std::byte> from) override {
    stage(from, [&](BufferOffset staged) { return append_copy(resolve(to), staged, from.size()); });
  }

  void fill(Address to, std::size_t bytes, std::span<const std::byte> pattern) override {
    std::array<std::byte, 4> repeated{};
    for (std::size_t i = 0; i < repeated.size(); ++i) repeated[i] = pattern[i % pattern.size()];
    const BufferOffset target = resolve(to);
    submitter_->append(Work::of_transfer(bytes), [&](Commands& commands) {
      transfers_.fill(commands, target, bytes, std::bit_cast<std::uint32_t>(repeated));
    });
  }

  void copy_texels(const backend::TexelCopy& copy) override {
    const BufferOffset texels = resolve(copy.texels);
    submitter_->append(Work::of_transfer(copy.bytes), [&](Commands& commands) {
      static_cast<const Texture&>(*copy.texture).encode_copy(commands, copy, texels);
    });
  }

  Ref<backend::Fence> record() override { return make_ref<Fence>(submitter_); }

  void wait(Ref<backend::Fence> fence) override {
    const auto* const own = dynamic_cast<const Fence*>(&*fence);
    if ((own == nullptr || !own->belongs_to(*submitter_)) && !fence->ready()) submitter_->hold_for(std::move(fence));
  }

  void finish() override { submitter_->wait_until_finished(submitter_->flush()); }
  bool idle() override { return submitter_->is_finished(submitter_->flush()); }

  native_queue native() override { return {gpu_.device.get(), nullptr, nullptr, nullptr}; }

  void run_native(const std::function<void(const native_queue&)>& work) override {
    submitter_->append(Work(), [&](Commands& commands) {
      commands.end_encoding();
      work({gpu_.device.get(), nullptr, nullptr, commands.get()});
    });
  }

 private:
  struct Piece {
    Buffer buffer;
    BatchNumber last_use = 0;
  };

  BufferOffset resolve(Address address) { return memory_.chunks()->resolve(address); }

  BatchNumber append_copy(BufferOffset to, BufferOffset from, std::size_t bytes) {
    return submitter_->append(Work::of_transfer(bytes),
                              [&](Commands& commands) { transfers_.copy(commands, to, from, bytes); });
  }

  /// Advances to the next staging piece, once the GPU has finished with it.
  Piece& next_piece() {
    Piece& piece = pieces_[(current_ + 1) % staging_pieces];
    submitter_->wait_until_finished(piece.last_use);
    if (!piece.buffer) piece.buffer = Buffer::create(gpu_, piece_bytes, Storage::shared);
    ++current_;
    return piece;
  }

  /// Copies at most `piece_bytes` to staging memory, and calls `append` to add the command that reads them.
  template <class Append> void stage(std::span<const std::byte> bytes, const Append& append) {
    const std::lock_guard lock(staging_mutex_);
    if (bytes.size() > piece_bytes - used_) {
      next_piece();
      used_ = 0;
    }
    Piece& piece = pieces_[current_ % staging_pieces];
    piece.buffer.write(used_, bytes);
    piece.last_use = append(piece.buffer.at(used_));
    used_ += round_up(bytes.size(), staging_alignment);
  }

  void download_in_pieces(std::byte* to, BufferOffset from, std::size_t bytes) {
    const auto size_of = [&](std::size_t index) { return std::min(piece_bytes, bytes - index * piece_bytes); };
    const std::size_t count = divide_up(bytes, piece_bytes);
    const std::lock_guard lock(staging_mutex_);
    const std::size_t first = current_ + 1;
    used_ = piece_bytes;
    for (std::size_t started = 0, done = 0; done < count; ++done) {
      for (; started < std::min(count, done + staging_pieces); ++started) {
        Piece& piece = next_piece();
        piece.last_use = append_copy(piece.buffer.at(0), from + started * piece_bytes, size_of(started));
        submitter_->flush();
      }
      const Piece& piece = pieces_[(first + done) % staging_pieces];
      submitter_->wait_until_finished(piece.last_use);
      std::memcpy(to + done * piece_bytes, piece.buffer.host_bytes(), size_of(done));
    }
  }

  const Gpu& gpu_;
  Memory& memory_;
  const Transfers& transfers_;

  std::mutex staging_mutex_;
  std::array<Piece, staging_pieces> pieces_;
  std::size_t current_ = 0, used_ = piece_bytes;

  const Ref<Submitter> submitter_;
};

}  // namespace

std::unique_ptr<backend::Stream> make_stream(backend::Device& owner, const Gpu& gpu, Memory& memory,
                                             const Transfers& transfers) {
  return std::make_unique<Stream>(owner, gpu, memory, transfers);
}

}  // namespace weft::runtime::metal
