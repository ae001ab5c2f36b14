// What kernels can refer to under --weft-stdpar. Every call here runs on the device.
// RUN: weft++ -O2 --weft-stdpar -I%inputs --weft-targets=%one_cpu,check,cuda,vulkan,opencl %s -o %t
// RUN: env WEFT_STDPAR_THRESHOLD=1 %on_each_device %t 2>&1 | FileCheck %s --implicit-check-not=remark
// RUN: %if full %{ weft++ --weft-stdpar -fsanitize=address,undefined -I%inputs --weft-targets=cpu %s -o %t %}
// RUN: %if full %{ env WEFT_STDPAR_THRESHOLD=1 WEFT_DEVICE=cpu WEFT_METAL_FRAMEWORK= %t %}
// CHECK: on check
#include "require.hpp"

#include <weft/weft.hpp>

#include <array>
#include <atomic>
#include <cctype>
#include <cstring>
#include <execution>
#include <functional>
#include <map>
#include <memory>
#include <ranges>
#include <string>
#include <thread>

namespace {

using std::execution::par_unseq;

void reads_the_stack_as_it_is_at_the_launch() {
  const weft::queue q;
  std::vector<int> steps(50'000);
  for (int step = 0; step < 5; ++step)
    q.for_each(steps.size(), [&](std::size_t i) { steps[i] = steps[i] * 10 + step; });
  q.wait();
  REQUIRE(std::ranges::count(steps, 1234) == 50'000);
}

void writes_the_stack() {
  std::array<char, 101> letters{};
  std::atomic<int> total = 1;
  const auto indices = std::views::iota(0, 100);
  std::for_each(par_unseq, indices.begin(), indices.end(), [&](int i) {
    letters[i] = 'a';
    total += i;
  });
  REQUIRE(std::string(letters.data()) == std::string(100, 'a') && total == 4951);
}

void keeps_the_values_of_pointers() {
  std::array<int, 64> bodies{};
  std::array<int*, 64> addresses{};
  const auto count_others = [&](const int& body) {
    return static_cast<int>(std::ranges::count_if(bodies, [&](const int& other) { return &other != &body; }));
  };
  std::for_each(par_unseq, bodies.begin(), bodies.end(), [&](int& body) {
    body = count_others(body);
    addresses[&body - bodies.data()] = &body;
  });
  for (int i = 0; i < 64; ++i) REQUIRE(bodies[i] == 63 && addresses[i] == &bodies[i]);
}

void follows_the_heap_back_to_the_stack_and_to_constants() {
  struct Node {
    int* counter;
    const char* text;
    const char* colon;
  };
  int counters[2] = {};
  const char local[] = "on: the stack";
  std::vector<Node> nodes = {{&counters[0], "a literal: this", nullptr}, {&counters[1], local, nullptr}};
  std::for_each(par_unseq, nodes.begin(), nodes.end(), [](Node& node) {
    *node.counter = static_cast<int>(std::strlen(node.text));
    node.colon = std::strchr(node.text, ':');
  });
  REQUIRE(counters[0] == 15 && counters[1] == 13);
  REQUIRE(nodes[0].colon == nodes[0].text + 9 && nodes[1].colon == local + 2);
}

void uses_containers_that_point_into_themselves() {
  const std::map<int, std::string> names = {{1, "short"}, {2, std::string(40, 'x')}};
  const std::string suffix = "st";
  std::vector<int> lengths(3);
  const auto keys = std::views::iota(0, 3) | std::views::transform([](int i) { return i + 1; });
  // The function owns a string, and so is not copied as bytes.
  std::transform(par_unseq, keys.begin(), keys.end(), lengths.begin(), [&names, suffix](int key) {
    int length = suffix[1] == 't' ? 0 : -100;
    for (const auto& [each, name] : names)
      length += each <= key ? static_cast<int>(std::ranges::count_if(name, [](char c) { return c > 'a'; })) : 0;
    return length;
  });
  REQUIRE(lengths == (std::vector{5, 45, 45}));
}

struct Scale {
  virtual ~Scale() = default;
  virtual int of(int x) const { return 2 * x; }
};

int negated(int x) { return -x; }

void calls_through_pointers() {
  std::vector<int> values(1000, 3);
  const auto scale = std::make_unique<Scale>();
  std::transform(par_unseq, values.begin(), values.end(), values.begin(), [&](int x) { return scale->of(x); });
  std::transform(par_unseq, values.begin(), values.end(), values.begin(), negated);
  const std::function<int(int)> shift = [by = std::vector{0, 71}](int x) { return x + by[1]; };
  std::transform(par_unseq, values.begin(), values.end(), values.begin(), shift);
  std::transform(par_unseq, values.begin(), values.end(), values.begin(), ::tolower);
  REQUIRE(std::ranges::count(values, 'a') == 1000);
}

/// The host reads and writes between calls that may not have finished.
struct Chain {
  [[gnu::noinline]] void run() {
    for (int round = 0; round < 20; ++round) {
      std::for_each(par_unseq, large.begin(), large.end(), [by = step](int& x) { x += by; });
      std::for_each(par_unseq, small.begin(), small.end(), [from = large.data()](int& x) { x = from[99'999]; });
      step = small[3] % 7 + 1;
      std::for_each(par_unseq, large.begin(), large.end(), [](int& x) { ++x; });
      large[99'999] += large[5];
      large[99'999] %= 1000;
    }
  }

  std::vector<int> large = std::vector(100'000, 0), small = std::vector(4, 0);
  int step = 1;
};

void waits_before_the_host_looks() {
  const auto chain = std::make_unique<Chain>();
  chain->run();
  int usual = 0, last = 0, step = 1;
  for (int round = 0; round < 20; ++round) {
    usual += step + 1;
    last += step;
    step = last % 7 + 1;
    last = (last + 1 + usual) % 1000;
  }
  REQUIRE(chain->large[0] == usual && chain->large.back() == last && chain->step == step);
}

void nests_in_a_kernel() {
  std::vector rows(100, std::vector(10, 2));
  std::for_each(par_unseq, rows.begin(), rows.end(),
                [](std::vector<int>& row) { row[0] = std::reduce(par_unseq, row.begin(), row.end()); });
  REQUIRE(rows[99][0] == 20);
  rows[40][5] = 1;
  const auto by_sixth = [](const std::vector<int>& a, const std::vector<int>& b) { return a[5] < b[5]; };
  REQUIRE(std::min_element(par_unseq, rows.begin(), rows.end(), by_sixth) == rows.begin() + 40);
}

void run_all() {
  reads_the_stack_as_it_is_at_the_launch();
  writes_the_stack();
  keeps_the_values_of_pointers();
  follows_the_heap_back_to_the_stack_and_to_constants();
  uses_containers_that_point_into_themselves();
  calls_through_pointers();
  waits_before_the_host_looks();
  nests_in_a_kernel();
}

}  // namespace

int main() {
  std::thread other(run_all);
  run_all();
  other.join();
}
