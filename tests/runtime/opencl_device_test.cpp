// Discovery, building and failures. A real driver does the work, with one answer changed where a test needs that.
#include "opencl_fixture.hpp"

#include <map>

namespace weft::runtime::opencl {
namespace {

std::map<cl_device_info, std::string> changed_answers;
int builds_from_source = 0;

class OpenClDevice : public OpenClTest {
 protected:
  void TearDown() override {
    OpenClTest::TearDown();
    changed_answers.clear();
  }

  void answer_text(cl_device_info which, std::string bytes) {
    changed_answers[which] = std::move(bytes);
    api.clGetDeviceInfo = [](cl_device_id id, cl_device_info asked, std::size_t room, void* to, std::size_t* size) {
      const auto changed = changed_answers.find(asked);
      if (changed == changed_answers.end()) return real.clGetDeviceInfo(id, asked, room, to, size);
      if (size != nullptr) *size = changed->second.size();
      if (to != nullptr) changed->second.copy(static_cast<char*>(to), room);
      return CL_SUCCESS;
    };
  }

  template <class T> void answer(cl_device_info which, T value) {
    answer_text(which, {reinterpret_cast<const char*>(&value), sizeof value});
  }

  void count_builds() {
    builds_from_source = 0;
    api.clCreateProgramWithSource = [](auto... arguments) {
      ++builds_from_source;
      return real.clCreateProgramWithSource(arguments...);
    };
  }

  /// Loads a kernel as a new process would.
  void expect_a_fresh_step_to_run() {
    reopen();
    const Address chunk = zeroed();
    launch(*stream, load_step(), Step{chunk, 4});
    EXPECT_EQ(read(chunk, 1), Words{4});
  }
};

TEST_F(OpenClDevice, DescribesItself) {
  answer_text(CL_DEVICE_OPENCL_C_VERSION, "OpenCL C 2.0 vendor 7.1");
  answer_text(CL_DEVICE_EXTENSIONS, "cl_khr_fp16 cl_khr_fp64_not cl_khr_int64_base_atomics");
  answer<cl_device_fp_config>(CL_DEVICE_SINGLE_FP_CONFIG, CL_FP_FMA | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT);
  answer<cl_device_fp_config>(CL_DEVICE_HALF_FP_CONFIG, CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST);
  answer<cl_device_type>(CL_DEVICE_TYPE, CL_DEVICE_TYPE_CPU);
  answer<cl_device_svm_capabilities>(CL_DEVICE_SVM_CAPABILITIES, CL_DEVICE_SVM_COARSE_GRAIN_BUFFER);
  reopen();
  const backend::Description description = device->describe();
  EXPECT_EQ(description.version, 200U);
  EXPECT_EQ(description.architecture, "opencl2.0");
  EXPECT_EQ(description.features, detail::feature_bit(feature::fp16) | detail::feature_bit(feature::narrow_storage) |
                                      detail::feature_bit(feature::exact_fma) |
                                      detail::feature_bit(feature::stored_pointers) |
                                      detail::feature_bit(feature::exact_division));
  EXPECT_EQ(description.limits.subgroup_size, 1U);
  EXPECT_TRUE(description.software);
}

TEST_F(OpenClDevice, IsLeftOutWithAReason) {
  const auto discovery = [&] { discover_through(api); };
  answer_text(CL_DEVICE_PROFILE, "EMBEDDED_PROFILE");
  EXPECT_THAT(discovery, throws(errc::unsupported, device->describe().model, "no 64-bit integers"));
  answer<cl_bool>(CL_DEVICE_ENDIAN_LITTLE, CL_FALSE);
  EXPECT_THAT(discovery, throws(errc::unsupported, "big-endian"));
  answer_text(CL_DEVICE_OPENCL_C_VERSION, "OpenCL C 1.1");
  EXPECT_THAT(discovery, throws(errc::unsupported, "older"));
  answer<cl_bool>(CL_DEVICE_COMPILER_AVAILABLE, CL_FALSE);
  EXPECT_THAT(discovery, throws(errc::unsupported, "no compiler"));
  api.clGetPlatformIDs = [](auto...) { return CL_PLATFORM_NOT_FOUND_KHR; };
  EXPECT_THAT(discovery, throws(errc::unsupported, "no driver"));
}

TEST_F(OpenClDevice, IsLeftOutWithAReasonWhenAnotherRemains) {
  // The device is listed twice, and the first time it is not available.
  static int asked;
  asked = 0;
  api.clGetDeviceIDs = [](cl_platform_id platform, cl_device_type type, cl_uint, cl_device_id* ids, cl_uint* count) {
    if (count != nullptr) *count = 2;
    if (ids == nullptr) return CL_SUCCESS;
    real.clGetDeviceIDs(platform, type, 1, &ids[0], nullptr);
    return real.clGetDeviceIDs(platform, type, 1, &ids[1], nullptr);
  };
  api.clGetDeviceInfo = [](cl_device_id id, cl_device_info which, auto... rest) {
    return which == CL_DEVICE_AVAILABLE && asked++ == 0 ? CL_INVALID_VALUE : real.clGetDeviceInfo(id, which, rest...);
  };
  const backend::Devices devices = discover_through(api);
  EXPECT_FALSE(devices.empty());
  EXPECT_THAT(devices.left_out, testing::ElementsAre(testing::EndsWith(" is left out: it is not available")));
}

TEST_F(OpenClDevice, IsFoundBehindABrokenPlatform) {
  api.clGetPlatformIDs = [](cl_uint, cl_platform_id* ids, cl_uint* count) {
    if (count != nullptr) *count = 2;
    if (ids == nullptr) return CL_SUCCESS;
    ids[0] = nullptr;
    return real.clGetPlatformIDs(1, &ids[1], nullptr);
  };
  api.clGetDeviceIDs = [](cl_platform_id platform, auto... rest) {
    return platform == nullptr ? CL_OUT_OF_HOST_MEMORY : real.clGetDeviceIDs(platform, rest...);
  };
  const backend::Devices devices = discover_through(api);
  EXPECT_FALSE(devices.empty());
  EXPECT_THAT(devices.left_out, testing::Contains(testing::EndsWith("CL_OUT_OF_HOST_MEMORY")));
}

TEST_F(OpenClDevice, ProbesSubgroupsOnceAndDoesWithoutFalseOnes) {
  answer_text(CL_DEVICE_EXTENSIONS, "cl_khr_subgroup_shuffle cl_amd_device_attribute_query");
  answer<cl_uint>(CL_DEVICE_WAVEFRONT_WIDTH_AMD, 2);
  answer<cl_device_type>(CL_DEVICE_TYPE, CL_DEVICE_TYPE_GPU);
  // No thread says that its lane is right.
  api.clEnqueueReadBuffer = [](cl_command_queue queue, auto...) { return real.clFinish(queue); };
  count_builds();
  for (int run = 0; run < 2; ++run) {
    reopen();
    EXPECT_EQ(device->describe().limits.subgroup_size, 1U);
    EXPECT_EQ(builds_from_source, 1);
  }
}

TEST_F(OpenClDevice, DefinesWhatSourcesExpect) {
  const backend::Description description = device->describe();
  const Address out = zeroed();
  launch(*stream,
         load("kernel void weft_kernel(global uint* out) { out[0] = WEFT_SUBGROUP_SIZE; out[1] = WEFT_FAST_FMA; }",
              {{Kind::slot, 0}}, 8),
         out);
  const bool exact_fma = (description.features & detail::feature_bit(feature::exact_fma)) != 0;
  EXPECT_EQ(read(out, 2), (Words{description.limits.subgroup_size, exact_fma}));
}

TEST_F(OpenClDevice, BuildsSpirvWhereTheDriverTakesAllOfIt) {
  // The driver need not take SPIR-V, so the "module" is source, which stores another number than the real source.
  static std::map<cl_uint, cl_uint> constants;
  api.clCreateProgramWithIL = [](cl_context context, const void* module, std::size_t bytes, cl_int* result) {
    const char* text = static_cast<const char*>(module);
    return real.clCreateProgramWithSource(context, 1, &text, &bytes, result);
  };
  api.clSetProgramSpecializationConstant = [](cl_program, cl_uint id, std::size_t, const void* value) {
    constants[id] = *static_cast<const cl_uint*>(value);
    return CL_SUCCESS;
  };
  const auto uses_spirv = [&](bool has_subgroup_operations) {
    reopen();
    const Address out = zeroed();
    launch(*stream,
           load({.source = "kernel void weft_kernel(global uint* out) { *out = 1; }",
                 .constants = "",
                 .parameters = {{Kind::slot, 0}},
                 .spirv = "kernel void weft_kernel(global uint* out) { *out = 2; }",
                 .has_subgroup_operations = has_subgroup_operations,
                 .settings = {image::OpenClSetting::subgroup_size}},
                8),
           out);
    return read(out, 1) == Words{2};
  };

  answer_text(CL_DEVICE_EXTENSIONS, "");
  answer_text(CL_DEVICE_IL_VERSION, "");
  EXPECT_FALSE(uses_spirv(false));
  answer_text(CL_DEVICE_IL_VERSION, "SPIR-V_1.2 SPIR-V_1.3");
  EXPECT_TRUE(uses_spirv(false));
  EXPECT_THAT(constants, testing::ElementsAre(testing::Pair(0, 1)));
  EXPECT_FALSE(uses_spirv(true));
  answer_text(CL_DEVICE_EXTENSIONS, "cl_khr_subgroup_shuffle cl_khr_subgroup_ballot");
  EXPECT_TRUE(uses_spirv(true));
  setenv("WEFT_OPENCL_SPIRV", "0", 1);
  EXPECT_FALSE(uses_spirv(false));
  unsetenv("WEFT_OPENCL_SPIRV");
  answer_text(CL_DEVICE_VERSION, "OpenCL 2.1");
  EXPECT_FALSE(uses_spirv(false));
}

TEST_F(OpenClDevice, ShowsTheBuildLog) {
  EXPECT_THAT([&] { load("kernel void weft_kernel() { no_such_name = 1; }", {}, 0); },
              throws(errc::unsupported, "sample", "opencl:0", "no_such_name"));
}

TEST_F(OpenClDevice, RefusesTooManyParameters) {
  answer<std::size_t>(CL_DEVICE_MAX_PARAMETER_SIZE, 1024);
  reopen();
  EXPECT_THAT([&] { load("", std::vector<Parameter>(300, {Kind::slot, 0}), 8); },
              throws(errc::invalid_argument, "sample", "300 pointers", "1024"));
}

TEST_F(OpenClDevice, BuildsFromSourceOnlyForANewDriverOrARejectedBinary) {
  answer_text(CL_DEVICE_EXTENSIONS, "");  // So that no probe is built.
  count_builds();
  expect_a_fresh_step_to_run();
  expect_a_fresh_step_to_run();
  EXPECT_EQ(builds_from_source, 1);

  answer_text(CL_DRIVER_VERSION, "the next");
  expect_a_fresh_step_to_run();
  EXPECT_EQ(builds_from_source, 2);

  api.clCreateProgramWithBinary = [](auto...) -> cl_program { return nullptr; };
  expect_a_fresh_step_to_run();
  EXPECT_EQ(builds_from_source, 3);
}

TEST_F(OpenClDevice, ReportsExhaustionAtAllocationAndRecovers) {
  constexpr std::size_t megabyte = 1 << 20;
  answer<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE, 3 * megabyte);
  reopen();
  const Address chunk = device->allocate(2 * megabyte);
  EXPECT_GE(chunk, image::first_virtual_address);
  EXPECT_EQ(device->allocate(2 * megabyte), 0U);
  device->free(chunk, 2 * megabyte);
  EXPECT_NE(device->allocate(2 * megabyte), 0U);

  api.clEnqueueFillBuffer = [](auto...) { return CL_MEM_OBJECT_ALLOCATION_FAILURE; };
  reopen();
  EXPECT_EQ(device->allocate(megabyte), 0U);
}

TEST_F(OpenClDevice, TriesABufferPastTheReportedLimitBeforeRefusingIt) {
  answer<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE, 4096);
  reopen();
  EXPECT_NE(device->allocate(8192), 0U);

  api.clCreateBuffer = [](cl_context, cl_mem_flags, std::size_t, void*, cl_int* result) -> cl_mem {
    *result = CL_INVALID_BUFFER_SIZE;
    return nullptr;
  };
  reopen();
  EXPECT_THAT([&] { device->allocate(8192); }, throws(errc::out_of_memory, "8192", "4096"));
}

TEST_F(OpenClDevice, OutlivesARefusedLaunch) {
  api.clEnqueueNDRangeKernel = [](auto...) { return CL_OUT_OF_RESOURCES; };
  reopen();
  EXPECT_THAT([&] { launch(*stream, load_step(), Step{}); }, throws(errc::unsupported, "sample", "OUT_OF_RESOURCES"));
  EXPECT_EQ(device->loss_reason(), nullptr);
}

TEST_F(OpenClDevice, IsLostWhenAcceptedWorkFails) {
  api.clFinish = [](auto...) { return CL_INVALID_COMMAND_QUEUE; };
  api.clEnqueueNDRangeKernel = [](auto...) { return CL_OUT_OF_RESOURCES; };
  reopen();
  EXPECT_THAT([&] { launch(*stream, load_step(), Step{}); }, throws(errc::device_lost, "opencl:0"));
  EXPECT_THAT([&] { stream->finish(); }, throws(errc::device_lost, "opencl:0"));
  EXPECT_NE(device->loss_reason(), nullptr);
}

}  // namespace
}  // namespace weft::runtime::opencl
