// A library that works on other libraries' tensors, for main.py to load:
//
//     weft++ -O2 -shared -fPIC kernels.cpp -o libtensors.so
#include <weft/dlpack.hpp>

#include <dlpack/dlpack.h>

#include <cmath>
#include <map>
#include <string>

namespace {

/// On the caller's stream, so that the kernel is in order with its other work and nobody waits.
const weft::queue& queue_for(const weft::device& device, void* stream) {
  thread_local std::map<std::pair<std::string, void*>, weft::queue> queues;
  const std::pair key(device.name(), stream);
  if (!queues.contains(key))
    queues.emplace(key,
                   device.target() == weft::target::cpu ? weft::queue(device) : weft::adopt_stream(device, stream));
  return queues.at(key);
}

/// Gives null, or why it failed.
template <class Work> const char* guarded(const Work& work) try {
  work();
  return nullptr;
} catch (const std::exception& failure) {
  thread_local std::string message;
  return (message = failure.what()).c_str();
}

}  // namespace

/// Takes over the tensor unless it fails.
extern "C" [[gnu::visibility("default")]] const char* softplus_in_place(DLManagedTensor* given, void* stream) {
  return guarded([&] {
    const weft::queue& q = queue_for(weft::dlpack_device(given), stream);
    const auto tensor = weft::from_dlpack<float, 2>(q, given);
    q.for_each(tensor.view.extents(), [matrix = tensor.view](std::size_t row, std::size_t column) {
      matrix(row, column) = std::log1p(std::exp(matrix(row, column)));
    });
    if (q.device().target() == weft::target::cpu) q.wait();
  });
}

extern "C" [[gnu::visibility("default")]] const char* times_table(const char* device, int side,
                                                                  DLManagedTensor** made) {
  return guarded([&] {
    const weft::queue q{weft::device(device)};
    weft::buffer<float> cells(q, side * side);
    q.for_each({side, side}, [table = weft::view(cells, side, side)](std::size_t row, std::size_t column) {
      table(row, column) = static_cast<float>(row * column);
    });
    *made = weft::to_dlpack<DLManagedTensor>(q, std::move(cells), side, side);
  });
}
