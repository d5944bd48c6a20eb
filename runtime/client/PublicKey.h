// What lets anyone encrypt arguments for the holder of a secret key.
#pragma once

#include "runtime/client/Value.h"

namespace lutsmith {

class PublicKey {
public:
  PublicKey(format::Identity keySet, format::ClientProgram program,
            crypto::PublicKey key)
      : identity(keySet), half(std::move(program)), key(std::move(key)) {}

  const format::Identity &keySet() const { return identity; }
  const model::Parameters &parameters() const { return half.parameters; }
  /// The program that it was made for, so that the key is all one needs.
  const format::ClientProgram &program() const { return half; }

  /// The same key, with a program of that one function.
  PublicKey only(size_t function) const;
  /// The same key, with another program. Throws KeyMismatchError.
  PublicKey forProgram(format::ClientProgram program) const;

  /// Encrypts an argument, or the part of it that so many `subscripts` would
  /// pick. Throws as SecretKey::encrypt does.
  Value encrypt(const format::ClientProgram &program, size_t function,
                size_t argument, const WideIntegers &integers,
                size_t subscripts = 0) const;

  /// Throws FormatError.
  static PublicKey deserialize(format::Bytes file);
  format::Contents contents() const;

private:
  format::Identity identity;
  format::ClientProgram half;
  crypto::PublicKey key;
};

} // namespace lutsmith
