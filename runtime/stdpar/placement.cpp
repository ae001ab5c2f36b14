// Chooses where a call of one of the standard's parallel algorithms runs. The choice never depends on a timing, so a
// program's floats round alike on every run.
#include "runtime/api/entry_points.hpp"
#include "runtime/core/leaked.hpp"
#include "runtime/core/message.hpp"
#include "runtime/launch/host_copies.hpp"
#include "runtime/memory/program_heap.hpp"
#include "runtime/os/quota.hpp"
#include "runtime/os/system.hpp"

#include <weft/contract/stdpar.hpp>
#include <weft/contract/unified.hpp>

#include <charconv>
#include <cstdio>
#include <cstring>

namespace weft::detail::abi {
namespace {

using runtime::Address, runtime::Device;

// One core does about this many elements in the time of a launch and a wait.
constexpr std::size_t min_light_count = 1 << 14, min_sorted_count = 1 << 11;
/// Fewer long elements than this would leave most of a GPU idle, so the processor's cores take them.
constexpr std::size_t min_looping_count = 1 << 10;
/// Below this, no call is worth any launch.
constexpr std::size_t min_launched_count = 16;

/// How many bytes of a variable on the stack are searched for pointers, and how many references deep.
constexpr std::size_t searched_bytes = 64, searched_depth = 2;

std::optional<std::size_t> read_threshold() {
  const char* const text = std::getenv("WEFT_STDPAR_THRESHOLD");
  if (text == nullptr || *text == 0) return std::nullopt;
  std::size_t count = 0;
  const char* const end = text + std::strlen(text);
  if (const auto [stop, problem] = std::from_chars(text, end, count); problem != std::errc() || stop != end) {
    std::fprintf(stderr, "weft: WEFT_STDPAR_THRESHOLD is '%s', and must be a number of elements; it is ignored\n",
                 text);
    return std::nullopt;
  }
  return count;
}

const std::optional<std::size_t>& chosen_threshold() {
  static const std::optional<std::size_t> threshold = read_threshold();
  return threshold;
}

std::size_t usual_threshold(work kind) {
  return kind == work::looping ? min_looping_count : kind == work::sorting ? min_sorted_count : min_light_count;
}

/// The queues last until the process ends, since the destructor of any global may run an algorithm.
struct Queues {
  Queues() {
    const status failed = guarded([&] {
      processor = open(device_list().named("cpu"));
      abi::device* owner = nullptr;
      check(heap_device(&owner));
      Device& preferred = owner != nullptr ? from(owner) : device_list().preferred();
      if (owner == nullptr && !preferred.shares_host_memory())
        runtime::fail(errc::unsupported, "the program's heap is not unified memory of ", preferred.name());
      device = preferred.info().target == target::cpu ? std::exchange(processor, nullptr) : open(preferred);
    });
    if (failed != nullptr) objection = failed->message;
  }

  static queue* open(Device& owner) { return reinterpret_cast<queue*>(new Queue(owner, Queue::Purpose::standard)); }

  queue *device = nullptr, *processor = nullptr;
  std::string objection;
};

/// Calls `visit` for whatever looks like an address among the words, or in the variables on the stack that they refer
/// to. It only steers a choice, so a wrong guess does no harm.
[[gnu::no_sanitize_address]] bool any_address(Address start, Address end, std::size_t depth,
                                              const runtime::os::StackRange& stack, const auto& visit) {
  for (Address at = runtime::round_up(start, sizeof at); at + sizeof at <= end; at += sizeof at) {
    const Address word = *reinterpret_cast<const volatile Address*>(at);
    if (!stack.contains(word)
            ? visit(word)
            : depth != 0 && any_address(word, std::min(word + searched_bytes, stack.end), depth - 1, stack, visit))
      return true;
  }
  return false;
}

bool any_address(const standard_call& call, const auto& visit) {
  const Address start = runtime::address_of(call.captures);
  return any_address(start, start + call.capture_bytes, searched_depth, runtime::os::live_stack(), visit);
}

}  // namespace

bool stays_on_this_thread(const standard_call* call) noexcept {
  if (call->count == 0) return true;
  if (chosen_threshold()) return call->count < *chosen_threshold();
  const bool may_follow_data = call->work == work::scattered || call->work == work::looping;
  return call->count < (may_follow_data ? min_launched_count : usual_threshold(call->work));
}

placement place(const standard_call* call) noexcept {
  if (forked) return {{}, nullptr, "the process was forked"};
  const auto& [device, processor, objection] = runtime::leaked<Queues>();
  if (device == nullptr) return {{processor}, nullptr, objection.c_str()};
  Device& owner = from(device).device();
  const bool is_large = chosen_threshold() || call->count >= usual_threshold(call->work);
  const bool may_be_long = call->work == work::looping;
  if (owner.shares_host_memory()) return {{is_large || may_be_long ? device : nullptr}, device, nullptr};
  // Any pointer on the heap may now lead to one of the system's blocks.
  if (runtime::ProgramHeap::has_spilled()) return {{processor}, nullptr, "the device's unified memory has run out"};
  // A small loop, such as one over the edge of a grid, would otherwise pull the grid's pages back to the host.
  if (!is_large && !any_address(*call, [&](Address each) { return owner.unified().was_used_by_kernel(each); }))
    return may_be_long ? placement{{processor, device}, device, nullptr} : placement();
  any_address(*call, [&](Address each) {
    owner.unified().mark_used_by_kernel(each);
    return false;
  });
  return {{device, processor}, device, nullptr};
}

// These threads run the program's own code, so they are not the runtime's, whose heap and signals differ.
bool run_on_cores(std::size_t count, work kind, void (*run)(const void*, std::size_t, std::size_t),
                  const void* body) noexcept {
  constexpr std::size_t pieces_per_thread = 8, min_light_share = 1 << 16, min_looping_share = 1 << 8;
  const std::size_t worth = count / (kind == work::looping ? min_looping_share : min_light_share);
  if (worth < 2) return false;
  static const std::size_t cores =
      std::min(runtime::os::core_count(), runtime::os::cores_in_quota().value_or(UINT32_MAX));
  const std::size_t threads = std::min(worth, cores), piece = runtime::divide_up(count, threads * pieces_per_thread);
  std::atomic<std::size_t> next = 0;
  const auto take_pieces = [&] {
    for (std::size_t first = 0; (first = next.fetch_add(piece)) < count;)
      run(body, first, std::min(first + piece, count));
  };
  std::vector<std::thread> others;
  try {
    while (others.size() + 1 < threads) others.emplace_back(take_pieces);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): fewer threads do the same work
  }
  take_pieces();
  for (std::thread& other : others) other.join();
  return true;
}

void remark_on_host(const char* name, const char* why) noexcept {
  const char* const wanted = std::getenv("WEFT_STDPAR_REMARKS");
  if (wanted == nullptr || std::string_view(wanted) != "0")
    std::fprintf(stderr, "weft: remark: std::%s runs on the host: %s\n", name, why);
}

}  // namespace weft::detail::abi
