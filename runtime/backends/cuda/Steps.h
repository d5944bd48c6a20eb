// The algorithms of runtime/core, as tasks in a queue. Each takes the stage at
// which its operands are ready, and returns that at which its result is.
#pragma once

#include "runtime/backends/cuda/Keys.h"
#include "runtime/backends/cuda/Waves.h"
#include "runtime/model/Noise.h"

namespace lutsmith::cuda {

class Steps {
public:
  /// It calls `report` after each run of its queue, which may throw to cancel.
  Steps(const Keys &keys, std::function<void()> report)
      : keys(keys), queue(keys.ring), report(std::move(report)) {}

  Words newLwe() { return queue.temporary(crypto::lweSize(ring)); }
  Words newGlwe() { return queue.temporary(crypto::glweSize(ring)); }

  /// Takes one stage.
  Address<const uint32_t> switchKey(Stage stage, ConstWords input,
                                    uint32_t key);
  /// Takes one stage. The task needs only the fields of a crypto::BootstrapJob.
  void rotate(Stage stage, Rotate task, uint32_t key);
  /// Takes one stage. A `slot` replaces those of the taps.
  void extract(Stage stage, Words out, ConstWords accumulator,
               uint32_t precision, std::span<const model::Tap> taps,
               uint64_t bias = 0, std::optional<uint32_t> slot = {});
  /// Takes one stage.
  void sampleExtract(Stage stage, Words out, Operand glwe,
                     uint32_t position = 0, uint64_t bias = 0);

  /// A null entry is a zero. Fewer than N entries can be divided meanwhile.
  Stage pack(Stage stage, Words out, std::span<const ConstWords> entries,
             uint32_t divisorLog = 0);
  /// Gives each entry a Glwe of its own. That takes a stage for each halving,
  /// which doubles them.
  std::vector<ConstWords> unpack(Stage stage, ConstWords packed, size_t count);
  /// Takes one stage. sum -= S_index · term.
  void subtractTimesSecret(Stage stage, Words sum, ConstWords term,
                           uint32_t index);
  /// From an Lwe for each level.
  void liftSelector(Stage stage, Address<Complex> out,
                    std::span<const ConstWords> levels);
  /// From a Glwe for each level.
  void completeSelector(Stage stage, Address<Complex> out,
                        std::span<const ConstWords> bodyRows);

  /// Runs the queue, with the key switches, which wait to share their tasks.
  void run();
  void runIfFull();

  const Keys &keys;
  const model::Parameters &parameters = keys.onHost.parameters;
  const model::Ring ring = parameters.ring;
  Queue queue;
  Waves waves;

private:
  /// Packs evenly spaced entries, which takes a stage for each halving.
  Operand merged(Stage stage, std::span<const ConstWords> entries, size_t first,
                 uint32_t steps, Words out = {});
  Automorphisms automorphisms() const;
  void liftPrivately(Stage stage, Address<Complex> out,
                     std::span<const ConstWords> levels);
  void addSwitches(Stage stage, uint32_t key,
                   std::span<const KeySwitch::Job> jobs);

  std::function<void()> report;
  /// By their stage and their key.
  std::map<std::pair<Stage, uint32_t>, std::vector<KeySwitch::Job>> switches;
};

} // namespace lutsmith::cuda
