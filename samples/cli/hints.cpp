#include "samples/cli/hints.h"

#include <array>
#include <string_view>
#include <utility>

namespace l1face::cli {
namespace {

constexpr auto kHints = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"calibrate again", "`l1face calibrate`"},
    {"until the pack is calibrated", "`l1face calibrate`"},
    {"until the gallery is compacted", "`l1face people check --compact`"},
    {"checking the gallery", "`l1face people check`"},
    {"trust any certificate", "--trust-any-certificate"},
    {"a scan reads every frame", "`l1face scan`"},
    {"rename the person", "`l1face people rename`"},
    {"someone else's, remove that template", "`l1face people show`, then `l1face people remove-template`"},
    {"choose the pack dlib", "--pack dlib"},
    {"migrate a copy of it", "`l1face people migrate --gallery COPY --pack PACK`"},
    {"in the time that was asked for", "between --from and --to"},
    {"name the folder of the models", "--models DIR"},
    {"name the gallery's file", "--gallery FILE"},
});

}  // namespace

std::string with_hints(std::string message) {
  for (const auto& [words, hint] : kHints) {
    if (const size_t at = message.rfind(words); at != std::string::npos)
      message.insert(at + words.size(), " (" + std::string(hint) + ")");
  }
  return message;
}

}  // namespace l1face::cli
