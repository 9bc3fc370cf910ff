#include "engine/archive/reading/file_reader.h"

#include <fmt/format.h>

#include "engine/archive/reading/scan_task.h"
#include "engine/archive/reading/stretch_runner.h"
#include "engine/media/media_kind.h"

namespace l1face {

FileRecord FileReader::read(const std::filesystem::path& file, int64_t picture, const ProgressSink& progress) const {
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
    if (is_kept) save(file, picture, stretch, recorded);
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

void FileReader::save(const std::filesystem::path& file, int64_t picture, const Stretch& stretch,
                      const StretchRecord& record) const {
  const std::string bytes = pack_stretch(record);
  const std::lock_guard turn(setup_.index_turn);
  setup_.index.write([&] {
    if (!may_hold_forgotten(file, picture)) setup_.index.checkpoints().save_stretch(key_of(stretch), file, bytes);
  });
}

// They are left out only when a whole record is stored.
bool FileReader::may_hold_forgotten(const std::filesystem::path& file, int64_t picture) const {
  ScanIndex& index = setup_.index;
  std::set<int64_t> states{picture, index.pictures().at(file).value_or(KnownFile{}).picture};
  for (const EarlierRecording& earlier : index.checkpoints().recordings(file)) states.insert(earlier.picture);
  return index.last_erasure() != setup_.last_erasure || std::ranges::any_of(states, [&](int64_t state) {
           return std::ranges::count(index.decisions().in(state), Decision::Kind::is_erased, &Decision::kind) > 0;
         });
}

}  // namespace l1face
