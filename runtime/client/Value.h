// An encrypted scalar or tensor.
#pragma once

#include "runtime/core/encryption/Encryption.h"
#include "runtime/core/encryption/Matrices.h"
#include "runtime/core/encryption/Packed.h"
#include "runtime/format/ClientProgram.h"

#include <variant>

namespace lutsmith {

/// One ciphertext after another. Values and running programs share them.
using Ciphertexts = std::shared_ptr<Array<uint64_t>>;

struct Value {
  /// Ciphertexts with their masks, for each limb.
  using Whole = std::vector<Ciphertexts>;
  /// These are indexed [limb][element].
  using Seeded = crypto::SeededLwes;
  using Compact = crypto::CompactLwes;
  using Packed = crypto::PackedLwes;
  /// Whether a call raised, and what. All of its results share it.
  using Status = std::shared_ptr<const Value>;

  format::Identity keySet{};
  uint32_t lweDimension = 0;
  format::Layout layout;
  std::variant<Whole, Seeded, Compact, Packed> ciphertexts;
  /// Whether it was encrypted, not computed.
  bool isFresh = false;
  /// The argument that it was encrypted for. A result has none.
  std::string argument{};
  /// Of the limbs that are selectors, indexed [limb][element].
  crypto::SeededSelectors selectors{};
  /// Of the calls that it was computed by, earliest first.
  std::vector<Status> statuses{};
  /// If it is a status itself: what its numbers from 1 on stand for.
  format::Exceptions exceptions{};
  /// See `rounded` in data.fbs.
  bool isRounded = false;

  /// The whole ciphertext, which the other forms expand into `scratch`.
  crypto::ConstLwe ciphertext(size_t limb, size_t element,
                              crypto::Lwe scratch) const;

  /// Throws KeyMismatchError, which names the value and the keys as given.
  void requireKeySet(const format::Identity &identity, model::Ring ring,
                     const std::string &name, const char *keys) const;

  /// Throws FormatError.
  static Value deserialize(format::Bytes file);
  /// Of one or more files of values, end to end.
  static std::vector<Value> deserializeAll(format::Bytes files);
  format::Contents contents() const;
};

/// Reads a seed, and the rest of a file's bulk as bodies. The caller has
/// checked its size.
void readSeeded(format::Bytes bulk, crypto::SeededBodies &seeded);

/// Their statuses, in order and without duplicates.
std::vector<Value::Status> statusesOf(std::span<const Value *const> values);

/// Joins values of one type along a new first axis. Throws KeyMismatchError or
/// std::invalid_argument if they differ.
Value stack(std::span<const Value *const> values);

/// These elements of a value, in this shape. Throws std::invalid_argument.
Value take(const Value &value, std::span<const size_t> elements,
           std::vector<uint32_t> shape);

/// An argument whose ciphertexts have no mask and no noise, so that anyone can
/// make and read it. Throws std::invalid_argument unless the program is
/// composable, or as `requireInRange` does.
Value constantValue(const format::ClientProgram &program, size_t function,
                    size_t argument, const WideIntegers &integers,
                    const format::Identity &keySet);

/// The size of the bodies of the limbs that the client encrypts as selectors.
uint64_t selectorBodyBytes(const format::Layout &layout,
                           const model::Parameters &parameters);

/// The shape of a compressed result, without its words.
Value::Compact compactFormOf(const format::Port &result, model::Ring ring);

/// The exact size of the files of all the arguments, each encrypted whole:
/// under the public key, if the program has one.
uint64_t inputBytes(const format::ClientProgram &program, size_t function);

/// The exact size of the files of all the results, if the arguments are fresh.
uint64_t outputBytes(const format::ClientProgram &program, size_t function);

} // namespace lutsmith
