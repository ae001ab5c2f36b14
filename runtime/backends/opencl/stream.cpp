#include "runtime/backends/opencl/stream.hpp"

#include "runtime/backends/opencl/exit_guard.hpp"
#include "runtime/backends/opencl/foreign_program.hpp"
#include "runtime/backends/opencl/images.hpp"
#include "runtime/backends/opencl/program.hpp"
#include "runtime/backends/opencl/write_ring.hpp"
#include "runtime/os/system.hpp"

#include <algorithm>
#include <bit>
#include <optional>

namespace weft::runtime::opencl {
namespace {

/// NVIDIA's driver hangs or faults on a fill of 2 GiB: https://github.com/inducer/pyopencl/issues/395
constexpr std::size_t max_fill_bytes = std::size_t{1} << 30;

class Fence final : public backend::Fence {
 public:
  Fence(const Context& context, Owned<cl_event> marker) : context_(context), marker_(std::move(marker)) {}

  bool belongs_to(const Context& context) const { return &context == &context_; }
  cl_event marker() const { return marker_.get(); }

  void wait() override {
    cl_event event = marker();
    context_.check_outcome(context_.api().clWaitForEvents(1, &event));
  }

  bool ready() override {
    cl_int status = CL_QUEUED;
    context_.check_outcome(
        context_.api().clGetEventInfo(marker(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr));
    if (status < 0) context_.check_outcome(status);
    return status == CL_COMPLETE;
  }

  double seconds_since(const backend::Fence& start) const override {
    return static_cast<std::int64_t>(nanoseconds() - static_cast<const Fence&>(start).nanoseconds()) / 1e9;
  }

 private:
  cl_ulong nanoseconds() const {
    cl_ulong time = 0;
    context_.check(
        context_.api().clGetEventProfilingInfo(marker(), CL_PROFILING_COMMAND_END, sizeof time, &time, nullptr),
        "time an event");
    return time;
  }

  const Context& context_;
  const Owned<cl_event> marker_;
};

class Stream final : public backend::Stream {
 public:
  Stream(const Context& context, Memory& memory, priority level)
      : context_(context),
        api_(context.api()),
        memory_(memory),
        queue_(context.create_queue(CL_QUEUE_PROFILING_ENABLE, level)) {
    if (context.properties().description.software) exit_guard_.emplace(api_, queue());
  }

  void launch(const backend::Launch& launch) override {
    if (exit_guard_) ExitGuard::arm();
    if (launch.is_foreign) {
      static_cast<ForeignProgram&>(*launch.program).launch(launch, queue());
      submit(CL_SUCCESS, "launch a kernel");
      return;
    }
    auto& program = static_cast<Program&>(*launch.program);
    std::unique_lock lock(writing_, std::defer_lock);
    cl_mem arguments = nullptr;
    if (const std::size_t bytes = program.buffered_argument_bytes(); bytes != 0) {
      lock.lock();
      arguments = argument_buffer();
      submit(ring().enqueue({arguments, 0}, {static_cast<const std::byte*>(launch.arguments), bytes}),
             "upload a kernel's arguments");
    }
    program.launch(launch, queue(), arguments);
    submit(CL_SUCCESS, "launch a kernel");
  }

  void upload(Address to, const void* from, std::size_t bytes) override {
    // OpenCL lets a driver read the host range immediately, before an earlier command has written it.
    if (last_host_writer_ > finished_) finish();
    auto [buffer, offset] = memory_.locate(to);
    submit(api_.clEnqueueWriteBuffer(queue(), buffer, CL_FALSE, offset, bytes, from, 0, nullptr, nullptr),
           "copy from the host");
  }

  void download(void* to, Address from, std::size_t bytes) override {
    auto [buffer, offset] = memory_.locate(from);
    const cl_int result = api_.clEnqueueReadBuffer(queue(), buffer, CL_FALSE, offset, bytes, to, 0, nullptr, nullptr);
    advance(last_host_writer_, submit(result, "copy to the host"));
  }

  void copy(Address to, Address from, std::size_t bytes) override {
    const Memory::BufferOffset source = memory_.locate(from), target = memory_.locate(to);
    submit(api_.clEnqueueCopyBuffer(queue(), source.buffer, target.buffer, source.offset, target.offset, bytes, 0,
                                    nullptr, nullptr),
           "copy");
  }

  void write(Address to, std::span<const std::byte> from) override {
    const std::lock_guard lock(writing_);
    submit(ring().enqueue(memory_.locate(to), from), "copy from the host");
  }

  void fill(Address to, std::size_t bytes, std::span<const std::byte> pattern) override {
    // Drivers store a pattern at a time, so a longer one is faster.
    std::array<std::byte, 4> repeated;
    for (std::size_t i = 0; i < repeated.size(); ++i) repeated[i] = pattern[i % pattern.size()];
    const std::size_t period = std::size_t{1} << std::countr_zero(to | bytes | repeated.size());
    auto [buffer, offset] = memory_.locate(to);
    for (std::size_t done = 0; done < bytes; done += max_fill_bytes)
      submit(api_.clEnqueueFillBuffer(queue(), buffer, repeated.data(), period, offset + done,
                                      std::min(bytes - done, max_fill_bytes), 0, nullptr, nullptr),
             "fill");
  }

  Ref<backend::Fence> record() override {
    const std::uint64_t count = submitted_;
    cl_event marker = nullptr;
    const cl_int result = api_.clEnqueueMarkerWithWaitList(queue(), 0, nullptr, &marker);
    Ref<Fence> fence = make_ref<Fence>(context_, api_.own(marker));
    start(result, "record an event");
    const std::lock_guard lock(marking_);
    if (count >= latest_.count) latest_ = {fence, count};
    return fence;
  }

  void wait(Ref<backend::Fence> fence) override {
    const auto* const own = dynamic_cast<const Fence*>(&*fence);
    if (own != nullptr && own->belongs_to(context_)) return wait_for(own->marker());
    if (fence->ready()) return;
    const std::shared_ptr gate = context_.create("wait for an event", &Api::clCreateUserEvent);
    os::start_thread("weft opencl", [fence, gate, set_status = api_.clSetUserEventStatus] {
      fence->wait_ignoring_failure();
      set_status(gate.get(), CL_COMPLETE);
    }).detach();
    wait_for(gate.get());
  }

  void finish() override {
    const std::uint64_t count = submitted_;
    context_.check_outcome(api_.clFinish(queue()));
    advance(finished_, count);
  }

  bool idle() override {
    if (is_exposed_) ++submitted_;  // Other code may have enqueued anything.
    if (finished_ >= submitted_) return true;
    // OpenCL cannot query whether a queue is idle, and an event for every command would slow launches.
    if (latest().count < submitted_) record();
    const Mark mark = latest();
    if (mark.fence->ready()) advance(finished_, mark.count);
    return finished_ >= submitted_;
  }

  backend::IfSupported<> copy_rows(const backend::Rows& rows) override {
    using Direction = backend::Rows::Direction;
    const auto resolve = [&](Address address, bool is_host) {
      return is_host ? Memory::BufferOffset{} : memory_.locate(address);
    };
    const Memory::BufferOffset from = resolve(rows.from, rows.direction == Direction::upload),
                               to = resolve(rows.to, rows.direction == Direction::download);
    // OpenCL forbids different pitches within one buffer, even if the rows do not overlap.
    if (from.buffer == to.buffer && rows.from_pitch != rows.to_pitch) return backend::unsupported;
    const std::size_t from_origin[] = {from.offset % rows.from_pitch, from.offset / rows.from_pitch, 0},
                      to_origin[] = {to.offset % rows.to_pitch, to.offset / rows.to_pitch, 0},
                      region[] = {rows.bytes, rows.count, 1};
    constexpr const char* action = "copy rows";
    if (rows.direction == Direction::upload) {
      if (last_host_writer_ > finished_) finish();
      submit(api_.clEnqueueWriteBufferRect(queue(), to.buffer, CL_FALSE, to_origin, from_origin, region, rows.to_pitch,
                                           0, rows.from_pitch, 0, reinterpret_cast<const void*>(rows.from), 0, nullptr,
                                           nullptr),
             action);
    } else if (rows.direction == Direction::download) {
      advance(last_host_writer_,
              submit(api_.clEnqueueReadBufferRect(queue(), from.buffer, CL_FALSE, from_origin, to_origin, region,
                                                  rows.from_pitch, 0, rows.to_pitch, 0,
                                                  reinterpret_cast<void*>(rows.to), 0, nullptr, nullptr),
                     action));
    } else {
      const cl_int result =
          api_.clEnqueueCopyBufferRect(queue(), from.buffer, to.buffer, from_origin, to_origin, region, rows.from_pitch,
                                       0, rows.to_pitch, 0, 0, nullptr, nullptr);
      if (result == CL_MEM_COPY_OVERLAP) return backend::unsupported;
      submit(result, action);
    }
    return backend::done;
  }

  void copy_texels(const backend::TexelCopy& copy) override {
    auto [buffer, offset] = memory_.locate(copy.texels);
    cl_mem image = Images::image_of(*copy.texture);
    std::size_t origin[3], region[3];
    std::ranges::copy(copy.origin.along, origin);
    std::ranges::copy(copy.size.along, region);
    constexpr const char* action = "copy with a texture";
    if (copy.is_to_texture) {
      submit(api_.clEnqueueCopyBufferToImage(queue(), buffer, image, offset, origin, region, 0, nullptr, nullptr),
             action);
      return;
    }
    // rusticl puts texels of several bytes in the wrong place, unless they go to the start of a buffer.
    const Owned<cl_mem> own = context_.create(action, &Api::clCreateBuffer, CL_MEM_READ_WRITE, copy.bytes, nullptr);
    submit(api_.clEnqueueCopyImageToBuffer(queue(), image, own.get(), origin, region, 0, 0, nullptr, nullptr), action);
    submit(api_.clEnqueueCopyBuffer(queue(), own.get(), buffer, 0, offset, copy.bytes, 0, nullptr, nullptr), action);
  }

  native_queue native() override {
    is_exposed_ = true;
    return handles();
  }

  void run_native(const std::function<void(const native_queue&)>& work) override {
    work(handles());
    advance(last_host_writer_, submit(CL_SUCCESS, "run native work"));
  }

 private:
  /// A fence, and how many commands are before it.
  struct Mark {
    Ref<Fence> fence;
    std::uint64_t count = 0;
  };

  static void advance(std::atomic<std::uint64_t>& counter, std::uint64_t count) {
    std::uint64_t known = counter;
    while (known < count && !counter.compare_exchange_weak(known, count)) {
    }
  }

  cl_command_queue queue() const { return queue_.get(); }
  native_queue handles() const { return {context_.properties().device, context_.handle(), queue(), nullptr}; }

  /// Checks the result of enqueuing a command, and flushes the queue. Without a flush, the driver may never start the
  /// command.
  void start(cl_int result, const char* action) {
    if (result == CL_SUCCESS) result = api_.clFlush(queue());
    context_.suspect_fault(result, queue());
    context_.check(result, action);
  }

  /// Checks and flushes a command as `start` does, and returns the command's number.
  std::uint64_t submit(cl_int result, const char* action) {
    start(result, action);
    return ++submitted_;
  }

  void wait_for(cl_event event) {
    const cl_int result = api_.clEnqueueBarrierWithWaitList(queue(), 1, &event, nullptr);
    advance(last_host_writer_, submit(result, "wait for an event"));
  }

  Mark latest() {
    const std::lock_guard lock(marking_);
    return latest_;
  }

  WriteRing& ring() { return ring_ ? *ring_ : ring_.emplace(context_, memory_, queue()); }

  cl_mem argument_buffer() {
    if (!argument_buffer_)
      argument_buffer_ = context_.create("allocate memory", &Api::clCreateBuffer, CL_MEM_READ_ONLY,
                                         context_.properties().description.limits.max_argument_bytes, nullptr);
    return argument_buffer_.get();
  }

  const Context& context_;
  const Api& api_;
  Memory& memory_;
  const Owned<cl_command_queue> queue_;
  std::optional<ExitGuard> exit_guard_;

  std::atomic<bool> is_exposed_ = false;
  std::atomic<std::uint64_t> submitted_ = 0;
  std::atomic<std::uint64_t> finished_ = 0;
  /// The number of the latest download, or of the latest wait for work that might include one.
  std::atomic<std::uint64_t> last_host_writer_ = 0;

  std::mutex marking_;
  Mark latest_;

  std::mutex writing_;
  std::optional<WriteRing> ring_;
  /// The queue's order lets one buffer serve every launch.
  Owned<cl_mem> argument_buffer_;
};

}  // namespace

std::unique_ptr<backend::Stream> make_stream(const Context& context, Memory& memory, priority level) {
  return std::make_unique<Stream>(context, memory, level);
}

}  // namespace weft::runtime::opencl
