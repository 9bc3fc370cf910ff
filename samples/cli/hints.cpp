#include "samples/cli/hints.h"

#include <array>
#include <string_view>
#include <utility>

namespace l1face::cli {
namespace {

constexpr auto kHints = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"calibrate again", "run `l1face calibrate` again"},
    {", until the pack is calibrated", "; `l1face calibrate` measures it"},
    {"the gallery is compacted", "`l1face people check --compact` succeeds"},
    {"checking the gallery", "`l1face people check`"},
    {"trust any certificate", "add --trust-any-certificate"},
    {"a scan reads every frame", "`l1face scan` reads every frame"},
    {"rename the person", "`l1face people rename` changes it"},
    {"else's, remove that template",
     "else's, find its number with `l1face people show` and take it out with `l1face people remove-template`"},
    {"choose the pack dlib", "add --pack dlib"},
    {"migrate a copy of it", "give a copy of it to `l1face people migrate --gallery COPY --pack PACK`"},
    {"migrate it with the gallery", "give it to `l1face people migrate`"},
    {"in the time that was asked for", "between --from and --to"},
    {"name the folder of the models, or set", "give the folder as --models DIR or"},
    {"name the gallery's file", "give --gallery FILE"},
    {"prune the index of it", "`l1face index prune` takes that folder"},
});

}  // namespace

std::string with_hints(std::string message) {
  for (const auto& [words, hint] : kHints) {
    if (const size_t at = message.rfind(words); at != std::string::npos) message.replace(at, words.size(), hint);
  }
  return message;
}

}  // namespace l1face::cli
