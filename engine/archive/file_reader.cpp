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
  const EarlierRecording earlier = setup_.index.checkpoints().recording(file).value_or(EarlierRecording{});
  // What was erased is left out only when a whole record is stored.
  const bool saves = !setup_.index.is_temporary() && !has_erasures(fingerprint) && !has_erasures(earlier.fingerprint);
  turn.unlock();

  const VideoPlan plan = plan_video(file, whole, earlier.opening, progress);
  const auto get = [&](const Stretch& stretch, const ProgressSink& part_progress) {
    const bool is_kept = saves && stretch.read.overlaps;  // The last one depends on how the file ends.
    if (std::optional<StretchRecord> found = is_kept ? saved(stretch) : std::nullopt) return std::move(*found);
    StretchRecord recorded = record(file, stretch.read, part_progress);
    if (is_kept) save(file, stretch, recorded);
    return recorded;
  };
  return {record_stretches(plan.stretches, get, setup_.models.pack(), setup_.cores, progress), plan.may_grow,
          plan.opening, plan.continues ? earlier.fingerprint : ""};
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

void FileReader::save(const std::filesystem::path& file, const Stretch& stretch, const StretchRecord& record) const {
  const std::string bytes = pack_stretch(record);
  const std::lock_guard turn(setup_.index_turn);
  ScanIndex& index = setup_.index;
  index.write([&] {
    if (index.forgettings(setup_.forgettings).empty()) index.checkpoints().save_stretch(key_of(stretch), file, bytes);
  });
}

bool FileReader::has_erasures(const std::string& fingerprint) const {
  return std::ranges::any_of(setup_.index.fingerprints_like(fingerprint),
                             [&](const std::string& like) { return !setup_.index.erasures(like).empty(); });
}

}  // namespace l1face
