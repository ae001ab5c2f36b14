// The thread that serves `Gpu::call_soon`, and the end of the process.
#pragma once

#include <functional>

namespace weft::runtime::webgpu {

/// Calls `work` on a background thread after a fifth of a millisecond or so, unless the process ends first.
void call_after_delay(std::function<void()> work);

/// Calls `finish` at exit, after the background thread has stopped and before the drivers shut down. An empty function
/// cancels what `owner` asked for.
void finish_at_exit(const void* owner, bool is_library_shared, std::function<void()> finish);

}  // namespace weft::runtime::webgpu
