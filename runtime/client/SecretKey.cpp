#include "runtime/client/SecretKey.h"

#include "runtime/client/Encoding.h"
#include "runtime/core/keys/KeyGeneration.h"
#include "runtime/format/Parameters.h"
#include "runtime/model/Security.h"
#include "runtime/platform/Errors.h"
#include "runtime/platform/Memory.h"
#include "runtime/platform/ThreadTeam.h"

namespace lutsmith {

SecretKey SecretKey::generate(const model::Parameters &parameters,
                              bool allowInsecure) {
  if (!allowInsecure && !model::isSecure(parameters))
    fail<std::invalid_argument>(
        "the parameters are insecure; only Python's ls.Client makes keys for "
        "them, with allow_insecure=True");
  format::Identity identity;
  std::copy_n(Seed::fresh().bytes.begin(), identity.size(), identity.begin());
  return {identity, crypto::SecretKey(parameters)};
}

EvaluationKeys SecretKey::makeEvaluationKeys(const Monitor &monitor) const {
  requireMemory(EvaluationKeys::fileSize(parameters()), "the evaluation keys");
  ThreadTeam team(monitor);
  auto parallelFor = [&](size_t count, const ThreadTeam::Piece &piece) {
    team.expect(count);
    team.forEach(count, [&](size_t index) {
      piece(index);
      team.advance(1);
    });
  };
  return {identity, parameters(), crypto::generateKeys(secret, parallelFor)};
}

PublicKey SecretKey::makePublicKey(const format::ClientProgram &program) const {
  format::requireParameters(parameters(), program.parameters, "the secret key");
  if (!parameters().publicKey)
    fail<std::invalid_argument>(
        "the program has no room for the noise of a public key: compile it "
        "with public_key=True, or --public-key");
  return {identity, program, crypto::makePublicKey(secret)};
}

/// Empty if the layout has none.
static crypto::SeededSelectors
encryptSelectorLimbs(const crypto::SecretKey &secret,
                     const format::Layout &layout,
                     std::span<const uint64_t> phases) {
  if (layout.selectorCount() == 0)
    return {};
  requireMemory(selectorBodyBytes(layout, secret.parameters()), "an argument");
  std::vector<uint64_t> bits;
  for (size_t i = 0, count = layout.elementCount(); i < phases.size(); ++i)
    if (layout.limbs[i / count].selector)
      bits.push_back(messageOf(phases[i], 1));
  return crypto::encryptSelectors(secret, bits);
}

Value SecretKey::encrypt(const format::ClientProgram &program, size_t function,
                         size_t argument, const WideIntegers &integers) const {
  format::requireParameters(parameters(), program.parameters, "the secret key");
  const format::Port &port = program.encryptedArgument(function, argument);
  std::vector<uint64_t> phases = encodeArgument(port, integers);
  Value value{identity,
              parameters().ring.lweDimension(),
              port.layout,
              {},
              true,
              port.name,
              encryptSelectorLimbs(secret, port.layout, phases)};
  if (port.isPackedArgument())
    value.ciphertexts = crypto::encryptPacked(secret, phases);
  else
    value.ciphertexts = crypto::encrypt(secret, phases);
  return value;
}

SecretArray<uint64_t> SecretKey::phasesOf(const Value &value) const {
  value.requireKeySet(identity, parameters().ring, "the value",
                      "the secret key");
  std::vector<uint64_t> scratch(crypto::lweSize(parameters().ring));
  SecretArray<uint64_t> phases(value.layout.ciphertextCount());
  for (size_t i = 0, count = value.layout.elementCount(); i < phases.size();
       ++i)
    phases[i] = crypto::decrypt(
        secret, value.ciphertext(i / count, i % count, scratch));
  return phases;
}

WideIntegers SecretKey::decrypt(const Value &value) const {
  SecretArray<uint64_t> phases = phasesOf(value);
  for (const Value::Status &status : value.statuses)
    format::raiseIfSet(decrypt(*status), status->exceptions);
  return value.isFresh ? decodeArgument(value.layout, phases)
                       : decodeResult(value.layout, phases);
}

SecretKey SecretKey::deserialize(format::Bytes file) {
  auto opened = format::open(file, {format::FileKind::SecretKey});
  Seed seed;
  opened.requireBulk(seed.bytes.size());
  format::take(opened.bulk, seed.bytes);
  return {opened.identity,
          crypto::SecretKey(format::readKeyParameters(opened), seed)};
}

format::Contents SecretKey::contents() const {
  return {format::FileKind::SecretKey,
          identity,
          format::describeKeys(parameters()),
          {secret.seed().bytes}};
}

} // namespace lutsmith
