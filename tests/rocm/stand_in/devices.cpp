// Devices and their memory.
#include "runtime/backends/cpu/device.hpp"
#include "runtime/core/leaked.hpp"
#include "tests/rocm/stand_in/state.hpp"

#include <cstring>
#include <sstream>
#include <utility>

namespace weft::runtime::rocm {

// For the tests, which adopt what it gives.
WEFT_DECLARE_HIP(allocate_with_flags, hipExtMallocWithFlags, Result, DevicePointer*, std::size_t, unsigned)

namespace {

constexpr std::size_t memory_bytes = std::size_t{2} << 30;
/// HIP reads no more than this of pageable memory at once, and waits for a larger copy.
constexpr std::size_t staging_bytes = 1 << 20;
constexpr int host = -1;

struct Allocation {
  int device;
  std::size_t bytes;
  bool is_fine_grained;
};

struct Machine {
  Machine() {
    const char* const listed = std::getenv("WEFT_STAND_IN_CHIPS");
    std::istringstream list(listed != nullptr ? listed : "gfx942:sramecc+:xnack-,gfx1100");
    for (std::string chip; std::getline(list, chip, ',');) chips.push_back(chip);
  }

  std::vector<std::string> chips;
  backend::Devices processors = cpu::discover();
  std::atomic<bool> started = false;
  std::mutex mutex;
  std::map<Address, Allocation, std::greater<>> allocations;
};

Machine& machine() { return leaked<Machine>(); }

/// HIP's own statics shut it down.
const struct Teardown {
  ~Teardown() { machine().started = false; }
} teardown;

thread_local int chosen_device = 0;

Address allocate(int device, std::size_t bytes, bool is_fine_grained) {
  require(bytes != 0, "an allocation of no bytes gives null");
  const std::lock_guard lock(machine().mutex);
  std::size_t used = 0;
  for (const auto& [start, allocation] : machine().allocations)
    used += allocation.device == device ? allocation.bytes : 0;
  const Address start = bytes <= memory_bytes - used ? processor().allocate(bytes) : 0;
  if (start != 0) machine().allocations[start] = {device, bytes, is_fine_grained};
  return start;
}

bool lies_in(int device, Address start, std::size_t bytes) {
  const std::lock_guard lock(machine().mutex);
  const auto found = machine().allocations.lower_bound(start);
  return found != machine().allocations.end() && found->second.device == device &&
         start + bytes <= found->first + found->second.bytes;
}

void require_device_range(Address start, std::size_t bytes) {
  require(bytes != 0 && lies_in(current_device(), start, bytes), "the range is in no allocation of the current device");
}

template <class Word> Result fill(Address to, Word word, std::size_t count, StreamHandle stream) {
  require_device_range(to, count * sizeof word);
  require(to % sizeof word == 0, "the fill is not aligned to its pattern");
  work_of(stream).fill(to, count * sizeof word, std::as_bytes(std::span(&word, 1)));
  return Result::success;
}

}  // namespace

int current_device() {
  require(machine().started, "HIP has not started, or has shut down");
  return chosen_device;
}

std::string current_chip() {
  const std::string& target = machine().chips[current_device()];
  return target.substr(0, target.find(':'));
}

int runtime_version() {
  const char* const version = std::getenv("WEFT_STAND_IN_VERSION");
  return version != nullptr ? std::stoi(version) : 70'051'831;
}

bool is_pinned(Address start, std::size_t bytes) { return lies_in(host, start, bytes); }

weft_test::amd::Region region_at(Address address) {
  const std::lock_guard lock(machine().mutex);
  const auto found = machine().allocations.lower_bound(address);
  if (found == machine().allocations.end()) return {};
  return {found->first, found->second.bytes, true, found->second.is_fine_grained};
}

backend::Device& processor() { return *machine().processors.front(); }

Result hipInit(unsigned flags) {
  require(flags == 0, "hipInit takes no flags");
  machine().started = !machine().chips.empty();
  return machine().started ? Result::success : Result::no_device;
}

Result hipRuntimeGetVersion(int* version) {
  *version = runtime_version();
  return Result::success;
}

const char* hipGetErrorName(Result result) {
  return result == Result::illegal_address ? "hipErrorIllegalAddress" : "hipErrorUnknown";
}

const char* hipGetErrorString(Result /*result*/) { return "the stand-in was told to fail"; }

Result hipGetDeviceCount(int* count) {
  *count = static_cast<int>(machine().chips.size());
  return Result::success;
}

Result hipGetDevice(int* device) {
  *device = current_device();
  return Result::success;
}

Result hipSetDevice(int device) {
  require(static_cast<std::size_t>(device) < machine().chips.size(), "there is no device ", device);
  chosen_device = device;
  return Result::success;
}

Result hipGetDevicePropertiesR0600(Properties* properties, int device) {
  *properties = {};
  std::strcpy(properties->name, "A stand-in for HIP, which is no GPU");
  machine().chips.at(device).copy(properties->target_id, sizeof properties->target_id - 1);
  properties->memory_bytes = memory_bytes;
  properties->shared_bytes_per_block = shared_bytes_per_block;
  properties->max_threads_per_block = 1024;
  for (int& side : properties->max_block_size) side = 1024;
  properties->multiprocessor_count = static_cast<int>(processor().describe().limits.compute_units);
  return Result::success;
}

Result hipMalloc(DevicePointer* start, std::size_t bytes) {
  *start = allocate(current_device(), bytes, false);
  return *start != 0 ? Result::success : Result::out_of_memory;
}

Result hipExtMallocWithFlags(DevicePointer* start, std::size_t bytes, unsigned flags) {
  require(flags == 1, "the stand-in knows only the flag for fine-grained memory");
  *start = allocate(current_device(), bytes, true);
  return *start != 0 ? Result::success : Result::out_of_memory;
}

Result hipFree(DevicePointer start) {
  const std::lock_guard lock(machine().mutex);
  const auto freed = machine().allocations.extract(start);
  require(freed && freed.mapped().device == current_device(), "the address starts no allocation of the current device");
  processor().free(start, freed.mapped().bytes);
  return Result::success;
}

Result hipHostMalloc(void** start, std::size_t bytes, unsigned flags) {
  require(flags == 0 || flags == 0x80000000, "the stand-in knows only coherent and coarse-grained pinned memory");
  *start = reinterpret_cast<void*>(allocate(flags == 0 ? host : current_device(), bytes, flags == 0));
  return *start != nullptr ? Result::success : Result::out_of_memory;
}

Result hipMallocManaged(void** start, std::size_t bytes, unsigned flags) {
  require(flags == 1, "the memory would be for the host alone");
  require(machine().chips[current_device()].find("xnack+") != std::string::npos, "it would never move without XNACK");
  *start = reinterpret_cast<void*>(allocate(current_device(), bytes, true));
  return *start != nullptr ? Result::success : Result::out_of_memory;
}

Result hipMemAdvise(const void* start, std::size_t bytes, Advice advice, int device) {
  require(static_cast<unsigned>(advice) == 100 && lies_in(device, address_of(start), bytes),
          "the stand-in can only make an allocation coarse-grained");
  const std::lock_guard lock(machine().mutex);
  machine().allocations.at(address_of(start)).is_fine_grained = false;
  return Result::success;
}

Result hipHostFree(void* start) {
  const std::lock_guard lock(machine().mutex);
  const auto freed = machine().allocations.extract(address_of(start));
  require(static_cast<bool>(freed), "the address starts no allocation");
  processor().free(address_of(start), freed.mapped().bytes);
  return Result::success;
}

Result hipHostRegister(void* start, std::size_t bytes, unsigned flags) {
  require(flags == 1, "the range would be locked for one device alone");
  if (lies_in(host, address_of(start), 1)) return Result::already_locked;
  const std::lock_guard lock(machine().mutex);
  machine().allocations[address_of(start)] = {host, bytes, true};
  return Result::success;
}

Result hipHostUnregister(void* start) {
  const std::lock_guard lock(machine().mutex);
  require(machine().allocations.erase(address_of(start)) == 1, "the address starts no locked range");
  return Result::success;
}

Result hipPointerGetAttribute(void* value, PointerAttribute attribute, DevicePointer address) {
  require(static_cast<unsigned>(attribute) == 9, "the stand-in does not know this attribute");
  for (int device = 0; std::cmp_less(device, machine().chips.size()); ++device) {
    *static_cast<int*>(value) = device;
    if (lies_in(device, address, 1)) return Result::success;
  }
  return Result::invalid_value;
}

Result hipMemRangeGetAttribute(void* value, std::size_t value_bytes, RangeAttribute attribute, const void* start,
                               std::size_t bytes) {
  require(static_cast<unsigned>(attribute) == 100 && value_bytes == sizeof(unsigned),
          "the stand-in does not know this attribute");
  const weft_test::amd::Region region = region_at(address_of(start));
  *static_cast<unsigned*>(value) = region.is_fine_grained ? 0 : 1;
  return region.holds(address_of(start), bytes) ? Result::success : Result::invalid_value;
}

Result hipDeviceEnablePeerAccess(int peer, unsigned flags) {
  require(flags == 0 && peer != current_device(), "a device is no peer of itself, and there are no flags");
  return Result::success;
}

Result hipMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device, std::size_t bytes,
                          StreamHandle stream) {
  require(lies_in(to_device, address_of(to), bytes) && lies_in(from_device, address_of(from), bytes),
          "a range is not on the device that is named");
  work_of(stream).copy(address_of(to), address_of(from), bytes);
  return Result::success;
}

Result hipMemcpy2DAsync(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch, std::size_t bytes,
                        std::size_t rows, CopyKind kind, StreamHandle stream) {
  require(bytes <= to_pitch && bytes <= from_pitch, "a row is longer than a pitch");
  if (kind != CopyKind::download) require_device_range(address_of(to), (rows - 1) * to_pitch + bytes);
  if (kind != CopyKind::upload) require_device_range(address_of(from), (rows - 1) * from_pitch + bytes);
  work_of(stream).copy_rows(
      {backend::Rows::Direction::copy, address_of(to), address_of(from), bytes, rows, to_pitch, from_pitch});
  if (kind != CopyKind::copy && !lies_in(host, address_of(kind == CopyKind::upload ? from : to), bytes))
    work_of(stream).finish();
  return Result::success;
}

Result hipMemcpyHtoDAsync(DevicePointer to, const void* from, std::size_t bytes, StreamHandle stream) {
  require_device_range(to, bytes);
  backend::Stream& work = work_of(stream);
  const bool pinned = lies_in(host, address_of(from), bytes);
  if (pinned || bytes > staging_bytes) {
    work.upload(to, from, bytes);
    if (!pinned) work.finish();
    return Result::success;
  }
  for (std::size_t done = 0; done < bytes; done += backend::max_write_bytes)
    work.write(to + done,
               {static_cast<const std::byte*>(from) + done, std::min(backend::max_write_bytes, bytes - done)});
  return Result::success;
}

Result hipMemcpyDtoHAsync(void* to, DevicePointer from, std::size_t bytes, StreamHandle stream) {
  require_device_range(from, bytes);
  work_of(stream).download(to, from, bytes);
  if (!lies_in(host, address_of(to), bytes)) work_of(stream).finish();
  return Result::success;
}

Result hipMemcpyDtoDAsync(DevicePointer to, DevicePointer from, std::size_t bytes, StreamHandle stream) {
  require_device_range(to, bytes);
  require_device_range(from, bytes);
  require(to + bytes <= from || from + bytes <= to, "the ranges overlap");
  work_of(stream).copy(to, from, bytes);
  return Result::success;
}

Result hipMemsetD8Async(DevicePointer to, unsigned char word, std::size_t count, StreamHandle stream) {
  return fill(to, word, count, stream);
}

Result hipMemsetD16Async(DevicePointer to, unsigned short word, std::size_t count, StreamHandle stream) {
  return fill(to, word, count, stream);
}

Result hipMemsetD32Async(DevicePointer to, int word, std::size_t count, StreamHandle stream) {
  return fill(to, word, count, stream);
}

}  // namespace weft::runtime::rocm
