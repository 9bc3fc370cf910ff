#include "samples/server/views.h"

#include <fmt/format.h>
#include <l1face/events.h>

namespace l1face::server {
namespace {

std::string face_route(int64_t id) { return fmt::format("/v1/faces/{}/cover", id); }

/// A float's noise would double the length of an answer.
double rounded(double value, double steps = 1000) { return std::round(value * steps) / steps; }

/// The number after one of `letters`.
int64_t number_after(std::string_view letters, std::string_view id) {
  const std::optional<int64_t> number = id.empty() ? std::nullopt : parse_integer(id.substr(1));
  if (!number || *number < 0 || letters.find(id.front()) == std::string_view::npos)
    throw HttpError(400, fmt::format("\"{}\" is no id", id));
  return *number;
}

std::string text_of(std::chrono::year_month_day day) {
  return fmt::format("{:04}-{:02}-{:02}", std::clamp(int{day.year()}, 1, 9999), unsigned{day.month()},
                     unsigned{day.day()});
}

}  // namespace

std::string id_of(Who who) { return fmt::format("{}{}", who.is_stranger ? 'u' : 'p', who.id); }

Who subject_from(std::string_view id) { return {id.starts_with('u'), number_after("pu", id)}; }

QuestionId question_from(std::string_view id) {
  const size_t dash = std::min(id.find('-'), id.size());
  const int64_t number = number_after("uf", id.substr(0, dash));
  const Who other = subject_from(id.substr(std::min(dash + 1, id.size())));
  return id.starts_with('u') ? QuestionId{number, 0, other} : QuestionId{0, number, other};
}

std::chrono::sys_days day_from(const std::string& text) {
  std::vector<std::string_view> parts = split(text, '-');
  parts.resize(3);
  const auto part = [&](size_t i) {
    return static_cast<int>(std::clamp<int64_t>(parse_integer(parts[i]).value_or(0), 0, 9999));
  };
  const std::chrono::year_month_day day = std::chrono::year(part(0)) / part(1) / part(2);
  if (!day.ok() || text_of(day) != text)
    throw HttpError(400, fmt::format("\"{}\" is no date such as 2024-12-31", text));
  return day;
}

std::string template_route(int64_t id) { return fmt::format("/v1/templates/{}/picture", id); }

Json json_of(const Profile& profile) {
  Json picture;
  if (profile.portrait != 0) picture = template_route(profile.portrait);
  if (profile.best_track != 0) picture = face_route(profile.best_track);
  return {{"id", id_of(profile.who)},    {"name", or_null(profile.name)},
          {"label", profile.label()},    {"faces", profile.faces},
          {"files", profile.files},      {"seconds", rounded(profile.seconds)},
          {"hidden", profile.is_hidden}, {"recognisable", profile.is_recognisable},
          {"picture", picture},          {"maybe", or_null(profile.maybe)}};
}

Json json_of(const SeenFace& face) {
  return {{"id", face.id},
          {"file", face.file},
          {"file_name", face.path.filename().native()},
          {"photo", face.is_photo},
          {"time", rounded(face.time)},
          {"score", face.score ? Json(rounded(*face.score)) : Json()},
          {"confirmed", face.is_confirmed},
          {"picture", face_route(face.id)}};
}

Json json_of(const Question& question) {
  const auto& [stranger, face, other] = question.id;
  Json pictures = Json::array();
  for (const SeenFace& seen : question.other_faces) pictures.push_back(face_route(seen.id));
  // A person's portrait may be one of those faces, so it only fills a gap.
  if (pictures.size() < 2 && question.other.portrait != 0) pictures.push_back(template_route(question.other.portrait));
  return {{"id", fmt::format("{}{}-{}", face != 0 ? 'f' : 'u', face != 0 ? face : stranger, id_of(other))},
          {"subject", question.stranger ? json_of(*question.stranger) : Json()},
          {"faces", json_of(question.faces)},
          {"other", json_of(question.other)},
          {"other_pictures", pictures},
          {"score", rounded(question.score)}};
}

Json json_of(const Timeline& timeline) {
  Json lanes = Json::array();
  for (const Lane& lane : timeline.lanes) {
    Json marks = Json::array();
    for (const Segment& seen : lane.segments)
      marks.push_back({{"from", rounded(seen.from)}, {"to", rounded(seen.to)}, {"face", seen.best_track}});
    lanes.push_back({{"subject", json_of(lane.subject)}, {"marks", std::move(marks)}});
  }
  return {{"id", timeline.file},
          {"folder", (timeline.path.parent_path() / "").native()},
          {"name", timeline.path.filename().native()},
          {"photo", timeline.is_photo},
          {"duration", rounded(timeline.duration)},
          {"date", text_of(timeline.day)},
          {"damage", timeline.damage.empty() ? Json() : Json(timeline.damage)},
          {"lanes", std::move(lanes)},
          {"more_lanes", timeline.more_lanes}};
}

Json json_of(const FolderCount& folder) { return {{"path", folder.path.native()}, {"files", folder.files}}; }

Json json_of(const FramedFaces& found) {
  Json subjects = Json::object();
  for (const auto& [who, profile] : found.subjects) subjects[id_of(who)] = json_of(profile);
  Json frames = Json::array();
  for (const FramedFaces::Frame& frame : found.frames) {
    Json faces = Json::array();
    for (const auto& [id, who, box] : frame.faces)
      faces.push_back({{"face", id}, {"subject", id_of(who)}, {"box", json_of(box)}});
    frames.push_back({{"time", rounded(frame.time)}, {"faces", std::move(faces)}});
  }
  return {{"subjects", std::move(subjects)}, {"frames", std::move(frames)}};
}

Json json_of(const Box& box) {
  return std::array{rounded(box.x, 10), rounded(box.y, 10), rounded(box.width, 10), rounded(box.height, 10)};
}

Json json_of_zones(std::span<const Box> zones) {
  constexpr double kSteps = 1e6;
  Json list = Json::array();
  for (const auto& [x, y, width, height] : zones)
    list.push_back({rounded(x, kSteps), rounded(y, kSteps), rounded(width, kSteps), rounded(height, kSteps)});
  return list;
}

std::vector<Box> zones_from(const Json& list) {
  constexpr size_t kMostZones = 100;
  CameraOptions camera;
  for (const std::vector<float>& box : list.get<std::vector<std::vector<float>>>()) {
    if (box.size() != 4 || list.size() > kMostZones)
      throw HttpError(400, fmt::format("zones are a list of up to {} boxes of four numbers", kMostZones));
    camera.zones.push_back({box[0], box[1], box[2], box[3]});
  }
  camera.check();
  return camera.zones;
}

Json json_of(const Visit& visit) {
  const auto unix_time = [](VisitTime time) { return std::chrono::duration<double>(time.time_since_epoch()).count(); };
  return {{"id", visit.id},
          {"camera", visit.camera},
          {"name", or_null(visit.name)},
          {"maybe", or_null(visit.maybe)},
          {"unclear", visit.is_unclear},
          {"unknown", visit.unknown != 0 ? Json(visit.unknown) : Json()},
          {"confirmed", visit.is_confirmed},
          {"label", visit.label()},
          {"score", visit.score},
          {"arrived", unix_time(visit.arrived)},
          {"left", visit.left ? Json(unix_time(*visit.left)) : Json()},
          {"picture", fmt::format("/v1/visits/{}/picture", visit.id)}};
}

Json json_of(const Visitor& visitor) { return {{"visits", visitor.visits}, {"latest", json_of(visitor.latest)}}; }

Json json_of(const MaskedFrame& frame) {
  return {
      {"time", rounded(frame.time)}, {"hidden", json_of(frame.masks.hidden)}, {"clear", json_of(frame.masks.clear)}};
}

Json json_of(const TaggedFace& tag) {
  return {{"name", tag.name}, {"face", tag.face != 0 ? Json(tag.face) : Json()}, {"box", json_of(tag.box)}};
}

Json json_of(const TaggedName& name) {
  Json pictures = Json::array();
  for (const int64_t face : name.samples) pictures.push_back(face_route(face));
  return {{"name", name.name}, {"faces", name.faces}, {"pictures", std::move(pictures)}};
}

Json json_of(const Forgetting& forgetting) {
  Json stores = Json::array();
  for (const StoreReport& store : forgetting.stores) {
    stores.push_back({{"file", store.file.empty() ? Json() : Json(store.file.native())},
                      {"history", store.is_history},
                      {"faces", store.faces},
                      {"maybe", store.maybe},
                      {"files", store.pictures.size()},
                      {"problem", store.problem ? Json(store.problem->cause()) : Json()}});
  }
  return {{"templates", forgetting.templates}, {"stores", std::move(stores)}};
}

Json json_of(const Change& change) {
  return {{"id", change.id != 0 ? Json(change.id) : Json()},
          {"description", change.description},
          {"subject", change.subject ? Json(id_of(*change.subject)) : Json()},
          {"warnings", change.warnings}};
}

}  // namespace l1face::server
