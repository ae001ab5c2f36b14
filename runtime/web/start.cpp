// Starts and ends a program in a web page.
//
// Code can wait for the GPU only below one call from JavaScript that was made for that, and with no JavaScript between.
// Static constructors, `main` and the exit handlers may all wait, so they run below one such call, and not as
// Emscripten would run them.
#include <cstdio>
#include <cstdlib>
#include <exception>

// NOLINTBEGIN(bugprone-reserved-identifier): these are the linker's and the C library's names
extern "C" {
void __wasm_call_ctors();
void __funcs_on_exit();
[[gnu::weak]] int __main_argc_argv(int count, char** arguments);
[[gnu::weak]] int __main_void();

/// Tells the page the exit status, and never resumes. Emscripten's own way would unwind the stack.
[[noreturn]] void weft_web_end(int status);

void _Exit(int status) { weft_web_end(status); }

void exit(int status) {
  __funcs_on_exit();
  std::fflush(nullptr);
  weft_web_end(status);
}

void weft_web_main(int count, char** arguments) {
  constexpr int aborted = 134;
  try {
    __wasm_call_ctors();
    if (__main_argc_argv != nullptr) exit(__main_argc_argv(count, arguments));
    if (__main_void != nullptr) exit(__main_void());
    std::fputs("The program has no main function.\n", stderr);
  } catch (const std::exception& uncaught) {
    std::fprintf(stderr, "The program ended with an exception: %s\n", uncaught.what());
  } catch (...) {
    std::fputs("The program ended with an exception that is no std::exception.\n", stderr);
  }
  std::fflush(nullptr);
  weft_web_end(aborted);
}
}
// NOLINTEND(bugprone-reserved-identifier)

#ifdef __wasm__
// Clang 22 leaves the tags of exceptions and of `longjmp` to the libraries, and Emscripten 4.0.9 leaves them to Clang.
asm(".weak __cpp_exception\n.tagtype __cpp_exception i64\n__cpp_exception:\n"
    ".weak __c_longjmp\n.tagtype __c_longjmp i64\n__c_longjmp:\n");
#endif
