#include "runtime/client/EvaluationKeys.h"

#include "runtime/client/Value.h"
#include "runtime/core/keys/KeyGeneration.h"
#include "runtime/format/Parameters.h"
#include "runtime/model/Cost.h"

namespace lutsmith {
namespace {

uint64_t bulkBytes(const model::Parameters &parameters) {
  return sizeof(Seed::bytes) + model::evaluationKeyBytes(parameters).count;
}

} // namespace

// Threads that race here each expand the keys. A lock would spare them that,
// but a fork during the expansion would leave it locked in the child.
EvaluationKeys::Prepared
EvaluationKeys::Cache::get(const std::function<Prepared()> &prepare) {
  if (!kept) {
    auto *own = new Prepared(prepare());
    if (Prepared *none = nullptr; !kept.compare_exchange_strong(none, own))
      delete own;
  }
  return *kept;
}

std::shared_ptr<const crypto::EvaluationKeys>
EvaluationKeys::expanded(const ParallelFor &parallelFor) const {
  return std::static_pointer_cast<const crypto::EvaluationKeys>(
      forHost->get([&] {
        // A small file can ask for arbitrarily much.
        requireMemory(crypto::expandedKeyBytes(keyParameters),
                      "the evaluation keys");
        return std::make_shared<const crypto::EvaluationKeys>(
            crypto::expandKeys(keyParameters, seeded.seed, seeded.bodies,
                               parallelFor));
      }));
}

EvaluationKeys::Prepared EvaluationKeys::onDevice(
    const std::function<Prepared(const crypto::SeededKeys &)> &send) const {
  return forDevice->get([&] { return send(seeded); });
}

EvaluationKeys EvaluationKeys::deserialize(format::Bytes file) {
  auto opened = format::open(file, {format::FileKind::EvaluationKeys});
  model::Parameters parameters = format::readKeyParameters(opened);
  opened.requireBulk(bulkBytes(parameters));
  crypto::SeededKeys seeded;
  readSeeded(opened.bulk, seeded);
  return {opened.identity, std::move(parameters), std::move(seeded)};
}

format::Contents EvaluationKeys::contents() const {
  return {format::FileKind::EvaluationKeys,
          identity,
          format::describeKeys(keyParameters),
          {seeded.seed.bytes, format::bytesOf(seeded.bodies)}};
}

uint64_t EvaluationKeys::fileSize(const model::Parameters &parameters) {
  return format::fileSize(format::describeKeys(parameters).size(),
                          bulkBytes(parameters));
}

} // namespace lutsmith
