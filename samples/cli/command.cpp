#include "samples/cli/command.h"

#include <CLI/CLI.hpp>
#include <charconv>
#include <cmath>
#include <utility>

#include "samples/cli/console.h"
#include "samples/cli/context.h"

namespace l1face::cli {
namespace {

constexpr int kMaxThreads = 1024;
constexpr const char* kSharedGroup = "Options of every verb";

/// Unlike CLI::Range, this refuses "nan" and words its bounds as a person would.
template <class T>
CLI::Validator within(T low, T high) {
  const auto check = [=](const std::string& text) {
    T value{};
    if (CLI::detail::lexical_cast(text, value) && value >= low && value <= high) return std::string();
    std::ostringstream complaint;
    complaint << "expected a number from " << low << " to " << high << ", not '" << text << "'";
    return complaint.str();
  };
  return {check, ""};
}

/// The camera in "Door=30", or "" for a value that holds for all.
std::string_view camera_in(const Setting& setting, std::string_view value) {
  const size_t sign = value.rfind('=');
  const bool may_name_one = setting.option == "--ignore" || setting.option == "--leave-after";
  return may_name_one && sign != std::string_view::npos ? value.substr(0, sign) : "";
}

bool is_overridden(const Setting& setting, const CLI::App& verb) {
  if (setting.is_of_camera && verb.get_option("SOURCE")->count() > 0) return true;
  return std::ranges::any_of(verb.get_option(setting.option)->results(), [&](const std::string& given) {
    return camera_in(setting, given).empty() || camera_in(setting, given) == camera_in(setting, setting.text);
  });
}

void apply(const Setting& setting, const std::filesystem::path& file, CLI::Option& option) {
  const auto wrong = [&](const std::string& why) {
    return UsageError(setting.place + ": " + setting.key + ": " + why);
  };
  const bool is_flag = option.get_items_expected_max() == 0;
  if (is_flag != setting.is_switch) throw wrong(is_flag ? "takes true or false" : "takes no true or false");
  if (option.count() > 0 && option.get_items_expected_max() <= 1) throw wrong("takes one value");
  const std::string kind = option.get_type_name();
  const bool is_path = kind == "FILE" || kind == "DIR" || (kind.ends_with(".json") && setting.text.ends_with(".json"));
  try {
    option.add_result(is_path ? path_in_config(file, setting.text) : setting.text)->run_callback();
  } catch (const CLI::ParseError& error) {
    const std::string_view why = error.what();
    throw wrong(std::string(why.substr(why.starts_with(setting.option + ": ") ? setting.option.size() + 2 : 0)));
  }
}

/// Says where in the file the value stands that a complaint begins with, if it is one of those.
std::string with_place(const std::string& complaint, std::span<const Setting> settings) {
  const Setting* meant = nullptr;
  for (const Setting& setting : settings) {
    const bool is_named = complaint.starts_with(setting.option + " ") || complaint.starts_with(setting.option + ":");
    if (is_named && (meant == nullptr || complaint.find(setting.text) != std::string::npos)) meant = &setting;
  }
  return meant != nullptr ? meant->place + ": " + complaint : complaint;
}

}  // namespace

Command::Command(const std::string& name, const std::string& summary, const std::string& version, Context& context)
    : Command(std::make_shared<CLI::App>(summary, name), context) {
  app_->set_version_flag("--version", name + " " + version, "Print the version and exit");
  app_->get_formatter()->label("SUBCOMMAND", "VERB");
  app_->get_formatter()->label("REQUIRED", "");
  app_->get_formatter()->label("Positionals", "Arguments");
}

Command::Command(std::shared_ptr<CLI::App> app, Context& context) : app_(std::move(app)), context_(context) {
  app_->require_subcommand(0, 1);
}

Command::~Command() = default;
Command::Command(Command&&) noexcept = default;

Command& Command::verb(const std::string& name, const std::string& summary) {
  CLI::App* app = app_->add_subcommand(name, summary)->group("Verbs")->footer("");
  return verbs_.emplace_back(Command({app_, app}, context_));
}

void Command::footer(const std::string& text) { app_->footer(text); }

void Command::add(const std::string& name, const std::string& placeholder, Target target, const std::string& help,
                  Need need) {
  const auto store = [target](const CLI::results_t& words) {
    std::visit(
        [&]<class T>(T* value) {
          if constexpr (std::is_assignable_v<T, std::string>) {
            *value = words.front();
          } else {
            value->assign(words.begin(), words.end());
          }
        },
        target);
    return true;
  };
  CLI::Option* option = app_->add_option(name, store, help)->type_name(placeholder)->required(need == Need::required);
  if (std::holds_alternative<std::vector<std::filesystem::path>*>(target)) option->expected(1, -1)->allow_extra_args();
}

void Command::repeated(const std::string& name, const std::string& placeholder, std::vector<std::string>& values,
                       const std::string& help) {
  app_->add_option(name, values, help)->type_name(placeholder)->allow_extra_args(false);
}

void Command::number(const std::string& name, int& value, int low, int high, const std::string& help) {
  app_->add_option(name, value, help)->type_name("N")->check(within(low, high));
}

void Command::number(const std::string& name, std::optional<float>& value, float low, float high,
                     const std::string& help) {
  const auto store = [&value](const float& given) { value = given; };
  app_->add_option_function<float>(name, store, help)->type_name("X")->check(within(low, high));
}

void Command::choice(const std::string& name, std::string& value, const std::vector<std::string>& choices,
                     const std::string& help) {
  app_->add_option(name, value, help)
      ->type_name(CLI::detail::join(choices, "|"))
      ->check(CLI::IsMember(choices).description(""));
}

void Command::flag(const std::string& name, bool& value, const std::string& help) { app_->add_flag(name, value, help); }

void Command::take_config() {
  auto& file = storage<std::filesystem::path>();
  option("--config", "FILE", file, "A TOML file that gives the options which the command line does not");
  config_ = &file;
}

std::vector<Setting> Command::configure(const Command& verb) const {
  if (verb.config_ == nullptr || verb.config_->empty()) return {};
  std::vector<Setting> settings = read_config(*verb.config_);
  std::erase_if(settings, [&](const Setting& setting) {
    const auto takes_it = [&](const Command& it) {
      return it.config_ != nullptr && it.app_->get_option_no_throw(setting.option) != nullptr &&
             setting.key != "config" && setting.key != "help" &&
             (setting.verb.empty() || setting.verb == it.app_->get_name());
    };
    if (std::ranges::any_of(verbs_, takes_it))
      return !takes_it(verb) || setting.is_empty || is_overridden(setting, *verb.app_);
    throw UsageError(setting.place + ": " + setting.key +
                     ": there is no such key; keys are the options without their first two dashes");
  });
  for (const Setting& setting : settings) apply(setting, *verb.config_, *verb.app_->get_option(setting.option));
  return settings;
}

void Command::add_shared_options() {
  SharedOptions& shared = context_.options;
  for (Command& verb : verbs_) {
    verb.app_->option_defaults()->group(kSharedGroup);
    verb.option("--gallery", "FILE", shared.gallery, "The enrolled people (default: ~/.local/share/l1face/gallery.db)");
    verb.option("--pack", "NAME|FILE.json", shared.pack,
                "The models: one that `l1face models` lists, or a pack file (default: $L1FACE_PACK, or sface)");
    verb.option("--models", "DIR", shared.models, "A folder that holds the pack's files (default: $L1FACE_MODELS)");
    verb.number("--threads", shared.threads, 1, kMaxThreads, "The most workers to use (default: one a core)");
    verb.choice("--precision", shared.precision, {"auto", "fp32", "int8"},
                "The networks' arithmetic (default: auto, which is int8 where that is known to suit)");
    verb.add_shared_options();
  }
}

const Command& Command::chosen(std::string& words) const {
  words += app_->get_name() + " ";
  for (const Command& verb : verbs_) {
    if (verb.app_->parsed()) return verb.chosen(words);
  }
  return *this;
}

Outline Command::outline(const std::string& before) const {
  Outline outline{app_->get_name(), before + app_->get_name(), app_->get_description(), app_->get_footer()};
  for (const CLI::Option* option : std::as_const(*app_).get_options()) {
    const bool is_shared = option->get_group() == kSharedGroup || (!before.empty() && option == app_->get_help_ptr());
    const std::string value = option->get_items_expected_max() == 0 ? "" : option->get_type_name();
    outline.parameters.push_back({option->get_name(), value, option->get_description(), is_shared});
  }
  for (const Command& verb : verbs_) outline.verbs.push_back(verb.outline(outline.words + " "));
  return outline;
}

Exit Command::run(int argc, const char* const* argv) {
  const auto wrong_usage = [&](std::string complaint) {
    for (const std::string_view word : std::span(argv, argc)) {  // A complaint may quote an address.
      const std::string shown = word.find("://") != std::string_view::npos ? without_secrets(word) : std::string(word);
      for (size_t at = 0; shown != word && (at = complaint.find(word, at)) != std::string::npos; at += shown.size())
        complaint.replace(at, word.size(), shown);
    }
    std::string words;
    chosen(words);
    report_error(complaint + " (see `" + words + "--help`)");
    return Exit::usage;
  };
  add_shared_options();
  std::vector<Setting> settings;
  try {
    app_->parse(argc, argv);
    std::string words;
    const Command& command = chosen(words);
    settings = configure(command);
    if (command.action_) return command.action_(context_);
    std::fputs(app_->help().c_str(), stderr);
    return Exit::usage;
  } catch (const CLI::Success& help_or_version) {
    app_->exit(help_or_version);
    return Exit::done;
  } catch (const CLI::ParseError& error) {
    return wrong_usage(error.what());
  } catch (const UsageError& error) {
    return wrong_usage(with_place(error.what(), settings));
  }
}

double parse_time(const std::string& option, std::string_view text) {
  double seconds = 0;
  const char* next = text.data();
  const char* const end = next + text.size();
  for (int field = 0; field < 3; ++field) {
    double value = 0;
    const auto [rest, error] = std::from_chars(next, end, value, std::chars_format::fixed);
    if (error != std::errc{} || !std::isfinite(value) || std::signbit(value) || (field > 0 && value >= 60)) break;
    seconds = 60 * seconds + value;
    if (rest == end) return seconds;
    if (*rest != ':') break;
    next = rest + 1;
  }
  throw UsageError(option + ": " + std::string(text) + " is not a time; give seconds, or for example 1:02:03.5");
}

}  // namespace l1face::cli
