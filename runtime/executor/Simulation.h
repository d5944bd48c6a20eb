// Ciphertexts without masks: an Lwe is its phase.
#pragma once

#include "runtime/executor/Keyless.h"
#include "runtime/model/Cost.h"
#include "runtime/model/Noise.h"

#include <random>

namespace lutsmith::executor {

/// For a team of one thread, so that a seed fixes every draw.
class Simulation final : public Backend {
public:
  /// Without a seed there is no noise, and every phase that is read must be at
  /// the centre of its box.
  Simulation(const model::Parameters &parameters,
             const format::Function &function,
             std::optional<uint64_t> noiseSeed);

  bool isNoisy() const { return generator.has_value(); }
  /// A draw as a phase; zero if there is no noise.
  uint64_t noise(double variance);

  size_t laneWords(const format::BufferType &type) const override;
  int64_t laneCost(const Operation &operation) const override {
    return plainTermCost * termsPerLane(operation);
  }
  uint32_t tileLanes() const override { return 1024; }

  void keyless(const Slice &slice) override {
    runKeyless(slice, *slice.buffers);
  }
  uint32_t placesPerLane(const Operation &) const override { return 1; }
  void rotate(const Chunk &chunk) override;
  void lift(const Slice &slice) override;
  void pack(const Slice &slice) override;
  void network(const Slice &slice) override;
  void multiply(const Slice &slice) override;
  void sumSelectors(const Slice &slice) override;

  /// Turns the phases of an argument's selector limbs into selectors.
  void placeSelectors(const format::Port &port, Buffers &buffers) const;

private:
  struct Rotation;
  /// How often a readout counts one coefficient of one node.
  struct Share {
    int32_t node;
    uint32_t position;
    uint64_t weight;

    auto operator<=>(const Share &) const = default;
  };
  using Messages = std::array<uint64_t, model::chunkSize>;

  static double squareOf(int64_t integer) { return double(integer) * integer; }

  Messages readMessages(const Slice &slice, uint32_t operand,
                        const Rotation &rotation, const Buffers &buffers);
  double varianceOf(const schema::Extraction &extraction,
                    const Rotation &rotation) const;
  void run(const schema::Bootstrap &bootstrap, const Slice &slice,
           const Buffers &buffers);
  void run(const schema::CircuitBootstrap &bootstrap, const Slice &slice,
           const Buffers &buffers);
  void run(const schema::SharedBootstrap &bootstrap, const Slice &slice,
           const Buffers &buffers);
  uint64_t coefficient(const schema::View &packed, uint32_t lane,
                       uint32_t position, const Buffers &buffers);
  uint64_t leafCoefficient(const schema::Network &network, uint32_t leaf,
                           uint32_t position, uint32_t lane,
                           const Buffers &buffers);
  Share takeLastShare();
  uint64_t read(const schema::Network &network, const schema::Readout &readout,
                uint32_t lane, const Buffers &buffers);

  const model::Parameters &parameters;
  const format::Function &function;
  double packingVariance = 0;
  model::CmuxVariance cmuxVariance, directCmuxVariance;
  /// A heap, kept between readouts for its memory.
  std::vector<Share> shares;
  /// This noise protects nothing, so the generator need not be cryptographic.
  std::optional<std::mt19937_64> generator;
  std::normal_distribution<double> normal;
};

} // namespace lutsmith::executor
