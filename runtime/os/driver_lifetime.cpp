#include "runtime/os/driver_lifetime.hpp"

#include "runtime/core/leaked.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <set>
#include <vector>

#ifdef __GLIBC__

#include <dlfcn.h>
#include <link.h>
#include <cstdio>
#include <iostream>
#include <optional>

// NOLINTNEXTLINE(bugprone-reserved-identifier): the C++ ABI's name for the library that this code is in
extern "C" [[gnu::visibility("hidden")]] void* __dso_handle;

namespace weft::runtime {
namespace {

using Register = int(void (*)(void*), void*, void*);
using Finalize = void(void*);

struct Handler {
  void (*function)(void*);
  void* argument;
  void* library;
};

struct DeferredHandlers {
  std::mutex mutex;
  std::set<void*> libraries;
  std::vector<Handler> handlers;  ///< oldest first
  std::atomic<bool> is_exiting = false, keeps_drivers = false;
};

/// While this is false, the interposed functions use neither the C++ library nor a sanitizer, which may not be
/// initialised yet.
bool has_drivers = false;
thread_local int setup_depth = 0;
/// Its address is the library handle for the handlers of `before_driver_shutdown`.
char back_ends = 0;
/// Set once a process that keeps its drivers has begun to exit.
std::optional<int> exit_status;

/// Returns the definition of a symbol that this file interposes. Null in a program with no dynamic loader.
[[clang::disable_sanitizer_instrumentation]] void* next_definition(void*& known, const char* name) {
  void* found = __atomic_load_n(&known, __ATOMIC_RELAXED);
  if (found != nullptr) return found;
  found = dlsym(RTLD_NEXT, name);
  if (found == nullptr) found = dlsym(RTLD_DEFAULT, name);
  __atomic_store_n(&known, found, __ATOMIC_RELAXED);
  return found;
}

/// Returns whether a handle is the main program or the runtime. A driver may call an inline function whose chosen copy
/// is there, and its handlers must not be deferred.
bool is_program_or_runtime(void* library) {
  Dl_info symbol;
  link_map* object = nullptr;
  return library == nullptr || library == static_cast<void*>(&__dso_handle) ||
         (library != &back_ends && dladdr1(library, &symbol, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP) != 0 &&
          object->l_prev == nullptr);
}

bool defer_handler(void (*function)(void*), void* argument, void* library) noexcept try {
  auto& deferred = leaked<DeferredHandlers>();
  std::unique_lock lock(deferred.mutex);
  if (!deferred.libraries.contains(library)) {
    lock.unlock();  // The loader has a lock of its own.
    if (setup_depth == 0 || is_program_or_runtime(library)) return false;
    lock.lock();
    if (library != &back_ends) deferred.libraries.insert(library);
  }
  deferred.handlers.push_back({function, argument, library});
  return true;
} catch (const std::bad_alloc&) {
  return false;
}

/// Runs the deferred handlers of one library, or of all if `library` is null. A handler may register more.
void run_handlers(void* library) {
  auto& deferred = leaked<DeferredHandlers>();
  for (std::unique_lock lock(deferred.mutex);; lock.lock()) {
    const auto newest = std::find_if(deferred.handlers.rbegin(), deferred.handlers.rend(), [&](const Handler& each) {
      return library == nullptr || each.library == library;
    });
    if (newest == deferred.handlers.rend()) return static_cast<void>(deferred.libraries.erase(library));
    const Handler handler = *newest;
    deferred.handlers.erase(std::next(newest).base());
    lock.unlock();
    handler.function(handler.argument);
  }
}

void before_unloading(void* library) {
  auto& deferred = leaked<DeferredHandlers>();
  std::unique_lock lock(deferred.mutex);
  if (!deferred.libraries.contains(library)) return;
  lock.unlock();
  // At exit the loader may reach a driver before the runtime, and the back ends must still stop first.
  deferred.is_exiting&& setup_depth == 0 ? shut_down_drivers() : run_handlers(library);
}

}  // namespace

DriverSetup::DriverSetup() {
  leaked<DeferredHandlers>();
  __atomic_store_n(&has_drivers, true, __ATOMIC_RELEASE);
  ++setup_depth;
}

DriverSetup::~DriverSetup() { --setup_depth; }

void before_driver_shutdown(bool is_shared, void (*handler)()) {
  // The definition that drivers call, so that this handler is held back only if theirs are.
  auto* const add = reinterpret_cast<Register*>(dlsym(RTLD_DEFAULT, "__cxa_atexit"));
  if (is_shared || add == nullptr) return static_cast<void>(std::atexit(handler));
  add([](void* function) { reinterpret_cast<void (*)()>(function)(); }, reinterpret_cast<void*>(handler), &back_ends);
  std::atexit([] { leaked<DeferredHandlers>().is_exiting = true; });
}

void keep_drivers_at_exit() {
  leaked<DeferredHandlers>().keeps_drivers = true;
  on_exit(
      [](int status, void* /*unused*/) {
        exit_status = status;
        leaked<DeferredHandlers>().is_exiting = true;
      },
      nullptr);
}

void end_child_before_drivers() {
  if (!exit_status) return;
  // The C++ library's own destructors come later.
  for (std::ostream* stream : {&std::cout, &std::clog}) stream->flush();
  std::fflush(nullptr);
  std::_Exit(*exit_status);
}

void shut_down_drivers() {
  run_handlers(&back_ends);
  if (!leaked<DeferredHandlers>().keeps_drivers) run_handlers(nullptr);
}

// The interposed functions are weak, so that a static C library or a sanitizer may define them too.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" [[gnu::weak, gnu::visibility("default"), clang::disable_sanitizer_instrumentation]] int __cxa_atexit(
    void (*function)(void*), void* argument, void* library) noexcept {
  static void* next = nullptr;
  if (__atomic_load_n(&has_drivers, __ATOMIC_ACQUIRE) && defer_handler(function, argument, library)) return 0;
  return reinterpret_cast<Register*>(next_definition(next, "__cxa_atexit"))(function, argument, library);
}

extern "C" [[gnu::weak, gnu::visibility("default"), clang::disable_sanitizer_instrumentation]] void __cxa_finalize(
    void* library) {
  static void* next = nullptr;
  if (__atomic_load_n(&has_drivers, __ATOMIC_ACQUIRE)) before_unloading(library);
  if (void* const finalize = next_definition(next, "__cxa_finalize")) reinterpret_cast<Finalize*>(finalize)(library);
}
// NOLINTEND(bugprone-reserved-identifier)

}  // namespace weft::runtime

#else

namespace weft::runtime {

DriverSetup::DriverSetup() = default;
DriverSetup::~DriverSetup() = default;
void before_driver_shutdown(bool /*is_shared*/, void (*handler)()) { std::atexit(handler); }
void keep_drivers_at_exit() {}
void end_child_before_drivers() {}
void shut_down_drivers() {}

}  // namespace weft::runtime

#endif
