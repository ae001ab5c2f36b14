#include "compiler/analysis/host_services.hpp"

#include <cstdlib>

namespace weft::compiler {
namespace {

struct Service {
  StringLiteral c_names;      ///< separated by spaces; a final `*` matches any ending
  StringLiteral cxx_names;    ///< each matches the start of a name in namespace std
  StringLiteral explanation;  ///< `{0}` stands for the name
};

constexpr Service services[] = {
    {"",
     "cout cerr clog cin wcout wcerr ostream istream iostream basic_ostream basic_istream basic_iostream basic_ios "
     "ios_base basic_ostringstream basic_istringstream basic_stringstream basic_stringbuf basic_streambuf "
     "basic_ofstream basic_ifstream basic_fstream basic_filebuf __basic_file __ostream_insert endl flush getline "
     "operator<< operator>> locale ctype< use_facet",
     "a kernel cannot use streams or locales, except on a path that ends in throw, abort or exit; print with printf"},
    {"srand srandom srand48 seed48 lcong48 arc4random* getrandom getentropy", "",
     "a kernel cannot call {0}, whose state is the host's; use weft::philox"},
    {"", "random_device", "a kernel cannot use 'std::random_device', whose state is the host's; use weft::philox"},
    {"time clock clock_gettime gettimeofday timespec_get localtime* gmtime* mktime strftime mach_absolute_time",
     "chrono::", "a kernel cannot call {0}, which needs the host's clock or calendar; pass the time as an argument"},
    {"getenv secure_getenv setenv putenv unsetenv sysconf getpid", "",
     "a kernel cannot call {0}, which needs the host's process; call it on the host, and pass the result as an "
     "argument"},
    {"fopen fopen64 freopen fclose fread fwrite fgets fgetc getc getchar ungetc fseek* ftell* rewind feof ferror "
     "fflush "
     "fprintf __fprintf_chk fputs fputc putc scanf fscanf __isoc99_scanf __isoc99_fscanf __isoc23_scanf "
     "__isoc23_fscanf "
     "open open64 close read write lseek* mmap* munmap remove rename tmpfile popen system",
     "filesystem:: __fs::",
     "a kernel cannot call {0}: it has no files, and can only print to stdout and stderr; pass data in a buffer"},
    {"pthread_* thrd_* mtx_* sched_yield sleep usleep nanosleep syscall",
     "thread this_thread mutex recursive_mutex condition_variable __future_base _Sp_locker __call_once __libcpp_atomic",
     "a kernel cannot call {0}, which needs the host's threads; use atomics or weft::group::barrier"},
    {"sprintf snprintf asprintf vsprintf vsnprintf vasprintf vprintf vfprintf __sprintf_chk __snprintf_chk "
     "__vsnprintf_chk "
     "__vfprintf_chk perror strerror*",
     "", "a kernel cannot format text with {0}, except on a path that ends in throw, abort or exit; print with printf"},
    {"sscanf __isoc99_sscanf __isoc23_sscanf strtold", "",
     "{0} is not available in a kernel; parse the text on the host"},
    {"rand_r", "", "{0} is not available in a kernel; use nrand48, or weft::philox"},
    {"strtok", "", "a kernel cannot call {0}, whose state is the host's; use strtok_r"},
    {"setlocale localeconv", "", "a kernel cannot call {0}; it always runs in the C locale"},
    {"fegetround fesetround feclearexcept fetestexcept feraiseexcept fegetenv fesetenv feholdexcept feupdateenv", "",
     "a kernel cannot call {0}, since it has no floating-point environment"},
    {"setjmp _setjmp __sigsetjmp signal raise atexit", "", "{0} is not available in a kernel"},
};

/// Returns a demangled name without its parameters and its result.
std::string plain_name(StringRef symbol) {
  const std::string mangled = symbol.str();
  ItaniumPartialDemangler demangler;
  if (demangler.partialDemangle(mangled.c_str()) || !demangler.isFunction()) return demangle(symbol);
  const std::unique_ptr<char, decltype(&std::free)> name(demangler.getFunctionName(nullptr, nullptr), std::free);
  return name.get();
}

}  // namespace

std::optional<std::string> host_service_problem(StringRef symbol) {
  const std::string name = plain_name(symbol);
  StringRef in_std = name;
  for (const StringRef table : {"vtable for ", "VTT for ", "typeinfo for "}) in_std.consume_front(table);
  const bool is_std = in_std.consume_front("std::");
  for (const StringRef inline_namespace : {"__1::", "__2::", "__cxx11::"}) in_std.consume_front(inline_namespace);
  const auto matches_c = [&](StringRef pattern) {
    return pattern.consume_back("*") ? symbol.starts_with(pattern) : symbol == pattern;
  };
  const auto matches_cxx = [&](StringRef start) { return !start.empty() && in_std.starts_with(start); };
  for (const Service& service : services)
    if (is_std ? any_of(split(service.cxx_names, ' '), matches_cxx)
               : !symbol.empty() && any_of(split(service.c_names, ' '), matches_c))
      return join(split(service.explanation, "{0}"), "'" + name + "'");
  return std::nullopt;
}

}  // namespace weft::compiler
