// Calls that no GPU can run give the right result on the host. Each says why, in this order.
// RUN: weft++ -O2 --weft-stdpar -I%inputs --weft-targets=%one_cpu,vulkan %s -o %t
// RUN: env WEFT_STDPAR_THRESHOLD=1 WEFT_DEVICE=vulkan %t 2>&1 | FileCheck %s
// RUN: env WEFT_STDPAR_THRESHOLD=1 WEFT_STDPAR_REMARKS=0 WEFT_DEVICE=cpu %t 2>&1 | count 0
#include "require.hpp"

#include <execution>
#include <list>
#include <ranges>
#include <string>
#include <vector>

namespace {

using std::execution::par_unseq;

int global_array[1000];
bool has_seen_seven;
const int constants[] = {3, 4};
int* global_pointer;

void fill_through_reference(int* to) {
  const auto indices = std::views::iota(0, 1000);
  std::for_each(par_unseq, indices.begin(), indices.end(), [&](int i) { to[i] = i; });
}

struct Source {
  virtual ~Source() = default;
  virtual int next() const { return std::getenv("WEFT_NO_SUCH_VARIABLE") == nullptr ? 4 : 0; }
};

}  // namespace

int main() {
  std::vector<int> values(1000, 7);

  // CHECK: remark: std::for_each runs on the host: {{.*}}has_seen_seven{{.*}}fallback.cpp:[[@LINE+2]]
  std::for_each(par_unseq, values.begin(), values.begin() + 1, [](int x) {
    if (x == 7) has_seen_seven = true;
  });
  REQUIRE(has_seen_seven);

  // CHECK-NEXT: remark: std::for_each runs on the host: {{.*}}allocates or frees memory
  std::vector<std::vector<int>> rows(3000);
  for (int i = 0; i < 3; ++i) std::for_each(par_unseq, rows.begin(), rows.end(), [i](auto& row) { row.push_back(i); });
  REQUIRE(std::ranges::count(rows, std::vector{0, 1, 2}) == 3000);

  // CHECK-NEXT: remark: std::transform runs on the host: {{.*}}getenv
  const std::vector<Source> sources(1000);
  std::transform(par_unseq, sources.begin(), sources.end(), values.begin(),
                 [](const Source& each) { return each.next(); });
  REQUIRE(values[999] == 4);

  // CHECK-NEXT: remark: std::fill runs on the host: {{.*}}neither on the heap nor on the calling thread's stack
  std::fill_n(par_unseq, global_array, 1000, 5);
  REQUIRE(global_array[999] == 5);

  // CHECK-NEXT: remark: std::for_each runs on the host: {{.*}}a variable that it refers to points to host memory
  fill_through_reference(global_array);
  REQUIRE(global_array[999] == 999);

  // CHECK-NEXT: remark: std::sort runs on the host: {{.*}}not on the heap
  std::sort(par_unseq, std::begin(global_array), std::end(global_array), std::greater());
  REQUIRE(global_array[0] == 999 && global_array[999] == 0);

  // CHECK-NEXT: remark: std::transform runs on the host: the address of {{.*}}constants' meets the host's pointers
  std::vector<const int*> pointers(values.size());
  std::transform(par_unseq, values.begin(), values.end(), pointers.begin(), [](int x) { return &constants[x % 2]; });
  REQUIRE(pointers[999] == constants);

  // CHECK-NEXT: remark: std::count_if runs on the host: the address of {{.*}}global_array' meets the host's pointers
  pointers[5] = global_array;
  REQUIRE(std::count_if(par_unseq, pointers.begin(), pointers.end(),
                        [](const int* at) { return at == global_array; }) == 1);

  // CHECK-NEXT: remark: std::transform runs on the host: {{.*}}would meet the host's pointers
  global_pointer = global_array;
  std::transform(par_unseq, values.begin(), values.end(), pointers.begin(),
                 [](int x) { return global_pointer + global_pointer[x] - global_array[4]; });
  REQUIRE(pointers[999] == global_array);

  // CHECK-NEXT: remark: std::transform runs on the host: the address of a literal meets the host's pointers
  std::vector<const char*> texts(values.size());
  std::transform(par_unseq, values.begin(), values.end(), texts.begin(),
                 [](int x) { return x == 4 ? "four" : "other"; });
  REQUIRE(std::string(texts[999]) == "four");

  // CHECK-NEXT: remark: std::reduce runs on the host: an iterator lacks random access
  const std::list<int> linked(10, 3);
  REQUIRE(std::reduce(par_unseq, linked.begin(), linked.end()) == 30);

  // CHECK-NEXT: remark: std::fill runs on the host: {{.*}}single bits
  std::vector<bool> bits(1000);
  std::fill(par_unseq, bits.begin(), bits.end(), true);
  REQUIRE(bits == std::vector(1000, true));

  // CHECK-NEXT: remark: std::generate runs on the host: {{.*}}a generator has state
  std::generate(par_unseq, values.begin(), values.end(), [next = 0]() mutable { return next++; });
  REQUIRE(values[999] == 999);

  // CHECK-NEXT: remark: std::sort runs on the host: its values cannot be copied as bytes
  std::vector<std::string> words = {"pear", "apple", "fig"};
  std::sort(par_unseq, words.begin(), words.end());
  REQUIRE(words == (std::vector<std::string>{"apple", "fig", "pear"}));
  // CHECK-NOT: remark
}
