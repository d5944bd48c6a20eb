// What a server needs in order to run programs on a client's values.
#pragma once

#include "runtime/core/entities/Keys.h"
#include "runtime/format/File.h"
#include "runtime/platform/Parallel.h"

#include <atomic>

namespace lutsmith {

class EvaluationKeys {
public:
  EvaluationKeys(format::Identity keySet, model::Parameters parameters,
                 crypto::SeededKeys seeded)
      : identity(keySet), keyParameters(std::move(parameters)),
        seeded(std::move(seeded)) {}

  const format::Identity &keySet() const { return identity; }
  const model::Parameters &parameters() const { return keyParameters; }

  /// Restores the masks on first use, which a client never pays for.
  std::shared_ptr<const crypto::EvaluationKeys>
  expanded(const ParallelFor &parallelFor) const;

  using Prepared = std::shared_ptr<const void>;
  /// What `send` makes of them for a GPU, on first use.
  Prepared onDevice(
      const std::function<Prepared(const crypto::SeededKeys &)> &send) const;

  /// Throws FormatError.
  static EvaluationKeys deserialize(format::Bytes file);
  format::Contents contents() const;
  static uint64_t fileSize(const model::Parameters &parameters);

private:
  /// It is set once, so a reader needs no lock.
  struct Cache {
    std::atomic<Prepared *> kept = nullptr;

    ~Cache() { delete kept; }
    Prepared get(const std::function<Prepared()> &prepare);
  };

  format::Identity identity;
  model::Parameters keyParameters;
  crypto::SeededKeys seeded;
  std::unique_ptr<Cache> forHost = std::make_unique<Cache>(),
                         forDevice = std::make_unique<Cache>();
};

} // namespace lutsmith
