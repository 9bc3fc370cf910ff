#include "models/pack_file.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>
#include <optional>
#include <set>

#include "engine/core/files.h"

namespace l1face {
namespace {
namespace fs = std::filesystem;
using Json = nlohmann::json;

constexpr uintmax_t kMaxPackBytes = 1 << 20;
constexpr int kMaxDepth = 16;
constexpr int kMinInputSize = 32;
constexpr int kMaxInputSize = 512;

/// A value in a pack file. It knows its own place, such as "embedder.mean[2]", and names it in every error.
class Field {
 public:
  Field(const Json& value, const fs::path& file, std::string place = {})
      : value_(value), file_(file), place_(std::move(place)) {}

  void require(bool holds, const std::string& rule) const {
    if (!holds) throw Error(Errc::bad_format, file_, (place_.empty() ? "a pack" : place_) + " " + rule);
  }

  std::optional<Field> optional(const std::string& key) {
    require(value_.is_object(), "must be a JSON object");
    known_keys_.insert(key);
    if (!value_.contains(key)) return std::nullopt;
    return Field(value_.at(key), file_, place_.empty() ? key : place_ + "." + key);
  }
  Field required(const std::string& key) {
    std::optional<Field> member = optional(key);
    require(member.has_value(), "needs the key \"" + key + "\"");
    return *member;
  }
  /// Refuses keys that nobody has asked for, since a misspelt "mean" would otherwise cost accuracy in silence.
  void refuse_other_keys() const {
    for (const auto& member : value_.items()) {
      require(known_keys_.contains(member.key()), "has the unknown key " + Json(member.key()).dump());
    }
  }

  std::vector<Field> list(std::optional<size_t> length = {}) const {
    require(value_.is_array() && value_.size() == length.value_or(value_.size()),
            length ? "must be a list of " + std::to_string(*length) + " values" : "must be a list");
    std::vector<Field> items;
    for (const Json& item : value_) items.emplace_back(item, file_, place_ + "[" + std::to_string(items.size()) + "]");
    return items;
  }
  std::string text() const {
    require(value_.is_string(), "must be text in quotes");
    std::string text = value_.get<std::string>();
    require(!text.empty() && std::ranges::none_of(text, [](unsigned char c) { return c < ' ' || c == 0x7f; }),
            "must be one line of text");
    return text;
  }
  /// Whether the value is `first`, given that it must be that or `second`.
  bool is(const std::string& first, const std::string& second) const {
    require(value_ == first || value_ == second, "must be \"" + first + "\" or \"" + second + "\"");
    return value_ == first;
  }
  float number() const {
    require(value_.is_number() && std::abs(value_.get<double>()) <= std::numeric_limits<float>::max(),
            "must be a number");
    return value_.get<float>();
  }
  uint64_t integer(uint64_t low, uint64_t high) const {
    require(value_.is_number_unsigned() && value_.get<uint64_t>() >= low && value_.get<uint64_t>() <= high,
            "must be a whole number from " + std::to_string(low) + " to " + std::to_string(high));
    return value_.get<uint64_t>();
  }
  /// Three numbers, or one that stands for all three.
  std::array<float, 3> per_channel() const {
    if (value_.is_number()) return {number(), number(), number()};
    const std::vector<Field> items = list(3);
    return {items[0].number(), items[1].number(), items[2].number()};
  }

 private:
  const Json& value_;
  const fs::path& file_;
  std::string place_;
  std::set<std::string> known_keys_;
};

/// Whether `text` can be one step of an address: it needs no escaping and leads nowhere else.
bool is_plain_word(std::string_view text) {
  return !text.empty() && text.front() != '.' &&
         text.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-") == text.npos;
}

std::string read_sha256(const Field& field) {
  std::string hash = field.text();
  field.require(hash.size() == 64 && hash.find_first_not_of("0123456789abcdefABCDEF") == hash.npos,
                "must be 64 hexadecimal digits");
  std::ranges::transform(hash, hash.begin(), [](char c) { return c >= 'A' && c <= 'F' ? c - 'A' + 'a' : c; });
  return hash;
}

void read_hub(Field hub, ModelFile& file) {
  const Field repository = hub.required("repository");
  file.hub_repository = repository.text();
  const size_t slash = file.hub_repository.find('/');
  repository.require(slash != std::string::npos && is_plain_word(file.hub_repository.substr(0, slash)) &&
                         is_plain_word(file.hub_repository.substr(slash + 1)),
                     "must have the form OWNER/NAME");
  if (const auto revision = hub.optional("revision")) {
    file.hub_revision = revision->text();
    revision->require(is_plain_word(file.hub_revision), "must be a branch, a tag or a commit");
  }
  hub.refuse_other_keys();
}

/// A file of a built-in pack brings its hash and source with it, unless the pack gives another hash. InsightFace's
/// do not: other exports go by the same names, and their licence should be no surprise.
ModelFile known_file(const std::string& name, const std::string& sha256) {
  for (const Pack& pack : builtin_packs()) {
    if (pack.is_non_commercial) continue;
    for (const ModelFile& model : {pack.detector, pack.embedder.file}) {
      for (const ModelFile& file : model.each_file()) {
        if (file.name == name && (sha256.empty() || sha256 == file.sha256)) return file;
      }
    }
  }
  return {.name = name, .sha256 = sha256};
}

ModelFile read_model_file(Field& model) {
  const Field name = model.required("file");
  const auto sha256 = model.optional("sha256");
  ModelFile file = known_file(name.text(), sha256 ? read_sha256(*sha256) : "");
  if (const auto bytes = model.optional("bytes")) file.bytes = bytes->integer(1, ModelFile::kMaxBytes);
  if (const auto licence = model.optional("licence")) file.licence = licence->text();
  if (const auto word = model.optional("precision"))
    file.precision = word->is("int8", "fp32") ? Precision::int8 : Precision::fp32;
  if (const auto urls = model.optional("urls")) {
    file.publisher_urls.clear();
    for (const Field& url : urls->list()) file.publisher_urls.push_back(url.text());
  }
  if (const auto hub = model.optional("hub")) {
    name.require(is_plain_word(file.name), "must be a plain file name, with no folder, to come from the hub");
    model.require(!file.sha256.empty(), "needs the key \"sha256\" to come from the hub");
    read_hub(*hub, file);
  }
  return file;
}

Landmarks read_landmarks(const Field& field, int size) {
  Landmarks landmarks;
  std::ranges::transform(field.list(landmarks.size()), landmarks.begin(), [&](const Field& point) {
    const std::vector<Field> xy = point.list(2);
    const Point place{xy[0].number(), xy[1].number()};
    point.require(std::min(place.x, place.y) >= 0 && std::max(place.x, place.y) <= size, "must lie inside the input");
    return place;
  });
  field.require(landmarks[1].x - landmarks[0].x > 1, "must be in pixels, and start with the eye that is on the left");
  return landmarks;
}

EmbedderSpec read_embedder(Field field) {
  EmbedderSpec spec{.file = read_model_file(field)};
  const auto format = field.optional("format");
  if (format ? format->is("dlib", "onnx") : spec.file.name.ends_with(".dat")) spec.format = ModelFormat::dlib;
  spec.size = static_cast<int>(field.required("size").integer(kMinInputSize, kMaxInputSize));
  spec.channels = field.required("channels").is("rgb", "bgr") ? ChannelOrder::rgb : ChannelOrder::bgr;
  if (const auto mean = field.optional("mean")) spec.mean = mean->per_channel();
  if (const auto deviation = field.optional("std")) {
    spec.std = deviation->per_channel();
    deviation->require(std::ranges::min(spec.std) > 0, "must be above 0");
  }
  spec.landmarks = read_landmarks(field.required("landmarks"), spec.size);
  field.refuse_other_keys();
  return spec;
}

Whitening read_whitening(Field field) {
  const auto read_vector = [](const Field& vector, std::optional<size_t> length) {
    std::vector<float> values;
    for (const Field& value : vector.list(length)) {
      value.require(std::abs(value.number()) <= 1, "must lie between -1 and 1");
      values.push_back(value.number());
    }
    return values;
  };
  Whitening whitening{read_vector(field.required("centre"), {})};
  const Field axes = field.required("axes");
  axes.require(axes.list().size() <= Whitening::kMaxAxes, fmt::format("must be at most {}", Whitening::kMaxAxes));
  for (const Field& axis : axes.list()) whitening.axes.push_back(read_vector(axis, whitening.centre.size()));
  const Field cosine = field.required("stranger_cosine");
  whitening.stranger_cosine = cosine.number();
  cosine.require(cosine.number() > 0 && cosine.number() < 1, "must lie between 0 and 1");
  field.refuse_other_keys();
  return whitening;
}

Calibration read_calibration(Field field, std::string origin) {
  Calibration calibration{.origin = std::move(origin)};
  const Field cosines = field.required("stranger_cosines");
  for (const Field& cosine : cosines.list()) {
    const float previous = calibration.cosines.empty() ? 0 : calibration.cosines.back();
    cosine.require(cosine.number() > previous && cosine.number() < 1, "must lie between 0 and 1, above the one before");
    calibration.cosines.push_back(cosine.number());
  }
  cosines.require(calibration.cosines.size() >= Calibration::kMinCosines, "needs at least two values");
  if (const auto whitening = field.optional("whitening"))
    calibration.whitening = std::make_shared<Whitening>(read_whitening(*whitening));
  field.refuse_other_keys();
  return calibration;
}

Json parse(std::string_view text, const fs::path& file) {
  try {
    return Json::parse(text, [&](int depth, Json::parse_event_t, const Json&) {
      if (depth > kMaxDepth) throw Error(Errc::bad_format, file, "not a pack: it is nested too deeply");
      return true;
    });
  } catch (const Json::parse_error& error) {
    if (error.byte > text.size()) throw Error(Errc::bad_format, file, "not a pack: its JSON is cut short");
    const auto line = 1 + std::ranges::count(text.substr(0, error.byte - 1), '\n');
    throw Error(Errc::bad_format, file, "not a pack: invalid JSON on line " + std::to_string(line));
  } catch (const Json::out_of_range&) {
    throw Error(Errc::bad_format, file, "not a pack: a number is too large");
  }
}

Pack read_pack(const fs::path& file) {
  const Json json = parse(read_file(file, kMaxPackBytes), file);
  Field root(json, file);
  Pack pack{.name = file.stem(), .folder = file.has_parent_path() ? file.parent_path() : "."};
  if (const auto name = root.optional("name")) pack.name = name->text();
  if (const auto description = root.optional("description")) pack.description = description->text();
  Field detector = root.required("detector");
  pack.detector = read_model_file(detector);
  detector.refuse_other_keys();
  pack.embedder = read_embedder(root.required("embedder"));
  const Field threshold = root.required("pair_threshold");
  pack.pair_threshold = threshold.number();
  threshold.require(pack.pair_threshold > 0 && pack.pair_threshold < 1, "must be a cosine between 0 and 1");
  if (const auto field = root.optional("calibration")) pack.calibration = read_calibration(*field, "from the pack");
  root.refuse_other_keys();
  return pack;
}

}  // namespace

Pack load_pack(std::string_view name_or_file) {
  std::string names;
  for (Pack& pack : builtin_packs()) {
    pack.choice = pack.name;
    if (pack.name == name_or_file) return pack;
    names += pack.name + ", ";
  }
  const fs::path file(name_or_file);
  std::error_code ignored;
  if (!file.has_extension() && !file.has_parent_path() && !fs::exists(file, ignored)) {
    throw Error(Errc::not_found, file, "no such pack; choose " + names + "or a JSON file");
  }
  if (file.extension() == ".onnx" || file.extension() == ".dat") {
    throw Error(Errc::bad_format, file, "is a model, not a pack; a pack is a JSON file that names a model");
  }
  Pack pack = read_pack(file);
  pack.choice = fs::absolute(file);
  return pack;
}

Calibration load_calibration(const fs::path& file) { return parse_calibration(read_file(file, kMaxPackBytes), file); }

Calibration parse_calibration(std::string_view text, const fs::path& name) {
  const Json json = parse(text, name);
  Field root(json, name);
  Calibration calibration = read_calibration(root.required("calibration"), "from " + name.string());
  root.refuse_other_keys();
  return calibration;
}

std::string calibration_text(const Calibration& calibration) {
  std::string text =
      fmt::format(R"({{"calibration": {{"stranger_cosines": [{}])", fmt::join(calibration.cosines, ", "));
  if (const auto& whitening = calibration.whitening) {
    std::vector<std::string> axes;
    for (const std::vector<float>& axis : whitening->axes)
      axes.push_back(fmt::format("\n    [{}]", fmt::join(axis, ", ")));
    text += fmt::format(", \"whitening\": {{\n  \"stranger_cosine\": {},\n  \"centre\": [{}],\n  \"axes\": [{}]}}",
                        whitening->stranger_cosine, fmt::join(whitening->centre, ", "), fmt::join(axes, ","));
  }
  return text + "}}\n";
}

void save_calibration(const fs::path& file, const Calibration& calibration) {
  std::error_code error;
  fs::create_directories(file.parent_path(), error);
  if (error) throw Error(Errc::io, file.parent_path(), "cannot create the folder: " + error.message());
  write_file(file, calibration_text(calibration));
}

}  // namespace l1face
