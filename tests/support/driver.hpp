// Calls exported models on arguments from standard input, which are all numbers.
//
// A request is a model's number, a count of calls, and the arguments of each. A list starts with its
// length, and a float is its bits. The answer is a line for each call: the result in the same form, or
// `!` and the message. With TIMED it is one line: the sum of the results, and the best time of so many passes.

#include <array>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <string_view>
#include <type_traits>
#include <utility>

/// Where the items of lists and the arguments of calls lie, end to end.
template <class T>
T* allocate(std::size_t count) {
  constexpr std::size_t capacity = (1 << 26) / sizeof(T);
  static T* const arena = static_cast<T*>(std::calloc(capacity, sizeof(T)));
  static std::size_t used = 0;
  if (used + count >= capacity) std::abort();
  T* items = arena + used;
  used += count;
  return items;
}

struct Input {
  std::uint64_t next() {
    unsigned long long number = 0;
    if (std::scanf("%llu", &number) != 1) std::exit(0);
    return number;
  }
};

template <class T>
std::enable_if_t<std::is_integral_v<T> || std::is_enum_v<T>> read(Input& input, T& value) {
  value = T(input.next());
}

template <class T>
std::enable_if_t<std::is_floating_point_v<T>> read(Input& input, T& value) {
  const std::uint64_t bits = input.next();
  double wide = 0.0;
  std::memcpy(&wide, &bits, sizeof wide);
  value = T(wide);
}

inline void read(Input&, std::string_view& text) { text = "text"; }

template <class T, std::size_t N>
void read(Input& input, std::array<T, N>& items) {
  input.next();
  for (T& item : items) read(input, item);
}

template <class List>
auto read(Input& input, List& list) -> decltype(void(list.slice(0, 0))) {
  const std::size_t size = input.next();
  auto* items = allocate<std::decay_t<decltype(list[0])>>(size);
  for (std::size_t at = 0; at < size; ++at) read(input, items[at]);
  list = List(items, size);
}

template <class T>
std::uint64_t bits_of(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    return bits;
  } else {
    return value;
  }
}

/// A struct that many calls refer to, as they do to a target. Equal ones are kept once.
template <class T>
struct Shared {
  const T* value;
  operator const T&() const { return *value; }
};

template <class T>
void read(Input& input, Shared<T>& shared) {
  static T* const first = allocate<T>(0);
  static T* end = first;
  read(input, *end);
  shared.value = first;
  while (std::memcmp(shared.value, end, sizeof(T)) != 0) ++shared.value;
  if (shared.value == end) end = allocate<T>(1) + 1;
}

#ifdef TIMED

template <class Call>
[[gnu::noinline]] std::uint64_t pass(const Call* calls, std::size_t count) {
  std::uint64_t sum = 0;
  for (std::size_t at = 0; at < count; ++at) sum += calls[at].value();
  return sum;
}

template <class Call>
void serve(Input& input) {
  using Clock = std::chrono::steady_clock;
  const std::size_t count = input.next();
  Call* calls = allocate<Call>(count);
  for (std::size_t at = 0; at < count; ++at) calls[at].read_from(input);
  std::uint64_t sum = 0;
  auto best = Clock::duration::max();
  for (int left = TIMED; left > 0; --left) {
    const auto start = Clock::now();
    __asm__ volatile("" : "+r"(calls) : : "memory");
    sum = pass(calls, count);
    __asm__ volatile("" : "+r"(sum) : : "memory");
    const auto time = Clock::now() - start;
    if (time < best) best = time;
  }
  std::printf("%llu %lld\n", static_cast<unsigned long long>(sum),
              static_cast<long long>(std::chrono::nanoseconds(best).count()));
}

#else

template <class Call>
void serve(Input& input) {
  for (std::uint64_t left = input.next(); left > 0; --left) {
    Call call{};
    call.read_from(input);
    const auto checked = call.checked();
    try {
      const std::uint64_t bits = bits_of(call.value());
      const bool agree = checked && bits_of(*checked) == bits;
      std::printf("%llu%s\n", static_cast<unsigned long long>(bits), agree ? "" : ", but not if checked");
    } catch (const std::domain_error& error) {
      std::printf("! %s%s\n", error.what(), checked ? ", but not if checked" : "");
    }
  }
}

#endif
