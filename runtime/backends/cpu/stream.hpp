// Runs a queue's commands on the processor, in order and asynchronously.
#pragma once

#include "runtime/backend.hpp"
#include "runtime/backends/cpu/worker_pool.hpp"

namespace weft::runtime::cpu {

std::unique_ptr<backend::Stream> make_stream(WorkerPool& pool);

}  // namespace weft::runtime::cpu
