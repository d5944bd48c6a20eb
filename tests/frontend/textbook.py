"""Sixty functions as a textbook would write them, each with its types and some arguments."""

import math
import re
import string
from collections import Counter, defaultdict, deque
from dataclasses import dataclass
from functools import reduce
from itertools import groupby

import lutsmith as ls

FUNCTIONS = {}
BYTES, NIBBLES = ls.list(ls.uint8, up_to=6), ls.list(ls.uint4, up_to=6)
SIGNED, WORD = ls.list(ls.int8, up_to=6), ls.text(8)


def given(types, *calls, **options):
    def register(function):
        FUNCTIONS[function.__name__] = function, types, calls, options
        return function

    return register


@given([BYTES, ls.uint8], ([1, 3, 5, 7, 9], 7), ([], 1), ([2, 4], 3), max_iterations=8)
def binary_search(items, target):
    low, high = 0, len(items) - 1
    while low <= high:
        middle = (low + high) // 2
        if items[middle] == target:
            return middle
        if items[middle] < target:
            low = middle + 1
        else:
            high = middle - 1
    return -1


@given([NIBBLES], ([5, 2, 9, 1],), ([],), ([3, 3, 1, 0, 15, 2],))
def insertion_sort(items):
    for i in range(1, len(items)):
        key = items[i]
        j = i - 1
        while j >= 0 and items[j] > key:
            items[j + 1] = items[j]
            j -= 1
        items[j + 1] = key
    return items


@given([NIBBLES], ([5, 2, 9, 1],), ([],), ([3, 3, 1, 0, 15, 2],))
def selection_sort(items):
    n = len(items)
    for i in range(n - 1):
        least = i
        for j in range(i + 1, n):
            if items[j] < items[least]:
                least = j
        if least != i:
            items[i], items[least] = items[least], items[i]
    return items


@given([ls.list(ls.uint4, up_to=4)] * 2, ([1, 4, 9], [2, 3]), ([], [1]), max_iterations=8)
def merge_sorted(left, right):
    merged = []
    i = j = 0
    while i < len(left) and j < len(right):
        if left[i] <= right[j]:
            merged.append(left[i])
            i += 1
        else:
            merged.append(right[j])
            j += 1
    merged.extend(left[i:])
    merged.extend(right[j:])
    return merged


@given([ls.list(ls.uint8, up_to=4)], ([9, 2, 7, 2],), ([],), max_iterations=4)
def quicksort(items):
    if len(items) <= 1:
        return items
    pivot, *rest = items
    smaller = [x for x in rest if x < pivot]
    larger = [x for x in rest if x >= pivot]
    return [*quicksort(smaller), pivot, *quicksort(larger)]


@given([SIGNED], ([-2, 1, -3, 4, -1, 2],), ([],), ([-5],))
def largest_subarray_sum(numbers):
    if not numbers:
        return 0
    best, current = float("-inf"), 0
    for number in numbers:
        current = max(number, current + number)
        best = max(best, current)
    return best


@given([BYTES, ls.uint8], ([2, 7, 11, 15], 9), ([3, 3], 6), ([1], 9))
def two_sum(numbers, target):
    seen = {}
    for index, value in enumerate(numbers):
        if target - value in seen:
            return [seen[target - value], index]
        seen[value] = index
    return []


@given([BYTES], ([2, 2, 1, 1, 2],), ([],), ([1, 2],))
def majority(votes):
    counts = {}
    for vote in votes:
        counts[vote] = counts.get(vote, 0) + 1
    for vote, count in counts.items():
        if count > len(votes) // 2:
            return vote
    return None


@given([BYTES, ls.uint4], ([1, 2, 3, 4, 5], 2), ([], 3), ([7], 9))
def rotate(items, steps):
    steps %= len(items)
    return items[-steps:] + items[:-steps]


@given([BYTES], ([0, 1, 0, 3, 12],), ([],))
def zeros_to_end(items):
    position = 0
    for i, item in enumerate(items):
        if item != 0:
            items[position], items[i] = items[i], items[position]
            position += 1
    return items


@given([BYTES], ([4, 9, 9, 2],), ([5],), ([3, 3],))
def second_largest(numbers):
    distinct = sorted(set(numbers), reverse=True)
    if len(distinct) < 2:
        raise ValueError(f"{numbers} has fewer than two distinct values")
    return distinct[1]


@given([NIBBLES], ([10, 9, 2, 5, 3, 7],), ([],))
def longest_rising(numbers):
    lengths = [1] * len(numbers)
    for i in range(len(numbers)):
        for j in range(i):
            if numbers[j] < numbers[i]:
                lengths[i] = max(lengths[i], lengths[j] + 1)
    return max(lengths, default=0)


@given([BYTES], ([7, 1, 5, 3, 6, 4],), ([],))
def best_profit(prices):
    lowest, profit = math.inf, 0
    for price in prices:
        if price < lowest:
            lowest = price
        elif price - lowest > profit:
            profit = price - lowest
    return profit


@given([NIBBLES], ([0, 3, 0, 2, 4, 1],), ([],))
def trapped_water(heights):
    return sum(
        min(max(heights[: i + 1]), max(heights[i:])) - height for i, height in enumerate(heights)
    )


@given([BYTES], ([2, 1, 5, 3, 4],), ([],))
def next_greater(numbers):
    result = [-1] * len(numbers)
    stack = []
    for index, number in enumerate(numbers):
        while stack and numbers[stack[-1]] < number:
            result[stack.pop()] = number
        stack.append(index)
    return result


@given([BYTES], ([1, 2, 3, 4],), ([],), ([5, 9, 7],))
def median(numbers):
    ordered = sorted(numbers)
    middle = len(ordered) // 2
    if len(ordered) % 2:
        return ordered[middle]
    return (ordered[middle - 1] + ordered[middle]) / 2


@given([NIBBLES], ([1, 2, 3, 4],), ([],))
def mean(numbers):
    if len(numbers) == 0:
        raise ValueError("the list is empty")
    return sum(numbers) / len(numbers)


@given([ls.list(ls.list(ls.uint4, 3), 3)], ([[1, 2, 3], [4, 5, 6], [7, 8, 9]],))
def spiral(matrix):
    result = []
    while matrix:
        result += matrix.pop(0)
        matrix = [list(row) for row in zip(*matrix, strict=True)][::-1]
    return result


@given([ls.list(ls.uint3, 3), ls.list(ls.uint4, 3), ls.uint3], ([1, 3, 4], [5, 9, 11], 7))
def knapsack(weights, values, capacity):
    best = [0] * (capacity + 1)
    for weight, value in zip(weights, values, strict=True):
        for room in range(capacity, weight - 1, -1):
            best[room] = max(best[room], best[room - weight] + value)
    return best[capacity]


@given(
    [ls.list(ls.list(ls.uint1, 4), 4)],
    ([[0, 1, 0, 0], [0, 0, 1, 0], [0] * 4, [1, 0, 0, 0]],),
    max_iterations=4,
)
def reachable_nodes(edges):
    seen, queue = {0}, deque([0])
    while queue:
        node = queue.popleft()
        for other in range(4):
            if edges[node][other] and other not in seen:
                seen.add(other)
                queue.append(other)
    return sorted(seen)


@given([ls.uint16], (153,), (9474,), (10,), (0,))
def is_armstrong(number):
    if not isinstance(number, int) or number < 1:
        return False
    digits = str(number)
    return number == sum(int(digit) ** len(digits) for digit in digits)


@given([ls.int8], (5,), (-1,), (0,), (100,))
def factorial(n):
    if n < 0:
        raise ValueError(f"factorial is not defined for {n}")
    result = 1
    for factor in range(2, n + 1):
        result *= factor
    return result


@given([ls.uint5], (10,), (0,), (1,))
def fibonacci_numbers(count):
    numbers = [0, 1]
    while len(numbers) < count:
        numbers.append(numbers[-1] + numbers[-2])
    return numbers[:count]


@given([ls.uint(10)], (360,), (97,), (1,), max_iterations=40)
def prime_factors(n):
    factors, divisor = [], 2
    while divisor * divisor <= n:
        if n % divisor:
            divisor += 1
        else:
            n //= divisor
            factors.append(divisor)
    if n > 1:
        factors.append(n)
    return factors


@given([ls.uint6], (30,), (1,), (0,))
def sieve(limit):
    is_prime = [True] * (limit + 1)
    is_prime[0] = is_prime[1] = False
    for number in range(2, int(math.sqrt(limit)) + 1):
        if is_prime[number]:
            for multiple in range(number * number, limit + 1, number):
                is_prime[multiple] = False
    return [number for number, flag in enumerate(is_prime) if flag]


@given([ls.integer(1, 30)], (6,), (1,), (7,), max_iterations=20)
def collatz(n):
    sequence = [n]
    while n != 1:
        n = n // 2 if n % 2 == 0 else 3 * n + 1
        sequence.append(n)
    return sequence


@given([ls.uint(12)] * 2, (240, 46), (7, 0), max_iterations=18)
def extended_gcd(a, b):
    if b == 0:
        return a, 1, 0
    divisor, x, y = extended_gcd(b, a % b)
    return divisor, y, x - a // b * y


@given([ls.uint8] * 3, (3, 200, 13), (2, 0, 1), (5, 5, 0))
def modular_power(base, exponent, modulus):
    result = 1
    base %= modulus
    while exponent > 0:
        if exponent & 1:
            result = result * base % modulus
        base = base * base % modulus
        exponent >>= 1
    return result


@given([ls.uint32], (16,), (17,), (4_294_836_225,))
def is_square(n):
    root = int(n**0.5)
    return root * root == n


@given([ls.uint(9)], (28,), (12,), (0,))
def is_perfect(n):
    return n > 0 and sum(d for d in range(1, n // 2 + 1) if n % d == 0) == n


@given([ls.uint8], (19,), (2,), max_iterations=20)
def is_happy(n):
    seen = set()
    while n != 1 and n not in seen:
        seen.add(n)
        n = sum(int(digit) ** 2 for digit in str(n))
    return n == 1


@given([ls.uint3], (4,), (0,))
def pascal_row(n):
    row = [1]
    for _ in range(n):
        row = [a + b for a, b in zip([0, *row], [*row, 0], strict=True)]
    return row


@given([ls.sint(24)], (10,), (-5,), (0,), (8_000_001,))
def to_binary(number):
    if number == 0:
        return "0b0"
    sign, number, bits = "-" if number < 0 else "", abs(number), []
    while number:
        bits.insert(0, number % 2)
        number >>= 1
    return sign + "0b" + "".join(str(bit) for bit in bits)


@given([ls.uint(24), ls.integer(2, 16)], (255, 16), (0, 2), (1000, 7))
def to_base(number, base):
    digits = ""
    while number > 0:
        number, remainder = divmod(number, base)
        digits = "0123456789ABCDEF"[remainder] + digits
    return digits or "0"


@given([WORD], ("101",), (" -11 ",), ("12",), ("",))
def from_binary(text):
    text = str(text).strip()
    if not text:
        raise ValueError("the text is empty")
    is_negative = text[0] == "-"
    if is_negative:
        text = text[1:]
    if not all(char in "01" for char in text):
        raise ValueError("the text is not binary")
    number = 0
    for char in text:
        number = 2 * number + int(char)
    return -number if is_negative else number


@given([ls.uint32], (25,), (0,), (2**32 - 1,))
def count_ones(number):
    return bin(number).count("1")


@given([ls.uint(12)], (1994,), (0,), (58,), max_iterations=5)
def to_roman(number):
    symbols = [(1000, "M"), (900, "CM"), (500, "D"), (400, "CD"), (100, "C"), (90, "XC"), (50, "L")]
    symbols += [(40, "XL"), (10, "X"), (9, "IX"), (5, "V"), (4, "IV"), (1, "I")]
    result = []
    for value, symbol in symbols:
        count, number = divmod(number, value)
        result.append(symbol * count)
    return "".join(result)


@given([WORD], ("MCMXCIV",), ("III",), ("ABC",), ("",))
def from_roman(numeral):
    values = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100, "D": 500, "M": 1000}
    total = 0
    for i in range(len(numeral)):
        if i + 1 < len(numeral) and values[numeral[i]] < values[numeral[i + 1]]:
            total -= values[numeral[i]]
        else:
            total += values[numeral[i]]
    return total


@given([ls.uint(17)], (3725,), (0,), (86399,))
def clock_time(seconds):
    hours, rest = divmod(seconds, 3600)
    return f"{hours:02d}:{rest // 60:02d}:{rest % 60:02d}"


@given([ls.text(11)], ("79927398713",), ("79927398710",), ("12a",))
def luhn(number):
    digits = [int(char) for char in number][::-1]
    total = sum(digits[0::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])
    return total % 10 == 0


@given([WORD, WORD], ("Silent", "listen"), ("ab", "abc"))
def are_anagrams(first, second):
    return Counter(first.lower().replace(" ", "")) == Counter(second.lower().replace(" ", ""))


@given([ls.text(12)], ("I love it",), ("",), ("  a  b ",))
def reverse_words(sentence):
    return " ".join(reversed(sentence.split()))


@given([ls.text(12)], ("red green b",), ("",))
def initials(name):
    return "".join(word[0].upper() for word in name.split())


@given([WORD], ("aaabccdd",), ("",), ("abc",))
def run_length(text):
    if not text:
        return ""
    encoded, count = "", 1
    for previous, current in zip(text, text[1:], strict=False):  # noqa: RUF007
        if current == previous:
            count += 1
        else:
            encoded += previous + str(count)
            count = 1
    return encoded + text[-1] + str(count)


@given([ls.text(6)], ("aabccc",), ("",))
def runs_of_letters(text):
    return [(letter, len(list(run))) for letter, run in groupby(text)]


@given([WORD, ls.text(3)], ("Hi there", "key"), ("", "a"), ("a", ""))
def vigenere(message, key):
    result, position = [], 0
    for symbol in message:
        index = string.ascii_uppercase.find(symbol.upper())
        if index == -1:
            result.append(symbol)
            continue
        shift = string.ascii_uppercase.find(key[position % len(key)].upper())
        letter = string.ascii_uppercase[(index + shift) % 26]
        result.append(letter if symbol.isupper() else letter.lower())
        position += 1
    return "".join(result)


@given([WORD], ("Hello, Z",), ("",))
def rot13(text):
    alphabet = string.ascii_lowercase
    return text.lower().translate(str.maketrans(alphabet, alphabet[13:] + alphabet[:13]))


@given([ls.text(4)], ("sos",), ("a b",), ("?",))
def morse(message):
    codes = {"A": ".-", "B": "-...", "O": "---", "S": "...", " ": "/"}
    return " ".join(codes[char] for char in message.upper())


@given([ls.text(5)] * 2, ("horse", "ros"), ("", "ab"))
def edit_distance(a, b):
    table = [[0] * (len(b) + 1) for _ in range(len(a) + 1)]
    for i in range(len(a) + 1):
        for j in range(len(b) + 1):
            if i == 0 or j == 0:
                table[i][j] = i + j
            elif a[i - 1] == b[j - 1]:
                table[i][j] = table[i - 1][j - 1]
            else:
                table[i][j] = 1 + min(table[i - 1][j], table[i][j - 1], table[i - 1][j - 1])
    return table[-1][-1]


@given([WORD, WORD], ("karolin", "kathrin"), ("a", "ab"))
def hamming_distance(first, second):
    if len(first) != len(second):
        raise ValueError("the lengths must be equal")
    return sum(a != b for a, b in zip(first, second, strict=True))


@given([ls.list(ls.text(4), up_to=3)], (["flow", "flag", "fly"],), ([],), (["a", "b"],))
def common_prefix(words):
    if not words:
        return ""
    prefix = words[0]
    for word in words[1:]:
        while not word.startswith(prefix):
            prefix = prefix[:-1]
    return prefix


@given([WORD], ("abcabcbb",), ("",), ("bbbb",))
def longest_without_repeats(text):
    last, start, best = {}, 0, 0
    for index, char in enumerate(text):
        if char in last and last[char] >= start:
            start = last[char] + 1
        last[char] = index
        best = max(best, index - start + 1)
    return best


@given([WORD], ("someName",), ("X",), ("",))
def snake_case(name):
    return "".join("_" + c.lower() if c.isupper() else c for c in name).lstrip("_")


@given([ls.text(15)], ("192.168.0.23",), ("1.2.3",), ("256.1.1.1",), ("a.b.c.d",))
def is_ip_address(address):
    parts = address.split(".")
    return len(parts) == 4 and all(part.isdigit() and 0 <= int(part) <= 255 for part in parts)


@given([ls.text(10)], ("Passw0rd!",), ("password",))
def is_strong(password):
    return bool(re.match(r"^(?=.*[a-z])(?=.*[A-Z])(?=.*\d).{8,}$", password))


@given([ls.text(7)], ("23*4+",), ("1+",), ("92-",))
def postfix_value(expression):
    stack = []
    for token in expression:
        if token.isdigit():
            stack.append(int(token))
        else:
            right, left = stack.pop(), stack.pop()
            stack.append({"+": left + right, "-": left - right, "*": left * right}[token])
    return stack[0]


@given([ls.text(9)], ("a b a c",), ("",))
def word_counts(sentence):
    counts = defaultdict(int)
    for word in sentence.split():
        counts[word] += 1
    return dict(counts)


@given([WORD], ("swiss",), ("aa",))
def first_unique(text):
    counts = Counter(text)
    return next((char for char in text if counts[char] == 1), None)


@dataclass(order=True)
class Interval:
    start: ls.uint4
    end: ls.uint4


@given([ls.list(Interval, up_to=3)], ([Interval(5, 9), Interval(1, 3), Interval(2, 6)],), ([],))
def merge_intervals(intervals):
    merged = []
    for interval in sorted(intervals):
        if merged and interval.start <= merged[-1][1]:
            merged[-1][1] = max(merged[-1][1], interval.end)
        else:
            merged.append([interval.start, interval.end])
    return merged


@given([ls.list(ls.integer(1, 20), up_to=4)], ([4, 6, 10],), ([],))
def least_common_multiple(numbers):
    return reduce(lambda a, b: a * b // math.gcd(a, b), numbers)
