// A wrong argument gives one short error.
// RUN: not weft++ -fsyntax-only -DMISTAKES %s 2>&1 | FileCheck %s --implicit-check-not=error:
#include <weft/weft.hpp>

#include <string>
#include <vector>

void scale(std::span<float> values, float factor);
void by_reference(float& value);
void by_string(std::string text);
int with_result();

#ifdef MISTAKES
// CHECK-DAG: error: {{.*}}weft: wrong number of arguments for this kernel
void too_few(weft::queue& q, weft::buffer<float>& x) { q.launch<scale>(weft::threads(1), x); }
// CHECK-DAG: error: {{.*}}weft: this argument's elements are in host memory
void on_host(weft::queue& q, std::vector<float>& x) { q.launch<scale>(weft::threads(1), x, 2.f); }
// CHECK-DAG: error: {{.*}}weft: this argument does not convert
void other_element(weft::queue& q, weft::buffer<int>& x) { q.launch<scale>(weft::threads(1), x, 2.f); }
// CHECK-DAG: error: {{.*}}weft: this argument does not convert
void drops_const(weft::queue& q, const weft::buffer<float>& x) { q.launch<scale>(weft::threads(1), x, 2.f); }
// CHECK-DAG: error: {{.*}}weft: a kernel cannot take a non-const reference
void reference(weft::queue& q, float x) { q.launch<by_reference>(weft::threads(1), x); }
// CHECK-DAG: error: {{.*}}weft: a kernel's parameter must be copyable as bytes
void owning(weft::queue& q) { q.launch<by_string>(weft::threads(1), "text"); }
// CHECK-DAG: error: {{.*}}weft: a kernel returns void
void result(weft::queue& q) { q.launch<with_result>(weft::threads(1)); }
// CHECK-DAG: error: {{.*}}weft: a kernel's captures must be copyable as bytes
void captures(weft::queue& q, weft::buffer<int> x) {
  q.for_each(1, [x = std::move(x)](std::size_t) { (void)x; });
}
// CHECK-DAG: error: {{.*}}weft: name a function as a template argument
void pointer(weft::queue& q) { q.launch(weft::threads(1), with_result); }
// CHECK-DAG: error: {{.*}}weft: a copy needs the same element type
void copies(weft::queue& q, weft::buffer<int>& x, std::vector<float>& y) { q.copy(x, y); }
// CHECK-DAG: error: no matching constructor for initialization of 'extent'
weft::grid no_group_size{.groups = {4}};
// CHECK-DAG: error: call to deleted member function 'span'
void temporary(weft::queue& q) { weft::buffer<int>(q, 1).span(); }
#endif
