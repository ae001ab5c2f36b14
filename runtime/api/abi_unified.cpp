// The entry points for blocks of unified memory, and for the program's heap.
#include "runtime/api/entry_points.hpp"
#include "runtime/core/message.hpp"
#include "runtime/memory/program_heap.hpp"
#include "runtime/memory/unified_blocks.hpp"

#include <weft/contract/unified.hpp>

namespace weft::detail::abi {

using runtime::address_of, runtime::InRuntime, runtime::ProgramHeap;

status allocate_unified_block(device* owner, std::size_t count, std::size_t element_size, std::size_t alignment,
                              void** block) noexcept {
  return guarded([&] {
    if (!std::has_single_bit(alignment))
      runtime::fail(errc::invalid_argument, "an alignment must be a power of two, which ", alignment, " is not");
    *block = reinterpret_cast<void*>(
        runtime::allocate_unified_block(from(owner), runtime::checked_bytes(count, element_size), alignment));
  });
}

void free_unified_block(device* owner, void* block) noexcept {
  // A failure here only means that the memory is not reused.
  guarded([&] { from(owner).unified().give_back_after_work(address_of(block)); });
}

status heap_device(device** found) noexcept {
  *found = handle_of(ProgramHeap::device());
  return nullptr;
}

void start_program_heap() noexcept {
  // The program's own first use of the device gets the error, if there is one.
  guarded([] { ProgramHeap::start(device_list().preferred()); });
}

void* allocate_in_program_heap(std::size_t bytes, std::size_t alignment) noexcept {
  return reinterpret_cast<void*>(ProgramHeap::allocate(bytes, alignment));
}

bool free_in_program_heap(void* block) noexcept { return ProgramHeap::free(address_of(block)); }

bool size_in_program_heap(const void* block, std::size_t* bytes) noexcept {
  const std::optional<std::size_t> size = ProgramHeap::size_of(address_of(block));
  *bytes = size.value_or(0);
  return size.has_value();
}

bool resize_in_program_heap(void* block, std::size_t bytes) noexcept {
  return ProgramHeap::resize(address_of(block), bytes);
}

bool is_in_runtime() noexcept { return InRuntime::is_active(); }

void stay_in_runtime() noexcept { InRuntime::stay(); }

}  // namespace weft::detail::abi
