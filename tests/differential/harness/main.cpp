// Runs the kernels that are linked with it: all, or those of batches FIRST to LAST.
//
// A child process does the work, so that a crash, a hang or a lost device fails only one kernel.
#include "comparison.hpp"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <charconv>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <optional>

namespace differential {
namespace {

constexpr unsigned timeout_seconds = 120;

struct Registered {
  u32 batch;
  const Case* test;
};

std::map<u32, Registered>& registry() {
  static std::map<u32, Registered> by_number;
  return by_number;
}

/// In memory that the child shares with its parent.
struct Progress {
  std::size_t next;
  std::size_t failed, skipped;
  bool running;
  char place[32];
};

void report(const char* verdict, const Case& test, const char* place, const std::string& what) {
  std::printf("%s seed %llu kernel %u on %s: %s\n", verdict, static_cast<unsigned long long>(test.seed), test.number,
              place, what.c_str());
  std::fflush(stdout);
}

std::vector<weft::queue> open_queues() {
  if (targets == "host") return {};
  const char* const named = std::getenv("WEFT_DEVICE");
  if (named != nullptr && *named != '\0') return {weft::queue()};
  std::vector<weft::queue> queues;
  for (const weft::device& device : weft::devices())
    if (targets.empty() || targets.find(to_string(device.target())) != std::string_view::npos)
      queues.emplace_back(device);
  if (targets.find("check") != std::string_view::npos) queues.emplace_back(weft::device("check"));
  if (queues.empty()) throw std::runtime_error("there is no device for " + std::string(targets));
  return queues;
}

/// Lets two builds of a kernel for the host be compared.
std::string fingerprint(const Comparison::Outputs& outputs) {
  std::string all;
  for (const Comparison::Bytes& output : outputs) all.append(output.begin(), output.end());
  return std::to_string(std::hash<std::string>()(all));
}

struct Outcome {
  bool failed = false;
  bool skipped = false;
  bool device_lost = false;
};

Outcome check(const Case& test, const std::vector<weft::queue>& queues, Progress& progress) {
  const auto enter = [&](const std::string& place) {
    std::snprintf(progress.place, sizeof progress.place, "%s", place.c_str());
    alarm(timeout_seconds);
  };
  const Comparison comparison(test);
  // The first device runs before the host, and so meets local statics that nothing has initialised.
  std::optional<Comparison::Outputs> on_host;
  const auto expected = [&]() -> const Comparison::Outputs& {
    enter("host");
    if (!on_host) on_host = comparison.run_on_host();
    return *on_host;
  };
  if (queues.empty()) report("RESULT", test, "host", fingerprint(expected()));
  Outcome outcome;
  for (const weft::queue& q : queues) {
    const weft::device device = q.device();
    enter(device.name());
    if (test.needs_int64_atomics && !device.has(weft::feature::int64_atomics)) {
      report("SKIP", test, progress.place, "the device lacks a feature that the kernel needs");
      outcome.skipped = true;
      continue;
    }
    std::string problem;
    try {
      const Comparison::Outputs actual = comparison.run_on(q);
      problem = comparison.first_difference(actual, expected());
    } catch (const weft::error& error) {
      problem = error.what();
      if (error.code() == weft::errc::device_lost) outcome.device_lost = true;
    }
    if (problem.empty()) continue;
    report("FAIL", test, device.name().c_str(), problem);
    outcome.failed = true;
  }
  return outcome;
}

[[noreturn]] void work(const std::vector<const Case*>& cases, Progress& progress) {
  try {
    alarm(timeout_seconds);
    const std::vector<weft::queue> queues = open_queues();
    if (progress.next == 0) {
      for (const weft::queue& q : queues)
        std::printf("device %s: %s\n", q.device().name().c_str(), q.device().model().c_str());
      std::fflush(stdout);
    }
    for (Outcome outcome; progress.next < cases.size() && !outcome.device_lost; ++progress.next) {
      progress.running = true;
      outcome = check(*cases[progress.next], queues, progress);
      progress.running = false;
      if (outcome.failed) ++progress.failed;
      if (outcome.skipped && !outcome.failed) ++progress.skipped;
    }
  } catch (const std::exception& problem) {
    std::fprintf(stderr, "%s\n", problem.what());
    _exit(1);
  }
  _exit(0);
}

std::string describe_death(int status) {
  if (!WIFSIGNALED(status)) return "the process exited with status " + std::to_string(WEXITSTATUS(status));
  if (WTERMSIG(status) == SIGALRM) return "no result in " + std::to_string(timeout_seconds) + " seconds";
  return std::string("the process died: ") + strsignal(WTERMSIG(status));
}

int supervise(const std::vector<const Case*>& cases) {
  void* const page = mmap(nullptr, sizeof(Progress), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED) throw std::runtime_error("cannot map memory");
  Progress& progress = *new (page) Progress{};
  while (progress.next < cases.size()) {
    const pid_t child = fork();
    if (child == 0) work(cases, progress);
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) != child) throw std::runtime_error("cannot run a child process");
    if (status == 0 && !progress.running) continue;
    if (!progress.running) throw std::runtime_error("outside any kernel, " + describe_death(status));
    report("FAIL", *cases[progress.next++], progress.place, describe_death(status));
    ++progress.failed;
    progress.running = false;
  }
  std::printf("%zu passed, %zu failed, %zu skipped\n", cases.size() - progress.failed - progress.skipped,
              progress.failed, progress.skipped);
  return progress.failed == 0 ? 0 : 1;
}

u32 parse_batch(std::string_view word) {
  u32 batch = 0;
  const auto [stop, problem] = std::from_chars(word.begin(), word.end(), batch);
  if (problem != std::errc() || stop != word.end()) throw std::runtime_error("the arguments are [FIRST [LAST]] batch");
  return batch;
}

}  // namespace

Registration::Registration(u32 batch, std::span<const Case* const> cases) {
  for (const Case* const test : cases) registry()[test->number] = {batch, test};
}

}  // namespace differential

int main(int argc, char** argv) try {
  using namespace differential;
  const u32 first = argc > 1 ? parse_batch(argv[1]) : 0, last = argc > 1 ? parse_batch(argv[argc - 1]) : UINT32_MAX;
  std::vector<const Case*> cases;
  for (const auto& [number, each] : registry())
    if (each.batch >= first && each.batch <= last) cases.push_back(each.test);
  if (cases.empty()) throw std::runtime_error("this program has no such batch");
  return supervise(cases);
} catch (const std::exception& problem) {
  std::fprintf(stderr, "%s\n", problem.what());
  return 2;
}
