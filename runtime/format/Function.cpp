#include "runtime/format/Function.h"

#include "runtime/format/Verify.h"

#include <algorithm>
#include <bit>

namespace lutsmith::format {
namespace {

using Kind = schema::BufferKind;
using Kinds = std::initializer_list<Kind>;
using Extractions =
    flatbuffers::Vector<flatbuffers::Offset<schema::Extraction>>;

constexpr uint32_t maxPlainTableLog = 28;

void requirePrecision(uint32_t precision, uint32_t limit) {
  require(precision >= 1 && precision <= limit, "the precision is ", precision,
          "; here it must be from 1 to ", limit);
}

void requireCount(size_t count, uint64_t expected, const char *items) {
  require(count == expected, "there are ", count, " ", items, " in place of ",
          expected);
}

void requireBelow(std::span<const uint32_t> indices, uint64_t end,
                  const char *item) {
  for (uint32_t index : indices)
    require(index < end, item, " ", index, " is out of range: there are ", end);
}

/// Follows the operations in order, noting when each buffer is written.
class FunctionReader {
public:
  explicit FunctionReader(const model::Parameters &parameters)
      : parameters(parameters),
        polynomialLog(std::countr_zero(parameters.ring.polynomialSize)) {}

  Function read(const schema::Function &stored, const Signature &signature) {
    for (const schema::Buffer &buffer : structsOf(stored.buffers()))
      declare(buffer);
    for (const Port &port : signature.arguments)
      within([&] { readArgument(port); }, "argument '", port.name, "'");
    for (const schema::Operation *operation : *stored.operations())
      within([&] { readOperation(*operation); }, "operation ",
             function.operations.size());
    now = never;
    for (size_t i = 0; i < signature.results.size(); ++i)
      within([&] { readResult(signature.results[i]); }, "result ", i);
    return std::move(function);
  }

private:
  static constexpr int64_t never = INT64_MAX;

  void declare(const schema::Buffer &buffer) {
    size_t index = function.buffers.size();
    require(buffer.kind() <= Kind::MAX, "buffer ", index,
            " is of an unknown kind");
    require(buffer.lanes() >= 1 && buffer.lanes() <= maxLanes, "buffer ", index,
            " has ", buffer.lanes(), " lanes; it must have 1 to ", maxLanes);
    function.buffers.push_back({buffer.kind(), buffer.lanes()});
    writtenAt.push_back(never);
  }

  BufferType &typeOf(uint32_t buffer, Kinds kinds) {
    requireBelow({&buffer, 1}, function.buffers.size(), "buffer");
    BufferType &type = function.buffers[buffer];
    require(std::ranges::count(kinds, type.kind) > 0, "buffer ", buffer,
            " cannot be ", schema::EnumNameBufferKind(type.kind), " here");
    return type;
  }

  void requireLanes(uint32_t buffer) const {
    require(function.buffers[buffer].lanes == current.lanes, "buffer ", buffer,
            " has ", function.buffers[buffer].lanes, " lanes in place of ",
            current.lanes);
  }

  /// The first result fixes the operation's lanes, so results come first.
  BufferType &write(uint32_t buffer, Kinds kinds) {
    BufferType &type = typeOf(buffer, kinds);
    require(writtenAt[buffer] == never, "buffer ", buffer, " is written twice");
    writtenAt[buffer] = now;
    if (current.lanes == 0)
      current.lanes = type.lanes;
    requireLanes(buffer);
    current.plain = type.kind == Kind::Plain;
    current.writes.push_back(buffer);
    return type;
  }

  const BufferType &read(uint32_t buffer, Kinds kinds, bool laneWise = true) {
    const BufferType &type = typeOf(buffer, kinds);
    require(writtenAt[buffer] < now, "buffer ", buffer,
            " is not written in an earlier step");
    if (laneWise)
      requireLanes(buffer);
    current.reads.push_back({buffer, laneWise});
    return type;
  }

  const BufferType &read(const schema::View &view, Kind kind) {
    std::span lanes = itemsOf(view.lanes());
    const BufferType &type = read(view.buffer(), {kind}, lanes.empty());
    if (!lanes.empty())
      requireCount(lanes.size(), current.lanes, "lanes in a view");
    requireBelow(lanes, type.lanes, "lane");
    return type;
  }

  /// Returns how many columns the operands have in all.
  uint32_t readColumns(std::span<const uint32_t> operands, Kinds kinds) {
    uint64_t columns = 0;
    for (uint32_t operand : operands) {
      current.firstColumns.push_back(columns);
      columns += read(operand, kinds, false).lanes;
      require(columns <= INT32_MAX, "the operands have too many lanes");
    }
    return columns;
  }

  void readArgument(const Port &port) {
    current = {};
    current.lanes = port.layout.elementCount();
    Kind kind = port.clear ? Kind::Plain : Kind::Lwe;
    for (size_t i = 0; i < port.buffers.size(); ++i)
      write(port.buffers[i],
            {port.layout.limbs[i].selector ? Kind::Ggsw : kind});
  }

  void readResult(const Port &port) {
    current.lanes = port.layout.elementCount();
    for (uint32_t buffer : port.buffers)
      read(buffer, {Kind::Lwe});
  }

  void readOperation(const schema::Operation &stored) {
    require(stored.step() >= now, "its step falls from ", now, " to ",
            stored.step());
    now = stored.step();
    current = {};
    current.stored = &stored;
    current.index = function.operations.size();
    current.step = stored.step();
    require(stored.action(), "it has no action");
    checkAction(stored);
    function.operations.push_back(std::move(current));
  }

  void checkAction(const schema::Operation &stored) {
    switch (stored.action_type()) {
    case schema::Action::Combine:
      return check(*stored.action_as_Combine());
    case schema::Action::Map:
      return check(*stored.action_as_Map());
    case schema::Action::Scale:
      return check(*stored.action_as_Scale());
    case schema::Action::Bootstrap:
      return check(*stored.action_as_Bootstrap());
    case schema::Action::CircuitBootstrap:
      return check(*stored.action_as_CircuitBootstrap());
    case schema::Action::Packing:
      return check(*stored.action_as_Packing());
    case schema::Action::Network:
      return check(*stored.action_as_Network());
    case schema::Action::Lift:
      return check(*stored.action_as_Lift());
    case schema::Action::NONE:
      break;
    }
    fail<FormatError>("its action is unknown; a newer Lutsmith may know it");
  }

  /// A linear operation's operands are Plain or of its result's kind.
  Kind writeLinear(uint32_t result) {
    return write(result, {Kind::Plain, Kind::Lwe}).kind;
  }

  void check(const schema::Combine &combine) {
    Kind kind = writeLinear(combine.result());
    for (uint32_t operand : *combine.operands())
      read(operand, {Kind::Plain, kind});
    requireCount(combine.weights()->size(), combine.operands()->size(),
                 "weights");
    if (combine.bias()->size() != 1)
      requireCount(combine.bias()->size(), current.lanes, "biases");
  }

  void check(const schema::Map &map) {
    Kind kind = writeLinear(map.result());
    std::span columns = itemsOf(map.columns());
    requireBelow(columns,
                 readColumns(itemsOf(map.operands()), {Kind::Plain, kind}),
                 "column");
    if (map.weights()->size() != 1)
      requireCount(map.weights()->size(), columns.size(), "weights");
    std::span starts = itemsOf(map.row_starts());
    if (starts.empty())
      return requireCount(columns.size(), current.lanes, "columns");
    requireCount(starts.size(), current.lanes + 1, "row starts");
    require(starts.front() == 0 && starts.back() == columns.size() &&
                std::ranges::is_sorted(starts),
            "the row starts do not rise from 0 to the number of entries");
  }

  void check(const schema::Scale &scale) {
    Kind kind = writeLinear(scale.result());
    read(scale.operand(), {Kind::Plain, kind});
    read(scale.factor(), {Kind::Plain});
    requirePrecision(scale.precision(), 64);
  }

  void checkExtractions(const Extractions &extractions, Kind kind,
                        uint32_t precision, uint32_t slots) {
    require(extractions.size() > 0, "it has no extraction");
    for (const schema::Extraction *extraction : extractions) {
      write(extraction->result(), {kind});
      for (const schema::Tap &tap : structsOf(extraction->taps()))
        require(tap.box() >> precision == 0 && tap.slot() < slots,
                "a tap at box ", tap.box(), ", slot ", tap.slot(),
                " is outside the table");
    }
  }

  void checkKey(uint32_t key) const {
    requireBelow({&key, 1}, parameters.smallKeys.size(), "key");
  }

  void checkExtension(const schema::Bootstrap &bootstrap) const {
    require(bootstrap.interleave_log() == 0 && !bootstrap.encrypted_table(),
            "an extended rotation needs clear tables of one slot");
    for (const schema::Extraction *extraction : *bootstrap.extractions())
      for (const schema::Tap &tap : structsOf(extraction->taps()))
        require(lowBits(uint64_t{tap.box()} << polynomialLog,
                        bootstrap.precision() - 1) == 0,
                "box ", tap.box(),
                " does not start at a multiple of the extension");
  }

  void checkClearTables(const schema::Bootstrap &bootstrap) const {
    size_t entries = itemsOf(bootstrap.tables()).size();
    uint32_t sizeLog = bootstrap.precision() - 1 + bootstrap.interleave_log();
    std::span tableOfLane = itemsOf(bootstrap.table_of_lane());
    if (tableOfLane.empty())
      return requireCount(entries, uint64_t{1} << sizeLog, "table entries");
    require(lowBits(entries, sizeLog) == 0, "the last table is incomplete");
    requireCount(tableOfLane.size(), current.lanes, "table indices");
    requireBelow(tableOfLane, entries >> sizeLog, "table");
  }

  void checkEncryptedTable(const schema::Bootstrap &bootstrap) {
    require(itemsOf(bootstrap.tables()).empty() &&
                itemsOf(bootstrap.table_of_lane()).empty(),
            "it has both clear and encrypted tables");
    const schema::Packing &pack =
        *read(*bootstrap.encrypted_table(), Kind::Glwe).pack;
    require(pack.fill() && pack.count_log() < bootstrap.precision(),
            "the encrypted table does not fill its boxes");
  }

  void check(const schema::Bootstrap &bootstrap) {
    Kind kind = typeOf(bootstrap.operand(), {Kind::Plain, Kind::Lwe}).kind;
    require(bootstrap.extension_log() <= model::maxExtensionLog,
            "the extension is 2^", bootstrap.extension_log(),
            "; the limit is 2^", model::maxExtensionLog);
    uint32_t roomLog = kind == Kind::Plain
                           ? maxPlainTableLog
                           : polynomialLog + bootstrap.extension_log();
    require(bootstrap.interleave_log() <= roomLog, "it has too many slots");
    requirePrecision(bootstrap.precision(),
                     roomLog + 1 - bootstrap.interleave_log());
    checkExtractions(*bootstrap.extractions(), kind, bootstrap.precision(),
                     1u << bootstrap.interleave_log());
    read(bootstrap.operand(), {kind});
    if (kind == Kind::Plain || !bootstrap.encrypted_table())
      checkClearTables(bootstrap);
    else
      checkEncryptedTable(bootstrap);
    if (kind == Kind::Plain)
      return require(!bootstrap.encrypted_table(),
                     "a Plain operand cannot read an encrypted table");
    checkKey(bootstrap.key());
    if (bootstrap.extension_log() > 0)
      checkExtension(bootstrap);
  }

  void check(const schema::CircuitBootstrap &bootstrap) {
    require(parameters.liftsSelectors(), "the keys make no selectors");
    checkKey(bootstrap.key());
    uint32_t interleaveLog =
        std::bit_width(parameters.selectors->gadget.levels - 1);
    requirePrecision(bootstrap.precision(), polynomialLog + 1 - interleaveLog);
    checkExtractions(*bootstrap.extractions(), Kind::Ggsw,
                     bootstrap.precision(), 1);
    read(bootstrap.operand(), {Kind::Lwe});
  }

  void check(const schema::Lift &lift) {
    require(parameters.liftsSelectors(), "the keys make no selectors");
    write(lift.result(), {Kind::Ggsw});
    requireCount(lift.operands()->size(), parameters.selectors->gadget.levels,
                 "operands");
    for (uint32_t operand : *lift.operands())
      read(operand, {Kind::Lwe});
  }

  void check(const schema::Packing &pack) {
    require(parameters.trace.has_value(), "the keys cannot pack");
    require(pack.count_log() <= polynomialLog, "2^", pack.count_log(),
            " entries do not fit in a polynomial");
    write(pack.result(), {Kind::Glwe}).pack = &pack;
    std::span operands = itemsOf(pack.operands());
    std::span columns = itemsOf(pack.columns());
    if (columns.empty()) {
      require(operands.size() <= 1u << pack.count_log(),
              "it has more operands than entries");
      for (uint32_t operand : operands)
        read(operand, {Kind::Lwe});
      return;
    }
    requireCount(columns.size(), uint64_t{current.lanes} << pack.count_log(),
                 "columns");
    int64_t end = readColumns(operands, {Kind::Lwe});
    for (int32_t column : columns)
      require(column >= -1 && column < end, "column ", column,
              " is out of range: there are ", end);
  }

  void check(const schema::Network &network) {
    require(parameters.selectors || network.cmuxes()->size() == 0,
            "the keys make no selectors");
    require(std::has_single_bit(network.slots()) &&
                network.slots() <= parameters.ring.polynomialSize,
            "its ", network.slots(), " slots do not divide the polynomial");
    requirePrecision(network.precision(), 64);
    require(network.readouts()->size() > 0, "it has no readout");
    for (const schema::Readout &readout : structsOf(network.readouts()))
      write(readout.result(), {Kind::Lwe});
    for (const schema::View *selector : *network.selectors())
      read(*selector, Kind::Ggsw);
    for (const schema::View *leaf : *network.leaves())
      read(*leaf, Kind::Glwe);
    std::span begins = itemsOf(network.begin_of_lane());
    if (!begins.empty())
      requireCount(begins.size(), current.lanes, "offsets into the values");
    checkDiagram(network, begins.empty() ? 0 : std::ranges::max(begins));
  }

  static void checkDiagram(const schema::Network &network,
                           uint64_t largestBegin) {
    int64_t nodes = network.leaves()->size();
    uint32_t turn = 2 * network.slots();
    auto checkEdge = [&](const schema::Edge &edge) {
      require(edge.node() >= -1 && edge.node() < nodes, "node ", edge.node(),
              " is read before it is made");
      require(edge.rotation() < turn && edge.position() < turn &&
                  edge.length() <= network.slots(),
              "an edge's rotation, position or length exceeds the slots");
      require(edge.length() == 0 ||
                  largestBegin + edge.begin() + edge.length() <=
                      network.values()->size(),
              "an edge reads past the end of the values");
    };
    for (const schema::Cmux &cmux : structsOf(network.cmuxes())) {
      uint32_t selector = cmux.selector();
      requireBelow({&selector, 1}, network.selectors()->size(), "selector");
      checkEdge(cmux.if_false());
      checkEdge(cmux.if_true());
      ++nodes;
    }
    for (const schema::Readout &readout : structsOf(network.readouts())) {
      checkEdge(readout.edge());
      require(readout.position() < turn, "a readout's position is ",
              readout.position(), ", of ", network.slots(), " slots");
    }
  }

  const model::Parameters &parameters;
  uint32_t polynomialLog;
  Function function;
  Operation current;
  /// Steps; arguments are written at -1.
  std::vector<int64_t> writtenAt;
  int64_t now = -1;
};

} // namespace

Function readFunction(const schema::Function &stored,
                      const Signature &signature,
                      const model::Parameters &parameters) {
  return FunctionReader(parameters).read(stored, signature);
}

} // namespace lutsmith::format
