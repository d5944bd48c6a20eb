// NumPy's own format (numpy.lib.format), for arrays of booleans, integers and
// floats. A file is a magic string, a version, the length of a header, the
// header and the elements. The header is a Python literal, with its keys in any
// order:
//
//   {'descr': '<i8', 'fortran_order': False, 'shape': (2, 3), }
#include "runtime/hosts/common/Reading.h"
#include "runtime/platform/Errors.h"

#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>

namespace lutsmith::text {
namespace {

using format::Bytes;

struct ElementType {
  enum Kind { Boolean, Signed, Unsigned, Float } kind;
  size_t bytes;
  bool isBigEndian = false;
};

struct Header {
  ElementType type;
  bool isColumnMajor;
  Shape shape;
};

/// The three ways in which numpy.dtype spells a type on every platform.
struct Spellings {
  std::string_view sized, code, name;
  ElementType type;
};
constexpr Spellings elementTypes[] = {
    {"b1", "?", "bool", {ElementType::Boolean, 1}},
    {"i1", "b", "int8", {ElementType::Signed, 1}},
    {"i2", "h", "int16", {ElementType::Signed, 2}},
    {"i4", "i", "int32", {ElementType::Signed, 4}},
    {"i8", "q", "int64", {ElementType::Signed, 8}},
    {"u1", "B", "uint8", {ElementType::Unsigned, 1}},
    {"u2", "H", "uint16", {ElementType::Unsigned, 2}},
    {"u4", "I", "uint32", {ElementType::Unsigned, 4}},
    {"u8", "Q", "uint64", {ElementType::Unsigned, 8}},
    {"f2", "e", "float16", {ElementType::Float, 2}},
    {"f4", "f", "float32", {ElementType::Float, 4}},
    {"f8", "d", "float64", {ElementType::Float, 8}}};

[[noreturn]] void refuseType(std::string_view found) {
  fail<std::invalid_argument>(
      "it holds ", found,
      ", and not booleans, integers or floats of a stated width of up to 64 "
      "bits; give wider integers as JSON");
}

ElementType parseType(std::string_view descr) {
  std::string_view rest = descr.substr(descr.find_first_of("<>|=") == 0);
  for (auto [sized, code, name, type] : elementTypes)
    if (rest == sized || rest == code || descr == name) {
      type.isBigEndian = descr.starts_with('>');
      return type;
    }
  refuseType("the type '" + std::string(descr.substr(0, 40)) + "'");
}

/// Reads the Python literals that a header is made of.
class HeaderParser {
public:
  explicit HeaderParser(std::string_view text) : rest(text) {}

  Header parse() {
    std::optional<ElementType> type;
    std::optional<bool> isColumnMajor;
    std::optional<Shape> shape;
    parseItems("{", "}", [&] {
      std::string_view key = parseString();
      expect(":");
      if (key == "descr" && !type)
        type = parseDescr();
      else if (key == "fortran_order" && !isColumnMajor)
        isColumnMajor = parseBoolean();
      else if (key == "shape" && !shape)
        shape = parseShape();
      else
        refuseKeys();
    });
    if (!type || !isColumnMajor || !shape)
      refuseKeys();
    if (skipSpaces(); !rest.empty())
      refuse("its end");
    return {*type, *isColumnMajor, *shape};
  }

private:
  [[noreturn]] static void refuse(std::string_view wanted) {
    fail<std::invalid_argument>("its header is damaged: expected ", wanted);
  }
  [[noreturn]] static void refuseKeys() {
    refuse("the keys descr, fortran_order and shape, once each");
  }

  void skipSpaces() {
    rest.remove_prefix(
        std::min(rest.find_first_not_of(" \t\r\n\f"), rest.size()));
  }
  bool accept(std::string_view token) {
    skipSpaces();
    bool isNext = rest.starts_with(token);
    rest.remove_prefix(isNext ? token.size() : 0);
    return isNext;
  }
  void expect(std::string_view token) {
    if (!accept(token))
      refuse("'" + std::string(token) + "'");
  }

  /// Commas part the items, and one may follow the last.
  void parseItems(std::string_view open, std::string_view close,
                  auto parseItem) {
    expect(open);
    while (!accept(close)) {
      parseItem();
      if (!accept(","))
        return expect(close);
    }
  }

  std::string_view parseString() {
    accept("u"); // Python 2 marks Unicode strings.
    for (std::string_view quote : {"'''", "\"\"\"", "'", "\""})
      if (accept(quote)) {
        std::string_view text = rest.substr(0, rest.find(quote));
        rest.remove_prefix(text.size());
        expect(quote);
        return text;
      }
    refuse("a string");
  }

  bool parseBoolean() {
    bool isTrue = accept("True");
    if (!isTrue && !accept("False"))
      refuse("True or False");
    return isTrue;
  }

  ElementType parseDescr() {
    if (accept("[") || accept("("))
      refuseType("records");
    return parseType(parseString());
  }

  Shape parseShape() {
    Shape shape;
    parseItems("(", ")", [&] {
      auto [end, error] = std::from_chars(
          rest.data(), rest.data() + rest.size(), shape.emplace_back());
      if (error != std::errc() || shape.size() > format::maxRank)
        refuse("a shape of at most " + std::to_string(format::maxRank) +
               " lengths, each below 2^32");
      rest.remove_prefix(end - rest.data());
      accept("L"); // Python 2 marks long integers.
    });
    return shape;
  }

  std::string_view rest;
};

Bytes takeFront(Bytes &file, size_t size) {
  if (file.size() < size)
    fail<std::invalid_argument>("the file is truncated");
  return std::exchange(file, file.subspan(size)).first(size);
}

uint64_t wordOf(Bytes bytes, bool isBigEndian = false) {
  uint64_t word = 0;
  std::memcpy(&word, bytes.data(), bytes.size());
  return isBigEndian ? __builtin_bswap64(word) >> (64 - 8 * bytes.size())
                     : word;
}

Header takeHeader(Bytes &file) {
  constexpr std::string_view magic = "\x93NUMPY";
  if (!std::ranges::equal(takeFront(file, 6), format::bytesOf(magic)))
    fail<std::invalid_argument>("it is not a file that numpy.save wrote");
  // Version 2.0 has a longer length, and 3.0 allows UTF-8 in names of fields.
  Bytes version = takeFront(file, 2);
  unsigned major = version[0], minor = version[1];
  if (major < 1 || major > 3 || minor != 0)
    fail<std::invalid_argument>("it has version ", major, ".", minor,
                                " of NumPy's format, and only 1.0, 2.0 and "
                                "3.0 are known");
  Bytes text = takeFront(file, wordOf(takeFront(file, major == 1 ? 2 : 4)));
  return HeaderParser(std::string(text.begin(), text.end())).parse();
}

/// WebAssembly has no type for it.
double halfPrecision(uint16_t bits) {
  int exponent = bits >> 10 & 31, fraction = bits & 1023;
  double size = exponent == 31 ? (fraction ? NAN : INFINITY)
                : exponent     ? std::ldexp(1024 + fraction, exponent - 25)
                               : std::ldexp(fraction, -24);
  return bits >> 15 ? -size : size;
}

void addItem(const ElementType &type, Bytes item, Numbers &numbers) {
  uint64_t word = wordOf(item, type.isBigEndian);
  unsigned unused = 64 - 8 * item.size();
  if (type.kind == ElementType::Boolean)
    numbers.addInteger(WideInteger{word != 0});
  else if (type.kind == ElementType::Signed)
    numbers.addInteger(
        WideInteger{uint64_t(int64_t(word << unused) >> unused)});
  else if (type.kind == ElementType::Unsigned)
    numbers.addInteger(WideInteger{word, 0});
  else if (item.size() == 2)
    numbers.addReal(halfPrecision(word));
  else if (item.size() == 4)
    numbers.addReal(std::bit_cast<float>(uint32_t(word)));
  else
    numbers.addReal(std::bit_cast<double>(word));
}

size_t columnMajor(size_t index, const Shape &shape) {
  size_t place = 0;
  for (size_t axis = shape.size(); axis-- > 0; index /= shape[axis])
    place = place * shape[axis] + index % shape[axis];
  return place;
}

} // namespace

Shape readNpy(Bytes file, Numbers &numbers) {
  Header header = takeHeader(file);
  double count = 1;
  for (uint32_t extent : header.shape)
    count *= extent;
  size_t bytes = header.type.bytes;
  if (count * bytes != file.size())
    fail<std::invalid_argument>("the file is damaged: its ", file.size(),
                                " bytes of data do not match its shape");
  for (size_t i = 0; i < count; ++i) {
    size_t place = header.isColumnMajor ? columnMajor(i, header.shape) : i;
    addItem(header.type, file.subspan(place * bytes, bytes), numbers);
  }
  return header.shape;
}

} // namespace lutsmith::text
