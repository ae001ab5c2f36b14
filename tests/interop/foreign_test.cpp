#include "tests/interop/inputs.hpp"

#include <weft/interop.hpp>

#include <regex>

#define SKIP_UNLESS_ON(kind) \
  if (GetParam().target() != target::kind) GTEST_SKIP() << "it is for " #kind

#define SKIP_WITHOUT_INPUT(name)                      \
  if (!std::filesystem::is_regular_file(input(name))) \
  GTEST_SKIP() << "the build has no foreign code for this: " << (name)

namespace weft_test {
namespace {

class Foreign : public DeviceTest {
 protected:
  static std::string usual_file() {
    const std::map<target, std::string> files = {{target::cuda, "saxpy.ptx"},
                                                 {target::metal, "saxpy.metal"},
                                                 {target::opencl, "saxpy.cl"},
                                                 {target::vulkan, "saxpy.spv"},
                                                 {target::webgpu, "saxpy.wgsl"}};
    return files.contains(GetParam().target()) ? files.at(GetParam().target()) : to_string(GetParam().target());
  }

  loaded_kernel load(std::string_view code, const char* name = "saxpy") const {
    return foreign_kernel<float*, float, const float*, u32>(q, code, name);
  }

  /// Between Weft's own kernels, on buffers that do not start their chunk.
  testing::AssertionResult works(const loaded_kernel& saxpy, const grid& shape = threads(1000, 64)) const {
    const buffer<char> first(q, 1);
    buffer<float> x(q, 1000), y = filled(1000, 1.F);
    q.for_each(1000, [x = x.data()](std::size_t i) { x[i] = static_cast<float>(i); });
    q.launch(shape, saxpy, y, 2, x, 900);
    graph(q, [&] {
      q.launch(shape, saxpy, y.data(), 1.0, std::as_const(x), 900);
      q.for_each(1000, [y = y.data()](std::size_t i) { y[i] = -y[i]; });
    }).replay();
    return compare(q.read(y), tabulate(1000, [](u32 i) { return i < 900 ? -1.F - 3.F * i : -1.F; }));
  }
};

WEFT_INSTANTIATE_TEST_SUITE(Foreign);

TEST_P(Foreign, KernelsRunOnWeftsBuffers) {
  SKIP_WITHOUT_INPUT(usual_file());
  EXPECT_TRUE(
      works(foreign_kernel_in_file<float*, float, std::span<const float>, u32>(q, input(usual_file()), "saxpy")));
  EXPECT_TRUE(works(load(contents_of(input(usual_file()))), threads(1000)));
}

TEST_P(Foreign, SourcesMayBeSavedOnWindows) {
  SKIP_WITHOUT_INPUT(usual_file());
  if (GetParam().target() == target::vulkan) GTEST_SKIP() << "SPIR-V is no text";
  EXPECT_TRUE(
      works(load("\xef\xbb\xbf" + std::regex_replace(contents_of(input(usual_file())), std::regex("\n"), "\r\n"))));
}

TEST_P(Foreign, MistakesAreNamed) {
  SKIP_WITHOUT_INPUT(usual_file());
  const std::string code = contents_of(input(usual_file()));
  EXPECT_TRUE(throws(errc::invalid_argument, {"daxpy"}, [&] { load(code, "daxpy"); }));
  EXPECT_TRUE(throws(errc::invalid_argument, {"empty"}, [&] { load(""); }));
  EXPECT_THROW(load(code.substr(0, code.size() / 8 * 7)), error);
  EXPECT_THROW(load("this is no code"), error);
  if (GetParam().target() != target::metal)
    EXPECT_TRUE(throws(errc::invalid_argument, {"saxpy", ", not "},
                       [&] { foreign_kernel<float*, float, const float*>(q, code, "saxpy"); }));
  std::vector<float> host(64);
  EXPECT_TRUE(throws(errc::invalid_argument, {"argument 1", "host memory"},
                     [&] { q.launch(threads(64, 64), load(code), host.data(), 1, nullptr, 0); }));
  EXPECT_TRUE(throws(errc::invalid_argument, {"was loaded for"},
                     [&] { queue(device("cpu")).launch(threads(1), load(code), nullptr, 1, nullptr, 0); }));
  EXPECT_TRUE(still_works(q));
}

TEST_P(Foreign, TheProcessorHasNone) {
  SKIP_UNLESS_ON(cpu);
  EXPECT_TRUE(throws(errc::unsupported, {"does not support foreign kernels"}, [&] { load("anything"); }));
}

TEST_P(Foreign, Cubin) {
  SKIP_UNLESS_ON(cuda);
  const std::string file = "saxpy." + GetParam().architecture() + ".cubin";
  SKIP_WITHOUT_INPUT(file);
  const std::string code = contents_of(input(file));
  EXPECT_TRUE(works(load(code)));
  EXPECT_TRUE(throws(errc::invalid_argument, {"truncated"}, [&] { load(code.substr(0, code.size() / 2)); }));
  EXPECT_TRUE(throws(errc::invalid_argument, {"parameter 2 has 4 bytes, not 8"},
                     [&] { foreign_kernel<float*, double, float*, u32>(q, code, "saxpy"); }));
}

TEST_P(Foreign, OpenClSpirv) {
  SKIP_UNLESS_ON(opencl);
  std::optional<loaded_kernel> saxpy;
  try {
    saxpy = load(contents_of(input("saxpy.cl.spv")));
  } catch (const error& refusal) {
    ASSERT_TRUE(std::string(refusal.what()).ends_with("takes no SPIR-V")) << refusal.what();
    GTEST_SKIP() << refusal.what();
  }
  EXPECT_TRUE(works(*saxpy));
}

TEST_P(Foreign, OpenClLocalMemory) {
  SKIP_UNLESS_ON(opencl);
  constexpr const char* source = R"(
    __kernel __attribute__((reqd_work_group_size(8, 1, 1))) void reverse(__global int* data, __local int* held) {
      held[get_local_id(0)] = data[get_local_id(0)];
      barrier(CLK_LOCAL_MEM_FENCE);
      data[get_local_id(0)] = held[7 - get_local_id(0)];
    })";
  const loaded_kernel reverse = foreign_kernel<int*>(q, source, "reverse");
  buffer data(q, std::array{0, 1, 2, 3, 4, 5, 6, 7});
  q.launch({1, 8, 32}, reverse, data);
  EXPECT_EQ(q.read(data), (std::vector{7, 6, 5, 4, 3, 2, 1, 0}));
  EXPECT_TRUE(throws(errc::invalid_argument, {"declares 8"}, [&] { q.launch({1, 4, 32}, reverse, data); }));
  EXPECT_TRUE(throws(errc::invalid_argument, {"multiple of"}, [&] { q.launch({1, 8, 32}, reverse, data.data() + 1); }));
  EXPECT_TRUE(throws(errc::invalid_argument, {"is a pointer"}, [&] { foreign_kernel<u64>(q, source, "reverse"); }));
}

TEST_P(Foreign, VulkanGroupSizes) {
  SKIP_UNLESS_ON(vulkan);
  SKIP_WITHOUT_INPUT("any_size.spv");
  const loaded_kernel any_size = load(contents_of(input("any_size.spv")), "main"),
                      fixed = load(contents_of(input("saxpy.spv")));
  EXPECT_TRUE(works(any_size, threads(1000, 10)));
  EXPECT_TRUE(works(any_size, threads(1000, 128)));
  buffer y = filled(64, 1.F);
  q.launch(threads(64), fixed, y.span().first(10), 1, y, 64);  // The shader asks for the binding's length.
  EXPECT_TRUE(compare(q.read(y), tabulate(64, [](u32 i) { return i < 10 ? 2.F : 1.F; })));
  EXPECT_TRUE(throws(errc::invalid_argument, {"declares 64"}, [&] { q.launch(threads(64, 32), fixed, y, 1, y, 64); }));
  EXPECT_TRUE(throws(errc::invalid_argument, {"fixes axis 1"}, [&] { q.launch({1, {8, 2}}, any_size, y, 1, y, 64); }));
  EXPECT_TRUE(
      throws(errc::invalid_argument, {"argument 3 is empty"}, [&] { q.launch(threads(64), fixed, y, 1, nullptr, 0); }));
  EXPECT_TRUE(throws(errc::invalid_argument, {"push constant"}, [&] {
    foreign_kernel<float*, double, float*, u32>(q, contents_of(input("saxpy.spv")), "saxpy");
  }));
}

TEST_P(Foreign, WgslBindings) {
  SKIP_UNLESS_ON(webgpu);
  const loaded_kernel saxpy = load(contents_of(input("saxpy.wgsl")));
  buffer y = filled(128, 1.F);
  q.launch(threads(64), saxpy, y.span().first(10), 1, y, 64);  // The shader asks for the binding's length.
  EXPECT_TRUE(compare(q.read(y), tabulate(128, [](u32 i) { return i < 10 ? 2.F : 1.F; })));
  const auto refused = [&](const char* reason, const grid& shape, auto&&... arguments) {
    return throws(errc::invalid_argument, {reason}, [&] { q.launch(shape, saxpy, arguments...); });
  };
  EXPECT_TRUE(refused("declares 64", threads(64, 32), y, 1, y, 64));
  EXPECT_TRUE(refused("argument 3 is empty", threads(64), y, 1, nullptr, 0));
  EXPECT_TRUE(refused("multiple of 256", threads(64), y.data() + 1, 1, y, 0));
  EXPECT_TRUE(refused("takes 65535", grid{65'536, 64}, y, 1, y, 0));
  EXPECT_TRUE(still_works(q));
}

TEST_P(Foreign, WgslLayouts) {
  SKIP_UNLESS_ON(webgpu);
  const std::string source = R"(
    alias Triple = vec3<f32>;
    struct Given { scale: f32, triple: Triple, @align(32) last: u32, }
    struct Results { sums: array<Triple, 0x2u>, rest: array<u32> };
    @group(0) @binding(9) var<storage, read_write> other: u32;
    @binding(4) @group(0) var<storage, read_write> results: Results;
    @group(0) @binding(0) var<uniform> given: Given;
    @compute @workgroup_size(1) fn main() {
      results.sums[1] = given.scale * given.triple;
      other = given.last;
    })";
  using Triple = std::array<float, 3>;
  const auto load_text = [&](const std::string& text) {
    return foreign_kernel<float*, float, Triple, u32, void*>(q, text, "main");
  };
  const loaded_kernel kernel = load_text(source);
  buffer results = filled(12, 0.F);
  buffer other = filled(1, 0U);
  q.launch({1, 1}, kernel, results, 2, Triple{1, 2, 3}, 7, other);
  EXPECT_EQ(q.read(results), (std::vector<float>{0, 0, 0, 0, 2, 4, 6, 0, 0, 0, 0, 0}));
  EXPECT_EQ(q.read(other), std::vector{7U});
  EXPECT_TRUE(throws(errc::invalid_argument, {"argument 1 has 32 bytes", "needs 48"},
                     [&] { q.launch({1, 1}, kernel, results.span().first(8), 2, Triple(), 7, other); }));
  EXPECT_TRUE(throws(errc::invalid_argument, {"overlaps argument 1"},
                     [&] { q.launch({1, 1}, kernel, results, 2, Triple(), 7, results); }));
  const auto refused = [&](const char* from, const char* to, const char* reason) {
    return throws(errc::invalid_argument, {reason},
                  [&] { load_text(std::regex_replace(source, std::regex(from), to)); });
  };
  EXPECT_TRUE(refused("vec3", "vec4", "parameter 3 has 16 bytes, not 12"));
  EXPECT_TRUE(refused("0x2u", "1 + 1", "'1+1'"));
  EXPECT_TRUE(refused("vec3<f32>", "Triple", "contains itself"));
  EXPECT_TRUE(refused("group.0", "group(1", "not in group 0"));
  for (std::size_t size = 1; size < source.size(); ++size)
    EXPECT_THROW(load_text(source.substr(0, size)), error) << size;
  EXPECT_TRUE(still_works(q));
}

TEST_P(Foreign, MetalLibrary) {
  SKIP_UNLESS_ON(metal);
  if (std::getenv("WEFT_METAL_FRAMEWORK") == nullptr) GTEST_SKIP() << "the file is in the stand-in's format";
  const std::filesystem::path file = std::filesystem::path(testing::TempDir()) / "saxpy é.metallib";
  std::ofstream(file, std::ios::binary) << "MTLB" << '\0' << contents_of(input("saxpy.metal"));
  EXPECT_TRUE(works(foreign_kernel_in_file<float*, float, const float*, u32>(q, file, "saxpy")));
  EXPECT_TRUE(throws(errc::invalid_argument, {"foreign_kernel_in_file"}, [&] { load(contents_of(file)); }));
  std::filesystem::remove(file);
}

}  // namespace
}  // namespace weft_test
