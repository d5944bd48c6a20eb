// NumPy's own format, for arrays of booleans, integers and floats.
#include "runtime/format/Errors.h"
#include "runtime/text/Numbers.h"

#include <bit>
#include <cstring>

namespace lutsmith::text {
namespace {

using format::Bytes;

struct Header {
  char byteOrder = 0, kind = 0;
  unsigned itemSize = 0;
  bool isColumnMajor = false;
  Shape shape;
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
  size_t lengthBytes = takeFront(file, 2)[0] == 1 ? 2 : 4;
  Bytes literal = takeFront(file, wordOf(takeFront(file, lengthBytes)));
  std::string text(literal.begin(), literal.end());

  Header header;
  char order[6];
  int shapeAt = 0;
  sscanf(
      text.c_str(),
      " { 'descr' : '%c%c%2u' , 'fortran_order' : %5[A-Za-z] , 'shape' : (%n",
      &header.byteOrder, &header.kind, &header.itemSize, order, &shapeAt);
  if (!shapeAt || std::string_view("biuf").find(header.kind) == text.npos ||
      !std::has_single_bit(header.itemSize) || header.itemSize > 8 ||
      (header.kind == 'f' && header.itemSize == 1))
    fail<std::invalid_argument>(
        "it does not hold booleans, integers or floats of up to 64 bits; "
        "give wider integers as JSON");
  header.isColumnMajor = order[0] == 'T';
  std::istringstream extents(text.substr(shapeAt));
  for (uint32_t extent; extents >> extent; extents.ignore())
    header.shape.push_back(extent);
  return header;
}

void addItem(const Header &header, Bytes item, Numbers &numbers) {
  uint64_t word = wordOf(item, header.byteOrder == '>');
  unsigned unused = 64 - 8 * item.size();
  if (header.kind == 'i')
    numbers.addInteger(
        WideInteger{uint64_t(int64_t(word << unused) >> unused)});
  else if (header.kind != 'f')
    numbers.addInteger(WideInteger{word, 0});
  else if (item.size() == 2)
    numbers.addReal(std::bit_cast<_Float16>(uint16_t(word)));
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
  if (header.shape.size() > format::maxRank ||
      count * header.itemSize != file.size())
    fail<std::invalid_argument>("the file is damaged: its ", file.size(),
                                " bytes of data do not match its shape");
  for (size_t i = 0; i < count; ++i) {
    size_t place = header.isColumnMajor ? columnMajor(i, header.shape) : i;
    addItem(header, file.subspan(place * header.itemSize, header.itemSize),
            numbers);
  }
  return header.shape;
}

} // namespace lutsmith::text
