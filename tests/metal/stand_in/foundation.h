// The root class, and what the stand-in's classes need of Foundation.
//
// GNU's Objective-C runtime constructs no C++ members, so each object points to a C++ `State` that has them.
#pragma once

#include "reject.hpp"

#include <atomic>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

using NSUInteger = unsigned long;
using NSInteger = long;
using BOOL = bool;

struct MTLSize {
  NSUInteger width, height, depth;
};

struct MTLOrigin {
  NSUInteger x, y, z;
};

struct MTLResourceID {
  std::uint64_t bits;
};

struct NSRange {
  NSUInteger location, length;
};

namespace stand_in {

struct State {
  virtual ~State() = default;

  std::atomic<int> references = 1;
};

}  // namespace stand_in

__attribute__((objc_root_class))
@interface NSObject {
  Class isa;
 @public
  stand_in::State* state;  ///< null once the object is freed
}
@end

#define STAND_IN_EXPORT extern "C" __attribute__((visibility("default")))

STAND_IN_EXPORT id objc_retain(id object);
STAND_IN_EXPORT void objc_release(id object);

namespace stand_in {

/// An object that the caller owns.
id create(const char* class_name, State* state);
id autorelease(id object);
State* state_of(id object);
const char* class_name_of(id object);

template <class Wanted> Wanted& as(id object) {
  auto* const state = dynamic_cast<Wanted*>(state_of(object));
  require(state != nullptr, "an argument is a ", class_name_of(object), ", which is the wrong class");
  return *state;
}

/// One reference to an object, or none.
class Strong {
 public:
  Strong() = default;
  explicit Strong(id object) : object_(object != nullptr ? objc_retain(object) : nullptr) {}
  Strong(const Strong& other) : Strong(other.object_) {}
  Strong& operator=(Strong other) {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Strong() { objc_release(object_); }

  id get() const { return object_; }

 private:
  id object_ = nullptr;
};

/// An NSString, or the path of an NSURL, or the description of an NSError.
struct Text : State {
  explicit Text(std::string initial) : text(std::move(initial)) {}

  std::string text;
};

struct Array : State {
  std::vector<id> objects;
};

id make_string(std::string text);
/// The argument must be of this class.
const std::string& text_of(id object, const char* class_name = "NSString");
/// Gives nil.
id set_error(id* error, std::string description);

}  // namespace stand_in
