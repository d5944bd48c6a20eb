// What the host asks of the device. One team of blocks does one task. No task
// writes what it or another of its launch reads, unless it says so.
#pragma once

#include <cstddef>
#include <cstdint>

namespace lutsmith::cuda {

#ifdef LUTSMITH_KERNELS
template <class T> using Address = T *;
#else
/// Of the device's memory. The host can neither follow one nor make one of its
/// own pointers, so a mix-up fails to compile rather than only on a GPU.
template <class T> struct Address {
  uintptr_t bits = 0;

  Address operator+(size_t count) const { return {bits + count * sizeof(T)}; }
  explicit operator bool() const { return bits; }
  operator Address<const T>() const { return {bits}; }
};
#endif

struct alignas(16) Complex {
  double re, im;
};

using Words = Address<uint64_t>;
using ConstWords = Address<const uint64_t>;
/// Spectra of N/2 values, indexed [input][level][output].
using Matrix = Address<const Complex>;

struct Gadget {
  uint32_t baseLog, levels;
};

/// What all the tasks of one key set share.
struct Ring {
  uint32_t masks, size;
  /// e^(iπ·j/N) - 1 for each j below 2N, at the reversed bits of j.
  Address<const Complex> binomials;
  /// Of each node of the transform; see Fourier.h.
  Address<const Complex> twiddles;
  /// Those of the nodes 1, 2, 4 and 6, which every thread needs.
  Complex firstTwiddles[4];
};

/// The shape of a launch, which has a team for each task.
struct Grid {
  static constexpr uint32_t maxTeamLog = 3;
  /// Two usual blocks have the registers of a multiprocessor, and so has one
  /// that overflows.
  static constexpr uint32_t usualThreads = 256, maxThreads = 512;
  /// Shared memory leaves a gap after so many points, so that threads which
  /// each take a run of them use different banks.
  static constexpr uint32_t pointsPerGap = 8;

  /// A team is 2^teamLog blocks, which share a task and each other's memory.
  uint32_t teams, teamLog, threads;
  /// Each block has room for its slice of the twiddles and of so many spectra.
  uint32_t spectra, roomSize;
  /// The room of all blocks, if it is too much for shared memory.
  Address<Complex> overflow;
};

/// out = a mask from a stream of a seed, and then the body.
struct Expand {
  Words out;
  /// Its 32 bytes.
  Address<const uint32_t> seed;
  uint64_t stream;
  uint32_t masksBefore, bodyWords;
  ConstWords body;
};

/// These words of out = the weighted sum, with the bias added to its last word.
struct Sum {
  struct Term {
    ConstWords words;
    uint64_t weight;
  };
  Words out;
  Address<const Term> terms;
  uint32_t count, firstWord, words;
  uint64_t bias;
};

/// out = the first term, less the second, plus the third, and so on.
struct AlternatingSum {
  Address<Complex> out;
  Address<const Matrix> terms;
  uint32_t count, size;
};

/// The spectrum of a polynomial of phases, each times 2^exponent.
struct Transform {
  Address<Complex> out;
  ConstWords polynomial;
  int32_t exponent;
};

/// Adds to each `out` what these mask words contribute to a key switch. Several
/// tasks add to one ciphertext, which starts as zeros.
struct KeySwitch {
  /// The jobs share one reading of the key's rows.
  static constexpr uint32_t maxJobs = 16, maxRows = 128;
  struct Job {
    Address<uint32_t> out;
    ConstWords input;
  };
  Address<const Job> jobs;
  uint32_t count, firstWord, words, dimension;
  Gadget gadget;
  /// Small ciphertexts, indexed [mask word][level].
  Address<const uint32_t> rows;
};

/// The modulus switch and the blind rotation of crypto::BootstrapJob.
struct Rotate {
  enum Way : uint32_t { Singly, Unfolded, InBlocks, ByAutomorphisms };

  Words out;
  Address<const uint32_t> small;
  uint32_t precision, interleaveLog, extensionLog;
  /// A clear table has a size, and an encrypted one has none.
  ConstWords table;
  uint32_t tableSize;
  Address<uint32_t> deferredShift;
  /// It chooses the encryption of zero to start from.
  uint64_t serial;
  /// Room for 2 · (dimension + 1).
  Address<uint32_t> exponents;
  /// Two accumulators for each part of the extended ring. Null if the rotation
  /// can work in `out` alone.
  Words scratch;

  Way way;
  uint32_t dimension, groupSize, bitsPerOne;
  Gadget gadget;
  Matrix key;
  ConstWords encryptedZero;
};

struct RotateByAutomorphisms : Rotate {
  uint32_t window;
  /// The code of each odd exponent; see crypto::exponentOfCode.
  Address<const uint32_t> codes;
};

/// Faster than a Rotate, by a key in blocks and without extension. The team
/// must have room for all its digits.
struct RotateAsSpectra : Rotate {
  static constexpr uint32_t maxGroupSize = 4;
};

/// X^shift times a Glwe, or times one whose constant coefficient is an Lwe.
struct Operand {
  /// Null for zero.
  ConstWords words = {};
  uint32_t isLwe = 0, shift = 0;
};

/// out = the weighted sum of a Glwe's coefficients, as an Lwe, plus the bias.
struct Extract {
  struct Tap {
    uint32_t position;
    uint64_t weight;
  };
  Words out;
  Operand glwe;
  Address<const Tap> taps;
  uint32_t count;
  uint64_t bias;
};

/// Step s of packing takes X to X^g, for g = 2^(s+1) + 1, and switches back.
struct Automorphisms {
  Gadget gadget;
  /// One for each step.
  Matrix keys;
};

/// out = (a + b)/2 + ((a - b)/2)(X^g).
struct Merge : Automorphisms {
  Words out;
  Operand even, odd;
  uint32_t step;
};

/// Divides by 2^divisorLog, and then takes all steps from the first on, with
/// nothing to merge.
struct Trace : Automorphisms {
  /// The steps write to these in turn, and the last to `out`.
  Words out, spare;
  Operand source;
  uint32_t divisorLog, firstStep;
};

/// Undoes a Merge, but doubles its operands. `odd` may be null.
struct Part : Automorphisms {
  Words even, odd;
  ConstWords source;
  uint32_t step;
};

/// Repeats each entry of a packed Glwe over a box of coefficients.
struct FillBoxes {
  Words out;
  ConstWords packed;
  uint32_t box;
};

/// Adds to `out`, which nothing else may touch meanwhile, the product of the
/// matrix by the digits of so many polynomials.
struct Product {
  Words out;
  ConstWords source;
  uint32_t inputs;
  Gadget gadget;
  Matrix matrix;
  /// If not negative, the source's next polynomial is added to this one.
  int32_t bodyTo;
};

/// One row of a selector, by the private functional key switch.
struct PrivateSwitch {
  Words out;
  ConstWords input;
  uint32_t row;
  Gadget gadget;
  ConstWords key;
};

/// Makes room for whole turns, in an operand of a tensor product.
struct Unwrap {
  Words out;
  ConstWords glwe;
  int32_t turnBits;
};

/// out = ifFalse + selector · (ifTrue - ifFalse), or only that product.
struct Cmux {
  /// See `Edge` in program.fbs.
  struct Edge {
    Operand node;
    Address<const uint16_t> values = {};
    uint32_t length = 0, position = 0;
  };
  Words out;
  Edge ifFalse, ifTrue;
  uint32_t slots, precision, isOnlyProduct;
  Gadget gadget;
  Matrix selector;
};

/// CMuxes in several waves, which would be slow to launch one by one. Each team
/// of the launch has such a task, and takes the next CMux until none is left.
struct CmuxChain {
  struct Link {
    Cmux cmux;
    /// How many the earlier waves have.
    uint32_t awaited;
  };
  /// It starts as zeros. Each count has a line of the cache to itself.
  struct Progress {
    alignas(128) uint32_t taken;
    alignas(128) uint32_t done;
  };
  Address<const Link> links;
  uint32_t count;
  Gadget gadget;
  Address<Progress> progress;
  /// Where this team notes the one that it has taken.
  Address<uint32_t> own;
};

/// Each kind, and whether it needs room for spectra.
#define LUTSMITH_CUDA_TASKS(X)                                                 \
  X(Expand, false)                                                             \
  X(Sum, false)                                                                \
  X(AlternatingSum, false)                                                     \
  X(Transform, true)                                                           \
  X(KeySwitch, false)                                                          \
  X(Rotate, true)                                                              \
  X(RotateAsSpectra, true)                                                     \
  X(RotateByAutomorphisms, true)                                               \
  X(Extract, false)                                                            \
  X(Merge, true)                                                               \
  X(Trace, true)                                                               \
  X(Part, true)                                                                \
  X(FillBoxes, false)                                                          \
  X(Product, true)                                                             \
  X(PrivateSwitch, false) X(Unwrap, false) X(Cmux, true) X(CmuxChain, true)

enum class TaskKind : uint32_t {
#define NAME(Task, transforms) Task,
  LUTSMITH_CUDA_TASKS(NAME)
#undef NAME
};

/// Of the GPU.
struct Limits {
  /// Of one block.
  size_t sharedBytes;
  uint32_t multiprocessors, teamLog;
};

/// What the library exports as `lutsmithCudaDriver`. A function that fails
/// returns the cause, and else null. Each thread's work is done in the order of
/// its calls, side by side with that of others. `copy` and `wait` return when
/// it is all done.
struct Driver {
  /// Raise it at any change to this file.
  static constexpr uint32_t currentVersion = 3;

  uint32_t version;
  const char *(*open)(Limits *limits);
  const char *(*allocate)(void **memory, size_t bytes);
  void (*release)(void *memory);
  const char *(*clear)(void *memory, size_t bytes);
  const char *(*copy)(void *to, const void *from, size_t bytes, bool toDevice);
  const char *(*launch)(TaskKind kind, const Ring *ring, const Grid *grid,
                        const void *tasks);
  const char *(*wait)();
};

} // namespace lutsmith::cuda
