// What exported functions call. It mirrors the operators and the sums of `cyclecast-ir`.
//
// A line that starts with `//:` opens a piece, and lists the names that the piece declares. A header
// gets the pieces whose names it mentions, so a piece must come after those that it uses.

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <initializer_list>
#include <iterator>
#include <optional>
#include <stdexcept>
#include <type_traits>
#include <utility>

//: List
/// A view of an array, a vector or a braced list. The items must outlive it.
template <class T>
class List {
 public:
  constexpr List() = default;
  constexpr List(const T* items, std::size_t size) : items_(items), size_(size) {}
  constexpr List(std::initializer_list<T> items) : List(std::data(items), items.size()) {}
  template <class Items, class = std::enable_if_t<std::is_convertible_v<
                             decltype(std::data(std::declval<const Items&>())), const T*>>>
  constexpr List(const Items& items) : List(std::data(items), std::size(items)) {}

  constexpr std::size_t size() const { return size_; }
  constexpr const T& operator[](std::size_t index) const { return items_[index]; }
  constexpr const T* begin() const { return items_; }
  constexpr const T* end() const { return items_ + size_; }
  constexpr List slice(std::size_t start, std::size_t end) const {
    return List(items_ + start, end - start);
  }

 private:
  const T* items_ = nullptr;
  std::size_t size_ = 0;
};

//: u64
using u64 = std::uint64_t;

//: u128
__extension__ using u128 = unsigned __int128;

//: i128
__extension__ using i128 = __int128;

//: rarely
[[gnu::always_inline]] constexpr bool rarely(bool test) { return __builtin_expect(test, false); }

//: Fault Result cold_path
/// Tells the compiler that the way here is seldom taken.
[[gnu::cold, gnu::noinline]] inline void cold_path() { __asm__(""); }

/// Why a function has no value.
struct Fault {
  const char* message;
};

/// A value, unless there is a fault.
template <class T>
struct Result {
  constexpr Result(T result) : value(result) {}
  constexpr Result(Fault failure) : fault(failure.message) {
    if (!__builtin_is_constant_evaluated()) cold_path();
  }

  T value{};
  const char* fault = nullptr;
};

//: or_throw outside_domain
[[noreturn]] inline void outside_domain(const char* message) {
#ifdef __cpp_exceptions
  throw std::domain_error(message);
#else
  std::fprintf(stderr, "%s\n", message);
  std::abort();
#endif
}

template <class T>
constexpr T or_throw(const Result<T>& result) {
  if (result.fault) outside_domain(result.fault);
  return result.value;
}

//: or_nullopt
template <class T>
constexpr std::optional<T> or_nullopt(const Result<T>& result) {
  if (result.fault) return std::nullopt;
  return result.value;
}

//: Checked
/// An integer that remembers whether any sum or product on the way to it overflowed.
struct Checked {
  constexpr Checked(u64 number, u64 overflowed = 0) : value(number), overflows(overflowed) {}

  friend constexpr Checked operator+(Checked a, Checked b) {
    const u64 sum = a.value + b.value;
    return {sum, a.overflows | b.overflows | (sum < a.value)};
  }

  friend constexpr Checked operator*(Checked a, Checked b) {
    const u128 product = u128(a.value) * b.value;
    return {u64(product), a.overflows | b.overflows | u64(product >> 64)};
  }

  constexpr void operator+=(Checked term) { *this = *this + term; }

  u64 value;
  /// Any bit that was lost. A `bool` would be slower, as compilers branch to set it.
  u64 overflows;
};

//: value_or_zero
/// For an operation that does not overflow wherever its value counts.
constexpr u64 value_or_zero(Checked a) { return a.overflows ? 0 : a.value; }

//: only_if
/// The cost of a loop, which is 0 anyway if it has no trips. Only its overflow then needs undoing.
constexpr Checked only_if(bool has_trips, Checked cost) {
  return rarely(cost.overflows) ? Checked(0, has_trips) : cost;
}

//: div_ceil
constexpr u64 div_ceil(u64 a, u64 b) { return a / b + (a % b != 0); }

//: div_pow2
constexpr u64 div_pow2(u64 a, u64 power) { return a >> __builtin_ctzll(power); }

//: rem_pow2
constexpr u64 rem_pow2(u64 a, u64 power) { return a & (power - 1); }

//: div_ceil_pow2
constexpr u64 div_ceil_pow2(u64 a, u64 power) {
  return div_pow2(a, power) + (rem_pow2(a, power) != 0);
}

//: share_of Reciprocals RECIPROCALS
struct Reciprocals {
  constexpr Reciprocals() {
    for (u64 at = 0; at < 64; ++at) of[at] = UINT64_MAX / (at + 1);
  }
  u64 of[64] = {};
};
inline constexpr Reciprocals RECIPROCALS;

/// `div_ceil` for a few workers. Multiplying takes a fraction of the time of dividing.
constexpr u64 share_of(u64 trips, u64 workers) {
  if (rarely(workers - 1 >= 64 || trips >> 57 != 0)) return div_ceil(trips, workers);
  // The product falls short of `(trips + workers) / workers`, by at most `1 / workers`.
  return u64(u128(trips + workers) * RECIPROCALS.of[workers - 1] >> 64);
}

//: min_of
constexpr u64 min_of(u64 a, u64 b) { return a < b ? a : b; }

//: max_of
constexpr u64 max_of(u64 a, u64 b) { return a < b ? b : a; }

//: sum_over
/// The sum of a term over `start..end`. Lists are mostly short, so the main cost of a loop is to
/// mispredict its end. A lone trip therefore runs no loop, and nor do the last three.
template <class Term>
[[gnu::always_inline]] constexpr u64 sum_over(u64 start, u64 end, Term term) {
  if (end <= start) return 0;
  if (end - start == 1) return term(start);
  const u64 stop = start + (end - start) / 4 * 4;
  u64 sum = 0;
  for (u64 at = start; at < stop; ++at) sum += term(at);
  // Bit `lane` of this is set if that lane has a trip. The others repeat the last one.
  const u64 lanes = (u64(1) << (end - stop)) - 1;
  for (u64 lane = 0; lane < 3; ++lane) {
    sum += term(min_of(stop + lane, end - 1)) & (0 - (lanes >> lane & 1));
  }
  return sum;
}

//: saturating_add
constexpr u64 saturating_add(u64 a, u64 b) { return a + b < a ? UINT64_MAX : a + b; }

//: saturating_sub
constexpr u64 saturating_sub(u64 a, u64 b) { return max_of(a, b) - b; }

//: saturating_mul
constexpr u64 saturating_mul(u64 a, u64 b) {
  const Checked product = Checked(a) * b;
  return product.overflows ? UINT64_MAX : product.value;
}

//: power_of
constexpr Checked power_of(u64 base, u64 exponent) {
  Checked result = 1;
  Checked square = base;
  for (u64 left = min_of(exponent, 64); left > 0; left /= 2) {
    if (left % 2 == 1) result = result * square;
    square = square * square;
  }
  return result;
}

//: shift_left
/// `a << b`, which overflows if it loses a bit.
constexpr Checked shift_left(u64 a, u64 b) {
  if (a == 0) return 0;
  return b < 64 && a << b >> b == a ? Checked(a << b) : Checked(0, true);
}

//: shift_right
constexpr u64 shift_right(u64 a, u64 b) { return b < 64 ? a >> b : 0; }

//: gcd_of
constexpr u64 gcd_of(u64 a, u64 b) {
  while (b != 0) {
    const u64 rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

//: lcm_of
constexpr Checked lcm_of(u64 a, u64 b) { return a == 0 ? 0 : Checked(a / gcd_of(a, b)) * b; }

//: ilog2
constexpr u64 ilog2(u64 a) { return u64(63 - __builtin_clzll(a | 1)); }

//: isqrt
constexpr u64 isqrt(u64 a) {
  u64 root = 0;
  for (u64 bit = u64(1) << ilog2(a) / 2; bit > 0; bit /= 2) {
    if ((root + bit) * (root + bit) <= a) root += bit;
  }
  return root;
}

//: count_ones
constexpr u64 count_ones(u64 a) { return u64(__builtin_popcountll(a)); }

//: trailing_zeros
constexpr u64 trailing_zeros(u64 a) { return a == 0 ? 64 : u64(__builtin_ctzll(a)); }

//: next_power_of_two
constexpr Checked next_power_of_two(u64 a) { return a <= 1 ? 1 : shift_left(2, ilog2(a - 1)); }

//: arithmetic_sum
/// The sum of `trips` evenly spaced terms, from `first` to `last`.
constexpr Checked arithmetic_sum(u64 first, u64 last, u64 trips) {
  u128 twice = 0;
  if (__builtin_mul_overflow(u128(first) + last, u128(trips), &twice)) return {0, true};
  return {u64(twice / 2), twice >> 65 != 0};
}

//: Samples
/// Sums a polynomial over `start..end` from its first few values, by Newton's forward differences.
/// It also visits the last trip, because a check that fails at any trip fails at an end.
template <u64 Degree>
class Samples {
 public:
  constexpr Samples(u64 start, u64 end)
      : start_(start), trips_(saturating_sub(end, start)), wanted_(min_of(trips_, Degree + 1)) {}

  constexpr bool needs_more() const { return taken_ < wanted_ + (trips_ > wanted_); }
  constexpr u64 next_index() const { return start_ + (taken_ < wanted_ ? taken_ : trips_ - 1); }
  constexpr void push(u64 value) {
    if (taken_ < wanted_) values_[taken_] = value;
    ++taken_;
  }

  constexpr Checked sum() {
    for (u64 order = 1; order < wanted_; ++order) {
      for (u64 at = wanted_ - 1; at >= order; --at) values_[at] -= values_[at - 1];
    }
    // A binomial that only multiplies zero may be out of range.
    u64 orders = wanted_;
    while (orders > 0 && values_[orders - 1] == 0) --orders;
    i128 total = 0;
    u128 binomial = 1;
    for (u64 order = 0; order < orders; ++order) {
      const i128 difference = values_[order];
      u128 size = 0;
      if (!multiply(binomial, trips_ - order, binomial)) return {0, true};
      binomial /= order + 1;
      if (!multiply(binomial, u128(difference < 0 ? -difference : difference), size) ||
          __builtin_add_overflow(total, difference < 0 ? -i128(size) : i128(size), &total)) {
        return {0, true};
      }
    }
    return {u64(total), u128(total) >> 64 != 0};
  }

 private:
  /// Whether the product fits 127 bits.
  static constexpr bool multiply(u128 a, u128 b, u128& product) {
    return !__builtin_mul_overflow(a, b, &product) && product >> 127 == 0;
  }

  u64 start_, trips_, wanted_, taken_ = 0;
  i128 values_[Degree + 1] = {};
};

//: rounded hidden_from_optimiser
inline double hidden_from_optimiser(double a) {
#if defined(__x86_64__)
  __asm__("" : "+x"(a));
#elif defined(__aarch64__)
  __asm__("" : "+w"(a));
#else
  __asm__("" : "+m"(a));
#endif
  return a;
}

/// Keeps a product or a quotient from being fused with a later sum, which would change its last bit.
constexpr double rounded(double a) {
  return __builtin_is_constant_evaluated() ? a : hidden_from_optimiser(a);
}

//: is_cost
constexpr bool is_cost(double a) { return a >= 0.0 && a <= 0x1.fffffffffffffp1023; }

//: fits_u64
constexpr bool fits_u64(double a) { return a >= 0.0 && a < 0x1p64; }

//: float_min
/// The lesser, passing over a NaN.
constexpr double float_min(double a, double b) { return b < a || a != a ? b : a; }

//: float_max
/// The greater, passing over a NaN.
constexpr double float_max(double a, double b) { return a < b || a != a ? b : a; }

//: float_abs
constexpr double float_abs(double a) { return __builtin_fabs(a); }

//: float_trunc
/// From 2^52 on, every float is whole.
constexpr double float_trunc(double a) {
  return float_abs(a) < 0x1p52 ? __builtin_copysign(double(std::int64_t(a)), a) : a;
}

//: float_ceil
constexpr double float_ceil(double a) {
  const double whole = float_trunc(a);
  return whole < a ? whole + 1.0 : whole;
}

//: float_floor
constexpr double float_floor(double a) {
  const double whole = float_trunc(a);
  return a < whole ? whole - 1.0 : whole;
}

//: float_round
/// Halves go away from 0.
constexpr double float_round(double a) {
  const double whole = float_trunc(a);
  return whole != a && float_abs(a - whole) >= 0.5 ? whole + __builtin_copysign(1.0, a) : whole;
}

//: float_rem
/// `std::fmod`, which is not `constexpr`. Each subtraction here is exact.
constexpr double float_rem(double a, double b) {
  double rest = float_abs(a);
  const double divisor = float_abs(b);
  if (!__builtin_is_constant_evaluated() || !is_cost(rest) || !(divisor > 0.0)) {
    return __builtin_fmod(a, b);
  }
  double multiple = divisor;
  while (multiple <= rest && multiple <= rest - multiple) multiple *= 2.0;
  for (; rest >= divisor; multiple /= 2.0) {
    if (multiple <= rest) rest -= multiple;
  }
  return __builtin_copysign(rest, a);
}

//: float_powi
/// A whole power, by repeated squaring.
constexpr double float_powi(double base, double exponent) {
  double result = 1.0;
  for (u64 left = fits_u64(exponent) ? u64(exponent) : UINT64_MAX; left > 0; left /= 2) {
    if (left % 2 == 1) result = rounded(result * base);
    if (left > 1) base *= base;
  }
  return result;
}

//: FloatSamples
/// Sums a polynomial with fractions over `start..end`, from a few values that are spread evenly.
/// It also visits the last trip, because a check that fails at any trip fails at an end.
template <u64 Degree>
class FloatSamples {
 public:
  constexpr FloatSamples(u64 start, u64 end)
      : start_(start),
        trips_(saturating_sub(end, start)),
        stride_(trips_ > Degree && Degree > 0 ? (trips_ - 1) / max_of(Degree, 1) : 1),
        wanted_(min_of(trips_, Degree + 1)) {}

  constexpr bool needs_more() const {
    return taken_ < wanted_ + (trips_ > 0 && (wanted_ - 1) * stride_ < trips_ - 1);
  }
  constexpr u64 next_index() const {
    return start_ + (taken_ < wanted_ ? taken_ * stride_ : trips_ - 1);
  }
  constexpr void push(double value) {
    if (taken_ < wanted_) values_[taken_] = value;
    ++taken_;
  }

  /// With `t` the trip over the stride, each forward difference has the weight of `t` choose its
  /// order. That is a polynomial in `t`, whose powers have known sums.
  constexpr double sum() {
    const double trips = double(trips_), step = 1.0 / double(stride_);
    double power_sums[Degree + 1] = {}, choose[Degree + 2] = {1.0};
    double total = 0.0, end_power = trips;
    for (u64 order = 0; order < wanted_; ++order) {
      const double next = double(order + 1);
      double rest = end_power, weight = next;
      for (u64 power = order; power > 0; --power) {
        weight = weight * step * double(power) / double(order + 2 - power);
        rest -= rounded(weight * power_sums[power - 1]);
      }
      power_sums[order] = rest / next;
      end_power = rounded(end_power * trips / double(stride_));

      double times = 0.0;
      for (u64 power = order + 1; power > 0; --power) {
        times += rounded(choose[power - 1] * power_sums[power - 1]);
        choose[power] = rounded((choose[power - 1] - rounded(double(order) * choose[power])) / next);
      }
      choose[0] = 0.0;
      total += rounded(times * values_[0]);
      for (u64 at = 0; at + order + 1 < wanted_; ++at) values_[at] = values_[at + 1] - values_[at];
    }
    return total;
  }

 private:
  u64 start_, trips_, stride_, wanted_, taken_ = 0;
  double values_[Degree + 1] = {};
};
