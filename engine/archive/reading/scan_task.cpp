#include "engine/archive/reading/scan_task.h"

#include <fmt/format.h>

#include "engine/archive/store/file_identity.h"
#include "engine/storage/packing.h"

namespace l1face {
namespace {

struct Task {
  std::string scanner;
  std::string file;
  int64_t size = 0;
  std::string content;  ///< Of its first `size` bytes, since it may be growing.
  std::string settings;
  bool keep_frames = false;
  bool keep_crops = false;
  ReadOptions read;
};

void task_fields(auto& io, auto& task) {
  io(task.scanner, task.file, task.size, task.content, task.settings, task.keep_frames, task.keep_crops, task.read.from,
     task.read.to, task.read.fps, task.read.quick, task.read.overlaps);
  io.maybe(task.read.key, io);
}

std::string whole_scanner_of(const FaceModels& models) {
  return fmt::format("{} embedder={:.16}", scanner_of(models), embedder_of(models).sha256);
}

}  // namespace

std::string pack_task(const std::filesystem::path& file, const FaceModels& models, const RecordOptions& options,
                      const ReadOptions& read) {
  const int64_t size = stamp_of(file).size;
  const Task task{
      whole_scanner_of(models), index_path(file),   size, FileSamples(file, size).content(), text_of(options.settings),
      options.keep_frames,      options.keep_crops, read};
  Packer packer;
  task_fields(packer, task);
  return std::move(packer.bytes);
}

std::string answer_task(std::string_view task, const FaceModels& models, const ProgressSink& progress) {
  Task wanted;
  Unpacker unpacker(task);
  task_fields(unpacker, wanted);
  if (!unpacker.took_all() || wanted.size < 0)
    throw Error(Errc::wrong_model, "the task is damaged, or from another version");
  if (wanted.scanner != whole_scanner_of(models)) {
    throw Error(Errc::wrong_model, fmt::format("the task is for '{}', but this machine has '{}'", wanted.scanner,
                                               whole_scanner_of(models)));
  }
  Packer answer;
  try {
    if (stamp_of(wanted.file).size < wanted.size || FileSamples(wanted.file, wanted.size).content() != wanted.content)
      throw Error(Errc::io, wanted.file, "the other machine has a different file under this path");
    const RecordOptions options{settings_from(wanted.settings), wanted.keep_frames, wanted.keep_crops};
    answer(true, pack_stretch(record_stretch(wanted.file, models, options, wanted.read, progress).stretch));
  } catch (const Error& error) {
    if (error.code() == Errc::cancelled) throw;
    answer(false, std::string(error.file() == wanted.file ? error.cause() : error.what()), error.code());
  }
  return std::move(answer.bytes);
}

StretchRecord unpack_answer(std::string_view answer, const std::filesystem::path& file, size_t dim) {
  Unpacker unpacker(answer);
  bool was_read = false;
  std::string content;
  Errc code = Errc::io;
  unpacker(was_read, content);
  if (!was_read) unpacker(code);
  if (!was_read && unpacker.took_all()) throw Error(code, file, content);
  std::optional<StretchRecord> stretch = unpack_stretch(content, dim);
  if (!stretch) throw Error(Errc::io, file, "the other machine's answer makes no sense");
  return std::move(*stretch);
}

}  // namespace l1face
