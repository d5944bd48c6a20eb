// Times and sizes have types of their own, so that neither passes for a count.
#pragma once

#include <chrono>
#include <cstdint>

namespace lutsmith::model {

using namespace std::chrono_literals;

/// Whole nanoseconds, so that sums and comparisons agree on every machine.
using Duration = std::chrono::nanoseconds;
/// For the time of one word or coefficient.
using Picoseconds = std::chrono::duration<int64_t, std::pico>;

inline Duration rounded(Picoseconds time) {
  return std::chrono::duration_cast<Duration>(time);
}

struct ByteCount {
  uint64_t count = 0;

  static constexpr ByteCount unlimited() { return {UINT64_MAX}; }
  static constexpr ByteCount ofWords(uint64_t words) {
    return {words * sizeof(uint64_t)};
  }
  uint64_t words() const { return count / sizeof(uint64_t); }

  auto operator<=>(const ByteCount &) const = default;
  ByteCount operator+(ByteCount other) const { return {count + other.count}; }
  ByteCount operator*(uint64_t times) const { return {count * times}; }
  void operator+=(ByteCount other) { count += other.count; }
};

} // namespace lutsmith::model
