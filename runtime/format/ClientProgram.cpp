#include "runtime/format/ClientProgram.h"

#include "runtime/format/Parameters.h"
#include "runtime/format/Verify.h"

namespace lutsmith::format {
namespace {

using StoredPorts = flatbuffers::Vector<flatbuffers::Offset<schema::Port>>;

enum class Role { Argument, Result };

/// A limb wider than the boundary's digits would encrypt bits of the next too.
void requireDigitWidths(const Layout &layout, model::Boundary boundary) {
  for (const Limb &limb : layout.limbs) {
    bool holdsTheRest =
        !isNegative(layout.low) &&
        magnitudeBits(layout.high) <=
            limb.shift + std::min(boundary.digitBits,
                                  limb.width ? limb.width : UINT32_MAX);
    require(limb.width == boundary.digitBits || holdsTheRest, "a limb has ",
            limb.width, " bits, and the boundary's digits have ",
            boundary.digitBits);
  }
}

void requireSelectorsAllowed(const Port &port, Role role,
                             const model::Parameters &parameters) {
  require(role == Role::Argument && !port.clear,
          "only an encrypted argument can have selectors");
  require(parameters.selectors.has_value(),
          "it has selectors, and the parameters have no gadget for them");
  require(!parameters.boundary, "a composable value cannot have selectors");
  require(!parameters.publicKey, "a public key cannot encrypt selectors");
}

Port readPort(const schema::Port &stored, Role role,
              const model::Parameters &parameters) {
  Port port = format::readPort(stored);
  require(!port.clear || role == Role::Argument, "it cannot be clear");
  require(!port.compression.bits ||
              (role == Role::Result && !parameters.boundary),
          "only a result that is not composable can be compressed");
  if (role == Role::Argument)
    require(!port.compression.packed || (!port.clear && !parameters.boundary &&
                                         port.layout.selectorCount() == 0),
            "only an encrypted argument with no selectors can be packed, and "
            "not a composable one");
  else
    require(!port.compression.packed || parameters.trace,
            "the keys cannot pack");
  if (port.layout.selectorCount() > 0)
    requireSelectorsAllowed(port, role, parameters);
  if (parameters.boundary && !port.clear) {
    requireBoundaryDigits(port.layout, *parameters.boundary);
    if (role == Role::Argument)
      requireDigitWidths(port.layout, *parameters.boundary);
  }
  return port;
}

std::vector<Port> readPorts(const StoredPorts &stored, Role role,
                            const model::Parameters &parameters) {
  std::vector<Port> ports;
  for (const schema::Port *port : stored)
    ports.push_back(within([&] { return readPort(*port, role, parameters); },
                           role == Role::Argument ? "argument " : "result ",
                           ports.size()));
  return ports;
}

flatbuffers::Offset<schema::Function>
writeSignature(flatbuffers::FlatBufferBuilder &builder,
               const Signature &signature) {
  auto writePorts = [&](const std::vector<Port> &ports) {
    return builder.CreateVector<flatbuffers::Offset<schema::Port>>(
        ports.size(), [&](size_t i) { return writePort(builder, ports[i]); });
  };
  auto name = builder.CreateString(signature.name);
  auto arguments = writePorts(signature.arguments);
  auto results = writePorts(signature.results);
  auto structure = builder.CreateString(signature.structure);
  auto buffers = builder.CreateVectorOfStructs(std::vector<schema::Buffer>());
  auto operations = builder.CreateVector(
      std::vector<flatbuffers::Offset<schema::Operation>>());
  auto status = signature.status ? writePort(builder, *signature.status) : 0;
  return schema::CreateFunction(builder, name, arguments, results, structure,
                                buffers, operations, status);
}

template <class Named>
size_t indexOf(const std::vector<Named> &all, const std::string &name,
               const std::string &complaint) {
  auto found = std::ranges::find(all, name, &Named::name);
  if (found != all.end())
    return found - all.begin();
  std::string names;
  for (const Named &item : all)
    names += (names.empty() ? "" : ", ") + item.name;
  fail<std::invalid_argument>(complaint, "; choose from ", names);
}

} // namespace

size_t ClientProgram::findFunction(const std::string &name) const {
  if (name.empty() && functions.size() == 1)
    return 0;
  return indexOf(functions, name,
                 name.empty() ? "name a function, as with --function"
                              : "there is no function '" + name + "'");
}

Signature Signature::read(const schema::Function &stored,
                          const model::Parameters &parameters) {
  Signature signature{
      stored.name()->str(),
      readPorts(*stored.arguments(), Role::Argument, parameters),
      readPorts(*stored.results(), Role::Result, parameters),
      stored.structure()->str()};
  if (const schema::Port *status = stored.status())
    signature.status = within(
        [&] { return readPort(*status, Role::Result, parameters); }, "status");
  if (const schema::Port *status = stored.inherited_status()) {
    signature.inheritedStatus =
        within([&] { return readPort(*status, Role::Argument, parameters); },
               "inherited status");
    require(signature.status && parameters.boundary && parameters.publicKey &&
                !status->clear() &&
                signature.inheritedStatus->layout.elementCount() == 1,
            "it cannot inherit such a status");
  }
  return signature;
}

std::vector<Port> Signature::inputs() const {
  std::vector<Port> ports = arguments;
  if (inheritedStatus)
    ports.push_back(*inheritedStatus);
  return ports;
}

std::vector<Port> Signature::outputs() const {
  std::vector<Port> ports = results;
  if (status)
    ports.push_back(*status);
  return ports;
}

ClientProgram ClientProgram::read(const OpenFile &file) {
  const schema::Program &stored = verifiedProgram(file.flatbuffer);
  ClientProgram half{
      file.identity,
      readParameters(*stored.parameters()),
      {},
      readExceptions(stored.exceptions(), file.flatbuffer.size()),
      {file.bulk.begin(), file.bulk.end()}};
  require(stored.functions()->size() > 0, "the program has no function");
  for (const schema::Function *function : *stored.functions())
    half.functions.push_back(
        within([&] { return Signature::read(*function, half.parameters); },
               "function '", function->name()->str(), "'"));
  return half;
}

ClientProgram ClientProgram::deserialize(Bytes file) {
  return read(open(file, {FileKind::ClientProgram, FileKind::Program}));
}

Contents ClientProgram::contents() const {
  flatbuffers::FlatBufferBuilder builder;
  std::vector<flatbuffers::Offset<schema::Function>> stored;
  for (const Signature &signature : functions)
    stored.push_back(writeSignature(builder, signature));
  auto keys = writeParameters(builder, parameters);
  auto signatures = builder.CreateVector(stored);
  auto root = schema::CreateProgram(builder, keys, signatures, 0,
                                    writeExceptions(builder, exceptions));
  return {
      FileKind::ClientProgram, identity, finish(builder, root), {clientData}};
}

const Signature &ClientProgram::function(size_t index) const {
  if (index >= functions.size())
    fail<std::invalid_argument>("the program has no function ", index);
  return functions[index];
}

const Port &ClientProgram::argument(size_t function, size_t index) const {
  const Signature &signature = this->function(function);
  if (index >= signature.arguments.size())
    fail<std::invalid_argument>("'", signature.name, "' has no argument ",
                                index);
  return signature.arguments[index];
}

const Port &ClientProgram::encryptedArgument(size_t function,
                                             size_t index) const {
  const Port &port = argument(function, index);
  if (port.clear)
    fail<std::invalid_argument>("argument '", port.name,
                                "' is clear: give it to run unencrypted");
  return port;
}

} // namespace lutsmith::format
