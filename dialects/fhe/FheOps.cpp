#include "dialects/fhe/Fhe.h"

using namespace mlir;

namespace lutsmith::fhe {

static ParseResult parseBound(OpAsmParser &parser, IntegerAttr &bound) {
  if (succeeded(parser.parseOptionalQuestion()))
    return success();
  APInt value;
  if (parser.parseInteger(value))
    return failure();
  bound = boundAttr(parser.getContext(), Integer(value));
  return success();
}

static void printBound(OpAsmPrinter &printer, Operation *, IntegerAttr bound) {
  printer << (bound ? Integer(bound.getValue()).str() : "?");
}

static LogicalResult verifyLength(Operation *op, StringRef what, int64_t actual,
                                  int64_t expected) {
  if (actual == expected)
    return success();
  return op->emitOpError() << "needs " << expected << " " << what << ", got "
                           << actual;
}

static LogicalResult verifyWithin(Operation *op, StringRef what,
                                  const Range &actual, const Range &allowed) {
  if (allowed.contains(actual))
    return success();
  const Integer &stray = actual.low < allowed.low ? actual.low : actual.high;
  return op->emitOpError() << "needs " << what << " in " << allowed.str()
                           << ", got " << stray.str();
}

/// A list of `length` positions in something of `size` elements.
static LogicalResult verifyPositions(Operation *op, StringRef what,
                                     std::optional<Integers> positions,
                                     int64_t length, int64_t size) {
  if (!positions)
    return success();
  if (failed(verifyLength(op, what, positions->size(), length)))
    return failure();
  if (length == 0)
    return success();
  return verifyWithin(op, what, positions->range(), {0, size - 1});
}

static LogicalResult verifyShift(Operation *op, int64_t shift) {
  return verifyWithin(op, "a shift", {shift, shift}, {0, maxValueWidth});
}

static LogicalResult verifyRising(Operation *op, StringRef what, Integers list,
                                  int64_t leastStep) {
  for (int64_t i = 1; i < list.size(); ++i)
    if (list[i] - list[i - 1] < leastStep)
      return op->emitOpError()
             << "needs " << what << " in rising order, got " << list[i].str()
             << " after " << list[i - 1].str();
  return success();
}

bool hasOneCount(Operation *op) {
  return llvm::all_of(op->getOperands(), [&](Value operand) {
    return countOf(operand) == countOf(op->getResult(0));
  });
}

LogicalResult ConstantOp::verify() {
  return verifyLength(*this, "values", getValue().size(), countOf(*this));
}

OpFoldResult ConstantOp::fold(FoldAdaptor) { return getValueAttr(); }

LogicalResult LinearOp::verify() {
  Integers starts = getStarts(), weights = getWeights();
  int64_t rows = countOf(*this);
  if (failed(verifyLength(*this, "starts", starts.size(), rows + 1)) ||
      failed(verifyRising(*this, "starts", starts, 0)) ||
      failed(verifyPositions(*this, "columns", getColumns(), weights.size(),
                             countOf(getInput()))))
    return failure();
  if (starts[0] != 0 || starts[rows] != weights.size())
    return emitOpError() << "needs starts from 0 to " << weights.size()
                         << ", the number of weights";
  if (weights.size() == 0)
    return success();
  return verifyWithin(*this, "weights", weights.range(),
                      {INT64_MIN, INT64_MAX});
}

LogicalResult UnpackOp::verify() {
  if (failed(verifyShift(*this, getShift())))
    return failure();
  int64_t width = getWidth().value_or(1);
  return verifyWithin(*this, "a width", {width, width}, {1, maxValueWidth});
}

LogicalResult PackOp::verify() {
  if (getInputs().empty())
    return emitOpError() << "needs an input";
  for (int64_t shift : getShifts())
    if (failed(verifyShift(*this, shift)))
      return failure();
  return verifyLength(*this, "shifts", getShifts().size(), getInputs().size());
}

LogicalResult ApproximateShiftOp::verify() {
  return verifyShift(*this, getShift());
}

int64_t LookupOp::getTableCount() {
  return getTablesAttr().getShapedType().getDimSize(0);
}

ArrayRef<int64_t> LookupOp::getSizes() {
  return getTablesAttr().getShapedType().getShape().drop_front();
}

Range LookupOp::getDomain(unsigned axis) {
  Integer origin = getOrigins() ? (*getOrigins())[axis] : 0;
  return {origin, origin + getSizes()[axis] - 1};
}

LogicalResult LookupOp::verify() {
  int64_t axes = getIndices().size(), entries = getTables().size();
  if (axes == 0 || entries == 0)
    return emitOpError() << "needs an index and an entry";
  if (failed(verifyLength(*this, "dimensions in its stack of tables",
                          getTablesAttr().getShapedType().getRank(), axes + 1)))
    return failure();
  if (entries / getTableCount() > maxTableEntries)
    return emitError() << "this table has " << entries / getTableCount()
                       << " entries, and the limit is " << maxTableEntries;
  if (getOrigins() &&
      failed(verifyLength(*this, "origins", getOrigins()->size(), axes)))
    return failure();
  if (std::optional<Integers> undefined = getUndefined()) {
    if (!getReason())
      return emitOpError() << "needs a reason for its undefined entries";
    if (failed(verifyRising(*this, "undefined entries", *undefined, 1)) ||
        failed(verifyPositions(*this, "undefined entries", undefined,
                               undefined->size(), entries)))
      return failure();
  }
  return verifyPositions(*this, "table numbers", getNumbers(), countOf(*this),
                         getTableCount());
}

LogicalResult PickOp::verify() {
  int64_t size = getSize(), entries = countOf(getEntries());
  if (size < 1 || entries % size != 0)
    return emitOpError() << "cannot divide " << entries
                         << " entries into rows of " << size;
  if (failed(
          verifyLength(*this, "indices", countOf(getIndex()), countOf(*this))))
    return failure();
  return verifyPositions(*this, "rows", getRows(), countOf(*this),
                         entries / size);
}

int64_t AutomatonOp::getStateCount() {
  return getNextStatesAttr().getShapedType().getDimSize(0);
}

int64_t AutomatonOp::getSymbolCount() {
  return getNextStatesAttr().getShapedType().getDimSize(1);
}

int64_t AutomatonOp::getLength() { return countOf(getWord()) / countOf(*this); }

LogicalResult AutomatonOp::verify() {
  ArrayRef<int64_t> shape = getNextStatesAttr().getShapedType().getShape();
  int64_t entries = getNextStates().size();
  if (shape.size() != 2 || entries == 0 ||
      getWeightsAttr().getShapedType().getShape() != shape)
    return emitOpError() << "needs two tables of one shape [states, symbols]";
  if (entries > maxTableEntries)
    return emitError() << "this automaton has " << entries
                       << " transitions, and the limit is " << maxTableEntries;
  if (countOf(getWord()) % countOf(*this) != 0)
    return emitOpError() << "cannot divide " << countOf(getWord())
                         << " symbols into " << countOf(*this) << " words";
  return verifyPositions(*this, "next states", getNextStates(), entries,
                         getStateCount());
}

ForestOp::Node ForestOp::nodeAt(const Integers &nodes, int64_t row) {
  return {nodes.int64At(4 * row), nodes[4 * row + 1],
          nodes.int64At(4 * row + 2), nodes.int64At(4 * row + 3)};
}

LogicalResult ForestOp::verify() {
  ArrayRef<int64_t> nodeShape = getNodesAttr().getShapedType().getShape();
  ArrayRef<int64_t> leafShape = getLeavesAttr().getShapedType().getShape();
  if (nodeShape.size() != 2 || nodeShape[1] != 4)
    return emitOpError() << "needs nodes of the shape [nodes, 4]";
  if (leafShape.size() != 2 || leafShape[1] != countOf(*this))
    return emitOpError() << "needs leaves of the shape [leaves, "
                         << countOf(*this) << "]";
  Integers nodes = getNodes(), roots = getRoots();
  if (roots.size() == 0)
    return emitOpError() << "needs a tree";
  Range children{-leafShape[0], nodeShape[0] - 1};
  for (int64_t row = 0; row < nodeShape[0]; ++row) {
    if (failed(verifyWithin(*this, "features", nodes.range(4 * row, 1),
                            {0, countOf(getFeatures()) - 1})) ||
        failed(verifyWithin(*this, "children", nodes.range(4 * row + 2, 2),
                            children)))
      return failure();
    Node node = nodeAt(nodes, row);
    for (int64_t child : {node.below, node.other})
      if (0 <= child && child <= row)
        return emitOpError() << "needs each child after its parent, but node "
                             << row << " leads to node " << child;
  }
  return verifyWithin(*this, "roots", roots.range(), children);
}

LogicalResult GatherOp::verify() {
  return verifyPositions(*this, "indices", getIndices(), countOf(*this),
                         countOf(getInput()));
}

LogicalResult ConcatOp::verify() {
  int64_t total = 0;
  for (Value input : getInputs())
    total += countOf(input);
  return verifyLength(*this, "elements", total, countOf(*this));
}

static LogicalResult verifyBounds(Operation *op, std::optional<Integer> low,
                                  std::optional<Integer> high) {
  if (!low || !high || *low <= *high)
    return success();
  return op->emitError() << "the range " << Range{*low, *high}.str()
                         << " is empty";
}

LogicalResult AssumeOp::verify() {
  return verifyBounds(*this, getLow(), getHigh());
}

LogicalResult CarriedOp::verify() {
  if (getTurns() == 0)
    return emitOpError("needs a turn");
  return verifyBounds(*this, getLow(), getHigh());
}

LogicalResult LoopOp::verify() {
  size_t count = getValues().size() / 2;
  if (count == 0 || getValues().size() % 2)
    return emitOpError("needs a next value for each carried one");
  for (auto [carried, next] :
       llvm::zip(getValues(), getValues().drop_front(count)))
    // A carried value may have been found constant.
    if (!isa_and_present<CarriedOp, ConstantOp>(carried.getDefiningOp()) ||
        countOf(carried) != countOf(next))
      return emitOpError("must pair each fhe.carried with as many elements");
  if (!llvm::all_of(getResult().getUsers(), llvm::IsaPred<AfterLoopOp>))
    return emitOpError("can be read only by fhe.after_loop");
  return success();
}

LogicalResult AfterLoopOp::verify() {
  auto loop = getLoop().getDefiningOp<LoopOp>();
  if (!loop || countOf(getCarried()) != countOf(*this) ||
      !llvm::is_contained(
          loop.getValues().take_front(loop.getValues().size() / 2),
          getCarried()))
    return emitOpError("needs an fhe.loop, and one of its carried values");
  return success();
}

LogicalResult ParameterOp::verify() {
  return verifyBounds(*this, getLow(), getHigh());
}

LogicalResult RoutineOp::verify() {
  if (getParameterCount() == 0 || getParameterCount() >= getValues().size())
    return emitOpError("needs a parameter, and a value to return");
  // A parameter may have been found constant.
  for (Value parameter : getParameters())
    if (!isa_and_present<ParameterOp, ConstantOp>(parameter.getDefiningOp()))
      return emitOpError("needs an fhe.parameter for each parameter");
  for (OpOperand &use : getResult().getUses())
    if (!isa<CallOp>(use.getOwner()) || use.getOperandNumber() > 0)
      return emitOpError("can only be called");
  return success();
}

LogicalResult CallOp::verify() {
  auto routine = getRoutine().getDefiningOp<RoutineOp>();
  if (!routine || !llvm::equal(routine.getParameters(), getInputs(),
                               [](Value parameter, Value input) {
                                 return countOf(parameter) == countOf(input);
                               }))
    return emitOpError("needs an fhe.routine, and arguments that fit it");
  if (!llvm::all_of(getResult().getUsers(), llvm::IsaPred<ReturnedOp>))
    return emitOpError("can be read only by fhe.returned");
  return success();
}

static ValueRange returnedBy(CallOp call) {
  return call.getRoutine().getDefiningOp<RoutineOp>().getReturned();
}

Value ReturnedOp::getOrigin() {
  return returnedBy(getCall().getDefiningOp<CallOp>())[getPlace()];
}

LogicalResult ReturnedOp::verify() {
  auto call = getCall().getDefiningOp<CallOp>();
  if (!call || getPlace() >= returnedBy(call).size() ||
      countOf(getOrigin()) != countOf(*this))
    return emitOpError("needs an fhe.call, and one of the values it returns");
  return success();
}

LogicalResult NarrowOp::verify() {
  return verifyBounds(*this, getLow(), getHigh());
}

} // namespace lutsmith::fhe

#define GET_OP_CLASSES
#include "dialects/fhe/FheOps.cpp.inc"
