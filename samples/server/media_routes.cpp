#include "samples/server/media_routes.h"

#include <l1face/preview.h>

namespace l1face::server {
namespace {

constexpr double kLatestTime = 1e9;
constexpr double kUsualClipSeconds = 4;

/// A browser runs none of these, whatever a file holds.
std::string content_type(const std::filesystem::path& file) {
  static const std::map<std::string, std::string> kTypes = {
      {".avif", "image/avif"}, {".bmp", "image/bmp"}, {".heic", "image/heic"},      {".jpeg", "image/jpeg"},
      {".jpg", "image/jpeg"},  {".m4v", "video/mp4"}, {".mkv", "video/x-matroska"}, {".mov", "video/quicktime"},
      {".mp4", "video/mp4"},   {".png", "image/png"}, {".webm", "video/webm"},      {".webp", "image/webp"},
  };
  const auto found = kTypes.find(lower_case(file.extension().native()));
  return found == kTypes.end() ? "application/octet-stream" : found->second;
}

}  // namespace

void add_media_routes(Router& router, const Collection& collection) {
  const auto content = [&collection](const Request& request) {
    const std::filesystem::path file = collection.path_of(request.id());
    return Response{
        .type = content_type(file), .file = file, .headers = {disposition("inline", file.filename().native())}};
  };
  const auto picture = [&collection](const Request& request) {
    const int side = request.picture_side();
    const double time = request.number("at", 0, kLatestTime).value_or(0);
    return jpeg(preview_picture(collection.path_of(request.id()), side, time));
  };
  const auto clip = [&collection](const Request& request) {
    const double from = request.number("from", 0, kLatestTime).value_or(0);
    const double seconds = request.number("seconds", 0.1, 10).value_or(kUsualClipSeconds);
    return Response{.type = "video/mp4", .body = preview_clip(collection.path_of(request.id()), from, from + seconds)};
  };
  router.add("GET", "/v1/files/{id}/content", content);
  router.add("GET", "/v1/files/{id}/picture", picture, Cost::heavy);
  router.add("GET", "/v1/files/{id}/clip", clip, Cost::heavy);
}

}  // namespace l1face::server
