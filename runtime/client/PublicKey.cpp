#include "runtime/client/PublicKey.h"

#include "runtime/client/Encoding.h"
#include "runtime/format/Parameters.h"
#include "runtime/model/Security.h"
#include "runtime/platform/Errors.h"

namespace lutsmith {

PublicKey PublicKey::only(size_t function) const {
  return {identity,
          {half.identity,
           half.parameters,
           {half.function(function)},
           half.exceptions},
          key};
}

PublicKey PublicKey::forProgram(format::ClientProgram program) const {
  format::requireParameters(parameters(), program.parameters, "the public key");
  return {identity, std::move(program), key};
}

Value PublicKey::encrypt(const format::ClientProgram &program, size_t function,
                         size_t argument, const WideIntegers &integers,
                         size_t subscripts) const {
  format::requireParameters(parameters(), program.parameters, "the public key");
  format::Port part = program.encryptedArgument(function, argument);
  std::vector<uint32_t> &shape = part.layout.shape;
  if (subscripts > shape.size())
    fail<std::invalid_argument>("argument '", part.name, "' has the shape ",
                                part.layout.shapeText(), ", so it has no part ",
                                subscripts, " subscripts deep");
  shape.erase(shape.begin(), shape.begin() + subscripts);
  model::Ring ring = parameters().ring;
  return {
      identity,    ring.lweDimension(),
      part.layout, crypto::encrypt(key, ring, encodeArgument(part, integers)),
      true,        part.name};
}

PublicKey PublicKey::deserialize(format::Bytes file) {
  auto opened = format::open(file, {format::FileKind::PublicKey});
  // Its identity and its bulk data are the key's, not the program's.
  auto program = format::ClientProgram::read({{}, opened.flatbuffer, {}, {}});
  require(program.parameters.publicKey,
          "the public key's parameters leave no room for its noise");
  require(model::isSecure(program.parameters),
          "the public key's parameters are insecure");
  crypto::PublicKey key;
  opened.requireBulk(sizeof program.identity + sizeof key.seed.bytes +
                     program.parameters.ring.lweDimension() * sizeof(uint64_t));
  format::take(opened.bulk, program.identity);
  readSeeded(opened.bulk, key);
  return {opened.identity, std::move(program), std::move(key)};
}

format::Contents PublicKey::contents() const {
  return {format::FileKind::PublicKey,
          identity,
          half.contents().flatbuffer,
          {half.identity, key.seed.bytes, format::bytesOf(key.bodies)}};
}

} // namespace lutsmith
