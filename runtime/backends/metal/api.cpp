#include "runtime/backends/metal/api.hpp"

#include "runtime/core/message.hpp"
#include "runtime/os/environment.hpp"

#include <dlfcn.h>
#include <cstdlib>

namespace weft::runtime::metal {
namespace {

/// Loading Metal's framework also loads Foundation and the Objective-C runtime.
constexpr const char* apples_framework = "/System/Library/Frameworks/Metal.framework/Metal";

#if defined(__APPLE__)
constexpr bool is_apple = true;
#else
constexpr bool is_apple = false;
#endif

/// Returns the function that sends a message. On x86-64, a method that returns a large struct needs objc_msgSend_stret.
template <class Result, class... Parameters> const char* sender_for(const Message<Result(Parameters...)>&) {
#if defined(__x86_64__)
  if (std::is_same_v<Result, Size>) return "objc_msgSend_stret";
#endif
  return "objc_msgSend";
}

}  // namespace

Api::Api() {
  const char* const replacement = trusted_variable("WEFT_METAL_FRAMEWORK");
  is_replaced = replacement != nullptr && *replacement != '\0';
  if (!is_replaced && !is_apple) fail(errc::unsupported, "Metal is a part of macOS");
  void* const library = dlopen(is_replaced ? replacement : apples_framework, RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) fail(errc::unsupported, "cannot load Metal (", dlerror(), ")");
  const auto bind = [&]<class Function>(Function*& function, const char* symbol) {
    function = reinterpret_cast<Function*>(dlsym(library, symbol));
    if (function == nullptr) fail(errc::unsupported, "cannot load Metal: it lacks ", symbol);
  };

#define WEFT_BIND(function) bind(function, #function)
  Selector (*sel_registerName)(const char*) = nullptr;
  WEFT_BIND(sel_registerName);
  WEFT_BIND(MTLCopyAllDevices);
  WEFT_BIND(objc_getClass);
  WEFT_BIND(objc_retain);
  WEFT_BIND(objc_release);
  WEFT_BIND(objc_autoreleasePoolPush);
  WEFT_BIND(objc_autoreleasePoolPop);
#undef WEFT_BIND

#define WEFT_REGISTER(receiver, member, text, signature) \
  bind((member).send, sender_for(member));               \
  (member).selector = sel_registerName(text);
  WEFT_METAL_MESSAGES(WEFT_REGISTER)
#undef WEFT_REGISTER
}

const Api& api() {
  static const Api loaded;
  return loaded;
}

Id to_ns_string(const std::string& text) {
  Id string = api().string_with(api().objc_getClass("NSString"), text.c_str(), NSUTF8StringEncoding);
  if (string == nullptr) fail(errc::invalid_argument, "Metal takes only UTF-8, which this is not: ", text);
  return string;
}

std::string from_ns_string(Id string) {
  const char* const text = string != nullptr ? api().utf8(string) : nullptr;
  return text != nullptr ? text : "";
}

std::string explain(Id error) {
  return error != nullptr ? from_ns_string(api().description(error)) : "Metal gives no reason";
}

}  // namespace weft::runtime::metal
