#include "passes/Passes.h"
#include "passes/emit/Emit.h"
#include "runtime/format/Parameters.h"
#include "runtime/loader/Program.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Error.h"

#include <format>

using namespace mlir;

namespace lutsmith {
namespace {

using flatbuffers::Offset;

std::vector<Offset<schema::Exception>> writeExceptions(ModuleOp module,
                                                       FileBuilder &file) {
  std::vector<Offset<schema::Exception>> all;
  if (auto list = module->getAttrOfType<ArrayAttr>(fhe::exceptionsAttrName))
    for (auto fields : list.getAsRange<ArrayAttr>()) {
      auto text = [&](size_t i) { return cast<StringAttr>(fields[i]).str(); };
      schema::ExceptionT exception{{}, text(0), text(1), text(2), text(3)};
      all.push_back(schema::Exception::Pack(file, &exception));
    }
  return all;
}

/// A bound on what an op adds to a file that has the lists in `stored` already.
uint64_t storedBytes(Operation *op, DenseSet<Attribute> &stored) {
  constexpr uint64_t perOp = 160, perValue = 48, perAttribute = 8;
  uint64_t bytes =
      perOp + perValue * (op->getNumOperands() + op->getNumResults());
  std::function<void(Attribute)> add = [&](Attribute attribute) {
    bytes += perAttribute;
    if (auto list = dyn_cast<DenseArrayAttr>(attribute))
      bytes += list.getRawData().size();
    else if (auto text = dyn_cast<StringAttr>(attribute))
      bytes += text.size();
    else
      attribute.walkImmediateSubElements(add, [](Type) {});
  };
  auto network = dyn_cast<tfhe::NetworkOp>(op);
  for (NamedAttribute attribute : op->getAttrs()) {
    bool isShared =
        network && (attribute.getName() == network.getCmuxesAttrName() ||
                    attribute.getName() == network.getValuesAttrName());
    if (!isShared || stored.insert(attribute.getValue()).second)
      add(attribute.getValue());
  }
  return bytes;
}

/// FlatBuffers would abort, and only after the memory had been spent twice.
LogicalResult checkSize(ModuleOp module, uint64_t reportBytes) {
  uint64_t bytes = reportBytes;
  DenseSet<Attribute> stored;
  module.walk([&](Operation *op) { bytes += storedBytes(op, stored); });
  if (bytes < FLATBUFFERS_MAX_BUFFER_SIZE)
    return success();
  return fhe::refuse(
      module.getLoc(),
      std::format("the program would take about {:.1f} GiB, and the limit is 2",
                  bytes * 0x1p-30),
      "look a whole array up at once, use smaller tables, or split the "
      "function");
}

LogicalResult save(ModuleOp module, format::Bytes file, StringRef path) {
  llvm::Error error = llvm::writeToOutput(path, [&](raw_ostream &stream) {
    stream << llvm::toStringRef(ArrayRef(file.data(), file.size()));
    return llvm::Error::success();
  });
  return error ? module.emitError(toString(std::move(error))) : success();
}

} // namespace

LogicalResult emitProgram(ModuleOp module, const CompileOptions &options) {
  auto analysis = noise::NoiseAnalysis::of(module);
  if (failed(analysis))
    return failure();
  FailureOr<model::Parameters> parameters = analysis->keys.parameters();
  if (failed(parameters))
    return failure();
  if (!hasKeysFor(analysis->demand(1), *parameters))
    return analysis->keys.ring.emitOpError("lacks a key that the program uses");

  std::string report = reportOn(module, *analysis, *parameters, options);
  if (failed(checkSize(module, report.size())))
    return failure();
  FileBuilder builder;
  std::vector<Offset<schema::Function>> functions;
  Offset<schema::Function> statusMerge;
  for (auto function : module.getOps<func::FuncOp>()) {
    auto written = writeFunction(function, analysis->keys, builder);
    if (failed(written))
      return failure();
    (function->hasAttr(fhe::mergesStatusesAttrName)
         ? statusMerge
         : functions.emplace_back()) = *written;
  }
  auto exceptions = writeExceptions(module, builder);
  builder.Finish(schema::CreateProgramDirect(
      builder, format::writeParameters(builder, *parameters), &functions,
      report.c_str(), exceptions.empty() ? nullptr : &exceptions, statusMerge));
  try {
    // Nothing is written that the runtime would not load.
    Program loaded(format::sealProgram(builder.GetBufferSpan()));
    return save(module, loaded.file(), options.output);
  } catch (const std::runtime_error &error) {
    return module.emitError(error.what());
  }
}

} // namespace lutsmith
