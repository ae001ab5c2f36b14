// Drives the OpenCL back end with kernels that are written in OpenCL C.
#pragma once

#include "contract/programs/opencl.hpp"
#include "runtime/backends/common/grid.hpp"
#include "runtime/backends/opencl/api.hpp"
#include "runtime/backends/opencl/device.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <list>

namespace weft::runtime::opencl {

using Parameter = image::OpenClProgram::Parameter;
using Kind = Parameter::Kind;
using Words = std::vector<std::uint32_t>;

/// The driver, for a replaced function to pass calls on to.
inline Api real;

template <class... Matchers> auto throws(errc code, const Matchers&... message) {
  return testing::Throws<error>(testing::AllOf(testing::Property(&error::code, code),
                                               testing::Property(&error::what, testing::HasSubstr(message))...));
}

class OpenClTest : public testing::Test {
 protected:
  void SetUp() override {
    std::string name = testing::TempDir() + "weft-opencl-XXXXXX";
    ASSERT_NE(mkdtemp(name.data()), nullptr);
    cache_folder = name;
    setenv("WEFT_CACHE_DIR", name.c_str(), 1);
    try {
      api = real = Api::open();
      reopen();
    } catch (const error& absence) {
      const char* const ci = std::getenv("CI");
      if (ci != nullptr && std::string_view(ci) == "true") FAIL() << absence.what();
      GTEST_SKIP() << absence.what();
    }
  }

  void TearDown() override {
    close();
    std::filesystem::remove_all(cache_folder);
  }

  /// Starts again on the first device, as `api` now shows it.
  void reopen() {
    close();
    device = std::move(discover_through(api).front());
    stream = device->create_stream(priority::normal);
  }

  /// The source may use `AT(buffer, address)`, a pointer to words, and `Dispatch`.
  backend::Program& load(const std::string& source, std::vector<Parameter> parameters, std::uint32_t argument_bytes,
                         std::string constants = {}) {
    return load({source, std::move(constants), std::move(parameters)}, argument_bytes);
  }

  backend::Program& load(image::OpenClProgram program, std::uint32_t argument_bytes) {
    constexpr const char* prelude = R"(
      #define AT(buffer, address) ((global uint*)((buffer) + ((address) & 0xffffffffffUL)))
      typedef struct { ulong failure, output; uint launch[4], first_group[3], group_count[3]; } Dispatch;
    )";
    image::Kernel& kernel = kernels_.emplace_back("sample", argument_bytes);
    image::Variant& variant = kernel.variants.emplace_back();
    variant.shared_bytes_per_subgroup = 4;
    program.source.insert(0, prelude);
    variant.code = image::encode_program(program);
    return *programs_.emplace_back(device->load(kernel, variant));
  }

  /// Takes `Step`, and sets each word to three times itself, plus `add`.
  backend::Program& load_step() {
    return load(R"(
      typedef struct { ulong words; uint add, turns; } Step;
      kernel void weft_kernel(Step step, global uchar* buffer) {
        volatile global uint* word = AT(buffer, step.words) + get_global_id(0);
        for (uint i = 0; i < step.turns; ++i) *word = *word;
        *word = *word * 3 + step.add;
      })",
                {{Kind::arguments}, {Kind::slot, 0}}, sizeof(Step));
  }

  struct Step {
    Address words;
    std::uint32_t add = 0;
    std::uint32_t turns = 0;  ///< of a loop that only takes time
  };

  template <class Arguments>
  static void launch(backend::Stream& on, backend::Program& program, const Arguments& arguments,
                     Extent groups = {1, 1, 1}, Extent size = {1, 1, 1}, image::LaunchContext context = {}) {
    on.launch({&program, groups, size, &arguments, context});
  }

  Address zeroed(std::size_t bytes = 4096) {
    const Address chunk = device->allocate(bytes);
    stream->fill(chunk, bytes, std::array<std::byte, 1>{});
    stream->finish();
    return chunk;
  }

  Words read(Address from, std::size_t count) {
    Words words(count);
    stream->download(words.data(), from, count * sizeof words[0]);
    stream->finish();
    return words;
  }

  std::filesystem::path cache_folder;
  Api api;
  std::unique_ptr<backend::Device> device;
  std::unique_ptr<backend::Stream> stream;

 private:
  void close() {
    if (stream && device->loss_reason() == nullptr) stream->finish();
    stream.reset();
    programs_.clear();
    device.reset();
  }

  std::list<image::Kernel> kernels_;
  std::vector<std::unique_ptr<backend::Program>> programs_;
};

}  // namespace weft::runtime::opencl
