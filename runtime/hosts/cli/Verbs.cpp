
#include "runtime/backends/Run.h"
#include "runtime/hosts/cli/Progress.h"
#include "runtime/hosts/cli/Request.h"
#include "runtime/hosts/common/Printing.h"
#include "runtime/hosts/common/Reading.h"

#include <iostream>
#include <set>

namespace lutsmith::cli {
namespace {

namespace fs = std::filesystem;
using format::ClientProgram;
using format::Port;
using format::Signature;

/// One for each argument, and empty for those that were not given.
using Plaintexts = std::vector<WideIntegers>;

void print(const std::string &text) {
  if (!(std::cout << text << std::flush))
    fail<std::runtime_error>("cannot write to standard output");
}

void save(const std::string &path, const format::Contents &contents,
          bool force) {
  WipedBytes file{contents.write()};
  format::writeFile(path, file.bytes, {.force = force});
}

void save(const std::string &path, const std::vector<Value> &values) {
  std::vector<uint8_t> files;
  for (const Value &value : values)
    std::ranges::copy(value.contents().write(), std::back_inserter(files));
  format::writeFile(path, files);
}

void readInto(Plaintexts &plain, const std::string &given,
              const text::Parameter &parameter, const Signature &signature) {
  text::Part part = text::readArgument(given, parameter, signature);
  std::ranges::move(part.ports, plain.begin() + parameter.ports[0]);
}

Plaintexts readOperands(const Request &request, const Signature &signature,
                        bool withClear) {
  std::vector<text::Parameter> parameters = text::formsOf(signature).parameters;
  bool hasOthers = std::erase_if(parameters, [&](const text::Parameter &own) {
    return own.clear && !withClear;
  });
  std::string names;
  for (const text::Parameter &parameter : parameters)
    names += (names.empty() ? "" : ", ") + parameter.name;
  if (parameters.size() != request.operands.size())
    fail<std::invalid_argument>(
        signature.name, " takes ", parameters.size(),
        hasOthers ? " encrypted" : "",
        parameters.size() == 1 ? " argument (" : " arguments (", names,
        "), but was given ", request.operands.size());
  Plaintexts plain(signature.arguments.size());
  for (size_t i = 0; i < parameters.size(); ++i)
    readInto(plain, request.operands[i], parameters[i], signature);
  return plain;
}

Plaintexts readClear(const Request &request, const Signature &signature) {
  text::Forms forms = text::formsOf(signature);
  Plaintexts plain(signature.arguments.size());
  for (const std::string &setting : request.clear) {
    size_t equals = setting.find('=');
    if (equals == setting.npos)
      fail<UsageError>("--clear takes NAME=ARG, not ", setting);
    const text::Parameter &parameter = forms.find(setting.substr(0, equals));
    if (!parameter.clear || plain[parameter.ports[0]].size())
      fail<std::invalid_argument>("argument '", parameter.name, "' is ",
                                  parameter.clear ? "given twice"
                                                  : "not clear");
    readInto(plain, setting.substr(equals + 1), parameter, signature);
  }
  for (const text::Parameter &parameter : forms.parameters)
    if (parameter.clear && !plain[parameter.ports[0]].size())
      fail<std::invalid_argument>("give the clear argument '", parameter.name,
                                  "' as --clear ", parameter.name, "=ARG");
  return plain;
}

std::vector<Value> encryptAll(const SecretKey &secret,
                              const ClientProgram &program, size_t function,
                              const Plaintexts &plain) {
  std::vector<Value> values;
  for (size_t i = 0; i < plain.size(); ++i)
    if (!program.argument(function, i).clear)
      values.push_back(secret.encrypt(program, function, i, plain[i]));
  return values;
}

std::vector<Value> encryptOne(const Request &request,
                              const ClientProgram &program, size_t function) {
  if (request.operands.size() != 1)
    fail<UsageError>("--argument takes one ARG, not ", request.operands.size());
  const Signature &signature = program.function(function);
  text::Parameter parameter = text::formsOf(signature).find(request.argument);
  program.encryptedArgument(function, parameter.ports[0]);
  bool isPublic = !request.publicKey.empty();
  text::Part part =
      text::readArgument(request.operands[0], parameter, signature, isPublic);
  std::vector<Value> values;
  auto encryptEach = [&](const auto &key, auto... subscripts) {
    for (size_t place : parameter.ports)
      values.push_back(key.encrypt(program, function, place,
                                   part.ports[values.size()], subscripts...));
  };
  isPublic ? encryptEach(load<PublicKey>(request.publicKey), part.subscripts)
           : encryptEach(load<SecretKey>(request.secret));
  return values;
}

EvaluationKeys makeEvaluationKeys(const SecretKey &secret) {
  Progress progress("Making keys");
  return secret.makeEvaluationKeys(std::ref(progress));
}

std::vector<Value> compute(const Program &program, size_t function,
                           const std::vector<Value> &values,
                           const Plaintexts &plain, const EvaluationKeys &keys,
                           Device device) {
  std::vector<Argument> arguments;
  const Value *next = values.data();
  for (size_t i = 0; i < plain.size(); ++i)
    if (program.client().argument(function, i).clear)
      arguments.emplace_back(plain[i]);
    else
      arguments.emplace_back(next++);
  Progress progress("Running");
  return lutsmith::run(program, function, arguments, keys, std::ref(progress),
                       device);
}

/// All the results of `function` nest as it returned them.
void printDecrypted(const SecretKey &secret, const std::vector<Value> &values,
                    const Signature *function) {
  Plaintexts plain;
  std::string list;
  for (const Value &value : values)
    list += (list.empty() ? "" : ", ") +
            text::printValue(value.layout,
                             plain.emplace_back(secret.decrypt(value)));
  bool areResults =
      function &&
      std::ranges::equal(values, function->results, &format::Layout::hasTypeOf,
                         &Value::layout, &Port::layout);
  for (const Value &value : values)
    if (!areResults)
      value.layout.requireNumbers();
  print((areResults           ? text::printResults(*function, plain)
         : values.size() == 1 ? list
                              : "[" + list + "]") +
        "\n");
}

} // namespace

void keygen(Request &request) {
  std::set<fs::path> seen;
  for (const std::string &path :
       {request.secret, request.evaluation, request.publicKey}) {
    if (path.empty())
      continue;
    // A pipe, such as /dev/stdout, has no canonical name.
    fs::path place = fs::absolute(path);
    if (!seen.insert(fs::is_other(place) ? place : fs::weakly_canonical(place))
             .second)
      fail<UsageError>("each key needs a file of its own, not ", path,
                       " twice");
    request.refuseToReplaceProgram(path);
    format::requireWritable(path, request.force);
  }
  format::requireFitForSecret(request.secret, request.force);
  ClientProgram program = request.client();
  SecretKey secret = SecretKey::generate(program.parameters);
  if (!request.publicKey.empty())
    save(request.publicKey, secret.makePublicKey(program).contents(),
         request.force);
  save(request.evaluation, makeEvaluationKeys(secret).contents(),
       request.force);
  // Last, so that a second try after a failure needs no --force.
  save(request.secret, secret.contents(), request.force);
}

void encrypt(Request &request) {
  ClientProgram program = request.client();
  size_t function = program.findFunction(request.function);
  if (request.secret.empty() && request.publicKey.empty())
    fail<UsageError>("give --secret, or --public and --argument");
  if (!request.argument.empty() || !request.publicKey.empty())
    return save(request.output, encryptOne(request, program, function));
  Plaintexts plain = readOperands(request, program.function(function), false);
  save(request.output,
       encryptAll(load<SecretKey>(request.secret), program, function, plain));
}

void run(Request &request) {
  Device device = deviceNamed(request.device);
  Program program = request.takeProgram();
  size_t function = program.client().findFunction(request.function);
  const Signature &signature = program.client().function(function);
  format::requireWritable(request.output, false);
  Plaintexts plain = readClear(request, signature);
  std::vector<Value> values = matchValues(request.values(), signature);
  auto keys = load<EvaluationKeys>(request.evaluation);
  save(request.output, compute(program, function, values, plain, keys, device));
}

void decrypt(Request &request) {
  if (request.operands.empty())
    fail<UsageError>("name the file to decrypt");
  ClientProgram program = request.client();
  bool isChosen = !request.function.empty() || program.functions.size() == 1;
  printDecrypted(load<SecretKey>(request.secret), request.values(),
                 isChosen
                     ? &program.function(program.findFunction(request.function))
                     : nullptr);
}

void tryOut(Request &request) {
  Device device = deviceNamed(request.device);
  Program program = request.takeProgram();
  const ClientProgram &client = program.client();
  size_t function = client.findFunction(request.function);
  Plaintexts plain = readOperands(request, client.function(function), true);
  SecretKey secret = SecretKey::generate(client.parameters);
  std::vector<Value> values = encryptAll(secret, client, function, plain);
  EvaluationKeys keys = makeEvaluationKeys(secret);
  printDecrypted(secret,
                 compute(program, function, values, plain, keys, device),
                 &client.function(function));
}

void describe(Request &request) {
  ClientProgram program = request.client();
  for (const Signature &signature : program.functions)
    print(text::printSignature(signature));
}

} // namespace lutsmith::cli
