#include "runtime/memory/heap.hpp"

#include "contract/heap.hpp"
#include "runtime/core/leaked.hpp"
#include "runtime/core/message.hpp"
#include "runtime/core/queue.hpp"
#include "runtime/memory/heap_sweep.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>

namespace weft::runtime {
namespace {

using image::HeapHeader;

constexpr std::uint64_t default_bytes_per_thread = 4096, min_default_bytes = 256 << 20, default_stack_limit = 1 << 20;
/// The default size is at most the device's memory divided by this.
constexpr std::uint64_t memory_divisor = 8;
/// Keeps the number of each unit within 31 bits.
constexpr std::uint64_t max_bytes = std::uint64_t{32} << 30;
constexpr std::uint32_t threads_per_gpu_unit = 2048, threads_per_core = 1024;
/// Sets owners apart from the numbers that a queue gives its other launches.
constexpr std::uint32_t owner_flag = 1U << 31;

struct Heaps {
  std::mutex mutex;
  std::map<const Device*, Heap> by_device;
};

std::uint32_t resident_threads(const Device& device) {
  const bool is_processor = device.is_software() || device.info().target == target::cpu;
  return std::max(device.limits().compute_units, 1U) * (is_processor ? threads_per_core : threads_per_gpu_unit);
}

std::uint64_t checked_size(std::uint64_t bytes, const char* what) {
  if (bytes == 0 || bytes > max_bytes)
    fail(errc::invalid_argument, what, " must be from 1 to ", max_bytes, " bytes, not ", bytes);
  return bytes;
}

/// Reads a size such as "4096", "64K", "512M" or "2G" from the environment.
std::optional<std::uint64_t> size_in_environment(const char* name) {
  const char* const setting = std::getenv(name);
  if (setting == nullptr || *setting == '\0') return std::nullopt;
  const std::string_view text = setting;
  std::uint64_t count = 0;
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), count);
  constexpr std::string_view suffixes[] = {"", "K", "M", "G"};
  const auto* const suffix = std::ranges::find(suffixes, std::string_view(end));
  if (problem != std::errc() || suffix == std::end(suffixes) || count > max_bytes >> 10 * (suffix - suffixes))
    fail(errc::invalid_argument, name, " is '", text,
         "', but must be a number of bytes up to 32G, such as 4096, 64K or 512M");
  return checked_size(count << 10 * (suffix - suffixes), name);
}

std::uint32_t words_in(std::uint64_t bytes) { return static_cast<std::uint32_t>(bytes / image::heap_word_bytes); }

}  // namespace

std::uint64_t Heap::size() {
  if (size_ != 0) return size_;
  const std::optional<std::uint64_t> chosen = size_in_environment("WEFT_HEAP_SIZE");
  const std::uint64_t usual =
      std::min({std::max(resident_threads(device_) * default_bytes_per_thread, min_default_bytes),
                device_.limits().memory_bytes / memory_divisor, max_bytes});
  if (chosen) is_size_chosen_ = true;
  std::uint64_t unset = 0;
  size_.compare_exchange_strong(unset, round_up(chosen.value_or(usual), image::heap_word_bytes));
  return size_;
}

void Heap::set_size(std::uint64_t bytes) {
  bytes = round_up(checked_size(bytes, "the size of a heap"), image::heap_word_bytes);
  const std::lock_guard lock(changing_);
  if (address_ != 0 && bytes != size_) {
    wait_for_users();
    Queue queue(device_, Queue::Purpose::own_buffers);
    sweep_heap(queue, address_);
    if (const std::uint64_t used = allocated_heap_bytes(queue, address_); used != 0)
      fail(errc::invalid_argument, "cannot resize the heap of ", device_.name(), " while kernels have ", used,
           " bytes of it allocated; free them first, or set the size before the first launch");
    device_.memory().deallocate(address_.exchange(0));
  }
  size_ = bytes;
  is_size_chosen_ = true;
}

std::uint64_t Heap::stack_limit() {
  if (std::uint64_t unset = 0; stack_limit_ == 0)
    stack_limit_.compare_exchange_strong(unset, size_in_environment("WEFT_STACK_LIMIT").value_or(default_stack_limit));
  return stack_limit_;
}

void Heap::set_stack_limit(std::uint64_t bytes) {
  checked_size(bytes, "a stack limit");
  const std::lock_guard lock(changing_);
  wait_for_users();
  stack_limit_ = bytes;
  if (address_ == 0) return;
  Queue queue(device_, Queue::Purpose::own_buffers);
  queue.copy(&bytes, 1, reinterpret_cast<void*>(address_ + offsetof(HeapHeader, stack_limit)), 1, sizeof bytes, true);
}

Address Heap::address() {
  if (const Address known = address_) return known;
  const std::lock_guard lock(changing_);
  if (address_ == 0) create();
  return address_;
}

void Heap::format(Queue& queue, Address buffer) {
  const std::uint32_t words = words_in(size());
  constexpr std::byte zeros[4] = {};
  queue.fill(buffer, sizeof(HeapHeader) / sizeof zeros, zeros);
  queue.fill(buffer + image::heap_bitmap_offset(words), words, zeros);
  const auto set = [&](std::size_t offset, auto value) {
    queue.fill(buffer + offset, 1, std::as_bytes(std::span(&value, 1)));
  };
  set(offsetof(HeapHeader, words), words);
  set(offsetof(HeapHeader, resident_threads), resident_threads(device_));
  set(offsetof(HeapHeader, stack_limit), stack_limit());
}

std::shared_lock<std::shared_mutex> Heap::enter(Timeline& timeline) {
  if (needs_sweep_) {
    const std::lock_guard lock(changing_);
    if (needs_sweep_.exchange(false) && address_ != 0) {
      wait_for_users();
      Queue queue(device_, Queue::Purpose::own_buffers);
      sweep_heap(queue, address_);
    }
  }
  std::shared_lock lock(changing_);
  const std::lock_guard users_lock(users_mutex_);
  if (Ref<Timeline>& user = users_[&timeline]; !user) {
    timeline.retain();
    user = Ref(&timeline);
  }
  return lock;
}

void Heap::leave(const Timeline& timeline) {
  const std::lock_guard lock(users_mutex_);
  users_.erase(&timeline);
}

std::uint32_t Heap::next_owner() { return owners_.fetch_add(1, std::memory_order_relaxed) | owner_flag; }

std::string Heap::note_failure(std::string_view text) {
  if (address_ != 0) needs_sweep_ = true;
  if (text.starts_with(image::heap_exhausted_text) || text.starts_with(image::stack_exhausted_heap_text))
    return concat("; the heap has ", size_.load(), " bytes, which device::set_heap_size or WEFT_HEAP_SIZE can raise");
  if (text.starts_with(image::stack_overflow_text))
    return concat("; a thread's limit is ", stack_limit_.load(),
                  " bytes, which device::set_stack_limit or WEFT_STACK_LIMIT can raise");
  return "";
}

void Heap::create() {
  stack_limit();  // A bad setting throws before there is memory to leak.
  // A separate queue, so that the first use does not wait for the user's work.
  Queue queue(device_, Queue::Purpose::own_buffers);
  Address buffer = 0;
  while (buffer == 0) {
    const std::uint32_t words = words_in(size());
    try {
      buffer = queue.allocate(image::heap_bitmap_offset(words) + words * sizeof(std::uint32_t), 1);
    } catch (const error& problem) {
      // The default gives way to other buffers, and to the driver's limit on the size of one.
      if (problem.code() != errc::out_of_memory || is_size_chosen_ || size_ <= MemoryPool::chunk_bytes / 2)
        fail(problem.code(), "cannot create a heap of ", size(), " bytes: ", problem.what());
      size_ = words / 2 * image::heap_word_bytes;
    }
  }
  try {
    format(queue, buffer);
    queue.wait();
  } catch (...) {
    device_.memory().deallocate(buffer);
    throw;
  }
  address_ = buffer;
}

void Heap::wait_for_users() {
  std::unique_lock lock(users_mutex_);
  const auto users = users_;
  lock.unlock();
  for (const auto& [key, timeline] : users) timeline->finish();
}

Heap& heap_of(const Device& device) {
  auto& heaps = leaked<Heaps>();
  const std::lock_guard lock(heaps.mutex);
  return heaps.by_device.try_emplace(&device, const_cast<Device&>(device)).first->second;
}

std::optional<std::uint32_t> heap_slot(const image::Kernel& kernel) {
  for (const image::ImplicitArgument& argument : kernel.implicit_arguments)
    if (argument.kind == image::ImplicitArgument::Kind::heap) return argument.offset;
  return std::nullopt;
}

}  // namespace weft::runtime
