// A kernel uses the code of an extern template at every level, and the program still links with its instantiation.
// RUN: weft++ --weft-targets=cpu -DINSTANCES -c %s -o %t.o
// RUN: for level in '-O0 -g' -O2; do weft++ -Wall -Werror $level --weft-targets=cpu %s %t.o -o %t && \
// RUN:   env WEFT_DEVICE=cpu %t | FileCheck %s || exit 1; done
// CHECK: 5 14 30 7 9 3 launched 4
// RUN: weft++ --weft-targets=cpu -c %s -o - | llvm-nm -C - | grep 'U Interval<int>::only_for_host'
#include <weft/weft.hpp>

#include <cstdio>

template <class T> struct Interval {
  Interval(T from, T to);
  T width() const { return high - low; }
  T only_for_host() const { return high; }

  static const T steps[3];
  T low, high;
};
template <class T> Interval<T>::Interval(T from, T to) : low(from), high(to) {}
template <class T> const T Interval<T>::steps[3] = {10, 20, 30};

template <class T> T twice(T value) { return value + value; }

template <class T> struct SetsAtEnd {
  ~SetsAtEnd() { *place = 7; }
  T* place;
};

template <class T> struct Shape {
  virtual T area() const { return side * side; }
  T side = 3;
};

template <class T> T launch_inside(const weft::queue& q) {
  weft::buffer<T> out(q, 1);
  q.for_each(1, [out = out.data()](std::size_t) { *out = 4; });
  return q.read(out)[0];
}

extern template struct Interval<int>;
extern template int twice(int);
extern template struct SetsAtEnd<int>;
extern template struct Shape<int>;
extern template int launch_inside(const weft::queue&);

#ifdef INSTANCES
template struct Interval<int>;
template int twice(int);
template struct SetsAtEnd<int>;
template struct Shape<int>;
template int launch_inside(const weft::queue&);
#else
void use_all(int* out, int seven) {
  out[0] = Interval<int>(2, seven).width();
  out[1] = twice(seven);
  out[2] = Interval<int>::steps[seven % 5];
  const SetsAtEnd<int> guard{out + 3};
  const Shape<int> square;
  const Shape<int>& any = square;
  out[4] = any.area();
}

int main() {
  const weft::queue q;
  weft::buffer<int> out(q, 5);
  q.launch<use_all>(weft::threads(1, 1), out, 7);
  for (const int value : q.read(out)) std::printf("%d ", value);
  std::printf("%d launched %d\n", Interval<int>(1, 3).only_for_host(), launch_inside<int>(q));
}
#endif
