// A command buffer, as its queue and its encoders see it.
#pragma once

#include "objects.h"

#include <condition_variable>
#include <functional>

namespace stand_in {

enum class Status : NSUInteger { not_enqueued = 0, committed = 2, completed = 4, error = 5 };

/// What a command buffer does, apart from the object, which its owner may release while it runs.
struct Work {
  const Model* model = nullptr;
  std::vector<std::function<void()>> steps;
  std::vector<Strong> references;
  bool is_encoding = false;

  std::mutex mutex;
  std::condition_variable completed;
  Status status = Status::not_enqueued;
  std::string error;
  double start_time = 0, end_time = 0;
};

id new_compute_encoder(std::shared_ptr<Work> work);
id new_blit_encoder(std::shared_ptr<Work> work);

}  // namespace stand_in
