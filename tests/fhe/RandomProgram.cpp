#include "tests/fhe/RandomProgram.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace lutsmith::fhe;

namespace lutsmith::test {

RandomProgram::RandomProgram(MLIRContext *context, uint64_t seed)
    : random(seed), builder(context), count(oneIn(3) ? draw(2, 3) : 1) {
  SmallVector<Type> types;
  for (int64_t i = draw(1, 3); i > 0; --i)
    types.push_back(IntType::get(context, count, drawRange()));
  Location nowhere = builder.getUnknownLoc();
  module = ModuleOp::create(nowhere);
  function =
      func::FuncOp::create(nowhere, "f", builder.getFunctionType(types, {}));
  module->push_back(function);
  builder.setInsertionPointToEnd(function.addEntryBlock());
  llvm::append_range(scope, function.getArguments());

  extend(draw(1, 8));
  SmallVector<Value> results{scope.back(), oneIn(4) ? calls() : operand()};
  func::ReturnOp::create(builder, nowhere, results);
  function.setFunctionType(
      builder.getFunctionType(types, ValueRange(results).getTypes()));
}

std::vector<Tensor> RandomProgram::drawArguments() {
  std::vector<Tensor> arguments;
  for (Value argument : function.getArguments()) {
    const Range &range = rangeOf(argument);
    Tensor &tensor = arguments.emplace_back();
    for (int64_t e = 0; e < count; ++e) {
      Integer any = range.low + mod(Integer(random()) * random(), range.size());
      Integer choices[] = {range.low, range.high, range.clamp(draw(-9, 9)),
                           any};
      tensor.push_back(choices[draw(0, 3)]);
    }
  }
  return arguments;
}

bool RandomProgram::isReached(Operation *op, const Interpreter &run) const {
  return llvm::all_of(guardsOf.at(op), [&](const Guard &guard) {
    return run[guard.condition][0] == guard.holds;
  });
}

int64_t RandomProgram::draw(int64_t low, int64_t high) {
  return low + int64_t(random() % (high - low + 1));
}

Integer RandomProgram::drawInteger() {
  if (!oneIn(4))
    return draw(-4, 9);
  Integer power = powerOfTwo(draw(0, oneIn(4) ? 70 : 8)) - draw(0, 1);
  return oneIn(4) ? -power : power;
}

Range RandomProgram::drawRange() {
  Integer a = oneIn(3) ? 0 : drawInteger(), b = drawInteger();
  if (oneIn(4))
    b = powerOfTwo(draw(11, 70)) - 1;
  return {std::min(a, b), std::max(a, b)};
}

ElementsAttr RandomProgram::data(ArrayRef<Integer> values,
                                 ArrayRef<int64_t> shape) {
  return integersAttr(builder.getContext(), values, shape);
}

ElementsAttr RandomProgram::drawData(ArrayRef<int64_t> shape, int64_t low,
                                     int64_t high) {
  Tensor values(ShapedType::getNumElements(shape));
  for (Integer &value : values)
    value = draw(low, high);
  return data(values, shape);
}

template <typename Op, typename... Arguments>
Value RandomProgram::make(int64_t elements, Arguments... arguments) {
  Type type = IntType::get(builder.getContext(), elements, std::nullopt);
  Operation *op =
      Op::create(builder, builder.getUnknownLoc(), type, arguments...);
  guardsOf[op] = guards;
  return op->getResult(0);
}

template <typename Op> Value RandomProgram::apply(Value a, Value b) {
  return make<Op>(count, a, b);
}

Value RandomProgram::constant(const Integer &value) {
  return make<ConstantOp>(count, data(value, count));
}

Value RandomProgram::narrow(Value x, std::optional<Integer> low,
                            std::optional<Integer> high) {
  auto bound = [&](const std::optional<Integer> &end) {
    return end ? boundAttr(builder.getContext(), *end) : nullptr;
  };
  return make<NarrowOp>(count, x, bound(low), bound(high));
}

Value RandomProgram::operand() {
  if (oneIn(5))
    return oneIn(3) ? make<ConstantOp>(count, drawData(count, -3, 6))
                    : constant(drawInteger());
  return oneIn(2) ? scope.back() : scope[draw(0, scope.size() - 1)];
}

/// Mostly within the bounds; the rest tests the refusals.
Value RandomProgram::bounded(int64_t low, int64_t high) {
  Value x = operand();
  if (oneIn(guards.empty() ? 8 : 3))
    return x;
  if (oneIn(2))
    return apply<MinOp>(apply<MaxOp>(x, constant(low)), constant(high));
  Value offset = apply<ModOp>(x, constant(draw(1, high - low + 1)));
  return apply<AddOp>(offset, constant(low));
}

Value RandomProgram::arithmetic() {
  Value a = operand(), b = operand();
  Value divisor = oneIn(2) ? bounded(1, 9) : oneIn(2) ? bounded(-9, -1) : b;
  Value choices[] = {apply<AddOp>(a, b),  apply<SubOp>(a, b),
                     apply<MinOp>(a, b),  apply<MaxOp>(a, b),
                     apply<LessOp>(a, b), apply<EqualOp>(a, b)};
  switch (int64_t kind = draw(0, 8)) {
  case 6:
    return apply<MulOp>(a, b);
  case 7:
    return apply<FloorDivOp>(a, divisor);
  case 8:
    return apply<ModOp>(a, divisor);
  default:
    return choices[kind];
  }
}

Value RandomProgram::bits() {
  Value a = operand(), b = operand();
  switch (draw(0, 8)) {
  case 0:
    return apply<AndOp>(a, b);
  case 1:
    return apply<XorOp>(a, b);
  case 2:
    return apply<ShlOp>(a, bounded(0, 5));
  case 3:
    return apply<ShrOp>(a, bounded(0, 5));
  case 4:
    return apply<AndOp>(a, constant(shiftLeft(draw(-1, 7), draw(0, 3))));
  case 5:
    a = apply<ShlOp>(a, constant(draw(0, 4)));
    return apply<OrOp>(a, bounded(0, 7));
  case 6:
    return make<UnpackOp>(count, a, uint64_t(draw(0, 3)),
                          oneIn(3) ? nullptr
                                   : builder.getI64IntegerAttr(draw(1, 5)));
  case 7:
    return make<PackOp>(count, SmallVector<Value>{a, b},
                        SmallVector<int64_t>{draw(0, 2), draw(0, 6)});
  default:
    return make<ApproximateShiftOp>(count, a, uint64_t(draw(0, 3)));
  }
}

Value RandomProgram::table() {
  if (oneIn(6)) {
    SmallVector<Value> parts{bounded(0, 2), bounded(0, 2), bounded(0, 2)};
    Value words = make<ConcatOp>(3 * count, parts);
    ElementsAttr nextStates = drawData({4, 3}, 0, 3);
    return make<AutomatonOp>(count, words, nextStates, drawData({4, 3}, -3, 5));
  }
  SmallVector<int64_t> shape{oneIn(3) ? 2 : 1};
  SmallVector<Value> indices;
  Tensor origins;
  for (int axis = oneIn(3) ? 2 : 1; axis > 0; --axis) {
    int64_t origin = draw(-3, 1);
    shape.push_back(draw(1, 12));
    origins.push_back(origin);
    indices.push_back(bounded(origin, origin + shape.back() - 1));
  }
  int64_t entries = ShapedType::getNumElements(shape);
  ElementsAttr undefined = oneIn(4) ? drawData(1, 0, entries - 1) : nullptr;
  ElementsAttr tables = drawData(shape, -draw(0, 2), draw(1, 6));
  ElementsAttr numbers = drawData(count, 0, shape[0] - 1);
  Value result =
      make<LookupOp>(count, indices, tables, data(origins), numbers, undefined,
                     undefined ? builder.getStringAttr("raised") : nullptr);
  if (!oneIn(3))
    return result;
  return make<LookupOp>(count, result, drawData({1, 9}, -5, 5),
                        data(Integer(-2)), ElementsAttr(), ElementsAttr(),
                        StringAttr());
}

Value RandomProgram::movement() {
  SmallVector<Value> parts{operand(), operand(), operand()};
  Value all = make<ConcatOp>(2 * count, ArrayRef(parts).take_front(2));
  all = make<ConcatOp>(3 * count, SmallVector<Value>{parts[2], all});
  if (oneIn(2))
    all = make<GatherOp>(3 * count, all, drawData(3 * count, 0, 3 * count - 1));
  if (oneIn(3))
    return make<GatherOp>(count, all, drawData(count, 0, 3 * count - 1));
  if (oneIn(2)) {
    Value index = bounded(0, 2);
    return make<PickOp>(count, all, index, uint64_t{3},
                        drawData(count, 0, count - 1));
  }
  Tensor starts{0};
  for (int64_t row = 0; row < count; ++row)
    starts.push_back(starts.back() + draw(0, 3));
  int64_t terms = int64_t(starts.back());
  ElementsAttr columns = drawData(terms, 0, 3 * count - 1);
  return make<LinearOp>(count, all, data(starts), columns,
                        drawData(terms, -3, 3));
}

/// Shapes that the analysis or a rewrite looks for, and their near misses.
Value RandomProgram::idiom() {
  Value a = operand(), b = operand();
  Integer c = drawInteger();
  Value less = apply<LessOp>(a, b);
  Value related[] = {a,
                     b,
                     apply<SubOp>(a, b),
                     apply<SubOp>(b, a),
                     apply<MinOp>(a, b),
                     apply<MaxOp>(a, b),
                     apply<AndOp>(a, b),
                     apply<SubOp>(constant(0), a),
                     constant(draw(0, 1))};
  Value x = related[draw(0, 8)], y = related[draw(0, 8)];
  switch (draw(0, 6)) {
  case 0:
    return make<SelectOp>(count, less, x, y);
  case 1:
    return make<SelectOp>(count, apply<SubOp>(constant(1), less), x, y);
  case 2:
    return make<SelectOp>(count, apply<EqualOp>(a, b), x, y);
  case 3: {
    Value sides[] = {a, constant(c)}, arms[] = {a, constant(c + draw(-1, 1))};
    int64_t i = draw(0, 1), j = draw(0, 1);
    return make<SelectOp>(count, apply<LessOp>(sides[i], sides[1 - i]), arms[j],
                          arms[1 - j]);
  }
  case 4:
    return oneIn(2) ? apply<SubOp>(x, y) : apply<MaxOp>(x, y);
  case 5:
    for (int64_t i = draw(2, 5); i > 0; --i)
      a = apply<AddOp>(a, operand());
    return a;
  default:
    Value fifth = apply<FloorDivOp>(a, constant(5));
    Value remainder = apply<SubOp>(a, apply<MulOp>(fifth, constant(5)));
    return make<AssumeOp>(count, remainder, boundAttr(builder.getContext(), 0),
                          boundAttr(builder.getContext(), 4));
  }
}

/// Updates under a condition, and code on whole words.
Value RandomProgram::words() {
  Value a = operand(), b = operand();
  int64_t bits = draw(2, oneIn(4) ? 34 : 9);
  auto wrap = [&](Value x) {
    return apply<ModOp>(x, constant(powerOfTwo(bits)));
  };
  auto turned = [&](Value x) {
    int64_t by = draw(0, bits);
    return wrap(apply<OrOp>(apply<ShrOp>(x, constant(by)),
                            apply<ShlOp>(x, constant(bits - by))));
  };
  switch (draw(0, 4)) {
  case 0: {
    Value old = oneIn(2) ? wrap(a) : a;
    Value sum = oneIn(2) ? apply<AddOp>(b, old) : apply<SubOp>(old, b);
    Value sides[] = {old, oneIn(2) ? wrap(sum) : sum};
    int64_t i = draw(0, 1);
    return make<SelectOp>(count, apply<LessOp>(operand(), b), sides[i],
                          sides[1 - i]);
  }
  case 1:
    return apply<MulOp>(apply<MulOp>(a, constant(draw(1, 4))), b);
  case 2: {
    Value first = make<GatherOp>(1, a, drawData(1, 0, count - 1));
    Value spread = make<GatherOp>(count, first, drawData(count, 0, 0));
    return apply<ShrOp>(spread, make<ConstantOp>(count, drawData(count, 0, 6)));
  }
  case 3:
    a = wrap(a);
    for (int64_t width : {1, 2}) {
      Value mask = constant(oneIn(5)     ? draw(-9, 255)
                            : width == 1 ? 0x55
                                         : 0x33);
      Value high = apply<AndOp>(apply<ShrOp>(a, constant(width)), mask);
      a = oneIn(3) ? apply<SubOp>(a, high)
                   : apply<AddOp>(apply<AndOp>(a, mask), high);
    }
    return apply<ShrOp>(apply<MulOp>(a, constant(17)), constant(draw(3, 4)));
  default:
    a = wrap(a);
    b = wrap(b);
    Value mixed = apply<XorOp>(turned(a), turned(a));
    Value chosen = apply<XorOp>(apply<AndOp>(a, turned(b)), b);
    return wrap(apply<AddOp>(apply<AddOp>(mixed, chosen), operand()));
  }
}

/// Many independent turns of one masked step, concatenated or combined.
Value RandomProgram::turns() {
  int64_t length = draw(127, 133), kind = draw(0, 3);
  Value limit = operand(), sources[] = {operand(), operand()};
  Value all = make<ConcatOp>(2 * count, ValueRange(sources));
  bool sumsRows = oneIn(3), isShared = oneIn(5);
  SmallVector<Value> terms;
  for (int64_t turn = 0; turn < length; ++turn) {
    Value item = make<GatherOp>(count, all, drawData(count, 0, 2 * count - 1));
    Value mask = apply<LessOp>(item, limit);
    terms.push_back(make<SelectOp>(count, mask, item, constant(0)));
    if (sumsRows) {
      auto starts = llvm::to_vector_of<Integer>(llvm::seq(count + 1));
      terms.back() = make<LinearOp>(count, terms.back(), data(starts),
                                    data(Integer(count - 1), count),
                                    data(Integer(3), count));
    }
    if (isShared && turn == 5)
      scope.push_back(mask);
  }
  if (kind == 0) {
    Value joined = make<ConcatOp>(length * count, terms);
    Tensor starts{0};
    for (int64_t row = 0; row < count; ++row)
      starts.push_back(starts.back() + length);
    int64_t size = length * count;
    ElementsAttr columns = drawData(size, 0, size - 1);
    return make<LinearOp>(count, joined, data(starts), columns,
                          drawData(size, -1, 2));
  }
  Value total = operand();
  for (Value term : terms)
    total = kind == 1   ? apply<AddOp>(total, term)
            : kind == 2 ? apply<MaxOp>(total, term)
                        : apply<XorOp>(total, term);
  return total;
}

/// Several calls of one random function. Each reads what the last two returned,
/// a constant of its own and an item of an array.
Value RandomProgram::calls() {
  llvm::SaveAndRestore inCall(isInCall, true);
  int64_t copies = draw(3, 10), steps = draw(1, 4);
  Value older = operand(), newer = operand(), shared = operand();
  Value items = make<ConcatOp>(2 * count, ValueRange{older, shared});
  std::vector<Value> outer = scope;
  std::mt19937_64 ofBody(random());
  for (; copies > 0; --copies) {
    Value item =
        make<GatherOp>(count, items, drawData(count, 0, 2 * count - 1));
    scope = {shared, item, older, apply<XorOp>(newer, constant(draw(0, 40)))};
    llvm::SaveAndRestore alike(random, ofBody);
    extend(steps);
    Value result = apply<AddOp>(scope.back(), operand());
    older = std::exchange(newer, apply<ModOp>(result, constant(draw(2, 300))));
  }
  scope = outer;
  return apply<SubOp>(newer, older);
}

/// One side of `if a < b` or `if a == b`.
Value RandomProgram::arm(Guard guard, Value a, Value b, bool isEquality) {
  std::vector<Value> outer = scope;
  guards.push_back(guard);
  Value narrowed = constantOf(b) ? a : apply<SubOp>(a, b);
  Integer limit = constantOf(b) ? (*constantOf(b))[0] : 0;
  if (!isEquality)
    narrowed = guard.holds ? narrow(narrowed, {}, limit - 1)
                           : narrow(narrowed, limit, {});
  else if (guard.holds)
    narrowed = narrow(narrowed, limit, limit);
  else if (limit == 0)
    narrowed = make<NonzeroOp>(count, narrowed);
  scope.push_back(narrowed);
  extend(draw(0, 2));
  Value result = scope.back();
  guards.pop_back();
  scope = outer;
  return result;
}

Value RandomProgram::branch() {
  Value a = operand(),
        b = oneIn(4) ? operand() : constant(oneIn(2) ? 0 : drawInteger());
  bool isEquality = oneIn(3);
  Value condition = isEquality ? apply<EqualOp>(a, b) : apply<LessOp>(a, b);
  Value ifTrue = arm({condition, true}, a, b, isEquality);
  Value merged =
      oneIn(4) ? apply<AndOp>(condition, apply<LessOp>(ifTrue, operand()))
               : make<SelectOp>(count, condition, ifTrue,
                                arm({condition, false}, a, b, isEquality));
  // The comparison with `ifTrue` belongs to the branch.
  if (auto conjunction = merged.getDefiningOp<AndOp>())
    guardsOf[conjunction.getRhs().getDefiningOp()].push_back({condition, true});
  return guards.empty() ? make<SettleOp>(count, merged) : merged;
}

void RandomProgram::extend(int64_t steps) {
  static constexpr Value (RandomProgram::*kinds[])() = {
      &RandomProgram::arithmetic, &RandomProgram::bits,  &RandomProgram::table,
      &RandomProgram::movement,   &RandomProgram::idiom, &RandomProgram::words};
  for (; steps > 0; --steps) {
    bool branches = count == 1 && guards.size() < 3 && oneIn(3);
    scope.push_back(branches                 ? branch()
                    : oneIn(400)             ? turns()
                    : !isInCall && oneIn(30) ? calls()
                                             : (this->*kinds[draw(0, 5)])());
  }
}

} // namespace lutsmith::test
