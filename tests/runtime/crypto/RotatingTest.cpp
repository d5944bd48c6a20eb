// What each way to rotate computes, on real ciphertexts.
#include "runtime/core/leveled/Packing.h"
#include "runtime/core/rotation/Lookahead.h"
#include "runtime/core/rotation/Partners.h"
#include "runtime/model/Cost.h"
#include "tests/runtime/crypto/ShortKeys.h"

#include <future>

namespace lutsmith::crypto {
namespace {

using model::Gadget;

constexpr uint32_t precision = 4, boxes = 8;
constexpr model::Ring ring{2, 512, -55};

/// Jobs with random tables, and what they point to.
class Chunk {
public:
  explicit Chunk(Party &party) : party(party) {}

  /// Jobs that are given the same message share its ciphertext.
  void add(uint64_t message, uint32_t interleaveLog = 0) {
    if (inputs[message].empty())
      inputs[message] = party.encrypt(phaseOf(message, precision));
    Words &table = tables.emplace_back(randomWords(boxes << interleaveLog));
    for (uint64_t &entry : table)
      entry = phaseOf(entry, precision);
    messages.push_back(message);
    jobs.push_back({inputs[message], precision, interleaveLog, 0, table});
    jobs.back().accumulator = accumulators.emplace_back(glweSize(party.ring));
  }

  void extendLastJob(uint32_t log = 1) { jobs.back().extensionLog = log; }

  void encryptLastTable() {
    std::vector<Words> entries;
    for (uint64_t entry : tables.back())
      entries.push_back(party.encrypt(entry));
    packed.resize(glweSize(party.ring));
    pack(packed, std::vector<ConstLwe>(entries.begin(), entries.end()),
         party.keys, party.workspace);
    fillBoxes(packed, boxes, party.ring, party.workspace);
    jobs.back().table = {};
    jobs.back().encryptedTable = packed;
  }

  void expectLookups(const ThreadBudget &budget = {}) {
    bootstrap(jobs, 0, party.keys, party.workspace, budget);
    for (size_t j = 0; j < jobs.size(); ++j)
      for (uint32_t at = 0; at < tables[j].size(); ++at) {
        uint32_t slots = tables[j].size() / boxes;
        uint64_t phase = party.extractPhase(accumulators[j], precision,
                                            {{at / slots, at % slots, 1}});
        size_t index = at + messages[j] * slots;
        uint64_t entry = tables[j][index % tables[j].size()];
        ASSERT_NEAR(
            turns(index / tables[j].size() % 2 ? phase + entry : phase - entry),
            0, 0x1p-8)
            << "job " << j << ", entry " << at;
      }
  }

private:
  Party &party;
  std::vector<BootstrapJob> jobs;
  Words inputs[2 * boxes], messages, packed;
  std::vector<Words> tables, accumulators;
};

class RotationMethods : public testing::TestWithParam<Rotating> {};
class Unfoldings : public RotationMethods {};
INSTANTIATE_TEST_SUITE_P(
    All, RotationMethods,
    testing::Values(Rotating::Singly, Rotating::InPairs, Rotating::InTriples,
                    Rotating::InQuadruples, Rotating::ByAutomorphisms,
                    Rotating::InBlocksOf2, Rotating::InBlocksOf3,
                    Rotating::InBlocksOf4, Rotating::InCompactBlocksOf4),
    nameOfRotating);
class ExtendedRotations : public RotationMethods {};
INSTANTIATE_TEST_SUITE_P(All, ExtendedRotations,
                         testing::Values(Rotating::Singly,
                                         Rotating::InBlocksOf3,
                                         Rotating::InBlocksOf4,
                                         Rotating::InCompactBlocksOf4),
                         nameOfRotating);
INSTANTIATE_TEST_SUITE_P(All, Unfoldings,
                         testing::Values(Rotating::InPairs, Rotating::InTriples,
                                         Rotating::InQuadruples),
                         nameOfRotating);

TEST_P(RotationMethods, LookUpEveryMessageWhateverTheLastGroup) {
  for (uint32_t dimension = 36; dimension < 40; ++dimension)
    for (Gadget gadget : {Gadget{23, 1}, Gadget{17, 2}}) {
      SCOPED_TRACE(std::to_string(dimension) + describe(gadget));
      Party party(shortKey(GetParam(), dimension, ring, gadget));
      Chunk chunk(party);
      for (uint64_t message = 0; message < 2 * boxes; ++message)
        chunk.add(message);
      chunk.expectLookups();
    }
}

TEST_P(RotationMethods, ShareInputsInEveryBuild) {
  for (const simd::Kernels *kernels : testedKernels()) {
    SCOPED_TRACE(kernels->name);
    Party party(shortKey(GetParam(), 19, {1, 512, -55}, {15, 2}), *kernels);
    Chunk chunk(party);
    for (uint64_t message : {3, 12, 5, 3, 12})
      chunk.add(message);
    chunk.expectLookups();
  }
}

TEST(BlockKeys, TakeChunksOfAnyLengthInEveryBuild) {
  for (const simd::Kernels *kernels : testedKernels())
    for (model::Ring ring : {model::Ring{1, 512, -55}, {3, 512, -55}}) {
      Party party(shortKey(Rotating::InBlocksOf4, 19, ring, {15, 2}), *kernels);
      Chunk chunk(party);
      for (uint64_t message = 0; message < 2 * boxes; ++message) {
        SCOPED_TRACE(kernels->name + (", " + std::to_string(message)));
        chunk.add(message);
        chunk.expectLookups();
      }
    }
}

TEST_P(RotationMethods, WorkInSmallAndLargeRings) {
  for (uint32_t size : {256, 1024, 2048, 16384}) {
    SCOPED_TRACE(size);
    Party party(shortKey(GetParam(), 16, {1, size, -55}, {25, 1}));
    Chunk chunk(party);
    chunk.add(6);
    chunk.expectLookups();
  }
}

TEST_P(RotationMethods, LookUpAnEncryptedTable) {
  model::Parameters parameters = shortKey(GetParam(), 37, ring, {23, 1});
  parameters.trace = {12, 4};
  Party party(parameters);
  Chunk chunk(party);
  chunk.add(13);
  chunk.encryptLastTable();
  chunk.expectLookups();
}

TEST_P(Unfoldings, InterleaveTablesThatShareAnInput) {
  Party party(shortKey(GetParam(), 37, {1, 2048, -55}, {23, 1}));
  Chunk chunk(party);
  for (uint32_t interleaveLog : {2, 0, 1, 2, 0})
    chunk.add(9, interleaveLog);
  chunk.expectLookups();
}

void threadedFor(size_t count, const std::function<void(size_t)> &piece) {
  std::vector<std::jthread> threads;
  for (size_t index = 0; index < count; ++index)
    threads.emplace_back(piece, index);
}

TEST_P(Unfoldings, SpreadOverACrewEvenIfItNeverGathers) {
  Party party(shortKey(GetParam(), 299, {1, 1024, -55}, {23, 1}));
  for (const ThreadBudget &budget :
       {ThreadBudget{2, threadedFor}, ThreadBudget{5, threadedFor},
        ThreadBudget{3, serialFor}}) {
    Chunk chunk(party);
    for (uint64_t message : {4, 4, 11}) {
      chunk.add(message);
      chunk.expectLookups(budget);
    }
  }
}

/// A thread falls idle at every `period`th time that it is asked for.
void expectHandovers(Chunk &chunk, size_t period) {
  for (ParallelFor parallelFor : {threadedFor, serialFor}) {
    std::atomic<size_t> asked = 0, handovers = 0;
    auto counted = [&](size_t count, const auto &piece) {
      ++handovers;
      parallelFor(count, piece);
    };
    chunk.expectLookups({1, counted, [&] { return ++asked % period == 0; }});
    EXPECT_GT(handovers, 0);
  }
}

TEST_P(RotationMethods, HandJobsOverAtAnyStep) {
  for (Gadget gadget : {Gadget{23, 1}, Gadget{17, 2}}) {
    Party party(shortKey(GetParam(), 199, ring, gadget));
    Chunk chunk(party);
    for (uint64_t message : {3, 3, 3, 3, 12, 5, 9})
      chunk.add(message);
    for (size_t period : {1, 2, 5})
      expectHandovers(chunk, period);
  }
}

TEST_P(ExtendedRotations, LookUpEveryMessageBesideOthersInEveryBuild) {
  for (const simd::Kernels *kernels : testedKernels())
    for (Gadget gadget : {Gadget{23, 1}, Gadget{17, 2}}) {
      SCOPED_TRACE(kernels->name + describe(gadget));
      Party party(shortKey(GetParam(), 17, {1, 256, -55}, gadget), *kernels);
      Chunk chunk(party);
      for (uint64_t message = 0; message < 2 * boxes; ++message) {
        chunk.add(message);
        chunk.extendLastJob(message % 4);
      }
      chunk.expectLookups();
    }
}

TEST_P(ExtendedRotations, TakeSeveralMasksAndAnyGadgetInEveryBuild) {
  for (const simd::Kernels *kernels : testedKernels())
    for (Gadget gadget : {Gadget{20, 1}, Gadget{9, 4}}) {
      SCOPED_TRACE(kernels->name + describe(gadget));
      Party party(shortKey(GetParam(), 17, {3, 256, -55}, gadget), *kernels);
      Chunk chunk(party);
      for (uint32_t extensionLog : {0u, 1u, model::maxExtensionLog}) {
        chunk.add(extensionLog + 5);
        chunk.extendLastJob(extensionLog);
      }
      chunk.expectLookups();
    }
}

TEST_P(ExtendedRotations, AreHandedOverWhole) {
  Party party(shortKey(GetParam(), 37, ring, {23, 1}));
  Chunk chunk(party);
  for (uint64_t message : {3, 12, 5, 9}) {
    chunk.add(message);
    chunk.extendLastJob();
  }
  expectHandovers(chunk, 2);
}

TEST(BlockKeys, HaveEachBitOfABlockOrNoneEquallyOften) {
  constexpr size_t keys = 40, blocks = 1000, length = 4;
  std::array<size_t, length + 1> counts{};
  for (size_t key = 0; key < keys; ++key) {
    SecretKey secret(
        shortKey(Rotating::InBlocksOf4, blocks * length, ring, {8, 1}));
    for (size_t block = 0; block < blocks; ++block) {
      auto bits = secret.smallKey(0).subspan(block * length, length);
      ASSERT_GE(std::ranges::count(bits, 0), length - 1);
      ++counts[std::ranges::find(bits, 1) - bits.begin()];
    }
  }
  // The deviation is 80.
  for (size_t count : counts)
    EXPECT_NEAR(count, keys * blocks / counts.size(), 600);
}

TEST(BlockKeys, LetAHelperTakeHalfOfALoneRotationOrNeverCome) {
  for (const simd::Kernels *kernels : simd::supportedKernels())
    for (model::Ring own :
         {model::Ring{3, 256, -55}, ring, model::Ring{1, 2048, -55}}) {
      Party party(shortKey(Rotating::InBlocksOf4, 301, own, {15, 2}), *kernels);
      for (uint32_t extensionLog : {0, 1}) {
        Chunk chunk(party);
        chunk.add(1);
        chunk.extendLastJob(extensionLog + (own.polynomialSize == 256));
        expectHandovers(chunk, 1);
      }
    }
}

TEST(Partners, GoOnAloneIfTheOtherIsLate) {
  Partners partners(8);
  partners.startAt(0);
  EXPECT_NE(partners.bufferOf(0, 0), partners.bufferOf(1, 0));
  EXPECT_NE(partners.bufferOf(0, 0), partners.bufferOf(0, 1));
  EXPECT_FALSE(partners.meet(0));
  EXPECT_FALSE(partners.areTogether());
  EXPECT_EQ(partners.join(), std::nullopt);
}

TEST(Lookahead, OffersOnlyWholeBuffersAndPassesAStalledFiller) {
  constexpr size_t steps = 40, lead = 2, slots = 5;
  std::vector<double> memory(slots);
  Lookahead ahead(steps, lead, slots, memory);
  std::promise<void> stalled, resumed;
  std::jthread slow([&] {
    ahead.fillAhead([&](size_t, double *buffer) {
      *buffer = -1;
      stalled.set_value();
      resumed.get_future().wait();
    });
  });
  stalled.get_future().wait();
  std::jthread quick([&] {
    ahead.fillAhead([](size_t step, double *buffer) { *buffer = step; });
  });

  auto isFilled = [](size_t step) {
    return step >= lead && step < steps && step % slots != lead;
  };
  for (size_t step = 0; step < steps; ahead.reach(++step)) {
    while (isFilled(step + lead + 1) && !ahead.find(step + lead + 1))
      std::this_thread::yield();
    const double *buffer = ahead.find(step);
    EXPECT_EQ(buffer ? *buffer : 0, isFilled(step) ? step : 0);
  }
  resumed.set_value();
}

} // namespace
} // namespace lutsmith::crypto
