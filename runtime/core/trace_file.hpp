// Writes a trace in Chrome's JSON format, which Perfetto opens, and at exit a summary.
#pragma once

#include <chrono>
#include <cstdio>
#include <map>
#include <mutex>
#include <string>

namespace weft::runtime {

class TraceFile {
 public:
  /// One queue's row in the trace viewer, grouped under its device.
  struct Track {
    std::string device;
    std::size_t process, thread;
  };

  struct Slice {
    std::string name;
    bool is_kernel;
    std::string details;  ///< the members of a JSON object
    double start = 0, seconds = 0;
  };

  /// Returns the process's trace file, or null if WEFT_TRACE is not set. Throws if the file cannot be written.
  static TraceFile* get();

  double seconds_now() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - opened_).count();
  }
  Track add_track(const std::string& device);
  void add(const Track& track, const Slice& slice);
  /// Writes the pending events and leaves valid JSON, in case the process dies.
  void flush();
  void print_summary();

 private:
  struct Total {
    std::uint64_t calls = 0;
    double seconds = 0, longest = 0;
  };

  explicit TraceFile(std::string path);
  void write(const std::string& event);

  const std::string path_;
  std::FILE* const file_;
  const std::chrono::steady_clock::time_point opened_ = std::chrono::steady_clock::now();
  std::mutex mutex_;
  std::string unwritten_ = "[";
  std::size_t tracks_ = 0;
  bool has_events_ = false, has_failed_ = false;
  std::map<std::string, Track> latest_tracks_;
  std::map<std::pair<std::string, std::string>, Total> totals_;  ///< by device and name
};

}  // namespace weft::runtime
