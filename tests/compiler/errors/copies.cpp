// A type whose copy constructor does more than copy, or whose destructor does something, cannot go to a device.
// RUN: not weft++ --weft-targets=cpu -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=error:
// RUN: not weft++ --weft-targets=cpu -O2 -g -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=error:
#include <weft/weft.hpp>

#include <memory>
#include <vector>

struct Inward {
  Inward(const Inward& other) : value(other.value), own(&value) {}
  int value, *own;
};
struct Swapping {
  Swapping(const Swapping& other) : a(other.b), b(other.a) {}
  int a, b;
};
int copies;
struct Counting {
  Counting(const Counting& /*other*/) { ++copies; }
};
struct Owning {
  ~Owning() { delete data; }
  int* data;
};
struct Elsewhere {
  Elsewhere(const Elsewhere& other);
};
struct Shape {
  virtual ~Shape() {}
  virtual float area() const = 0;
};
struct Square : Shape {
  float area() const override { return side * side; }
  float side;
};

// CHECK-DAG: copies.cpp:[[@LINE+1]]:{{.*}} error: weft: 'Inward' cannot be copied to a device as bytes, because the copy constructor of 'Inward' sets a member in another way
weft::buffer<Inward> inward;
// CHECK-DAG: copies.cpp:[[@LINE+1]]:{{.*}} error: weft: 'std::pair<int, Swapping>' {{.*}} the copy constructor of 'Swapping' sets a member in another way
weft::buffer<std::pair<int, Swapping>> swapping;
// CHECK-DAG: copies.cpp:[[@LINE+1]]:{{.*}} error: {{.*}} the copy constructor of 'Counting' changes something outside the object
weft::buffer<Counting> counting;
// CHECK-DAG: copies.cpp:[[@LINE+1]]:{{.*}} error: {{.*}} the destructor of 'Owning' frees memory
weft::buffer<Owning> owning;
// CHECK-DAG: copies.cpp:[[@LINE+1]]:{{.*}} error: {{.*}} calls 'Elsewhere::Elsewhere(Elsewhere const&)', which this file does not define
weft::buffer<Elsewhere> elsewhere;
// CHECK-DAG: copies.cpp:[[@LINE+1]]:{{.*}} error: weft: 'std::shared_ptr<int>' cannot be copied
weft::buffer<std::shared_ptr<int>> counted;
weft::buffer<Square> accepted;

void captures(const weft::queue& q, const std::vector<int>& items, int* out) {
  // CHECK-DAG: copies.cpp:[[@LINE+1]]:{{.*}} error: weft: this lambda's captures {{.*}} the destructor of 'std::vector<int>' frees memory; use a buffer's span()
  q.for_each(1, [items, out](std::size_t i) { *out = items[i]; });
}
