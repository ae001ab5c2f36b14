#include "runtime/core/trace.hpp"

#include "runtime/core/command_list.hpp"
#include "runtime/core/leaked.hpp"
#include "runtime/core/message.hpp"
#include "runtime/core/trace_file.hpp"
#include "runtime/launch/kernel.hpp"

#include <unistd.h>
#include <cstdlib>

namespace weft::runtime {
namespace {

using backend::Fence, backend::Stream;
using Slice = TraceFile::Slice;

constexpr std::size_t max_pending = 1024;
/// The seconds after which the tracer moves its time anchor. Some drivers report times as floats, which lose
/// microseconds over longer spans.
constexpr double max_span_seconds = 1;

class Tracer;

struct Tracers {
  Tracers();

  const pid_t process = getpid();
  std::mutex mutex;
  std::set<Tracer*> all;
};

class Tracer final : public Stream {
 public:
  Tracer(TraceFile& file, const std::string& device, Stream& inner)
      : file_(file), inner_(inner), track_(file.add_track(device)), anchor_(inner.record()) {
    anchor_->wait();
    anchor_time_ = file.seconds_now();
    const std::lock_guard lock(leaked<Tracers>().mutex);
    leaked<Tracers>().all.insert(this);
  }

  ~Tracer() override {
    const std::lock_guard lock(leaked<Tracers>().mutex);
    leaked<Tracers>().all.erase(this);
  }

  void launch(const backend::Launch& launch) override {
    const LoadedKernel& loaded = *kernel_numbered(launch.context.kernel);
    const bool is_indirect = launch.indirect_groups != 0 || loaded.variant.loops_over_groups;
    const std::string details = concat(R"("groups":")", is_indirect ? "indirect" : concat(launch.groups),
                                       R"(","group size":")", launch.group_size, R"(")");
    launch.program->prepare(launch);
    timed({loaded.kernel.name, true, details}, [&] { inner_.launch(launch); });
  }

  void upload(Address to, const void* from, std::size_t bytes) override {
    timed(transfer("copy from the host", bytes), [&] { inner_.upload(to, from, bytes); });
  }

  void download(void* to, Address from, std::size_t bytes) override {
    timed(transfer("copy to the host", bytes), [&] { inner_.download(to, from, bytes); });
  }

  void copy(Address to, Address from, std::size_t bytes) override {
    timed(transfer("copy", bytes), [&] { inner_.copy(to, from, bytes); });
  }

  void write(Address to, std::span<const std::byte> from) override {
    timed(transfer("fill", from.size()), [&] { inner_.write(to, from); });
  }

  void fill(Address to, std::size_t bytes, std::span<const std::byte> pattern) override {
    timed(transfer("fill", bytes), [&] { inner_.fill(to, bytes, pattern); });
  }

  backend::IfSupported<> copy_rows(const backend::Rows& rows) override {
    return timed_if(transfer("pitched copy", rows.bytes * rows.count), [&]() -> backend::IfSupported<> {
      // One slice, and not one for each row.
      if (rows.direction != backend::Rows::Direction::copy) return inner_.copy_rows(rows);
      copy_rows_on(inner_, rows);
      return backend::done;
    });
  }

  backend::IfSupported<> copy_with_peer(Stream& peer, Address to, Address from, std::size_t bytes) override {
    return timed_if(transfer("copy to another device", bytes),
                    [&] { return inner_.copy_with_peer(peer, to, from, bytes); });
  }

  void copy_texels(const backend::TexelCopy& copy) override {
    timed(transfer(copy.is_to_texture ? "copy to a texture" : "copy from a texture", copy.bytes),
          [&] { inner_.copy_texels(copy); });
  }

  void run_native(const std::function<void(const native_queue&)>& work) override {
    timed({"native work", true, ""}, [&] { inner_.run_native(work); });
  }

  Ref<Fence> record() override { return inner_.record(); }
  void wait(Ref<Fence> fence) override { inner_.wait(std::move(fence)); }
  bool idle() override { return inner_.idle(); }

  void finish() override {
    inner_.finish();
    write_finished();
  }

  void write_finished() {
    const std::lock_guard lock(mutex_);
    while (!pending_.empty() && pending_.front().stop->ready()) write_oldest();
    file_.flush();
  }

 private:
  struct Pending {
    Slice slice;
    Ref<Fence> start, stop;
  };

  static Slice transfer(const char* name, std::size_t bytes) { return {name, false, concat(R"("bytes":)", bytes)}; }

  template <class Command> void timed(Slice slice, const Command& command) {
    timed_if(std::move(slice), [&] { return command(), backend::IfSupported<>(backend::done); });
  }

  template <class Command> backend::IfSupported<> timed_if(Slice slice, const Command& command) {
    const std::lock_guard lock(mutex_);
    if (pending_.size() == max_pending) {
      while (pending_.size() > max_pending / 2) write_oldest();
      file_.flush();
    }
    Ref<Fence> start = inner_.record();
    if (!command()) return backend::unsupported;
    pending_.push_back({std::move(slice), std::move(start), inner_.record()});
    return backend::done;
  }

  void write_oldest() {
    auto [slice, start, stop] = std::move(pending_.front());
    pending_.pop_front();
    start->wait();
    stop->wait();
    const double since_anchor = start->seconds_since(*anchor_);
    // Rounding must not make neighbours overlap, which a viewer would refuse.
    slice.start = std::max(anchor_time_ + since_anchor, latest_end_);
    latest_end_ = slice.start + (slice.seconds = std::max(stop->seconds_since(*start), 0.0));
    if (since_anchor > max_span_seconds) {
      anchor_ = start;
      anchor_time_ += since_anchor;
    }
    file_.add(track_, slice);
  }

  TraceFile& file_;
  Stream& inner_;
  const TraceFile::Track track_;
  std::mutex mutex_;
  std::deque<Pending> pending_;
  Ref<Fence> anchor_;
  double anchor_time_ = 0, latest_end_ = 0;
};

Tracers::Tracers() {
  std::atexit([] {
    auto& tracers = leaked<Tracers>();
    if (tracers.process != getpid()) return;
    const std::lock_guard lock(tracers.mutex);
    for (Tracer* tracer : tracers.all) {
      try {
        tracer->write_finished();
      } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): its driver has shut down
      }
    }
    TraceFile::get()->print_summary();
  });
}

}  // namespace

std::unique_ptr<Stream> tracer_for(const std::string& device, Stream& stream) {
  TraceFile* const file = TraceFile::get();
  return file != nullptr ? std::make_unique<Tracer>(*file, device, stream) : nullptr;
}

}  // namespace weft::runtime
