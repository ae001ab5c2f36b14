#include "tools/weft++/link_step.hpp"

#include "compiler/link/program/protocol.hpp"
#include "tools/weft++/clang.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>

#include <cstdio>
#include <cstring>
#include <optional>

namespace weft::driver {
namespace {

namespace fs = llvm::sys::fs;
using llvm::StringRef;

/// One run of the plugin. Its objects last as long as this does.
class FinishedKernels {
 public:
  FinishedKernels(const Words& inputs, const Words& options, const std::string& library_folder) {
    llvm::Expected<std::string> clang = find_clang();
    if (!clang) {
      outcome_ = {1, "", "weft++: error: " + toString(clang.takeError()) + "\n"};
      return;
    }
    folder_.write_lines(link_protocol::inputs_file, inputs);
    folder_.write_lines(link_protocol::options_file, options);
    outcome_ = run({*clang, "-cc1", "-w", "-fpass-plugin=" + library_folder + "/weft-plugin.so", "-mllvm",
                    "-weft-link=" + folder_.path(), "-emit-llvm-only", "-x", "ir", "/dev/null"});
    outcome_.errors += read(link_protocol::messages_file);
    if (fs::exists(folder_.path_of(link_protocol::failure_file))) outcome_.status = 1;
  }

  const Outcome& outcome() const { return outcome_; }
  Words objects() const { return lines_of(read(link_protocol::objects_file)); }
  Words undefined_symbols() const { return lines_of(read(link_protocol::undefined_file)); }

 private:
  std::string read(StringRef name) const { return read_file(folder_.path_of(name)); }

  Scratch folder_;
  Outcome outcome_ = {};
};

bool mentions_unfinished_kernel(StringRef bytes) {
  const StringRef marker = link_protocol::kernel_symbol_prefix;
  return memmem(bytes.data(), bytes.size(), marker.data(), marker.size()) != nullptr;
}

/// An open kernel is an undefined symbol, and a provisional one leaves a mark in the output.
bool has_met_unfinished_kernel(const LinkCommand& command, const Outcome& outcome) {
  if (outcome.status != 0) return mentions_unfinished_kernel(outcome.errors);
  if (!fs::is_regular_file(command.output())) return false;
  const auto output = llvm::MemoryBuffer::getFile(command.output(), false, false);
  return output && mentions_unfinished_kernel((*output)->getBuffer());
}

/// Asks the linker for the symbols too, and returns whether any is new.
bool ask_for(const Words& symbols, Words& additions) {
  const std::size_t before = additions.size();
  for (const std::string& symbol : symbols)
    if (!llvm::is_contained(additions, symbol)) additions.insert(additions.end(), {"-u", symbol});
  return additions.size() != before;
}

}  // namespace

int link_with_kernels(const LinkCommand& command, const std::string& library_folder) {
  if (command.is_partial()) command.hand_over();
  const Outcome first = command.run_with({});
  if (!has_met_unfinished_kernel(command, first)) return first.replay();

  // A function that the host's optimiser has stopped calling may still be in an archive, for a kernel to call.
  Words additions, inputs;
  std::optional<FinishedKernels> kernels;
  do {
    Words traced = command.trace_inputs(additions);
    if (kernels && traced == inputs) break;
    inputs = std::move(traced);
    kernels.emplace(inputs, command.symbol_options(), library_folder);
  } while (ask_for(kernels->undefined_symbols(), additions));

  if (kernels->outcome().replay() != 0) {
    if (fs::is_regular_file(command.output())) std::remove(command.output().c_str());
    return 1;
  }
  if (kernels->objects().empty()) return first.replay();
  llvm::append_range(additions, kernels->objects());
  return command.run_with(additions).replay();
}

int finish_exported_kernels(const Words& inputs, const std::string& destination, const std::string& library_folder) {
  const FinishedKernels kernels(inputs, {link_protocol::exports_option.str()}, library_folder);
  if (kernels.outcome().replay() != 0) return 1;
  if (llvm::Error error = llvm::writeToOutput(destination, [&](llvm::raw_ostream& out) {
        for (const std::string& object : kernels.objects()) out << read_file(object);
        return llvm::Error::success();
      })) {
    llvm::errs() << "weft++: error: cannot write " << toString(std::move(error)) << "\n";
    return 1;
  }
  return 0;
}

}  // namespace weft::driver
