// The command line, as verbs see it. Only command.cpp includes CLI11, which is slow to compile.
//
//   void add_greet(Command& program) {
//     Command& verb = program.verb("greet", "Say hello");
//     auto& name = verb.storage<std::string>();
//     verb.argument("NAME", name, "Whom to greet");
//     verb.on_run([&name](Context&) { print("Hello, " + name + "\n"); return Exit::done; });
//   }
#pragma once

#include <filesystem>
#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

#include "samples/cli/config_file.h"

namespace CLI {
class App;
}

namespace l1face::cli {

class Context;

enum class Exit { done = 0, failed = 1, usage = 2 };

/// Thrown by a verb whose arguments make no sense together.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Seconds from "75.5", "1:15.5" or "1:02:03". Throws a UsageError that names `option`.
double parse_time(const std::string& option, std::string_view text);

enum class Need { optional, required };

/// A command, as manuals and shells need to know it.
struct Outline {
  struct Parameter {
    std::string name;   ///< "--out", or "PHOTO" for an argument.
    std::string value;  ///< What follows an option: "FILE", "exact|fast", or nothing.
    std::string help;
    bool is_shared = false;

    bool is_option() const { return name.starts_with('-'); }
  };

  std::string name;
  std::string words;  ///< The way to it, as in "l1face people list".
  std::string summary;
  std::string footer;
  std::vector<Parameter> parameters;
  std::vector<Outline> verbs;
};

class Command {
 public:
  using Action = std::function<Exit(Context&)>;
  /// Where a parsed value goes. It keeps its value if the user gives none.
  using Target = std::variant<std::string*, std::filesystem::path*, std::vector<std::filesystem::path>*>;

  /// The program itself. Every verb below it takes the options that fill `context`.
  Command(const std::string& name, const std::string& summary, const std::string& version, Context& context);
  ~Command();
  Command(Command&&) noexcept;

  /// Adds a verb. A command that has verbs and no action of its own requires one of them.
  Command& verb(const std::string& name, const std::string& summary);
  /// Text for the end of --help: details and examples.
  void footer(const std::string& text);
  void on_run(Action action) { action_ = std::move(action); }

  /// A value that lives as long as this command, for parsing into.
  template <class T>
  T& storage() {
    const auto value = std::make_shared<T>();
    storage_.push_back(value);
    return *value;
  }

  template <class T>
  void argument(const std::string& name, T& value, const std::string& help, Need need = Need::required) {
    add(name, "", &value, help, need);
  }
  /// `name` is "--out", and `placeholder` is the "FILE" that follows it in --help.
  template <class T>
  void option(const std::string& name, const std::string& placeholder, T& value, const std::string& help,
              Need need = Need::optional) {
    add(name, placeholder, &value, help, need);
  }
  /// An option that may be given many times, with one value each.
  void repeated(const std::string& name, const std::string& placeholder, std::vector<std::string>& values,
                const std::string& help);
  void number(const std::string& name, int& value, int low, int high, const std::string& help);
  void number(const std::string& name, std::optional<float>& value, float low, float high, const std::string& help);
  void choice(const std::string& name, std::string& value, const std::vector<std::string>& choices,
              const std::string& help);
  void flag(const std::string& name, bool& value, const std::string& help);
  /// Adds --config, whose file gives what the command line does not. It may also hold options of other such verbs.
  void take_config();

  Outline outline(const std::string& before = "") const;
  /// Parses the command line and runs the verb that it names. Wrong usage is reported here; other errors are thrown.
  Exit run(int argc, const char* const* argv);

 private:
  Command(std::shared_ptr<CLI::App> app, Context& context);
  void add(const std::string& name, const std::string& placeholder, Target target, const std::string& help, Need need);
  void add_shared_options();
  /// Gives `verb` the settings of its file, and returns those.
  std::vector<Setting> configure(const Command& verb) const;
  /// The deepest verb on the command line, and in `words` the way to it.
  const Command& chosen(std::string& words) const;

  std::shared_ptr<CLI::App> app_;
  Context& context_;
  std::list<Command> verbs_;
  std::vector<std::shared_ptr<void>> storage_;
  Action action_;
  const std::filesystem::path* config_ = nullptr;
};

}  // namespace l1face::cli
