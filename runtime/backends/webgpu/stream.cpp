#include "runtime/backends/webgpu/stream.hpp"

#include "runtime/backends/webgpu/program.hpp"

#include <cstring>
#include <deque>

namespace weft::runtime::webgpu {
namespace {

using Command = std::function<void()>;

/// A stream's commands that must wait on the host, since WebGPU's queue can wait for nothing. Whoever waits for them or
/// asks about them moves them on, and so does `Gpu::call_soon`.
class Backlog final : public RefCounted {
 public:
  explicit Backlog(Context& context) : context_(context) {}

  Context& context() const { return context_; }

  // These need the context's lock.

  bool is_empty() const { return entries_.empty(); }
  Submission latest() const { return latest_; }
  void add(Command command) { entries_.push_back({{}, std::move(command)}); }

  void hold_for(Ref<backend::Fence> fence) {
    entries_.push_back({std::move(fence), {}});
    watch();
  }

  template <class Encode> void run(const Encode& encode) {
    try {
      encode();
    } catch (...) {
      latest_ = context_.encoder().latest();  // A command that throws half-way must still be waited for.
      throw;
    }
    latest_ = context_.encoder().latest();
    context_.keep_device_busy();
  }

  /// Runs the commands whose fences have been reached, until `is_enough` holds. Returns whether it does. Takes the
  /// lock.
  template <class Condition> bool advance(bool may_block, const Condition& is_enough) {
    const auto obstacle = [&] {
      if (failure_) context_.lose(*failure_);
      return is_enough() ? Ref<backend::Fence>() : entries_.front().fence;
    };
    while (const Ref<backend::Fence> fence = context_.locked(obstacle)) {
      // Without the lock, since the fence may be another stream's.
      if (may_block) fence->wait_ignoring_failure();
      if (!may_block && !is_reached(*fence)) return false;
      context_.locked([&] { pass(*fence); });
    }
    return true;
  }

 private:
  /// Has one of the two. The first entry always has a fence.
  struct Entry {
    Ref<backend::Fence> fence;
    Command command;
  };

  static bool is_reached(backend::Fence& fence) {
    try {
      return fence.ready();
    } catch (const std::exception&) {
      return true;  // The fence's own queue reports it.
    }
  }

  void pass(const backend::Fence& fence) {
    if (entries_.empty() || &*entries_.front().fence != &fence) return;
    entries_.pop_front();
    try {
      for (; !entries_.empty() && !entries_.front().fence; entries_.pop_front()) run(entries_.front().command);
    } catch (const std::exception& problem) {
      // The call that queued the command has returned, and later commands may depend on it.
      entries_.clear();
      context_.lose(*(failure_ = problem.what()));
    }
  }

  void watch() {
    if (is_watched_ || entries_.empty()) return;
    retain();
    context_.call_soon([self = Ref(this)] {
      self->advance(false, [&] { return self->is_empty(); });
      self->context_.locked([&] {
        self->is_watched_ = false;
        self->watch();
      });
    });
    is_watched_ = true;
  }

  Context& context_;
  std::deque<Entry> entries_;
  Submission latest_ = 0;
  bool is_watched_ = false;
  std::optional<std::string> failure_;
};

class Fence final : public backend::Fence {
 public:
  Fence(Ref<Backlog> backlog, Ref<Mark> mark) : backlog_(std::move(backlog)), mark_(std::move(mark)) {}

  void wait() override {
    backlog_->advance(true, [&] { return is_placed(); });
    context().wait_for(mark_->submission);
  }

  bool ready() override {
    return backlog_->advance(false, [&] { return is_placed(); }) && context().has_finished(mark_->submission);
  }

  double seconds_since(const backend::Fence& start) const override {
    return context().encoder().seconds_between(*static_cast<const Fence&>(start).mark_, *mark_);
  }

  Context& context() const { return backlog_->context(); }
  /// Needs the lock.
  bool is_placed() const { return mark_->submission != 0; }

 private:
  Ref<Backlog> backlog_;
  Ref<Mark> mark_;
};

class Stream final : public backend::Stream {
 public:
  explicit Stream(Context& context) : context_(context), backlog_(make_ref<Backlog>(context)) {}

  void launch(const backend::Launch& launch) override {
    auto& program = static_cast<Launchable&>(*launch.program);
    const std::lock_guard lock(launching_);
    program.prepare_call(launch, call_);
    context_.locked([&] {
      if (backlog_->is_empty()) return backlog_->run([&] { program.encode(call_); });
      backlog_->add([&program, call = call_]() mutable { program.encode(call); });
    });
  }

  void upload(Address to, const void* from, std::size_t bytes) override {
    submit([&context = context_, to, source = std::span(static_cast<const std::byte*>(from), bytes)] {
      context.encoder().await_downloads_to(source);
      context.transfers().upload(to, source);
    });
  }

  void download(void* to, Address from, std::size_t bytes) override {
    submit([=, &transfers = context_.transfers()] { transfers.download(static_cast<std::byte*>(to), from, bytes); });
  }

  void copy(Address to, Address from, std::size_t bytes) override {
    copy_rows({backend::Rows::Direction::copy, to, from, bytes, 1, bytes, bytes});
  }

  backend::IfSupported<> copy_rows(const backend::Rows& rows) override {
    if (rows.direction != backend::Rows::Direction::copy) return backend::unsupported;
    submit([=, &transfers = context_.transfers()] { transfers.copy(rows); });
    return backend::done;
  }

  void write(Address to, std::span<const std::byte> from) override {
    submit([to, kept = std::vector(from.begin(), from.end()), &transfers = context_.transfers()] {
      transfers.upload(to, kept);
    });
  }

  void fill(Address to, std::size_t bytes, std::span<const std::byte> pattern) override {
    std::uint32_t word = 0;
    for (std::size_t at = 0; at < sizeof word; at += pattern.size())
      std::memcpy(reinterpret_cast<std::byte*>(&word) + at, pattern.data(), pattern.size());
    submit([=, &transfers = context_.transfers()] { transfers.fill(to, bytes, word); });
  }

  Ref<backend::Fence> record() override {
    const Ref<Mark> mark = make_ref<Mark>();
    submit([mark, &encoder = context_.encoder()] { encoder.place(mark); });
    return make_ref<Fence>(backlog_, mark);
  }

  void wait(Ref<backend::Fence> fence) override {
    const auto* const ours = dynamic_cast<const Fence*>(&*fence);
    context_.locked([&] {
      if (ours == nullptr || &ours->context() != &context_ || !ours->is_placed())
        return backlog_->hold_for(std::move(fence));
      // The queue is in order, so only `finish` and `idle` have more to wait for.
      const auto nothing = [] {};
      backlog_->is_empty() ? backlog_->run(nothing) : backlog_->add(nothing);
    });
    release_backlog();
  }

  void finish() override {
    // Another thread may go on adding to the backlog.
    release_backlog() ? context_.wait_for(latest()) : record()->wait();
  }

  bool idle() override { return release_backlog() && context_.has_finished(latest()); }

  native_queue native() override { return {context_.encoder().gpu().native_device(), nullptr, nullptr, nullptr}; }

  void run_native(const std::function<void(const native_queue&)>& work) override {
    if (!release_backlog()) finish();
    context_.locked(
        [&] { backlog_->run([&] { work({native().device, nullptr, nullptr, context_.encoder().lend()}); }); });
  }

 private:
  template <class Encode> void submit(Encode encode) {
    context_.locked([&] { backlog_->is_empty() ? backlog_->run(encode) : backlog_->add(std::move(encode)); });
  }

  bool release_backlog() {
    return backlog_->advance(false, [&] { return backlog_->is_empty(); });
  }

  Submission latest() {
    return context_.locked([&] { return backlog_->latest(); });
  }

  Context& context_;
  const Ref<Backlog> backlog_;
  std::mutex launching_;
  Call call_;
};

}  // namespace

std::unique_ptr<backend::Stream> make_stream(Context& context) { return std::make_unique<Stream>(context); }

}  // namespace weft::runtime::webgpu
