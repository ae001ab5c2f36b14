#include "runtime/backends/check/hooks.hpp"

#include "contract/print_format.hpp"
#include "runtime/backends/check/accesses.hpp"
#include "runtime/backends/check/debugger.hpp"
#include "runtime/backends/check/heap_hooks.hpp"
#include "runtime/backends/check/launch.hpp"
#include "runtime/backends/check/ordering.hpp"
#include "runtime/core/message.hpp"
#include "runtime/launch/failure_detail.hpp"
#include "runtime/launch/printed_output.hpp"

#include <cstdio>
#include <cstring>

namespace weft::runtime::check {
namespace {

struct HookScope {
  ~HookScope() {
    if (deadlocks.is_watching()) DeadlockDetector::after_hook();
  }

  const DeadlockDetector& deadlocks;
};

/// Runs a hook's work. No exception can unwind through the kernel's frames, so one that is thrown ends the thread here.
template <class Work> auto guarded(const Work& work) noexcept {
  Thread& thread = *running;
  Launch& launch = thread.group->launch;
  thread.hook_frame = address_of(__builtin_frame_address(0));
  try {
    const HookScope scope{launch.deadlocks};
    return work(thread);
  } catch (Finding& finding) {
    if (!launch.has_finding()) weft_check_finding(finding.message.c_str());
    launch.note(std::move(finding), thread);
  } catch (...) {
    launch.abort(SavedError::current());
  }
  thread.state = Thread::State::failed;
  thread.stack->suspend();
  __builtin_unreachable();
}

const image::CheckThread* thread() { return running; }

/// The thread's first call says where they are, and later calls pass null.
void* thread_variables(void* first) { return first != nullptr ? running->variables = first : running->variables; }

void enter(std::uint32_t site) {
  guarded([&](Thread& thread) {
    if (thread.group->launch.program.has_unbounded_stack) check_stack(thread, site, 0, 0);
    auto& calls = thread.stack->calls;
    const bool inherits = thread.group->launch.program.sites[site].in_library && !calls.empty();
    calls.push_back(
        {site, inherits ? calls.back().blamed : site, static_cast<std::uint32_t>(thread.stack->variables.size())});
  });
}

void leave() {
  Stack& stack = *running->stack;
  stack.variables.erase(stack.variables.begin() + stack.calls.back().variables, stack.variables.end());
  stack.calls.pop_back();
}

void variable(Address address, std::uint64_t bytes, std::uint32_t name) {
  guarded([&](Thread& thread) { thread.stack->variables.push_back({address, bytes, name}); });
}

void access(std::uint32_t site, Address origin, Address address, std::uint64_t bytes) {
  guarded([&](Thread& thread) { check_access(thread, {site, origin, address, bytes}); });
}

void copy(std::uint32_t site, Address from_origin, Address from, Address to_origin, Address to, std::uint64_t bytes) {
  guarded([&](Thread& thread) {
    check_copy(thread, {site, from_origin, from, bytes}, Access{site + 1, to_origin, to, bytes});
  });
}

void pass(std::uint32_t site, Address origin, Address address, std::uint64_t bytes) {
  guarded([&](Thread& thread) { check_copy(thread, {site, origin, address, bytes}, std::nullopt); });
}

void bounds(std::uint32_t site, std::uint32_t is_span, std::uint64_t first, std::uint64_t count, std::uint64_t size) {
  if (first <= size && count <= size - first) return;
  guarded([&](Thread& thread) {
    const auto index = static_cast<std::int64_t>(first);
    throw Finding{concat(
        "out of bounds: ",
        count == 1 ? concat("index ", index) : concat("a slice of ", count, " elements from index ", index), " at ",
        location_of(thread, site), " is outside a ", is_span != 0 ? "std::span" : "std::array", " of size ", size)};
  });
}

Address heap_allocate(std::uint32_t site, std::uint64_t bytes, std::uint64_t alignment) {
  return guarded([&](Thread& thread) { return allocate_block(thread, site, bytes, alignment); });
}

void heap_copy(std::uint32_t site, Address to, Address from) {
  guarded([&](Thread& thread) { copy_block(thread, site, to, from); });
}

void heap_free(std::uint32_t site, Address block) {
  guarded([&](Thread& thread) { free_block(thread, site, block); });
}

void grow_stack(std::uint32_t site, std::uint64_t count, std::uint64_t bytes) {
  guarded([&](Thread& thread) { check_stack(thread, site, count, bytes); });
}

void fence_at(std::uint32_t site) {
  guarded([&](Thread& thread) { fence(thread, thread.group->launch.program.sites[site]); });
}

std::uint64_t collective(std::uint32_t site, std::uint32_t which, std::uint32_t word, std::uint32_t operand,
                         std::uint32_t mode) {
  return guarded([&](Thread& thread) {
    return thread.group->arrive_and_wait(thread,
                                         {site, static_cast<image::CheckCollective>(which), word, operand, mode});
  });
}

std::uint64_t masked_collective(std::uint32_t site, std::uint32_t which, std::uint32_t word, std::uint32_t operand,
                                std::uint32_t mode, std::uint64_t lanes) {
  return guarded([&](Thread& thread) {
    return thread.group->wait_for_lanes(thread,
                                        {site, static_cast<image::CheckCollective>(which), word, operand, mode, lanes});
  });
}

/// Reads at most `limit` characters of a string in the kernel's memory, and checks each access.
std::string read_text(Thread& thread, std::uint32_t site, Address start, std::size_t limit = SIZE_MAX) {
  std::string text;
  for (Address next = start; start != 0 && text.size() < limit; ++next) {
    check_access(thread, {site, start, next, 1});
    const char character = *reinterpret_cast<const char*>(next);
    if (character == '\0') break;
    text += character;
  }
  return text;
}

/// Implements printf. It prints immediately, as someone who steps through the kernel in a debugger expects.
void print(std::uint32_t site, Address format_address, const std::uint64_t* arguments, std::uint32_t count) {
  guarded([&](Thread& thread) {
    if (thread.group->launch.is_trial) return;
    std::vector<std::uint32_t> record(2);
    const auto add_text = [&](const std::string& text) {
      record.insert(record.end(), {image::inline_text, static_cast<std::uint32_t>(text.size())});
      const std::size_t start = record.size();
      record.resize(start + divide_up(text.size(), sizeof(std::uint32_t)));
      std::memcpy(record.data() + start, text.data(), text.size());
    };
    auto next = [&, left = count]() mutable {
      if (left == 0) throw Finding{"the format of a printf at " + location_of(thread, site) + " needs more arguments"};
      return arguments[count - left--];
    };
    const auto add_number = [&](std::uint64_t number) {
      record.insert(record.end(), {static_cast<std::uint32_t>(number), static_cast<std::uint32_t>(number >> 32)});
      return number;
    };
    const std::string format = read_text(thread, site, format_address);
    add_text(format);
    for (const image::FormatPiece& piece : image::split_format(format).value_or(std::vector<image::FormatPiece>())) {
      if (piece.conversion == '\0' || piece.conversion == '%') continue;
      if (piece.width == "*") add_number(next());
      std::size_t limit = SIZE_MAX;
      if (piece.precision)
        limit = piece.precision == "*" ? static_cast<int>(add_number(next()))
                                       : std::strtoull(std::string(*piece.precision).c_str(), nullptr, 10);
      piece.conversion == 's' ? add_text(read_text(thread, site, next(), limit)) : void(add_number(next()));
    }
    record[0] = record.size();
    const std::vector<std::string> no_texts;
    const std::string text = format_output(record, [&](std::uint32_t) { return &no_texts; });
    std::fwrite(text.data(), 1, text.size(), stdout);
    std::fflush(stdout);
  });
}

void fail_at(std::uint32_t site, const char* what, Address detail) {
  guarded([&](Thread& thread) {
    const std::string more = read_text(thread, site, detail);
    throw Finding{concat(what, " at ", location_of(thread, site), more.empty() ? "" : ": ", more)};
  });
}

void formatted_fail_at(std::uint32_t site, const char* what, const char* format, Address text,
                       const std::uint64_t* numbers, std::uint32_t count) {
  guarded([&](Thread& thread) {
    std::string shown;
    try {
      shown = read_text(thread, site, text);
    } catch (const Finding&) {
      shown = "?";  // It may be one of the host's strings, which other devices do not read either.
    }
    const std::string more = format_detail(format, {numbers, count}, shown);
    throw Finding{concat(what, " at ", location_of(thread, site), ": ", more)};
  });
}

template <class Function> std::pair<std::string_view, void*> hook(std::string_view name, Function* function) {
  return {name, reinterpret_cast<void*>(function)};
}

}  // namespace

void* find_import(const char* name) {
  for (const auto& [suffix, address] :
       {hook("thread", thread), hook("enter", enter), hook("leave", leave), hook("variable", variable),
        hook("access", access), hook("copy", copy), hook("pass", pass), hook("bounds", bounds), hook("fence", fence_at),
        hook("collective", collective), hook("masked_collective", masked_collective), hook("print", print),
        hook("fail", fail_at), hook("heap_allocate", heap_allocate), hook("heap_copy", heap_copy),
        hook("heap_free", heap_free), hook("grow_stack", grow_stack), hook("formatted_fail", formatted_fail_at),
        hook("thread_variables", thread_variables)})
    if (name == concat(image::check_hook_prefix, suffix)) return address;
  return os::find_symbol(name);
}

}  // namespace weft::runtime::check
