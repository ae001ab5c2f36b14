// Plants mistakes that Metal rejects, to prove that the stand-in does too.
#include "runtime/backends/metal/api.hpp"
#include "stand_in_controls.hpp"

#include <gmock/gmock.h>

#include <optional>
#include <thread>

namespace weft::runtime::metal {
namespace {

constexpr const char* copy_parameters = "device uint* to [[buffer(0)]], const device uint* from [[buffer(1)]]";
constexpr const char* lane_parameters = "device uint* to [[buffer(0)]], uint i [[thread_position_in_threadgroup]]";

/// Objects are left to leak, since most tests end with the process.
class Planted : public testing::Test {
 protected:
  void SetUp() override {
    SKIP_WITHOUT_STAND_IN();
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    pool.emplace();
    device = mtl().object_at(Owned(mtl().MTLCopyAllDevices()).get(), 0);
    queue = mtl().new_queue(device, 4);
    commands = mtl().command_buffer(queue);
  }

  static const Api& mtl() { return api(); }

  Id buffer(UInt storage = MTLResourceStorageModeShared) const { return mtl().new_buffer(device, 8192, storage); }
  static std::uint32_t* words_of(Id buffer) { return static_cast<std::uint32_t*>(mtl().contents(buffer)); }

  Id library(const std::string& parameters, const std::string& body, UInt version, Id* error) const {
    const std::string source =
        "#include <metal_stdlib>\nusing namespace metal;\nstruct Link { device uint* to; };\n"
        "kernel void k(" +
        parameters + ") {\n" + body + "\n}\n";
    const Owned options = Owned::instance_of("MTLCompileOptions");
    mtl().set_language_version(options.get(), version);
    return mtl().new_library_from_source(device, to_ns_string(source), options.get(), error);
  }

  /// Starts an encoder with a kernel, and with `out` at index 0.
  void begin(const std::string& parameters, const std::string& body) {
    Id error = nullptr, code = library(parameters, body, MTLLanguageVersion3_0, &error);
    ASSERT_NE(code, nullptr) << explain(error);
    const Owned descriptor = Owned::instance_of("MTLComputePipelineDescriptor");
    mtl().set_function(descriptor.get(), mtl().new_function(code, to_ns_string("k")));
    encoder = mtl().compute_encoder(commands);
    mtl().set_pipeline(encoder, mtl().new_pipeline(device, descriptor.get(), 0, nullptr, nullptr));
    mtl().set_buffer(encoder, out = buffer(), 0, 0);
  }

  void begin_copy() { begin(copy_parameters, "*to = *from;"); }

  /// Gives a buffer that the kernel writes 7 to, through a stored address.
  Id begin_indirect() {
    begin("constant Link& link [[buffer(1)]]", "*link.to = 7u;");
    Id target = buffer();
    const std::uint64_t address = mtl().gpu_address(target);
    mtl().set_bytes(encoder, &address, sizeof address, 1);
    return target;
  }

  void finish(UInt threads = 1) const {
    mtl().dispatch(encoder, {1, 1, 1}, {threads, 1, 1});
    mtl().end_encoding(encoder);
    mtl().commit(commands);
    mtl().wait_until_completed(commands);
  }

  std::optional<AutoreleasePool> pool;
  Id device = nullptr, queue = nullptr, commands = nullptr, encoder = nullptr, out = nullptr;
  const std::uint32_t bytes[1100] = {};
};

// NOLINTBEGIN(bugprone-macro-parentheses): they are statements
#define REJECTS(Name, message, ...)                                       \
  TEST_F(Planted, Name) {                                                 \
    EXPECT_DEATH(([&] { __VA_ARGS__; }()), "Metal stand-in: .*" message); \
  }
// NOLINTEND(bugprone-macro-parentheses)

REJECTS(BufferIndex31, "must be below 31", begin_copy(), mtl().set_buffer(encoder, out, 0, 31))
REJECTS(FourKilobytesInline, "less than 4 KB", begin_copy(), mtl().set_bytes(encoder, bytes, 4096, 1))
REJECTS(MissingBinding, "missing buffer binding at index 1", begin_copy(), finish())
REJECTS(ShortBinding, "has 2 bytes", begin_copy(), mtl().set_bytes(encoder, bytes, 2, 1), finish())
REJECTS(MisalignedBinding, "multiple of 4", begin_copy(), mtl().set_buffer(encoder, buffer(), 2, 1), finish())
REJECTS(AliasedBindings, "alias", begin_copy(), mtl().set_buffer(encoder, out, 0, 1), finish())
REJECTS(WritableBytes, "writable", begin(lane_parameters, ""), mtl().set_bytes(encoder, bytes, 4, 0), finish())
REJECTS(TooManyThreads, "pipeline's limit", begin(lane_parameters, ""), finish(1024))
REJECTS(EmptyDispatch, "is empty", begin(lane_parameters, ""), finish(0))
REJECTS(GridPast32Bits, "32 bits", begin(lane_parameters, ""), mtl().dispatch(encoder, {1 << 24, 1, 1}, {256, 1, 1}))
REJECTS(OddGroupMemory, "multiple of 16", begin_copy(), mtl().set_group_memory(encoder, 24, 0))
REJECTS(MissingGroupMemory, "missing threadgroup", begin("threadgroup uint* t [[threadgroup(0)]]", ""), finish())
REJECTS(TooMuchGroupMemory, "the limit is 32768", begin(lane_parameters, "threadgroup uint4 t[1];"),
        mtl().set_group_memory(encoder, 32768, 0), finish())
REJECTS(OverrunGroupMemory, "past the end", begin(lane_parameters, "threadgroup uint4 t[1];\nt[i].x = 0u;"), finish(2))
REJECTS(MisalignedAccess, "not aligned", begin(lane_parameters, "*(device ulong*)(to + i) = 0ul;"), finish(2))
REJECTS(DivergentBarrier, "same barrier",
        begin(lane_parameters, "if (i < 40u) threadgroup_barrier(mem_flags::mem_threadgroup);"), finish(64))

REJECTS(EmptyBuffer, "cannot have 0 bytes", mtl().new_buffer(device, 0, MTLResourceStorageModeShared))
REJECTS(ContentsOfPrivate, "private buffer", mtl().contents(buffer(MTLResourceStorageModePrivate)))
REJECTS(DidModifyShared, "only for managed", mtl().did_modify(buffer(), {0, 4}))
REJECTS(OddBlit, "multiples of 4", mtl().copy(mtl().blit_encoder(commands), buffer(), 0, buffer(), 0, 3))
REJECTS(LongBlit, "passes the end", mtl().fill(mtl().blit_encoder(commands), buffer(), {8188, 8}, 0))

REJECTS(CommitWhileEncoding, "not been ended", mtl().compute_encoder(commands), mtl().commit(commands))
REJECTS(TwoEncoders, "not been ended", mtl().compute_encoder(commands), mtl().blit_encoder(commands))
REJECTS(EncoderNeverEnded, "without endEncoding", mtl().compute_encoder(commands), pool.reset())
REJECTS(EncoderUsedAfterEnd, "after endEncoding", begin_copy(), mtl().end_encoding(encoder), finish())
REJECTS(CommitTwice, "already committed", mtl().commit(commands), mtl().commit(commands))
REJECTS(WaitWithoutCommit, "not committed", mtl().wait_until_completed(commands))
REJECTS(WrongReceiver, "unrecognized selector commit", mtl().commit(queue))

REJECTS(NoPool, "no pool", std::thread([&] { mtl().name(device); }).join())
REJECTS(UseAfterPool, "after its last release", pool.reset(), mtl().commit(commands))
REJECTS(ReleaseOfAutoreleased, "after its last release", mtl().objc_release(commands), pool.reset())
REJECTS(LeakedArray, "NSArray leaked", mtl().MTLCopyAllDevices(), pool.reset(), std::exit(0))
REJECTS(LeakedCommandBuffers, "they leak", for (;;) mtl().command_buffer(queue))

REJECTS(NotResident, "not resident", begin_indirect(), finish())
REJECTS(ResidentOnlyToRead, "not resident", Id target = begin_indirect();
        mtl().use_resources(encoder, &target, 1, MTLResourceUsageRead), finish())
REJECTS(ResidentButReleased, "after its last release", Id target = begin_indirect();
        mtl().use_resources(encoder, &target, 1, MTLResourceUsageWrite), mtl().objc_release(target), finish())

TEST_F(Planted, NothingInAResidentBuffer) {
  Id target = begin_indirect();
  mtl().use_resources(encoder, &target, 1, MTLResourceUsageWrite);
  finish();
  EXPECT_EQ(*words_of(target), 7U);
}

TEST_F(Planted, AManagedWriteThatIsNotAnnouncedIsNotSeen) {
  begin(copy_parameters, "to[0] = from[0], to[1] = from[1];");
  Id managed = buffer(MTLResourceStorageModeManaged);
  words_of(managed)[0] = words_of(managed)[1] = 5;
  mtl().did_modify(managed, {0, 4});
  mtl().set_buffer(encoder, managed, 0, 1);
  finish();
  EXPECT_THAT(std::vector(words_of(out), words_of(out) + 2), testing::ElementsAre(5, 0));
}

TEST_F(Planted, AMissingBarrierGivesRubbish) {
  begin(lane_parameters, R"(threadgroup uint4 t[64];
      t[i].x = i;
      to[i] = t[63u - i].x + i;
      threadgroup_barrier(mem_flags::mem_threadgroup);
      to[64u + i] = t[63u - i].x + i;)");
  finish(64);
  EXPECT_EQ(std::count(words_of(out), words_of(out) + 64, 63), 32);
  EXPECT_EQ(std::count(words_of(out) + 64, words_of(out) + 128, 63), 64);
}

TEST_F(Planted, ADenormalIsFlushed) {
  begin(lane_parameters, "to[1] = as_type<uint>(as_type<float>(to[0]) * 3.0f) + 1u;");
  words_of(out)[0] = 100;
  finish();
  EXPECT_EQ(words_of(out)[1], 1U);
}

TEST_F(Planted, SourceThatMetalRefusesDoesNotCompile) {
  const struct {
    const char *parameters, *body, *complaint;
  } mistakes[] = {
      {"device uint* to [[buffer(31)]]", "", "out of bounds"},
      {"device uint* a [[buffer(1)]], device uint* b [[buffer(1)]]", "", "cannot reserve"},
      {"uint* to [[buffer(0)]]", "", "invalid address space"},
      {"uint i [[thread_position_in_group]]", "", "unknown attribute"},
      {"uint3 i [[thread_index_in_simdgroup]]", "", "not valid for attribute"},
      {copy_parameters, "*(uchar*)to = 1;", "explicit address space"},
      {copy_parameters, "*(threadgroup uint*)to = 1u;", "mismatching address spaces"},
      {copy_parameters, "*from = 1u;", "read-only"},
      {"constant uint* to [[buffer(0)]]", "*to = 1u;", "read-only"},
      {copy_parameters, "double x = 1;", "poisoned"},
      {copy_parameters, "long long x = 1;", "long long"},
      {copy_parameters, "again: goto again;", "poisoned"},
      {copy_parameters, "*to = as_type<uint>((ushort)*from);", "size of '__builtin_bit_cast'"},
      {copy_parameters, "*to = min(*from, 1);", "ambiguous"},
      {copy_parameters, "atomic_fetch_add_explicit(to, 1u, memory_order_relaxed);", "no matching"},
      {copy_parameters, "atomic_fetch_add_explicit((device atomic_ulong*)to, 1ul, memory_order_relaxed);",
       "atomic_ulong"},
      {"threadgroup atomic_float* t [[threadgroup(0)]]", "atomic_fetch_add_explicit(t, 1.0f, memory_order_relaxed);",
       "no matching"},
      {copy_parameters, "atomic_thread_fence(mem_flags::mem_device, memory_order_seq_cst, thread_scope_device);",
       "undeclared"},
  };
  for (const auto& [parameters, body, complaint] : mistakes) {
    Id error = nullptr;
    EXPECT_EQ(library(parameters, body, MTLLanguageVersion3_0, &error), nullptr) << parameters << ' ' << body;
    EXPECT_THAT(explain(error), testing::HasSubstr(complaint));
  }
}

}  // namespace
}  // namespace weft::runtime::metal
