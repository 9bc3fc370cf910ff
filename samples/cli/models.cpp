#include <fmt/format.h>

#include <l1face/about.h>

#include "samples/cli/console.h"
#include "samples/cli/context.h"
#include "samples/cli/verbs.h"

namespace l1face::cli {
namespace {

std::string whereabouts(const ModelFileInfo& file) {
  if (!file.path.empty()) return file.path;
  if (!file.hub_repository.empty()) return "not here; downloaded on first use from " + file.hub_repository;
  return "not here; give its folder as --models DIR" +
         (file.publisher_url.empty() ? "" : ", having got it from " + file.publisher_url);
}

void print_pack(const PackInfo& pack) {
  print(fmt::format("{}{}{}\n", printable(pack.name), pack.is_default ? " (default)" : "",
                    pack.description.empty() ? "" : ": " + printable(pack.description)));
  for (const ModelFileInfo* file : {&pack.detector, &pack.embedder}) {
    print(fmt::format("  {}{}{}\n    {}\n", printable(file->name),
                      file->bytes > 0 ? fmt::format(", {:.1f} MB", static_cast<double>(file->bytes) / 1e6) : "",
                      file->licence.empty() ? "" : ", " + printable(file->licence), printable(whereabouts(*file))));
  }
}

Exit list_models(const Context& context) {
  for (const PackInfo& pack : list_packs(context.model_options())) print_pack(pack);
  return Exit::done;
}

Exit fetch_models(Context& context) {
  const RuntimeInfo runtime = context.models().runtime();
  print_pack(describe_pack(context.model_options()));
  print("Ready. The embedder runs on " + runtime.embedder_runs_on + ".\n");
  return Exit::done;
}

}  // namespace

void add_models(Command& program) {
  Command& verb = program.verb("models", "List the packs of models, their licences and where their files are");
  auto& fetch = verb.storage<bool>();
  verb.flag("--fetch", fetch, "Download what the chosen pack lacks, then load and check it");
  verb.footer(
      "A file is looked for beside its pack, in --models DIR, in our cache and other programs', and last on Hugging "
      "Face.");
  verb.on_run([&fetch](Context& context) { return fetch ? fetch_models(context) : list_models(context); });
}

}  // namespace l1face::cli
