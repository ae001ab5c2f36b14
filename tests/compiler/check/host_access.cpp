// The host may not read or write a buffer through its span, though that happens to work on cpu.
// RUN: weft++ --weft-targets=check %s -o %t
// RUN: for mistake in read write; do env WEFT_DEVICE=check not --crash %t $mistake 2>&1 | FileCheck %s || exit 1; done
// CHECK: weft: the host accessed a buffer of the check device through data() or span()
// RUN: env WEFT_DEVICE=check not --crash %t elsewhere 2>&1 | not grep weft:
// RUN: env WEFT_DEVICE=check %t unified
#include <weft/weft.hpp>

#include <csignal>
#include <string_view>

int main(int /*count*/, char** arguments) {
  const std::string_view way = arguments[1];
  const weft::queue q;
  weft::buffer<int> plain(q, 100);
  weft::unified_buffer<int> unified(q, 100);
  if (way == "write") plain.span()[3] = 1;
  if (way == "elsewhere") std::raise(SIGSEGV);
  unified.host()[3] = 6;
  q.for_each(1, [to = plain.span(), both = unified.span()](std::size_t) { to[3] = ++both[3]; });
  q.wait();
  return (way == "read" ? plain.span()[3] : unified.host()[3]) == 7 ? 0 : 1;
}
