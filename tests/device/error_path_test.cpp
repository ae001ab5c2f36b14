// Code that can only end in a failure may use anything on the way, and its message is kept.
#include "fixture.hpp"

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <typeinfo>

namespace weft_test {
namespace {

SUITE_ON_EVERY_DEVICE(ErrorPaths);

int error_count = 0;

[[noreturn]] void fatal(const char* format, ...) {  // NOLINT(cert-dcl50-cpp): what C programs do
  va_list arguments;
  va_start(arguments, format);
  std::vfprintf(stderr, format, arguments);
  va_end(arguments);
  std::exit(2);
}

// It never returns, but does not say so.
void reject(const std::string& why) { throw std::invalid_argument("rejected: " + why); }

struct Point {
  float x, y;
};
std::ostream& operator<<(std::ostream& stream, const Point& point) {
  return stream << '(' << point.x << ", " << point.y << ')';
}

void flag_and_warn(int* flag, int value) {
  *flag = 1;
  std::cerr << "flagged " << value << '\n';
}

void warn_unless(bool holds, int value) {
  if (!holds) std::fprintf(stderr, "late %d\n", value);
}

void complain(std::FILE* stream, int value) { std::fprintf(stream, "passed %d\n", value); }

constexpr int first_line = __LINE__ + 3;
void fail_in_some_way(std::span<int> data, const char* host_text) {
  const int x = data[0];
  if (x == -1) std::fprintf(stderr, "bad value %d\n", x), std::exit(1);
  if (x == -2) {
    std::cerr << "bad value " << data[0] << std::endl;  // NOLINT(performance-avoid-endl): it is what is tested
    std::abort();
  }
  if (x == -3) {
    std::ostringstream message;
    message << "bad value " << x << " of " << data.size() << ", 100% 0x" << std::hex << 255 - x;
    throw std::domain_error(message.str());
  }
  if (x == -4) throw std::range_error("bad value " + std::to_string(x) + "!");
  if (x == -5) fatal("%s is %5.2f, not %lu\n", "ratio", 0.25F * static_cast<float>(x), data.size());
  if (x == -6) reject("number " + std::to_string(x));
  if (x == -7) {
    char text[64];
    std::snprintf(text, sizeof text, "slot %03d", -x);
    throw std::runtime_error(text);
  }
  if (x == -8) {
    std::cerr << "all of";
    for (const int each : data) std::cerr << ' ' << each;
    std::cerr << " are wrong at " << Point{1.5F, static_cast<float>(x)};
    ++error_count;
    std::terminate();
  }
  if (x == -9) {
    data[1] = 7;
    flag_and_warn(&data[2], x);
    std::abort();
  }
  if (x == -10) {
    std::perror("opening");
    std::cerr << " " << typeid(x).name() << " " << host_text << " " << *new int(x);
    std::abort();
  }
  if (x == -11) {
    try {
      throw std::logic_error("inner");
    } catch (const std::exception& error) {
      std::cerr << error.what();
      std::abort();
    }
  }
  if (x == -12) complain(stderr, x), std::abort();
  if (x < -12) std::cerr << (x == -13 ? "chosen one" : "chosen two") << ' ' << x, std::abort();
  data[0] = 2 * x;
}

TEST_P(ErrorPaths, KeepTheirMessagesAndTheStoresBeforeThem) {
  buffer<int> data(q, 3);
  const char* const host_text = "not on the device";
  const auto run = [&](int value) {
    q.fill(data, value);
    q.launch<fail_in_some_way>(threads(1, 1), data.span(), host_text);
  };
  const auto says = [&](int value, std::initializer_list<std::string> parts) {
    run(value);
    return throws(errc::kernel_failed, parts, [&] { q.wait(); });
  };
  EXPECT_TRUE(
      says(-1, {"exit() was called", "error_path_test.cpp:" + std::to_string(first_line), ": bad value -1, in"}));
  EXPECT_TRUE(says(-2, {"abort() was called", ": bad value -2, in"}));
  EXPECT_TRUE(says(-3, {"std::domain_error was thrown", ": bad value -3 of 3, 100% 0x102, in"}));
  EXPECT_TRUE(says(-4, {"std::range_error was thrown", ": bad value -4!, in"}));
  EXPECT_TRUE(says(-5, {"exit() was called", ": ratio is -1.25, not 3, in"}));
  EXPECT_TRUE(says(-6, {"std::invalid_argument was thrown", ": rejected: number -6, in"}));
  EXPECT_TRUE(says(-7, {"std::runtime_error was thrown", ": slot 007, in"}));
  EXPECT_TRUE(says(-8, {"terminate() was called", ": all of are wrong at (1.5, -8), in"}));
  EXPECT_TRUE(says(-9, {": flagged -9, in"}));
  EXPECT_EQ(q.read(data), (std::vector{-9, 7, 1}));
  EXPECT_TRUE(says(-11, {"std::logic_error was thrown", "inner"}));
  EXPECT_TRUE(says(-12, {": passed -12, in"}));
  EXPECT_TRUE(says(-14, {": chosen two -14, in"}));
  run(21);
  EXPECT_EQ(q.read(data)[0], 42);
  EXPECT_TRUE(says(-10, {"opening"}));
}

TEST_P(ErrorPaths, MayShowOnlyAfterInlining) {
  SKIP_ON_CHECK("it does not inline, so it prints the message");
  const auto kernel = [](int value) {
    const auto abort_unless = [](bool holds) {
      if (!holds) std::abort();
    };
    if (value < 0) warn_unless(false, value), abort_unless(false);
  };
  q.launch(threads(1, 1), kernel, -5);
  EXPECT_TRUE(throws(errc::kernel_failed, {"abort() was called", ": late -5, in"}, [&] { q.wait(); }));
}

TEST_P(ErrorPaths, MayShowANarrowNumberBesideWideArithmetic) {
  const buffer<std::uint16_t> codes(q, std::vector<std::uint16_t>{7, 300});
  const auto run = [&](u32 count) {
    return tabulate_on_device(count, [codes = codes.data()](u32 i) {
      const std::uint16_t code = codes[i];
      if (code > 255) throw std::out_of_range("bad code " + std::to_string(code));
      return static_cast<u64>((static_cast<unsigned __int128>(code) << 100) / (i + 3) >> 64);
    });
  };
  EXPECT_EQ(run(1), std::vector{(u64{7} << 36) / 3});
  EXPECT_TRUE(throws(errc::kernel_failed, {"bad code 300"}, [&] { run(2); }));
}

TEST_P(ErrorPaths, OutputThatIsNoErrorIsPrinted) {
  testing::internal::CaptureStdout();
  q.for_each(1, [three = 3](std::size_t) {
    std::fprintf(stderr, "a%d", three);
    std::fputs("b", stdout);
    std::fputc('c', stderr);
    std::fwrite("def", 1, 2, stdout);
    std::fflush(stdout);
    complain(stdout, three);
    if (three == 4) std::abort();
  });
  q.wait();
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "a3bcdepassed 3\n");
}

}  // namespace
}  // namespace weft_test
