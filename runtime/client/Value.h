// An encrypted scalar or tensor.
#pragma once

#include "runtime/algorithms/Encryption.h"
#include "runtime/client/SelectorLimbs.h"
#include "runtime/format/ClientProgram.h"

#include <variant>

namespace lutsmith {

/// One ciphertext after another. Values and running programs share them.
using Ciphertexts = std::shared_ptr<crypto::Array<uint64_t>>;

struct Value {
  /// A result's ciphertexts, for each limb.
  using Computed = std::vector<Ciphertexts>;
  /// A fresh argument's, indexed [limb][element].
  using Seeded = crypto::SeededLwes;

  format::Identity keySet{};
  uint32_t lweDimension = 0;
  format::Layout layout;
  std::variant<Computed, Seeded> ciphertexts;
  /// Of the limbs that are selectors, indexed [limb][element].
  crypto::SeededSelectors selectors{};

  const Seeded *seeded() const { return std::get_if<Seeded>(&ciphertexts); }

  /// The whole ciphertext, which a seeded value expands into `scratch`.
  crypto::ConstLwe ciphertext(size_t limb, size_t element,
                              crypto::Lwe scratch) const;

  /// Throws KeyMismatchError, which names the value and the keys as given.
  void requireKeySet(const format::Identity &identity, model::Ring ring,
                     const std::string &name, const char *keys) const;

  /// Throws FormatError.
  static Value deserialize(format::Bytes file);
  format::Contents contents() const;
};

/// The exact size of the files of all the freshly encrypted arguments.
uint64_t inputBytes(const format::ClientProgram &program, size_t function);

/// The exact size of the files of all the results.
uint64_t outputBytes(const format::ClientProgram &program, size_t function);

} // namespace lutsmith
