#include <fmt/format.h>

#include "models/locate.h"
#include "models/pack_file.h"
#include "samples/cli/console.h"
#include "samples/cli/context.h"
#include "samples/cli/verbs.h"

namespace l1face::cli {
namespace {

std::string whereabouts(const Pack& pack, const ModelFile& file, const SharedOptions& options) {
  if (const auto path = find_local(pack, file, {.models_dir = options.models})) return path->string();
  if (!file.hub_repository.empty()) return "not here; downloaded on first use from " + file.hub_repository;
  return "not here; give its folder as --models DIR" +
         (file.publisher_urls.empty() ? "" : ", having got it from " + file.publisher_urls.front());
}

void describe_pack(const Pack& pack, const SharedOptions& options) {
  print(fmt::format("{}{}{}\n", printable(pack.name), pack.name == kDefaultPack ? " (default)" : "",
                    pack.description.empty() ? "" : ": " + printable(pack.description)));
  for (const ModelFile* file : {&pack.detector, &pack.embedder.file}) {
    print(fmt::format("  {}{}{}\n    {}\n", printable(file->name),
                      file->bytes > 0 ? fmt::format(", {:.1f} MB", static_cast<double>(file->bytes) / 1e6) : "",
                      file->licence.empty() ? "" : ", " + printable(file->licence),
                      printable(whereabouts(pack, *file, options))));
  }
}

Exit list_models(const Context& context) {
  std::vector<Pack> packs = builtin_packs();
  if (Pack chosen = load_pack(context.options.pack); !chosen.folder.empty()) packs.push_back(std::move(chosen));
  for (const Pack& pack : packs) describe_pack(pack, context.options);
  return Exit::done;
}

Exit fetch_models(Context& context) {
  const FaceModels& models = context.models();
  describe_pack(models.pack(), context.options);
  print("Ready. The embedder runs on " + describe(models.verdict()) + ".\n");
  return Exit::done;
}

}  // namespace

void add_models(Command& program) {
  Command& verb = program.verb("models", "List the packs of models, their licences and where their files are");
  auto& fetch = verb.storage<bool>();
  verb.flag("--fetch", fetch, "Download what the chosen pack lacks, then load and check it");
  verb.footer("A file is looked for beside its pack, in --models DIR, in the cache, and last on Hugging Face.");
  verb.on_run([&fetch](Context& context) { return fetch ? fetch_models(context) : list_models(context); });
}

}  // namespace l1face::cli
