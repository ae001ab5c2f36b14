#include "runtime/backends/webgpu/native_api.hpp"

#include "runtime/core/message.hpp"
#include "runtime/os/driver_library.hpp"
#include "runtime/os/environment.hpp"

#include <csetjmp>
#include <csignal>
#include <mutex>
#include <utility>
#include <vector>

namespace weft::runtime::wgpu {
namespace {

struct Attempt {
  sigjmp_buf after_panic;
  Problem* problem;
};

constinit thread_local Attempt* current_attempt = nullptr;
struct sigaction earlier_action;

void on_abort(int signal, siginfo_t* details, void* context) {
  if (current_attempt != nullptr) siglongjmp(current_attempt->after_panic, 1);
  if ((earlier_action.sa_flags & SA_SIGINFO) != 0) return earlier_action.sa_sigaction(signal, details, context);
  if (earlier_action.sa_handler == SIG_IGN) return;
  if (earlier_action.sa_handler != SIG_DFL) return earlier_action.sa_handler(signal);
  sigaction(signal, &earlier_action, nullptr);
  raise(signal);
}

// wgpu-native panics when a submission or a poll finds that the device is lost, and calls no callback first. A panic
// cannot cross its C API, and so ends in `abort`, which POSIX lets a handler leave by a jump.
void catch_panics() {
  static std::once_flag once;
  std::call_once(once, [] {
    struct sigaction action = {};
    action.sa_sigaction = on_abort;
    action.sa_flags = SA_SIGINFO | SA_NODEFER;
    sigaction(SIGABRT, &action, &earlier_action);
  });
}

std::vector<std::string> library_names() {
  if (const char* const chosen = trusted_variable("WEFT_WEBGPU_LIBRARY"); chosen != nullptr && *chosen != '\0')
    return {chosen};
#ifdef __APPLE__
  return {"libwgpu_native.dylib", "libwgpu_native-release.dylib"};
#else
  return {"libwgpu_native.so", "libwgpu_native-release.so"};
#endif
}

}  // namespace

Api Api::open() {
  const DriverLibrary library("wgpu-native", library_names());
  Api api{.is_shared = library.was_loaded()};
  library.bind(api.wgpuGetVersion, "wgpuGetVersion");
  // Its structures change between versions. A build from source has no version.
  if (const std::uint32_t found = api.wgpuGetVersion() >> 24; found != 0 && found != major_version)
    fail(errc::unsupported, "wgpu-native has version ", found, ", and Weft needs ", major_version);
#define WEFT_BIND(symbol, ...) library.bind(api.symbol, #symbol);
  WEFT_WGPU_FUNCTIONS(WEFT_BIND)
#undef WEFT_BIND
  catch_panics();
  return api;
}

void note_problem(Problem::Kind kind, std::string_view message) noexcept {
  if (current_attempt == nullptr || has_problem()) return;
  current_attempt->problem->kind = kind;
  try {
    current_attempt->problem->message = message.substr(0, message.find_last_not_of('\n') + 1);
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the kind still says what happened
  }
}

bool has_problem() { return static_cast<bool>(*current_attempt->problem); }

Problem attempt(void (*calls)(const void*), const void* state) {
  Problem problem;
  Attempt attempt;
  attempt.problem = &problem;
  current_attempt = &attempt;
  const bool has_panicked = [&] {
    if (sigsetjmp(attempt.after_panic, 0) != 0) return true;
    calls(state);
    return false;
  }();
  current_attempt = nullptr;
  if (!has_panicked) return problem;
  return {Problem::Kind::panic,
          problem ? problem.message
                  : "wgpu-native panicked and printed why; the GPU was probably reset, or ran out of memory"};
}

}  // namespace weft::runtime::wgpu
