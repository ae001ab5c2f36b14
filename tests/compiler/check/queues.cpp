// Races between the commands of different queues.
// RUN: weft++ --weft-targets=check,cpu %s -o %t && env WEFT_DEVICE=check %t | FileCheck %s
// In a program that uses libc++, the runtime still carries an error from one thread to another.
// RUN: %if x86_64-linux %{ weft++ -stdlib=libc++ --weft-targets=check,cpu %s -o %t && env WEFT_DEVICE=check %t | FileCheck %s %}
#include "../Inputs/findings.hpp"

using namespace weft;

void produce(std::span<int> data) { data[global_id().x] = 1; }
void consume(std::span<const int> data, int* out) { out[global_id().x] = data[global_id().x]; }
void count(int* total) { atomic_add(*total, 1); }

/// Gives `body` two queues and two buffers. Either queue may report a race, whichever runs later.
template <class Body> void with_two_queues(const char* name, const Body& body) {
  run(name, [&](const queue& first) {
    const queue second;
    buffer data = zeros(first, 64), out = zeros(first, 64);
    first.wait();
    body(first, second, data, out);
    second.wait();
  });
}

int main() {
  using Buffer = buffer<int>&;
  using Queue = const queue&;
  const grid all = threads(64, 64), half = threads(32, 32);

  // CHECK: unordered_kernels: {{.*}} data race between queues, at byte 0 of a buffer: no event or wait orders {{a write by kernel produce|a read by kernel consume}}{{.*}} on another queue with {{.*}} at {{.*}}queues.cpp:
  with_two_queues("unordered_kernels", [&](Queue first, Queue second, Buffer data, Buffer out) {
    first.launch<produce>(all, data);
    second.launch<consume>(all, data, out);
  });
  // CHECK: unordered_read: {{.*}}data race between queues, at byte 128 of a buffer
  with_two_queues("unordered_read", [&](Queue first, Queue second, Buffer data, Buffer) {
    first.launch<produce>(half, data.span().last(32));
    std::vector<int> on_host(64);
    second.copy(data, on_host);
  });
  // CHECK: overwritten_input: {{.*}}data race between queues
  with_two_queues("overwritten_input", [&](Queue first, Queue second, Buffer data, Buffer out) {
    first.launch<consume>(all, data, out);
    second.fill(data, 2);
  });
  // CHECK: event_too_early: {{.*}}data race between queues
  with_two_queues("event_too_early", [&](Queue first, Queue second, Buffer data, Buffer out) {
    second.wait(first.record());
    first.launch<produce>(all, data);
    second.launch<consume>(all, data, out);
  });

  // CHECK: by_event: clean
  with_two_queues("by_event", [&](Queue first, Queue second, Buffer data, Buffer out) {
    first.launch<produce>(all, data);
    second.wait(first.record());
    second.launch<consume>(all, data, out);
  });
  // CHECK: by_host: clean
  with_two_queues("by_host", [&](Queue first, Queue second, Buffer data, Buffer out) {
    first.launch<produce>(all, data);
    first.wait();
    second.launch<consume>(all, data, out);
    second.record().wait();
    first.fill(data, 2);
  });
  // CHECK: through_another_device: clean
  with_two_queues("through_another_device", [&](Queue first, Queue second, Buffer data, Buffer out) {
    const queue between{device("cpu")};
    first.launch<produce>(all, data);
    between.wait(first.record());
    second.wait(between.record());
    second.launch<consume>(all, data, out);
  });
  // CHECK: separate_halves: clean
  with_two_queues("separate_halves", [&](Queue first, Queue second, Buffer data, Buffer) {
    first.launch<produce>(half, data.span().first(32));
    second.launch<produce>(half, data.span().last(32));
  });
  // CHECK: reads_and_atomics: clean
  with_two_queues("reads_and_atomics", [&](Queue first, Queue second, Buffer data, Buffer out) {
    first.launch<consume>(half, data.span().last(32), out);
    second.launch<consume>(half, data.span().last(32), out.data() + 32);
    first.launch<count>(all, data);
    second.launch<count>(all, data);
  });
}
