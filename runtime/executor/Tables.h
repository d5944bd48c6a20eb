// The meaning of tables and clear polynomials, on phases.
#pragma once

#include "runtime/client/Encoding.h"
#include "runtime/executor/Backend.h"
#include "runtime/model/Noise.h"

namespace lutsmith::executor {

/// The message of a phase without noise. Only a fault of the compiler puts one
/// off the centre of its box, and then this throws std::runtime_error.
template <class... Place>
uint64_t exactMessage(uint64_t phase, uint32_t precision,
                      const Place &...place) {
  uint64_t message = messageOf(phase, precision);
  if (phaseOf(message, precision) != phase)
    fail<std::runtime_error>(place..., ": the phase ", phase,
                             "/2^64 is off the centre of its box at precision ",
                             precision, "; the program is faulty");
  return message;
}

inline uint64_t exactMessage(uint64_t phase, uint32_t precision,
                             const Operation &operation, uint32_t lane) {
  return exactMessage(phase, precision, "operation ", operation.index,
                      ", lane ", lane);
}

/// The sum of weight · T[message + box][slot], where entry(box, slot) gives the
/// first half of T, and the second is its negative.
template <class Entry>
uint64_t sumTaps(const schema::Extraction &extraction, uint32_t precision,
                 uint64_t message, Entry entry) {
  uint64_t sum = 0;
  for (const schema::Tap &tap : structsOf(extraction.taps())) {
    uint64_t box = message + tap.box();
    uint64_t term = entry(lowBits(box, precision - 1), tap.slot());
    sum += (box >> (precision - 1) & 1 ? -term : term) * tap.weight();
  }
  return sum;
}

std::vector<model::Tap> tapsOf(const schema::Extraction &extraction);

/// Indexed [box][slot].
std::span<const uint64_t> clearTable(const schema::Bootstrap &bootstrap,
                                     uint32_t lane);

/// What `extraction` gives for this message in a lane with a clear table.
uint64_t lookUp(const schema::Bootstrap &bootstrap,
                const schema::Extraction &extraction, uint32_t lane,
                uint64_t message);

/// The values of an edge's clear polynomial in one lane.
std::span<const uint16_t> clearValues(const schema::Network &network,
                                      const schema::Edge &edge, uint32_t lane);

/// That polynomial's coefficient of Y^position, continued with Y^slots = -1.
uint64_t clearCoefficient(const schema::Network &network,
                          const schema::Edge &edge, uint32_t lane,
                          uint32_t position);

} // namespace lutsmith::executor
