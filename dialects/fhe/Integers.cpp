#include "dialects/fhe/Integers.h"

#include "llvm/ADT/SmallVector.h"

namespace lutsmith {

Integer Integers::wideAt(int64_t index) const {
  assert(0 <= index && index < count);
  llvm::SmallVector<uint64_t> words(llvm::APInt::getNumWords(width));
  std::memcpy(words.data(), data + index * stride, (width + 7) / 8);
  return Integer(llvm::APInt(width, words));
}

Range Integers::range(int64_t first, int64_t length) const {
  Range all{(*this)[first], (*this)[first]};
  if (isSplat())
    return all;
  for (int64_t i = first + 1; i < first + length; ++i)
    all.include((*this)[i]);
  return all;
}

} // namespace lutsmith
