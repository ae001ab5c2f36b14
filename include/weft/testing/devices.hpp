// Runs a test on every device, and says which were skipped and why.
#pragma once

#include <weft/host/queue.hpp>
#include <weft/testing/result.hpp>

#include <iostream>
#include <string>
#include <vector>

namespace weft {
namespace detail {

/// Whether the kernels of the file that instantiates it have code for a target.
template <class InThisFile> bool is_built_for(target kind) {
  bool found = false;
  check(abi::has_target(builtin::kernel(&entry<InThisFile>, sizeof(InThisFile), alignof(InThisFile)), kind, &found));
  return found;
}

}  // namespace detail

namespace test {

/// Returns every device on this machine, and also the `check` device.
inline std::vector<device> devices() {
  std::vector<device> all = weft::devices();
  // A web page has no `check`, and may have no device at all.
  if (why_absent(target::check).empty() && all.back().target() != target::check)
    all.emplace_back(to_string(target::check));
  return all;
}

/// The exception that a test throws when it cannot run on its device.
struct skipped {
  std::string reason;  ///< Why the test cannot run.
};

/// Returns why a test that needs a feature cannot run on a device, or an empty string if it can.
inline std::string why_not(const device& on, feature needed) {
  return on.has(needed) ? "" : on.name() + " lacks " + to_string(needed);
}

/// Returns why the calling file's kernels cannot run on a device, or an empty string if the file was built for the
/// device's target. Leave the template argument out.
template <class InThisFile = decltype([] {})> std::string why_not(const device& on) {
  if (detail::is_built_for<InThisFile>(on.target())) return "";
  return std::string("this file has no code for ") + to_string(on.target()) + "; build it with " +
         (on.target() == target::check ? "-g" : "that in --weft-targets");
}

/// Throws `skipped` if the queue's device lacks a feature.
inline void require(const queue& q, feature needed) {
  if (!q.device().has(needed)) throw skipped{why_not(q.device(), needed)};
}

/// Calls `body(q)` with a new queue on each device, and writes a line for each device to `log`. The body fails by
/// throwing, by returning false or a failed `result`, or through a kernel's failure. The whole test also fails if it
/// was skipped on every device.
template <class Body>
result on_every_device(const std::string& name, Body&& body, const std::vector<device>& all = devices(),
                       std::ostream& log = std::cout) {
  struct in_this_file {
    void operator()() const {}
  };
  std::string failures;
  bool ran = false;
  for (const device& each : all) {
    const std::string title = name + " on " + each.name();
    result outcome;
    try {
      if (std::string reason = why_not<in_this_file>(each); !reason.empty()) throw skipped{reason};
      const queue q(each);
      if constexpr (std::is_void_v<decltype(body(q))>) {
        body(q);
      } else if constexpr (std::is_same_v<decltype(body(q)), bool>) {
        if (!body(q)) outcome = result::failure("it returned false");
      } else {
        outcome = body(q);
      }
      q.wait();
    } catch (const skipped& skip) {
      log << "SKIPPED " << title << ": " << skip.reason << '\n' << std::flush;
      continue;
    } catch (const std::exception& problem) {
      outcome = result::failure(problem.what());
    }
    ran = true;
    const std::string line = outcome ? title : title + ": " + outcome.message();
    log << (outcome ? "PASSED  " : "FAILED  ") << line << '\n' << std::flush;
    if (!outcome) failures += (failures.empty() ? "" : "\n") + line;
  }
  if (!ran) return result::failure(name + " was skipped on every device");
  return failures.empty() ? result() : result::failure(failures);
}

}  // namespace test
}  // namespace weft
