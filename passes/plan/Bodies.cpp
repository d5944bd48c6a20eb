// The body of a loop or a routine is lowered once, so what is handed in and out
// has one form: digits of the profile's width and headroom. Each digit that
// leaves comes from a rotation, or from values outside the body, so noise
// cannot build up.
#include "passes/plan/Lowering.h"

namespace lutsmith::plan {

static unsigned handedPrecision(const Builder &builder) {
  return builder.profile[Setting::DigitBits] +
         builder.profile[Setting::Headroom];
}

/// Where the digits of a value in `range` lie. The last is the top.
static std::vector<Field> handedFields(const Builder &builder,
                                       const Range &range) {
  unsigned width = builder.profile[Setting::DigitBits], shift = 0;
  std::vector<Field> fields;
  for (; spanBits(shiftRight(range, shift)) > width; shift += width)
    fields.push_back({shift, width});
  fields.push_back({shift, 0});
  return fields;
}

/// The digits of a value, counted as a member of `range`.
static std::vector<Wire> handedDigits(const EncodedRef &given,
                                      const Range &range) {
  EncodedRef value = narrow(given, confine(given->range, range));
  std::vector<Field> fields = handedFields(value->builder, range);
  std::vector<Wire> digits;
  for (Field field : fields)
    digits.push_back(value->field(field));
  unsigned shift = fields.back().shift;
  Integer offset =
      shiftRight(value->range.low, shift) - shiftRight(range.low, shift);
  digits.back() = digits.back() + int64_t(offset);
  return digits;
}

static EncodedRef fromHandedDigits(Builder &builder, llvm::ArrayRef<Wire> wires,
                                   const Site &site) {
  Digits digits;
  unsigned width = builder.profile[Setting::DigitBits];
  bool refreshes = builder.isCautious() && !site.clear;
  for (const Wire &wire : wires.drop_back())
    if (refreshes)
      appendRefreshed(builder, digits, wire, width);
    else
      digits.append(wire, width);
  digits.base = shiftRight(site.range.low, digits.topShift());
  digits.top = refreshes ? builder.refreshAlone(wires.back()) : wires.back();
  return fromDigits(builder, std::move(digits), site.range, site.lanes);
}

EncodedRef BodyLowering::lower(const Site &site, Operands operands) {
  switch (site.kind) {
  case Kind::Carried:
    return enterLoop(site, operands[0]);
  case Kind::AfterLoop:
    return fromHandedDigits(builder, digitsOf.at(site.operands[1]),
                            *site.operands[1]);
  case Kind::Parameter:
    return enterRoutine(site);
  case Kind::Returned:
    return returned(site);
  case Kind::Loop:
    endTurn(site, operands);
    break;
  case Kind::Routine:
    endRoutine(site, operands);
    break;
  default:
    assert(site.kind == Kind::Call && "needs a strategy");
    call(site, operands);
  }
  return fromCarrySave(builder, {}, site.range, site.lanes);
}

EncodedRef BodyLowering::enterLoop(const Site &site,
                                   const EncodedRef &initial) {
  std::vector<Wire> &digits = digitsOf[&site] =
      handedDigits(initial, site.range);
  for (auto [digit, field] :
       llvm::zip_equal(digits, handedFields(builder, site.range)))
    digit = builder.carried(digit, site.loop, field.rangeIn(site.range),
                            handedPrecision(builder), site.lanes, site.clear);
  return fromHandedDigits(builder, digits, site);
}

void BodyLowering::endTurn(const Site &loop, Operands operands) {
  size_t count = operands.size() / 2;
  for (auto [carried, next] :
       llvm::zip(loop.operands, operands.drop_front(count))) {
    // A value that has turned out constant is carried no longer.
    if (!digitsOf.contains(carried))
      continue;
    for (auto [digit, value] :
         llvm::zip(digitsOf[carried], handedDigits(next, carried->range)))
      digit = builder.nextTurn(digit, value);
  }
}

Routine &BodyLowering::routineOf(const Site &site) {
  std::shared_ptr<Routine> &routine = callees[&site].routine;
  if (!routine)
    routine = std::make_shared<Routine>(callees.size() - 1);
  return *routine;
}

EncodedRef BodyLowering::enterRoutine(const Site &parameter) {
  Routine &routine = routineOf(*parameter.routine);
  callees[parameter.routine].parameters.push_back(&parameter);
  std::vector<Wire> digits;
  for (Field field : handedFields(builder, parameter.range))
    digits.push_back(builder.parameter(routine, field.rangeIn(parameter.range),
                                       handedPrecision(builder),
                                       parameter.lanes, parameter.clear));
  return fromHandedDigits(builder, digits, parameter);
}

void BodyLowering::endRoutine(const Site &site, Operands operands) {
  Routine &routine = routineOf(site);
  for (size_t place = site.place; place < operands.size(); ++place) {
    const Site &result = *site.operands[place];
    for (const Wire &digit : handedDigits(operands[place], result.range)) {
      builder.yield(routine, digit, handedPrecision(builder), result.lanes);
      callees[&site].yields[place].push_back(routine.yields.back());
    }
  }
}

void BodyLowering::call(const Site &site, Operands operands) {
  const Site &routine = *site.operands[0];
  const Callee &callee = callees.at(&routine);
  std::map<const Site *, EncodedRef> arguments;
  for (auto [parameter, argument] :
       llvm::zip(routine.operands, operands.drop_front()))
    arguments.emplace(parameter, argument);
  std::vector<Wire> digits;
  for (const Site *parameter : callee.parameters)
    llvm::append_range(digits,
                       handedDigits(arguments.at(parameter), parameter->range));
  calls[&site] = builder.call(callee.routine, digits);
}

EncodedRef BodyLowering::returned(const Site &site) {
  const Site *call = site.operands[0];
  std::vector<Wire> digits;
  for (NodeId yield : callees.at(call->operands[0]).yields.at(site.place))
    digits.push_back(builder.returned(calls.at(call), yield));
  return fromHandedDigits(builder, digits, site.origin());
}

} // namespace lutsmith::plan
