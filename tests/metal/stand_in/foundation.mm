// Foundation, and the functions of Apple's Objective-C runtime that GNU's lacks.
#include "foundation.h"

#include "model.hpp"

#include <cstring>
#include <map>
#include <mutex>
#include <queue>

extern "C" {
Class objc_getClass(const char* name);
id class_createInstance(Class of, std::size_t extra_bytes);
id object_dispose(id object);
const char* class_getName(Class of);
bool class_isMetaClass(Class of);
bool class_respondsToSelector(Class of, SEL selector);
const char* sel_getName(SEL selector);
void* objc_msg_lookup(id receiver, SEL selector);
}

namespace stand_in {
namespace {

Class class_of(id object) { return *reinterpret_cast<Class*>(object); }

struct Census {
  std::mutex mutex;
  std::map<std::string, long> alive;  ///< by class
  std::queue<id> released;
};

Census& census = *new Census;

void count(id object, long change) {
  const std::lock_guard lock(census.mutex);
  census.alive[class_name_of(object)] += change;
}

/// Keeps an object's own few bytes for a while, so that a later use is found.
void quarantine(id object) {
  constexpr std::size_t capacity = 50'000;
  const std::lock_guard lock(census.mutex);
  census.released.push(object);
  if (census.released.size() <= capacity) return;
  object_dispose(census.released.front());
  census.released.pop();
}

/// No caller keeps one of these between two calls of its own.
__attribute__((destructor)) void check_for_leaks() {
  const std::lock_guard lock(census.mutex);
  for (const char* name : {"NSString", "NSArray", "NSError", "NSURL", "MTLCompileOptions", "MTLFunctionConstantValues",
                           "MTLComputePipelineDescriptor", "MTLBlitCommandEncoder"})
    require(census.alive[name] == 0, census.alive[name], " of ", name, " leaked");
}

struct Pool {
  Pool* outer;
  std::vector<id> objects;
};

thread_local Pool* innermost_pool = nullptr;

}  // namespace

id create(const char* class_name, State* state) {
  NSObject* const object = class_createInstance(objc_getClass(class_name), 0);
  object->state = state;
  count(object, 1);
  return object;
}

id autorelease(id object) {
  require(innermost_pool != nullptr, "a ", class_name_of(object), " is autoreleased with no pool in place, and leaks");
  innermost_pool->objects.push_back(object);
  return object;
}

State* state_of(id object) {
  require(object != nullptr, "an argument is nil");
  State* const state = static_cast<NSObject*>(object)->state;
  require(state != nullptr, "a ", class_name_of(object), " is used after its last release");
  return state;
}

const char* class_name_of(id object) { return class_getName(class_of(object)); }

id make_string(std::string text) { return autorelease(create("NSString", new Text(std::move(text)))); }

const std::string& text_of(id object, const char* class_name) {
  const Text& state = as<Text>(object);
  require(std::strcmp(class_name_of(object), class_name) == 0, "an argument is no ", class_name);
  return state.text;
}

id set_error(id* error, std::string description) {
  if (error != nullptr) *error = autorelease(create("NSError", new Text(std::move(description))));
  return nullptr;
}

}  // namespace stand_in

using namespace stand_in;

id objc_retain(id object) {
  ++state_of(object)->references;
  return object;
}

void objc_release(id object) {
  if (object == nullptr || --state_of(object)->references != 0) return;
  count(object, -1);
  delete std::exchange(static_cast<NSObject*>(object)->state, nullptr);
  quarantine(object);
}

STAND_IN_EXPORT void* objc_autoreleasePoolPush() { return innermost_pool = new Pool{innermost_pool, {}}; }

STAND_IN_EXPORT void objc_autoreleasePoolPop(void* pool) {
  require(pool == innermost_pool, "autorelease pools are popped out of order");
  for (id object : innermost_pool->objects) objc_release(object);
  delete std::exchange(innermost_pool, innermost_pool->outer);
}

STAND_IN_EXPORT long stand_in_count_alive(const char* class_name) {
  const std::lock_guard lock(census.mutex);
  return census.alive[class_name];
}

extern "C" void* stand_in_find_method(id receiver, SEL selector) {
  require(receiver != nullptr, sel_getName(selector), " is sent to nil");
  if (!class_isMetaClass(class_of(receiver))) state_of(receiver);
  require(class_respondsToSelector(class_of(receiver), selector), "unrecognized selector ", sel_getName(selector),
          " sent to a ", class_name_of(receiver));
  return objc_msg_lookup(receiver, selector);
}

// Each saves the integer arguments, which are all that these methods have, finds the method and jumps to it.
#if defined(__x86_64__)
asm(R"(
  .macro send name, receiver, selector
  .globl \name
  .type \name, @function
\name:
  push %rdi; push %rsi; push %rdx; push %rcx; push %r8; push %r9; push %rax
  mov \receiver, %rdi
  mov \selector, %rsi
  call stand_in_find_method
  mov %rax, %r11
  pop %rax; pop %r9; pop %r8; pop %rcx; pop %rdx; pop %rsi; pop %rdi
  jmp *%r11
  .endm
  .pushsection .text
  send objc_msgSend, %rdi, %rsi
  send objc_msgSend_stret, %rsi, %rdx
  .popsection
)");
#else
asm(R"(
  .pushsection .text
  .globl objc_msgSend
  .type objc_msgSend, %function
  .p2align 2
objc_msgSend:
  stp x0, x1, [sp, #-80]!; stp x2, x3, [sp, #16]; stp x4, x5, [sp, #32]; stp x6, x7, [sp, #48]; stp x8, x30, [sp, #64]
  bl stand_in_find_method
  mov x16, x0
  ldp x8, x30, [sp, #64]; ldp x6, x7, [sp, #48]; ldp x4, x5, [sp, #32]; ldp x2, x3, [sp, #16]; ldp x0, x1, [sp], #80
  br x16
  .popsection
)");
#endif

@implementation NSObject
+ (id)alloc {
  return create(class_getName(self), new State);
}
- (id)init {
  return self;
}
@end

@interface NSString : NSObject
@end

@implementation NSString
+ (id)stringWithCString:(const char*)text encoding:(NSUInteger)encoding {
  require(encoding == 4, "the encoding is not UTF-8");
  return std::strpbrk(text, "\xc0\xc1\xfe\xff") != nullptr ? nullptr : make_string(text);
}
- (const char*)UTF8String {
  return as<Text>(self).text.c_str();
}
@end

@interface NSURL : NSObject
@end

@implementation NSURL
+ (id)fileURLWithPath:(id)path {
  return autorelease(create("NSURL", new Text(text_of(path))));
}
@end

@interface NSError : NSObject
@end

@implementation NSError
- (id)localizedDescription {
  return make_string(as<Text>(self).text);
}
@end

@interface NSArray : NSObject
@end

@implementation NSArray
- (NSUInteger)count {
  return as<Array>(self).objects.size();
}
- (id)objectAtIndex:(NSUInteger)index {
  require(index < as<Array>(self).objects.size(), "index ", index, " is beyond an array's bounds");
  return as<Array>(self).objects[index];
}
@end

struct NSOperatingSystemVersion {
  NSInteger majorVersion, minorVersion, patchVersion;
};

@interface NSProcessInfo : NSObject
@end

@implementation NSProcessInfo
+ (id)processInfo {
  static id const shared = create("NSProcessInfo", new State);
  return shared;
}
- (BOOL)isOperatingSystemAtLeastVersion:(NSOperatingSystemVersion)version {
  return version.majorVersion <= system_version();
}
@end
