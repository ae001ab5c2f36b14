// What the stand-in's classes know of each other.
#pragma once

#include "execution.hpp"
#include "foundation.h"
#include "model.hpp"
#include "sampling.hpp"

#include <memory>
#include <mutex>

namespace stand_in {

enum class Storage : NSUInteger { shared = 0, managed = 16, gpu_only = 32 };
inline constexpr NSUInteger usage_read = 1, usage_write = 2;

/// Its memory is mapped twice: for bindings and blits, and at its `gpuAddress`, where a kernel faults unless the buffer
/// is resident. A managed one has a second copy for the host.
struct Buffer : State {
  Buffer(const Model& owner, std::size_t bytes, Storage mode);
  ~Buffer() override;

  void change_residency(NSUInteger usage, int change);

  const Model& model;
  const std::size_t length;
  const Storage storage;
  std::byte *bytes, *at_gpu_address;
  std::vector<std::byte> host_copy;

  std::mutex mutex;
  int readers = 0, writers = 0;
};

struct Texture : State {
  const Model* model = nullptr;
  NSUInteger format_number = 0;
  Image image;
};

struct Pipeline : State {
  const Model* model = nullptr;
  std::shared_ptr<const Kernel> kernel;
  std::map<std::size_t, std::uint32_t> function_constants;
  std::size_t max_threads = 0;
};

id new_library(const Model& model, const std::string& source, id options, id* error);
id load_library(const Model& model, const std::string& path, id* error);
id new_pipeline(const Model& model, id descriptor, id* error);
id new_texture(const Model& model, id descriptor);
id new_sampler(id descriptor);
id new_queue(const Model& model, std::size_t max_command_buffers);

}  // namespace stand_in
