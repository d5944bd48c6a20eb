#include "dialects/fhe/Fhe.h"

#include "dialects/fhe/FheEvaluate.h"

#include "mlir/IR/DialectImplementation.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/Interfaces/FoldInterfaces.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

static ParseResult parseRange(AsmParser &parser,
                              std::optional<lutsmith::Range> &range) {
  if (failed(parser.parseOptionalKeyword("x")))
    return success();
  APInt low, high;
  if (parser.parseLSquare() || parser.parseInteger(low) ||
      parser.parseComma() || parser.parseInteger(high) || parser.parseRSquare())
    return failure();
  range = {lutsmith::Integer(low), lutsmith::Integer(high)};
  return success();
}

static void printRange(AsmPrinter &printer, const auto &range) {
  if (range)
    printer << " x " << range->str();
}

#include "dialects/fhe/FheDialect.cpp.inc"
#include "dialects/fhe/FheInterfaces.cpp.inc"
#define GET_TYPEDEF_CLASSES
#include "dialects/fhe/FheTypes.cpp.inc"

namespace lutsmith::fhe {
namespace {

struct Folder final : DialectFoldInterface {
  using DialectFoldInterface::DialectFoldInterface;

  LogicalResult fold(Operation *op, ArrayRef<Attribute> operands,
                     SmallVectorImpl<OpFoldResult> &results) const override {
    ElementsAttr folded = foldConstants(op, operands);
    if (folded)
      results.push_back(folded);
    return success(bool(folded));
  }
};

bool isShapeOf(Attribute attribute, int64_t count) {
  auto shape = dyn_cast<DenseI64ArrayAttr>(attribute);
  if (!shape)
    return false;
  Integer product = 1;
  for (int64_t size : shape.asArrayRef())
    product *= std::max<int64_t>(size, 0);
  return product == count;
}

bool isListOfExceptions(Attribute attribute) {
  auto list = dyn_cast<ArrayAttr>(attribute);
  return list && llvm::all_of(list, [](Attribute item) {
           auto fields = dyn_cast<ArrayAttr>(item);
           return fields && fields.size() == 4 &&
                  llvm::all_of(fields, llvm::IsaPred<StringAttr>);
         });
}

/// What is wrong with an attribute of an argument or a result, if anything.
StringRef portAttributeFault(NamedAttribute attribute, Type portType) {
  auto type = dyn_cast<IntType>(portType);
  if (!type)
    return "needs a port of type !fhe.int";
  StringRef name = attribute.getName();
  Attribute value = attribute.getValue();
  auto text = dyn_cast<StringAttr>(value);
  if (name == nameAttrName || name == encodingAttrName || name == fieldAttrName)
    return text ? "" : "must be a string";
  if (name == clearAttrName || name == inferredAttrName ||
      name == stateAttrName || name == inheritedStatusAttrName)
    return isa<UnitAttr>(value) ? "" : "takes no value";
  if (name == statusAttrName)
    return isListOfExceptions(value) && type.getCount() == 1
               ? ""
               : "must be lists of four strings, on one number";
  if (name == shapeAttrName)
    return isShapeOf(value, type.getCount())
               ? ""
               : "must be an array<i64> whose product is the number of "
                 "elements";
  if (name == kindAttrName)
    return text && (text == "integer" || text == "boolean" || text == "fixed")
               ? ""
               : R"(must be "integer", "boolean" or "fixed")";
  if (name == fractionBitsAttrName) {
    auto bits = dyn_cast<IntegerAttr>(value);
    return bits && bits.getType().isSignlessInteger(64) &&
                   bits.getValue().ule(maxValueWidth)
               ? ""
               : "must be a number of bits within the width limit";
  }
  if (name == declaredAttrName) {
    auto declared = dyn_cast<TypeAttr>(value);
    auto ranged = declared ? dyn_cast<IntType>(declared.getValue()) : nullptr;
    return ranged && ranged.getRange() && ranged.getCount() == type.getCount()
               ? ""
               : "must be an !fhe.int with a range and the result's count";
  }
  return "is not an attribute of a port";
}

LogicalResult verifyPortAttribute(Operation *op, NamedAttribute attribute,
                                  Type type) {
  StringRef fault = portAttributeFault(attribute, type);
  if (fault.empty())
    return success();
  return op->emitError() << attribute.getName().strref() << " " << fault;
}

} // namespace

void FheDialect::initialize() {
  addTypes<IntType>();
  addOperations<
#define GET_OP_LIST
#include "dialects/fhe/FheOps.cpp.inc"
      >();
  addInterfaces<Folder>();
}

Operation *FheDialect::materializeConstant(OpBuilder &builder, Attribute value,
                                           Type type, Location location) {
  return ConstantOp::create(builder, location, type, cast<ElementsAttr>(value));
}

LogicalResult FheDialect::verifyOperationAttribute(Operation *op,
                                                   NamedAttribute attribute) {
  StringRef name = attribute.getName();
  if (name == mergesStatusesAttrName || name == methodAttrName)
    return success();
  if (name == exceptionsAttrName)
    return isListOfExceptions(attribute.getValue())
               ? success()
               : op->emitError() << name << " must be lists of four strings";
  if (name != preferAttrName && name != structureAttrName)
    return op->emitError() << name << " is not an attribute of an op";
  if (!isa<StringAttr>(attribute.getValue()))
    return op->emitError() << name << " must be a string";
  return success();
}

LogicalResult FheDialect::verifyRegionArgAttribute(Operation *op, unsigned,
                                                   unsigned index,
                                                   NamedAttribute attribute) {
  return verifyPortAttribute(
      op, attribute, cast<FunctionOpInterface>(op).getArgumentTypes()[index]);
}

LogicalResult
FheDialect::verifyRegionResultAttribute(Operation *op, unsigned, unsigned index,
                                        NamedAttribute attribute) {
  if (attribute.getName() == statusAttrName &&
      index + 1 != cast<FunctionOpInterface>(op).getNumResults())
    return op->emitError() << statusAttrName << " must mark the last result";
  return verifyPortAttribute(
      op, attribute, cast<FunctionOpInterface>(op).getResultTypes()[index]);
}

LogicalResult IntType::verify(function_ref<InFlightDiagnostic()> emitError,
                              int64_t count, std::optional<Range> range) {
  if (count < 1 || count > maxElements)
    return emitError() << "a tensor holds from 1 to " << maxElements
                       << " elements, not " << count;
  if (range && range->low > range->high)
    return emitError() << "the range " << range->str() << " is empty";
  return success();
}

bool holdsIntegers(Attribute attribute) {
  if (!isa<DenseIntElementsAttr, DenseResourceElementsAttr>(attribute))
    return false;
  ShapedType type = cast<ElementsAttr>(attribute).getShapedType();
  if (!type.getElementType().isSignedInteger() ||
      type.getElementTypeBitWidth() < 2)
    return false;
  Integer bytes = llvm::divideCeil(type.getElementTypeBitWidth(), 8);
  for (int64_t size : type.getShape())
    bytes *= size;
  auto resource = dyn_cast<DenseResourceElementsAttr>(attribute);
  return resource ? resource.getData().size() == bytes : bytes.fitsInt64();
}

Integers view(ElementsAttr attribute) {
  int64_t size = attribute.getNumElements();
  unsigned width = attribute.getShapedType().getElementTypeBitWidth();
  if (auto dense = dyn_cast<DenseElementsAttr>(attribute))
    return {dense.getRawData().data(), size, width, dense.isSplat()};
  return {cast<DenseResourceElementsAttr>(attribute).getData().data(), size,
          width, false};
}

ElementsAttr integersAttr(MLIRContext *context, ArrayRef<Integer> values,
                          ArrayRef<int64_t> shape) {
  unsigned width = 8;
  for (const Integer &value : values)
    width = std::max(width, value.twosComplement().getSignificantBits());
  width = width <= 64 ? llvm::PowerOf2Ceil(width) : llvm::alignTo(width, 64);

  std::vector<char> bytes(values.size() * (width / 8));
  for (auto [i, value] : llvm::enumerate(values)) {
    APInt bits = value.twosComplement().sext(std::max(width, 64u));
    std::memcpy(&bytes[i * (width / 8)], bits.getRawData(), width / 8);
  }
  int64_t size = values.size();
  auto type = RankedTensorType::get(
      shape.empty() ? ArrayRef(size) : shape,
      IntegerType::get(context, width, IntegerType::Signed));
  return DenseElementsAttr::getFromRawBuffer(type, bytes);
}

IntegerAttr boundAttr(MLIRContext *context, const Integer &value) {
  const APInt &bits = value.twosComplement();
  return IntegerAttr::get(
      IntegerType::get(context, bits.getBitWidth(), IntegerType::Signed), bits);
}

std::optional<Integers> constantOf(Value value) {
  if (auto constant = value.getDefiningOp<ConstantOp>())
    return constant.getValue();
  return std::nullopt;
}

} // namespace lutsmith::fhe
