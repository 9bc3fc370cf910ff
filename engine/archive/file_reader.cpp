#include "engine/archive/file_reader.h"

#include <fmt/format.h>

#include "engine/archive/scan_task.h"
#include "engine/archive/stretch_runner.h"
#include "engine/media/media_kind.h"

namespace l1face {

FileRecord FileReader::read(const std::filesystem::path& file, const std::string& fingerprint,
                            const ProgressSink& progress) const {
  const ReadOptions whole = read_options(setup_.options.settings);
  if (media_kind(file) != MediaKind::video) return {record(file, whole, progress).record};

  std::unique_lock turn(setup_.index_turn);
  std::vector<EarlierRecording> earlier = setup_.index.checkpoints().recordings(file);
  turn.unlock();
  std::vector<Opening> openings(earlier.size());
  std::ranges::transform(earlier, openings.begin(), &EarlierRecording::opening);
  VideoPlan plan = plan_video(file, whole, openings, progress);
  std::erase_if(earlier,
                [&](const EarlierRecording& it) { return std::ranges::count(plan.continues, it.opening) > 0; });
  // Behind a seam, a face that is only followed, or was just lost, would show.
  if (setup_.options.settings.for_hiding) plan.stretches = {{whole}};

  const auto get = [&](const Stretch& stretch, const ProgressSink& part_progress) {
    // The last one depends on how the file ends.
    const bool is_kept = !setup_.index.is_temporary() && stretch.read.overlaps;
    if (std::optional<StretchRecord> found = is_kept ? saved(stretch) : std::nullopt) return std::move(*found);
    StretchRecord recorded = record(file, stretch.read, part_progress);
    if (is_kept) save(file, fingerprint, stretch, recorded);
    return recorded;
  };
  return {record_stretches(file, plan.stretches, get, setup_.models.pack(), setup_.cores, progress), plan.may_grow,
          plan.opening, std::move(earlier)};
}

StretchRecord FileReader::record(const std::filesystem::path& file, const ReadOptions& read,
                                 const ProgressSink& progress) const {
  if (!setup_.remote) return record_stretch(file, setup_.models, setup_.options, read, progress).stretch;
  return unpack_answer(setup_.remote(pack_task(file, setup_.models, setup_.options, read), progress), file,
                       setup_.models.dim());
}

std::string FileReader::key_of(const Stretch& stretch) const {
  return fmt::format("{:016x} {} {} {} {}", stretch.digest, stretch.read.from, stretch.read.to,
                     text_of(setup_.options.settings), scanner_of(setup_.models));
}

std::optional<StretchRecord> FileReader::saved(const Stretch& stretch) const {
  std::unique_lock turn(setup_.index_turn);
  const std::optional<std::string> bytes = setup_.index.checkpoints().stretch(key_of(stretch));
  turn.unlock();
  return bytes ? unpack_stretch(*bytes, setup_.models.dim()) : std::nullopt;
}

void FileReader::save(const std::filesystem::path& file, const std::string& fingerprint, const Stretch& stretch,
                      const StretchRecord& record) const {
  const std::string bytes = pack_stretch(record);
  const std::lock_guard turn(setup_.index_turn);
  setup_.index.write([&] {
    if (!may_hold_forgotten(file, fingerprint)) setup_.index.checkpoints().save_stretch(key_of(stretch), file, bytes);
  });
}

// They are left out only when a whole record is stored.
bool FileReader::may_hold_forgotten(const std::filesystem::path& file, const std::string& fingerprint) const {
  ScanIndex& index = setup_.index;
  std::vector<std::string> states = index.fingerprints_like(fingerprint);
  for (const EarlierRecording& earlier : index.checkpoints().recordings(file)) states.push_back(earlier.fingerprint);
  return !index.forgettings(setup_.forgettings).empty() ||
         std::ranges::any_of(states, [&](const std::string& state) { return !index.erasures(state).empty(); });
}

}  // namespace l1face
