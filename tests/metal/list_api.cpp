// Prints each message that the back end sends, for check_api.py: its receiver, its selector, the type encodings of its
// result and arguments, and the stand-in's own encoding if WEFT_METAL_FRAMEWORK names one.
#include "runtime/backends/metal/api.hpp"

#include <dlfcn.h>
#include <cstdio>
#include <cstdlib>

namespace {

using namespace weft::runtime::metal;

template <class T> std::string encoding() {
  using Plain = std::remove_const_t<T>;
  if constexpr (std::is_same_v<Plain, Id>) {
    return "@";
  } else if constexpr (std::is_same_v<T, const char*>) {
    return "*";
  } else if constexpr (std::is_pointer_v<T>) {
    return "^" + encoding<std::remove_pointer_t<T>>();
  } else if constexpr (std::is_void_v<T>) {
    return "v";
  } else if constexpr (std::is_same_v<T, ResourceId>) {
    return "{" + encoding<decltype(T::bits)>() + "}";
  } else if constexpr (std::is_same_v<T, Range>) {
    const auto [first, second] = T{};
    return "{" + encoding<decltype(first)>() + encoding<decltype(second)>() + "}";
  } else if constexpr (std::is_class_v<T>) {
    const auto [first, second, third] = T{};
    return "{" + encoding<decltype(first)>() + encoding<decltype(second)>() + encoding<decltype(third)>() + "}";
  } else if constexpr (std::is_floating_point_v<T>) {
    return sizeof(T) == 8 ? "d" : "f";
  } else {
    return std::is_same_v<T, bool> ? "B" : std::string(1, (std::is_signed_v<T> ? " cs i   q" : " CS I   Q")[sizeof(T)]);
  }
}

template <class Result, class... Parameters> std::string encodings(const Message<Result(Parameters...)>&) {
  return (encoding<Result>() + ... + ("," + encoding<Parameters>()));
}

const char* encoding_in_stand_in(const char* receiver, const char* selector) {
  const char* const path = std::getenv("WEFT_METAL_FRAMEWORK");
  if (path == nullptr || *path == '\0') return "-";
  void* const library = dlopen(path, RTLD_NOW);
  const auto call = [&](const char* name, const void* first, const void* second = nullptr) {
    return reinterpret_cast<const void* (*)(const void*, const void*)>(dlsym(library, name))(first, second);
  };
  const void *const owner = call("objc_getClass", receiver), *const name = call("sel_registerName", selector);
  const void* method = call("class_getInstanceMethod", owner, name);
  if (method == nullptr) method = call("class_getClassMethod", owner, name);
  return method != nullptr ? static_cast<const char*>(call("method_getTypeEncoding", method)) : "missing";
}

}  // namespace

int main() {
#define WEFT_PRINT(receiver, member, selector, signature)                                    \
  std::printf("%s %s %s %s\n", #receiver, selector, encodings(Message<signature>()).c_str(), \
              encoding_in_stand_in(#receiver, selector));
  WEFT_METAL_MESSAGES(WEFT_PRINT)
}
