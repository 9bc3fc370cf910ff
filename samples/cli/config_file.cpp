#include "samples/cli/config_file.h"

#include <fmt/format.h>
#include <l1face/error.h>
#include <toml++/toml.h>

#include <algorithm>
#include <fstream>
#include <span>

#include "samples/cli/command.h"

namespace l1face::cli {
namespace {
namespace fs = std::filesystem;

using TomlEntry = std::pair<const toml::key*, const toml::node*>;

std::vector<TomlEntry> in_order(const toml::table& table) {
  std::vector<TomlEntry> entries;
  for (const auto& [key, value] : table) entries.emplace_back(&key, &value);
  std::ranges::sort(entries,
                    [](const auto& a, const auto& b) { return a.first->source().begin < b.first->source().begin; });
  return entries;
}

bool is_box(const toml::node& value) {
  const toml::array* list = value.as_array();
  return list != nullptr && !list->empty() &&
         std::all_of(list->begin(), list->end(), std::mem_fn(&toml::node::is_number));
}

class ConfigReader {
 public:
  explicit ConfigReader(fs::path file) : file_(std::move(file)) {}

  std::vector<Setting> read() {
    std::ifstream in(file_);
    if (std::error_code ignored; fs::is_directory(file_, ignored)) throw Error(Errc::bad_format, file_, "is a folder");
    if (!in) throw system_error(file_, "cannot read");
    try {
      read_top(toml::parse(std::string(std::istreambuf_iterator<char>(in), {})));
    } catch (const toml::parse_error& error) {
      throw UsageError(fmt::format("{}: {}", place_of(error.source()), error.description()));
    }
    return std::move(settings_);
  }

 private:
  std::string place_of(const toml::source_region& source) const {
    return fmt::format("{}:{}", file_.native(), source.begin.line);
  }

  UsageError wrong(const toml::key& key, std::string_view why) const {
    return UsageError(fmt::format("{}: {}: {}", place_of(key.source()), key.str(), why));
  }

  std::string text_of(const toml::key& key, const toml::node& value) const {
    if (const auto* text = value.as_string()) return text->get();
    if (const auto* truth = value.as_boolean()) return truth->get() ? "true" : "false";
    if (const auto* whole = value.as_integer()) return std::to_string(whole->get());
    if (const auto* number = value.as_floating_point()) return fmt::to_string(number->get());
    if (!is_box(value)) throw wrong(key, "takes no such value");
    std::string numbers;
    for (const toml::node& number : *value.as_array()) numbers += "," + text_of(key, number);
    return numbers.substr(1);
  }

  /// Adds a setting for each of a list, or else for the one value, and returns them.
  std::span<Setting> add(const toml::key& key, const toml::node& value, const std::string& option) {
    const size_t first = settings_.size();
    const auto add_one = [&](const toml::node& one) {
      settings_.push_back(
          {std::string(key.str()), place_of(key.source()), option, text_of(key, one), one.is_boolean()});
    };
    if (value.is_array() && !is_box(value)) {
      if (value.as_array()->empty())
        settings_.push_back({std::string(key.str()), place_of(key.source()), option, "", false, true});
      for (const toml::node& one : *value.as_array()) add_one(one);
    } else {
      add_one(value);
    }
    return std::span(settings_).subspan(first);
  }

  void read_top(const toml::table& top) {
    for (const auto& [key, value] : in_order(top)) {
      if (key->str() == "camera" && value->is_table()) {
        for (const auto& [name, camera] : in_order(*value->as_table())) read_camera(*name, *camera);
      } else if (key->str() == "folders") {
        for (Setting& folder : add(*key, *value, "SOURCE"))
          std::tie(folder.text, folder.verb) = std::pair(path_in_config(file_, folder.text), "serve");
      } else if (value->is_table() || value->is_array_of_tables()) {
        throw wrong(*key, "the only tables are those of cameras, such as [camera.Door]");
      } else {
        add(*key, *value, "--" + std::string(key->str()));
      }
    }
  }

  std::string source_in(const std::string& text) const {
    if (text.starts_with('@')) return "@" + path_in_config(file_, text.substr(1));
    const bool is_path =
        text.find(':') == std::string::npos && text.find_first_not_of("0123456789") != std::string::npos;
    return is_path ? path_in_config(file_, text) : text;
  }

  void read_camera(const toml::key& name, const toml::node& camera) {
    if (!camera.is_table()) throw wrong(name, "belongs in a camera's own table, such as [camera.Door]");
    const size_t first = settings_.size();
    const std::string title(name.str());
    for (const auto& [key, value] : in_order(*camera.as_table())) {
      if (key->str() == "source") {
        if (value->is_array()) throw wrong(*key, "takes one value");
        for (Setting& source : add(*key, *value, "SOURCE")) source.text = source_in(source.text);
      } else if (key->str() == "ignore" || key->str() == "leave-after") {
        for (Setting& own : add(*key, *value, "--" + std::string(key->str()))) own.text.insert(0, title + "=");
      } else if (key->str() == "trust-any-certificate") {
        if (!value->is_boolean()) throw wrong(*key, "takes true or false");
        const auto trusts_all = [](const Setting& it) {
          return it.option == "--trust-any-certificate" && it.text == "true";
        };
        if (!value->value_or(false) && std::ranges::any_of(settings_, trusts_all))
          throw wrong(*key, "is true for all cameras above; say it for each of the others instead");
        if (value->value_or(false)) add(*key, toml::value(title), "--trust-certificate-of");
      } else {
        throw wrong(*key,
                    "a camera has no such key, but only source, ignore, leave-after and trust-any-certificate; "
                    "other keys go above the first table");
      }
    }
    if (!camera.as_table()->contains("source")) throw wrong(name, "a camera needs a source");
    add(name, toml::value(title), "--camera-name");
    for (Setting& setting : std::span(settings_).subspan(first)) setting.is_of_camera = true;
  }

  fs::path file_;
  std::vector<Setting> settings_;
};

}  // namespace

std::vector<Setting> read_config(const fs::path& file) { return ConfigReader(file).read(); }

std::string path_in_config(const fs::path& file, const std::string& path) {
  if (const char* home = std::getenv("HOME"); home != nullptr && path.starts_with("~/")) return home + path.substr(1);
  return path.empty() || path == "-" ? path : (file.parent_path() / path).native();
}

}  // namespace l1face::cli
