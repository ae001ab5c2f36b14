// A stream that records its commands, to replay them on another stream later.
#pragma once

#include "runtime/backends/backend.hpp"

namespace weft::runtime {

class CommandList : public backend::Stream {
 public:
  struct Command {
    std::function<void(backend::Stream&)> play;
    bool is_replayed_alone;  ///< it cannot be part of a driver's sequence
  };

  std::vector<Command> commands;

  void launch(const backend::Launch& launch) final;
  void upload(Address to, const void* from, std::size_t bytes) final;
  void download(void* to, Address from, std::size_t bytes) final;
  void copy(Address to, Address from, std::size_t bytes) final;
  void write(Address to, std::span<const std::byte> from) final;
  void fill(Address to, std::size_t bytes, std::span<const std::byte> pattern) final;
  backend::IfSupported<> copy_rows(const backend::Rows& rows) final;
  void copy_texels(const backend::TexelCopy& copy) final;

  Ref<backend::Fence> record() final { refuse("record an event"); }
  void wait(Ref<backend::Fence> /*fence*/) final { refuse("wait for an event"); }
  void finish() final { refuse("wait"); }
  bool idle() final { refuse("wait"); }
  void run_native(const std::function<void(const native_queue&)>& /*work*/) final { refuse("run native work"); }

  [[noreturn]] static void refuse(const char* action);

 protected:
  virtual void note_launch(const backend::Launch& /*launch*/) {}
  /// Called with the start of each device range that a copy or fill uses.
  virtual void note_range(Address /*start*/) {}
};

/// Queues a pitched copy, row by row if the stream does not support it as one command.
void copy_rows_on(backend::Stream& stream, const backend::Rows& rows);

}  // namespace weft::runtime
