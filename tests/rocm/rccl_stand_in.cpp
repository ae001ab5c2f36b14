// A stand-in for RCCL, on top of the one for HIP, whose devices' memory is the host's. It ends the process where RCCL
// would refuse a call or hang.
//
//   WEFT_STAND_IN_UNCONNECTED  if set, the devices cannot be connected
#include "runtime/exchange/nccl.hpp"

#include <dlfcn.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <set>
#include <vector>

namespace weft::runtime::nccl {

struct OpaqueCommunicator {
  std::size_t rank, count;
  int device;
};

namespace {

struct Part {
  const std::byte* input;
  std::byte* output;
  int device;
  StreamHandle stream;
};

/// One exchange, which is all that Weft puts in a group.
struct Group {
  bool is_open = false;
  std::vector<Part> parts;
  std::function<std::vector<std::byte>()> compute;
};

thread_local Group group;
int exchanges = 0;

void require(bool holds, const char* complaint) {
  if (holds) return;
  std::fprintf(stderr, "RCCL stand-in: %s\n", complaint);
  std::abort();
}

template <class Argument> void call_hip(const char* name, Argument argument) {
  void* const function = dlsym(dlopen("libamdhip64.so.7", RTLD_NOW), name);
  require(reinterpret_cast<int (*)(Argument)>(function)(argument) == 0, name);
}

Result add(const void* input, void* output, Communicator own, StreamHandle stream, decltype(Group::compute) compute) {
  require(group.is_open, "a thread that drives several devices must use a group");
  group.parts.resize(own->count);
  require(group.parts[own->rank].output == nullptr, "a rank has two parts in one group");
  group.parts[own->rank] = {static_cast<const std::byte*>(input), static_cast<std::byte*>(output), own->device, stream};
  group.compute = std::move(compute);
  return Result::success;
}

template <class T> std::vector<std::byte> combined(std::size_t count, Operator op) {
  std::vector<std::byte> result(count * sizeof(T));
  for (std::size_t i = 0; i < count; ++i) {
    T total = op == Operator::sum ? 0 : 1;
    for (const Part& part : group.parts) {
      const T value = reinterpret_cast<const T*>(part.input)[i];
      total = op == Operator::sum ? total + value : total * value;
    }
    std::memcpy(&result[i * sizeof(T)], &total, sizeof total);
  }
  return result;
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

int stand_in_exchanges() { return exchanges; }

const char* ncclGetErrorString(Result /*result*/) { return "the stand-in's error"; }

Result ncclCommInitAll(Communicator* communicators, int count, const int* devices) {
  require(static_cast<int>(std::set(devices, devices + count).size()) == count, "a device is in a communicator twice");
  if (std::getenv("WEFT_STAND_IN_UNCONNECTED") != nullptr) return Result{2};
  for (int rank = 0; rank < count; ++rank)
    communicators[rank] =
        new OpaqueCommunicator{static_cast<std::size_t>(rank), static_cast<std::size_t>(count), devices[rank]};
  return Result::success;
}

Result ncclGroupStart() {
  group.is_open = true;
  return Result::success;
}

Result ncclGroupEnd() {
  int callers_device = 0;
  call_hip("hipGetDevice", &callers_device);
  for (const Part& part : group.parts) {
    require(part.output != nullptr, "a rank takes no part");
    call_hip("hipSetDevice", part.device);
    call_hip("hipStreamSynchronize", part.stream);
  }
  call_hip("hipSetDevice", callers_device);
  const std::vector<std::byte> result = group.compute();
  for (const Part& part : group.parts) std::memcpy(part.output, result.data(), result.size());
  group = {};
  ++exchanges;
  return Result::success;
}

Result ncclAllReduce(const void* input, void* output, std::size_t count, Type type, Operator op, Communicator own,
                     StreamHandle stream) {
  return add(input, output, own, stream, [=] {
    switch (type) {
      case Type::uint8: return combined<std::uint8_t>(count, op);
      case Type::uint32: return combined<std::uint32_t>(count, op);
      case Type::uint64: return combined<std::uint64_t>(count, op);
      case Type::float32: return combined<float>(count, op);
      default: return combined<double>(count, op);
    }
  });
}

Result ncclBroadcast(const void* input, void* output, std::size_t count, Type type, int root, Communicator own,
                     StreamHandle stream) {
  require(type == Type::uint8, "it broadcasts only bytes");
  return add(input, output, own, stream,
             [=] { return std::vector(group.parts.at(root).input, group.parts[root].input + count); });
}

Result ncclAllGather(const void* input, void* output, std::size_t count, Type type, Communicator own,
                     StreamHandle stream) {
  require(type == Type::uint8, "it gathers only bytes");
  return add(input, output, own, stream, [=] {
    std::vector<std::byte> all;
    for (const Part& part : group.parts) all.insert(all.end(), part.input, part.input + count);
    return all;
  });
}
}
#pragma GCC visibility pop

}  // namespace weft::runtime::nccl
