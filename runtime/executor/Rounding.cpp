// A composable result has a whole mask for each digit: 16 kB for 2 bits. To be
// kept, its digits are packed under one mask, and each word is rounded to about
// 12 bits. That leaves too much noise for a program, but not for one bootstrap
// of each digit, which makes it an ordinary value again.
//
// Both ways are small functions, which are written here and run as any other.
#include "runtime/executor/Rounding.h"

#include "runtime/client/Encoding.h"
#include "runtime/model/Charges.h"
#include "runtime/ops/Work.h"

#include <cmath>

namespace lutsmith::executor {
namespace {

using format::Layout;

/// A rounded value has no option that could loosen this.
constexpr double roundingLog2FailureProbability = -128;

ops::RotationKind restoringKind(const model::Parameters &parameters) {
  return {.precision = parameters.boundary->paddedPrecision()};
}

Layout atPrecision(Layout layout, uint32_t precision) {
  for (format::Limb &limb : layout.limbs)
    limb.precision = precision;
  return layout;
}

/// A function that takes each limb of each value through one operation.
class Conversion {
public:
  /// Makes the action that reads one buffer and writes another.
  using Action = std::function<schema::ActionUnion(uint32_t, uint32_t)>;

  Conversion(std::span<const Value *const> values, uint32_t resultPrecision,
             model::Compression compression,
             const model::Parameters &parameters, const Action &action) {
    schema::FunctionT function;
    for (const Value *value : values) {
      format::Port given{{}, false, value->layout, {}, {}};
      format::Port made{{},
                        false,
                        atPrecision(value->layout, resultPrecision),
                        {},
                        compression};
      for (size_t limb = 0; limb < given.layout.limbs.size(); ++limb) {
        for (format::Port *port : {&given, &made}) {
          port->buffers.push_back(function.buffers.size());
          function.buffers.emplace_back(schema::BufferKind::Lwe,
                                        given.layout.elementCount());
        }
        function.operations.push_back(std::make_unique<schema::OperationT>());
        function.operations.back()->action =
            action(given.buffers.back(), made.buffers.back());
      }
      signature.arguments.push_back(std::move(given));
      signature.results.push_back(std::move(made));
      row.push_back(value);
    }
    file.Finish(schema::Function::Pack(file, &function));
    body = readFunction(
        *flatbuffers::GetRoot<schema::Function>(file.GetBufferPointer()),
        signature, parameters);
  }

  std::vector<Value> run(const Compute &compute) const {
    return std::move(compute(signature, body, {&row, 1})[0]);
  }

private:
  flatbuffers::FlatBufferBuilder file;
  format::Signature signature;
  format::Function body;
  std::vector<Argument> row;
};

} // namespace

model::Compression roundingUnder(const model::Parameters &parameters) {
  const auto &boundary = parameters.boundary;
  if (!boundary || boundary->precision == boundary->digitBits ||
      parameters.smallKeys.empty())
    return {};
  ops::RotationKind kind = restoringKind(parameters);
  if (kind.boxes() > parameters.ring.polynomialSize ||
      ops::Variance::ofRotation(0).under(ops::sourceVariances({}, parameters)) >
          boundary->variance)
    return {};
  double budget = (model::tolerableVariance(roundingLog2FailureProbability,
                                            kind.precision) -
                   ops::switchingNoise(kind, parameters, 0).charged) /
                      model::ciphertextCharge(parameters.ring) -
                  std::ldexp(boundary->variance,
                             2 * (boundary->precision - kind.precision));
  for (bool packed : {parameters.trace.has_value(), false})
    for (uint32_t bits = 1; bits < model::modulusLog; ++bits)
      if (model::compressionVariance(parameters, {bits, packed}) <= budget)
        return {bits, packed};
  return {};
}

Layout restoredLayout(const Value &value, const model::Parameters &parameters) {
  if (!value.isRounded)
    return value.layout;
  require(roundingUnder(parameters).bits, "these keys round no values");
  model::Boundary padded = *parameters.boundary;
  padded.precision = padded.paddedPrecision();
  format::requireBoundaryDigits(value.layout, padded);
  return atPrecision(value.layout, parameters.boundary->precision);
}

std::vector<Value> roundValues(std::span<const Value *const> values,
                               const model::Parameters &parameters,
                               const Compute &compute) {
  const model::Boundary &boundary = *parameters.boundary;
  // Dropping the headroom first leaves the most room for the rounding.
  auto scale = [&](uint32_t operand, uint32_t result) {
    schema::CombineT op;
    op.operands = {operand};
    op.weights = {int64_t{1}
                  << (boundary.precision - boundary.paddedPrecision())};
    op.bias = {0};
    op.result = result;
    schema::ActionUnion action;
    action.Set(std::move(op));
    return action;
  };
  std::vector<Value> rounded =
      Conversion(values, boundary.paddedPrecision(), roundingUnder(parameters),
                 parameters, scale)
          .run(compute);
  for (Value &value : rounded)
    value.isRounded = true;
  return rounded;
}

std::vector<Value> restoreValues(std::span<const Value *const> values,
                                 const model::Parameters &parameters,
                                 const Compute &compute) {
  const model::Boundary &boundary = *parameters.boundary;
  auto refresh = [&](uint32_t operand, uint32_t result) {
    schema::BootstrapT op;
    op.operand = operand;
    op.precision = boundary.paddedPrecision();
    for (uint64_t digit = 0; digit >> boundary.digitBits == 0; ++digit)
      op.tables.push_back(phaseOf(digit, boundary.precision));
    op.extractions.push_back(std::make_unique<schema::ExtractionT>());
    op.extractions[0]->taps = {{0, 0, 1}};
    op.extractions[0]->result = result;
    schema::ActionUnion action;
    action.Set(std::move(op));
    return action;
  };
  return Conversion(values, boundary.precision, {}, parameters, refresh)
      .run(compute);
}

} // namespace lutsmith::executor
