// Equal windows of the least length are found by a rolling hash. The commonest
// then grow at both ends, for as long as nearly all of their copies agree.
//
// In "abcabcabcabc", the windows of 4 tokens that start with "a" and do not
// overlap are at 0 and 6. They grow until they meet, as two copies of "abcabc".
#include "passes/calls/Repeats.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

namespace lutsmith::calls {
namespace {

using Starts = std::vector<uint32_t>;

/// Groups of two or more windows that have one hash.
std::vector<Starts> groupWindows(llvm::ArrayRef<Token> tokens,
                                 uint32_t length) {
  constexpr uint64_t prime = (uint64_t{1} << 61) - 1, base = 0x1234567890abcd;
  auto times = [](uint64_t a, uint64_t b) {
    return uint64_t(__uint128_t(a) * b % prime);
  };
  uint64_t leaving = 1, hash = 0;
  for (uint32_t i = 0; i < length; ++i)
    leaving = times(leaving, base);
  std::vector<std::pair<uint64_t, uint32_t>> windows;
  for (uint32_t end = 0, run = 0; end < tokens.size(); ++end) {
    run = tokens[end] == separator ? 0 : run + 1;
    hash = times(hash, base) + tokens[end];
    if (end >= length)
      hash += prime - times(leaving, tokens[end - length]);
    hash %= prime;
    if (run >= length)
      windows.emplace_back(hash, end + 1 - length);
  }
  llvm::sort(windows);
  std::vector<Starts> groups;
  for (llvm::ArrayRef rest = windows; !rest.empty();) {
    auto group = rest.take_while(
        [&](auto window) { return window.first == rest[0].first; });
    rest = rest.drop_front(group.size());
    if (group.size() > 1)
      llvm::append_range(groups.emplace_back(), llvm::make_second_range(group));
  }
  return groups;
}

/// Keeps the earliest that do not overlap.
void spaceOut(Starts &starts, uint32_t length) {
  uint32_t free = 0;
  std::erase_if(starts, [&](uint32_t start) {
    return start < free || (free = start + length, false);
  });
}

/// Adds a token at one end, and drops the copies that have another there.
/// Returns false, and changes nothing, unless `leastCopies` would be left.
bool grow(Repeat &repeat, llvm::ArrayRef<Token> tokens, bool backwards,
          size_t leastCopies) {
  const Starts &starts = repeat.starts;
  auto nextToken = [&](size_t copy) {
    size_t place =
        backwards ? size_t{starts[copy]} - 1 : starts[copy] + repeat.length;
    bool isTaken = backwards
                       ? copy > 0 && place < starts[copy - 1] + repeat.length
                       : copy + 1 < starts.size() && place == starts[copy + 1];
    return isTaken || place >= tokens.size() ? separator : tokens[place];
  };
  // Boyer and Moore's vote finds a majority, if there is one.
  Token common = separator;
  for (size_t copy = 0, lead = 0; copy < starts.size(); ++copy) {
    common = lead ? common : nextToken(copy);
    lead += nextToken(copy) == common ? 1 : -1;
  }
  Starts kept;
  for (size_t copy = 0; copy < starts.size(); ++copy)
    if (nextToken(copy) == common)
      kept.push_back(starts[copy] - backwards);
  if (common == separator || kept.size() < leastCopies)
    return false;
  repeat = {std::move(kept), repeat.length + 1};
  return true;
}

} // namespace

std::vector<Repeat> findRepeats(std::vector<Token> tokens,
                                llvm::ArrayRef<int64_t> cutCosts,
                                uint32_t leastLength) {
  std::vector<Starts> groups = groupWindows(tokens, leastLength);
  for (Starts &starts : groups)
    spaceOut(starts, leastLength);
  // Counts differ a little with where in a loop the window starts.
  std::ranges::sort(groups, {}, [&](const Starts &starts) {
    return std::tuple(-int(llvm::Log2_64(starts.size())), cutCosts[starts[0]],
                      starts[0]);
  });

  std::vector<Repeat> repeats;
  for (Starts &starts : groups) {
    // An earlier repeat is no shorter, so it would cover one of the ends.
    std::erase_if(starts, [&](uint32_t start) {
      return tokens[start] == separator ||
             tokens[start + leastLength - 1] == separator;
    });
    if (starts.size() < 2)
      continue;
    size_t leastCopies = std::max<size_t>(2, starts.size() * 3 / 4);
    Repeat &repeat = repeats.emplace_back(std::move(starts), leastLength);
    for (bool backwards : {false, true})
      while (grow(repeat, tokens, backwards, leastCopies))
        ;
    for (uint32_t start : repeat.starts)
      std::fill_n(tokens.begin() + start, repeat.length, separator);
  }
  return repeats;
}

} // namespace lutsmith::calls
