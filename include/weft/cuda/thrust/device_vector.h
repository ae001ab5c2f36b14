// Thrust's vectors, with all its iterators and algorithms that Weft has.
#pragma once
#pragma GCC system_header

#include "../detail/thrust_algorithms.hpp"

namespace thrust {

template <class T> class device_vector {
 public:
  using value_type = T;
  using size_type = std::size_t;
  using difference_type = std::ptrdiff_t;
  using pointer = device_ptr<T>;
  using const_pointer = device_ptr<const T>;
  using iterator = device_ptr<T>;
  using const_iterator = device_ptr<const T>;
  using reference = device_reference<T>;

  device_vector() = default;
  explicit device_vector(size_type count, const T& value = T()) { resize(count, value); }
  template <class In>
    requires(!std::is_integral_v<In>)
  device_vector(In first, In last) {
    assign(first, last);
  }
  device_vector(std::initializer_list<T> items) { assign(items.begin(), items.end()); }
  device_vector(const device_vector& other) { assign(other.begin(), other.end()); }
  device_vector(device_vector&& other) noexcept { swap(other); }
  template <class U> device_vector(const device_vector<U>& other) { assign(other.begin(), other.end()); }
  template <class U, class Allocator> device_vector(const std::vector<U, Allocator>& other) {
    assign(other.begin(), other.end());
  }
  device_vector& operator=(device_vector other) noexcept { return swap(other), *this; }

  size_type size() const { return size_; }
  size_type capacity() const { return memory_.size(); }
  bool empty() const { return size_ == 0; }
  iterator data() { return iterator(memory_.data()); }
  const_iterator data() const { return const_iterator(memory_.data()); }
  iterator begin() { return data(); }
  const_iterator begin() const { return data(); }
  const_iterator cbegin() const { return data(); }
  iterator end() { return begin() + size_; }
  const_iterator end() const { return begin() + size_; }
  const_iterator cend() const { return end(); }
  auto rbegin() { return std::reverse_iterator(end()); }
  auto rend() { return std::reverse_iterator(begin()); }
  auto rbegin() const { return std::reverse_iterator(end()); }
  auto rend() const { return std::reverse_iterator(begin()); }
  reference operator[](size_type index) { return begin()[index]; }
  device_reference<const T> operator[](size_type index) const { return begin()[index]; }
  reference front() { return *begin(); }
  device_reference<const T> front() const { return *begin(); }
  reference back() { return end()[-1]; }
  device_reference<const T> back() const { return end()[-1]; }

  void swap(device_vector& other) noexcept { std::swap(memory_, other.memory_), std::swap(size_, other.size_); }
  void clear() { size_ = 0; }
  void reserve(size_type count) {
    if (count > capacity()) reallocate(count);
  }
  void shrink_to_fit() { reallocate(size_); }
  void resize(size_type count, const T& value = T()) {
    reserve(count);
    if (count > size_) weft::queue_of(nullptr).fill(memory_.span().subspan(size_, count - size_), value);
    weft::queue_of(nullptr).wait();
    size_ = count;
  }
  void push_back(const T& value) {
    if (size_ == capacity()) reallocate(2 * size_ + 1);
    begin()[size_++] = value;
  }
  template <class In>
    requires(!std::is_integral_v<In>)
  void assign(In first, In last) {
    device_vector fresh;
    fresh.reserve(std::distance(first, last));
    fresh.size_ = thrust::copy(first, last, fresh.begin()) - fresh.begin();
    weft::queue_of(nullptr).wait();
    swap(fresh);
  }
  void pop_back() { --size_; }
  void assign(size_type count, const T& value) { clear(), resize(count, value); }
  template <class In>
    requires(!std::is_integral_v<In>)
  iterator insert(const_iterator place, In first, In last) {
    const size_type before = place - cbegin();
    device_vector longer(size_ + std::distance(first, last));
    thrust::copy(place, cend(), thrust::copy(first, last, thrust::copy(cbegin(), place, longer.begin())));
    return swap(longer), begin() + before;
  }
  iterator insert(const_iterator place, size_type count, const T& value) {
    return insert(place, constant_iterator<T>(value), constant_iterator<T>(value) + count);
  }
  iterator insert(const_iterator place, const T& value) { return insert(place, 1, value); }
  iterator erase(iterator place) { return erase(place, place + 1); }
  iterator erase(iterator first, iterator last) {
    const device_vector rest(last, end());
    size_ = thrust::copy(rest.begin(), rest.end(), first) - begin();
    return first;
  }

  friend bool operator==(const device_vector& x, const device_vector& y) {
    return x.size() == y.size() && thrust::equal(x.begin(), x.end(), y.begin());
  }

 private:
  void reallocate(size_type count) {
    const weft::queue q = weft::queue_of(nullptr);
    weft::buffer<T> larger(q, count);
    q.copy(memory_.span().first(size_), larger.span().first(size_));
    q.wait();
    memory_ = std::move(larger);
  }

  weft::buffer<T> memory_;
  size_type size_ = 0;
};

template <class T> class host_vector : public std::vector<T> {
 public:
  using std::vector<T>::vector;
  host_vector(const std::vector<T>& other) : std::vector<T>(other) {}
  template <class In>
    requires(detail::side_of<In> == detail::side::device)
  host_vector(In first, In last) {
    thrust::copy(first, last, std::back_inserter(*this));
  }
  template <class U> host_vector(const device_vector<U>& other) : host_vector(other.begin(), other.end()) {}
  template <class U> host_vector(const host_vector<U>& other) : std::vector<T>(other.begin(), other.end()) {}
};

}  // namespace thrust
