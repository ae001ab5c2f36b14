#include "tests/interop/inputs.hpp"

#include <weft/module.hpp>

namespace weft_test {
namespace {

SUITE_ON_EVERY_DEVICE(Modules);

loaded_kernel kernel_named(const std::string& name) { return weft::module(input("kernels.weft")).kernel(name); }

TEST_P(Modules, LaunchByName) {
  buffer y = filled(300, 1.F);
  const buffer x = filled(300, 2.F);
  const loaded_kernel saxpy = kernel_named("saxpy");
  q.launch(threads(300), saxpy, y, 3.F, x);
  graph(q, [&] {
    q.launch(threads(300), saxpy, y.span().first(100), 0.5, x.span());
    q.launch(threads(300), saxpy, y.span().first(100), -4, x);
  }).replay();
  q.launch(threads(300), saxpy, std::span<float>(), 1, nullptr);
  q.launch(threads(1), kernel_named("nothing"));
  EXPECT_TRUE(compare(q.read(y), tabulate(300, [](u32 i) { return i < 100 ? 0.F : 7.F; })));
  EXPECT_EQ(occupancy_of(q, threads(1, 32), saxpy).group_threads, 32U);
}

TEST_P(Modules, PassEveryKindOfValue) {
  buffer<i64> out(q, 1);
  const buffer rest(q, std::array{0, 600});
  q.launch(threads(1, 1), kernel_named("gather × 2"), out, -100, std::array<u16, 3>{1, 2, 3}, true, 1U << 31,
           view(rest, 2));
  EXPECT_EQ(q.read(out)[0], -200 + 3 + (i64{1} << 31) + 600);
}

TEST_P(Modules, ReportFailures) {
  q.launch(threads(1, 1), kernel_named("positive"), -1);
  EXPECT_TRUE(throws(errc::kernel_failed, {"kernel positive failed", "value > 0"}, [&] { q.wait(); }));
}

TEST_P(Modules, CheckArguments) {
  buffer y = filled(4, 1.F);
  buffer whole = filled<i64>(4, 1);
  std::vector<float> host(4);
  const auto refused = [&](const char* name, const char* why, auto&&... arguments) {
    return throws(errc::invalid_argument, {name, why}, [&] { q.launch(threads(4), kernel_named(name), arguments...); });
  };
  EXPECT_TRUE(
      refused("saxpy", "takes 3 arguments (span of float32, float32, span of const float32), and was given 2", y, 1));
  EXPECT_TRUE(
      refused("saxpy", "argument 1 has type span of int64, and the parameter has span of float32", whole, 1, y));
  EXPECT_TRUE(refused("saxpy", "argument 1 has type span of const float32", std::as_const(y), 1, y));
  EXPECT_TRUE(refused("saxpy", "argument 1 has type pointer to float32", y.data(), 1, y));
  EXPECT_TRUE(refused("saxpy", "argument 2 has type span", y, y, y));
  EXPECT_TRUE(refused("saxpy", "argument 2 has type bool", y, true, y));
  EXPECT_TRUE(refused("saxpy", "argument 3 points to host memory", y, 1, std::span(host)));
  EXPECT_TRUE(refused("saxpy", "argument 3 has 5 elements, which run past", y, 1, std::span(y.data(), 5)));
  EXPECT_TRUE(refused("positive", "argument 1 has type float64", 1.5));
  EXPECT_TRUE(refused("positive", "argument 1 is 2147483648, which does not fit int32", 1U << 31));
  EXPECT_TRUE(refused("positive", "is -9223372036854775808, which", INT64_MIN));
  EXPECT_EQ(q.read(y), std::vector(4, 1.F));
}

TEST(ModuleFiles, ListTheirKernels) {
  const std::string bytes = contents_of(input("kernels.weft"));
  const weft::module loaded(std::as_bytes(std::span(bytes)));
  std::string names;
  for (const loaded_kernel& kernel : loaded.kernels()) names += kernel.name() + ";";
  EXPECT_EQ(names, "gather × 2;nothing;positive;saxpy;");
  EXPECT_EQ(loaded.kernel("saxpy"), kernel_named("saxpy"));
  EXPECT_TRUE(throws(errc::invalid_argument, {"no kernel 'daxpy'", "nothing, positive, saxpy"},
                     [&] { loaded.kernel("daxpy"); }));
}

TEST(ModuleFiles, SayWhatIsWrong) {
  const std::string whole = contents_of(input("kernels.weft"));
  const auto refused = [](const std::string& bytes, const char* why) {
    return throws(errc::invalid_argument, {why}, [&] { weft::module{std::as_bytes(std::span(bytes))}; });
  };
  EXPECT_TRUE(refused("", "truncated"));
  EXPECT_TRUE(refused(whole.substr(0, whole.size() - 1), "truncated"));
  EXPECT_TRUE(refused(whole + "x", "damaged"));
  EXPECT_TRUE(refused(std::string(whole).replace(whole.size() / 2, 4, "oops"), "damaged"));
  EXPECT_TRUE(refused(std::string(whole).replace(8, 1, "\2"), "format version 2"));
  EXPECT_TRUE(refused("int main() {}", "not a Weft module"));
  EXPECT_TRUE(throws(errc::invalid_argument, {"absent.weft", "No such file"}, [] { weft::module("absent.weft"); }));
  EXPECT_TRUE(throws(errc::invalid_argument, {"directory"}, [] { weft::module(input("")); }));
}

}  // namespace
}  // namespace weft_test
