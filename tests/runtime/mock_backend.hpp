// A back end whose memory is only addresses, and whose work finishes when a test says so.
#pragma once

#include "runtime/backends/backend.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <stdexcept>

namespace weft::runtime::mock {

[[noreturn]] inline void unexpected() { throw std::logic_error("the mock back end does not expect this call"); }

/// Counts of a stream's commands and of the calls that cost something.
struct Progress {
  std::uint64_t submitted = 0;
  std::uint64_t finished = 0;
  int fences = 0;
  int waits = 0;
};

class Fence final : public backend::Fence {
 public:
  explicit Fence(Progress& progress) : progress_(progress), position_(progress.submitted) {}

  void wait() override {
    ++progress_.waits;
    progress_.finished = std::max(progress_.finished, position_);
  }
  bool ready() override { return progress_.finished >= position_; }
  double seconds_since(const backend::Fence& /*start*/) const override { unexpected(); }

 private:
  Progress& progress_;
  const std::uint64_t position_;
};

class Stream final : public backend::Stream {
 public:
  explicit Stream(Progress& progress) : progress_(progress) {}

  void launch(const backend::Launch& /*launch*/) override { ++progress_.submitted; }
  void upload(Address /*to*/, const void* /*from*/, std::size_t /*bytes*/) override { unexpected(); }
  void download(void* /*to*/, Address /*from*/, std::size_t /*bytes*/) override { unexpected(); }
  void copy(Address /*to*/, Address /*from*/, std::size_t /*bytes*/) override { unexpected(); }
  void write(Address /*to*/, std::span<const std::byte> /*from*/) override { unexpected(); }
  void fill(Address /*to*/, std::size_t /*bytes*/, std::span<const std::byte> /*pattern*/) override { unexpected(); }
  void wait(Ref<backend::Fence> /*fence*/) override { unexpected(); }

  Ref<backend::Fence> record() override {
    ++progress_.fences;
    return make_ref<Fence>(progress_);
  }

  void finish() override {
    ++progress_.waits;
    progress_.finished = progress_.submitted;
  }

  bool idle() override { return progress_.finished == progress_.submitted; }

 private:
  Progress& progress_;
};

/// Puts each chunk in the lowest hole, so that chunks touch and addresses come back.
class Device final : public backend::Device {
 public:
  explicit Device(std::uint64_t capacity) : capacity_(capacity) {}

  std::uint64_t used() const { return used_; }
  std::uint64_t peak() const { return peak_; }

  bool holds(Address start, std::size_t bytes) const {
    const auto after = chunks_.upper_bound(start);
    return after != chunks_.begin() && start + bytes <= std::prev(after)->first + std::prev(after)->second;
  }

  Address allocate(std::size_t bytes) override {
    if (used_ + bytes > capacity_) return 0;
    Address start = Address{1} << 40;
    for (const auto& [taken, size] : chunks_) {
      if (start + bytes <= taken) break;
      start = taken + size;
    }
    chunks_[start] = bytes;
    peak_ = std::max(peak_, used_ += bytes);
    return start;
  }

  void free(Address chunk, std::size_t bytes) noexcept override {
    EXPECT_EQ(chunks_[chunk], bytes);
    chunks_.erase(chunk);
    used_ -= bytes;
  }

  backend::Description describe() const override { unexpected(); }
  std::unique_ptr<backend::Stream> create_stream(priority /*level*/) override { unexpected(); }
  std::byte* allocate_pinned(std::size_t /*bytes*/) override { unexpected(); }
  void free_pinned(std::byte* /*start*/, std::size_t /*bytes*/) noexcept override { ADD_FAILURE(); }
  bool runs(const image::Variant& /*variant*/) const override { unexpected(); }
  std::unique_ptr<backend::Program> load(const image::Kernel& /*kernel*/, const image::Variant& /*variant*/) override {
    unexpected();
  }

 private:
  const std::uint64_t capacity_;
  std::uint64_t used_ = 0, peak_ = 0;
  std::map<Address, std::size_t> chunks_;
};

}  // namespace weft::runtime::mock
