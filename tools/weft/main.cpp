// The `weft` command.
#include "tools/weft/commands.hpp"

#include <algorithm>
#include <iostream>
#include <string>
#include <vector>

namespace weft::tool {
namespace {

constexpr const char* usage = R"(usage: weft devices
       weft dump FILE [--target=T] [--chip=CHIP] [--output-dir=DIR]
       weft module FILE... -o MODULE
       weft --help | --version

devices  Lists the devices here with their limits and features, and says why
         each absent target is absent, and why any device is left out.
dump     Prints the kernels in a program, library, object or module file,
         with their shared memory, and their registers and spills if known.
           --target=T        only the code for one target, such as cuda or cpu
           --chip=CHIP       counts cuda's registers for this chip, such as sm_90
           --output-dir=DIR  writes each variant's code to its own file in DIR,
                             and prints the files' names
module   Collects the exported kernels of such files into a module file.
)";

void run(Arguments arguments) {
  if (arguments.empty()) throw UsageError("no command given");
  const std::string_view command = arguments.front();
  if (std::ranges::any_of(arguments, [](std::string_view each) { return each == "--help" || each == "-h"; })) {
    std::cout << usage;
  } else if (command == "--version") {
    std::cout << "weft " WEFT_VERSION "\n";
  } else if (command == "devices") {
    list_devices(arguments.subspan(1));
  } else if (command == "dump") {
    dump_kernels(arguments.subspan(1));
  } else if (command == "module") {
    write_module(arguments.subspan(1));
  } else {
    throw UsageError("unknown command '" + std::string(command) + "'");
  }
  if (!std::cout.flush()) throw std::runtime_error("cannot write to standard output");
}

}  // namespace
}  // namespace weft::tool

int main(int argc, char** argv) {
  try {
    weft::tool::run(std::vector<std::string_view>(argv + 1, argv + argc));
    return 0;
  } catch (const weft::tool::UsageError& problem) {
    std::cerr << "weft: " << problem.what() << "\n\n" << weft::tool::usage;
    return 2;
  } catch (const std::exception& problem) {
    std::cerr << "weft: " << problem.what() << '\n';
    return 1;
  }
}
