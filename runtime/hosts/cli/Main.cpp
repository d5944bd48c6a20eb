// lutsmith-run. With a program appended, it is that program's executable.
// Without one, each verb takes a program file first.
#include "runtime/hosts/cli/Request.h"

#include <CLI/CLI.hpp>

namespace lutsmith::cli {
namespace {

constexpr int failureStatus = 1, usageStatus = 2;
constexpr const char *argumentHelp =
    "An ARG is a JSON value, or @FILE (.json, .csv or .npy).";

class CommandLine {
public:
  explicit CommandLine(const std::string &name)
      : app("Computes on encrypted values.", name) {
    app.require_subcommand(0, 1);
    addKeygen();
    addEncrypt();
    addRun();
    addSecret(
        addVerb("decrypt", "Print encrypted values as JSON", decrypt, "OUT..."))
        ->required();
    addDevice(addVerb("try", "Do all four steps, with keys that are not kept",
                      tryOut, "ARG..."))
        .footer(argumentHelp);
    addVerb("describe", "List the functions and their arguments", describe);
  }

  int perform(int argc, char **argv) {
    try {
      app.parse(argc, argv);
    } catch (const CLI::Success &help) {
      return app.exit(help);
    } catch (const CLI::ParseError &error) {
      throw UsageError(error.what());
    }
    if (!app.get_subcommands().empty())
      return 0;
    std::cerr << app.help();
    return usageStatus;
  }

private:
  CLI::App &addVerb(const std::string &name, const char *summary,
                    void (*verb)(Request &), const std::string &operands = "") {
    CLI::App &command = *app.add_subcommand(name, summary);
    command.usage(app.get_name() + " " + name +
                  (takesProgram ? " PROGRAM" : "") + " [OPTIONS] " + operands);
    if (takesProgram)
      command.add_option("PROGRAM", request.programPath, "A program file")
          ->required();
    if (!operands.empty()) {
      // CLI11 would split a positional option's [1, 2] at the comma.
      command.allow_extras();
      command.add_option("--function", request.function,
                         "Which of the program's functions");
    }
    command.callback([this, verb, &command] {
      takeOperands(command.remaining());
      request.refuseToReplaceInputs();
      if (takesProgram)
        request.programFile = format::readFile(request.programPath);
      verb(request);
    });
    return command;
  }

  void takeOperands(const std::vector<std::string> &words) {
    for (const std::string &word : words) {
      if (word.size() > 1 && word[0] == '-' && !std::isdigit(uint8_t(word[1])))
        fail<UsageError>("there is no option ", word);
      request.operands.push_back(word);
    }
  }

  static CLI::Option *addFile(CLI::App &command, const char *name,
                              std::string &path, const char *meaning) {
    // A shell variable that was never set gives an empty name.
    auto isNamed = [](const std::string &given) {
      return std::string(given.empty() ? "the file's name is empty" : "");
    };
    return command.add_option(name, path, meaning)
        ->type_name("FILE")
        ->check(isNamed);
  }
  CLI::Option *addSecret(CLI::App &command) {
    return addFile(command, "--secret", request.secret, "The secret key");
  }
  CLI::Option *addPublic(CLI::App &command) {
    return addFile(command, "--public", request.publicKey, "The public key");
  }
  void addEvaluation(CLI::App &command) {
    addFile(command, "--evaluation", request.evaluation, "The evaluation keys")
        ->required();
  }
  CLI::App &addDevice(CLI::App &command) {
    command.add_option("--device", request.device, "Where to compute")
        ->type_name("cpu|cuda");
    return command;
  }
  void addOutput(CLI::App &command) {
    addFile(command, "-o,--output", request.output, "The file to write")
        ->required();
  }

  void addKeygen() {
    CLI::App &command = addVerb("keygen", "Start a new key set", keygen);
    addSecret(command)->required();
    addEvaluation(command);
    addPublic(command);
    command.add_flag("--force", request.force, "Replace a secret key");
  }

  void addEncrypt() {
    CLI::App &command =
        addVerb("encrypt", "Encrypt arguments", encrypt, "ARG...");
    command.footer(argumentHelp);
    CLI::Option *secret = addSecret(command), *key = addPublic(command);
    key->excludes(secret)->needs(command.add_option(
        "--argument", request.argument,
        "The argument that ARG is; with --public, or is an element of"));
    addOutput(command);
  }

  void addRun() {
    CLI::App &command =
        addVerb("run", "Compute on encrypted arguments", run, "IN...");
    addEvaluation(addDevice(command));
    command.add_option("--clear", request.clear, "An argument of the server's")
        ->type_name("NAME=ARG")
        ->allow_extra_args(false);
    addOutput(command);
  }

  CLI::App app;
  Request request;
  bool takesProgram = !request.readEmbeddedProgram();
};

int report(const std::string &cause, int status = failureStatus) {
  std::cerr << "error: " << cause << "\n";
  return status;
}

} // namespace
} // namespace lutsmith::cli

int main(int argc, char **argv) {
  using namespace lutsmith::cli;
  try {
    return CommandLine(
               std::filesystem::path(argc ? argv[0] : "lutsmith").filename())
        .perform(argc, argv);
  } catch (const UsageError &error) {
    return report(error.what() + std::string("; see --help"), usageStatus);
  } catch (const std::filesystem::filesystem_error &error) {
    return report(error.path1().string() + ": " +
                  lutsmith::format::causeOf(error));
  } catch (const std::bad_alloc &) {
    return report("out of memory");
  } catch (const std::exception &error) {
    return report(error.what());
  }
}
