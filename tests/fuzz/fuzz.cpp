// Feeds any bytes to the reader that L1FACE_FUZZ names. A reader may throw an Error, and nothing else may go wrong.
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <map>

#include "engine/archive/questions/matched_tracks.h"
#include "engine/archive/store/scan_index.h"
#include "engine/core/files.h"
#include "engine/identity/thresholds.h"
#include "engine/media/photo/photo.h"
#include "engine/nn/dlib_reader.h"
#include "engine/nn/network.h"
#include "engine/nn/onnx_import.h"
#include "engine/storage/leftovers.h"
#include "engine/storage/npy_reader.h"
#include "models/pack_file.h"
#include "samples/server/form.h"
#include "simd/dispatch.h"
#include "tests/fuzz/media.h"
#include "tests/fuzz/nonsense_model.h"
#include "tests/match/saved.h"

namespace l1face::fuzz {
namespace {

std::string as_file(std::string_view bytes) {
  const std::string name = std::filesystem::temp_directory_path() / ("input-" + std::to_string(getpid()));
  std::ofstream(name, std::ios::binary) << bytes;
  return name;
}

void read_onnx(std::string_view bytes) { run_if_small(nn::import_onnx(bytes, {8, 8}), false); }

void read_model(std::string_view bytes) { run_if_small(nn::import_onnx(nonsense_model(bytes), {}), true); }

void read_dlib(std::string_view bytes) { nn::Network(nn::import_dlib(bytes), simd::active_kernels(), Precision::int8); }

void read_pack(std::string_view bytes) {
  const Pack pack = load_pack(as_file(bytes));
  for (const ModelFile& file : {pack.detector, pack.embedder.file}) {
    const bool leaves_cache = file.name.find('/') != std::string::npos || file.name == "..";
    require(file.hub_repository.empty() || !leaves_cache, "a download could land outside the cache");
  }
  const float threshold = Thresholds(pack, Roster(128)).for_templates(1000, 0.01F);
  require(threshold >= pack.pair_threshold && threshold <= 1, "the threshold is no cosine");
}

void read_npy(std::string_view bytes) {
  const NpyMatrix matrix(as_file(bytes));
  for (size_t row = 0; row < matrix.rows(); ++row) require(matrix.row(row).size() == matrix.columns(), "a short row");
}

void read_saved_index(std::string bytes) {
  const Index index = Index::load(as_file(test::with_right_checksum(std::move(bytes))));
  for (const SearchMode mode : {SearchMode::exact, SearchMode::fast}) {
    Match best;
    index.search(std::vector<float>(index.dim(), 1), {&best.score, 1}, {&best.id, 1}, {mode});
    std::array<float, 3> scores{};
    std::array<int64_t, 3> ids{};
    index.search(std::vector<float>(3 * index.dim(), 1), scores, ids, {.mode = mode, .min_score = 0});
    require(best.id == Index::kNoId || std::abs(best.score) < 1.001F, "the score is no cosine");
  }
}

void read_scan_index(const std::string& file) {
  const auto index = ScanIndex::open(file);
  for (const KnownFile& known : index->pictures().files({})) {
    for (const PlacedDecision& decision : index->decisions().in(known.picture))
      unpack_frames(decision.boxes, [](const StoredFrame& /*frame*/) {});
  }
  index->for_each_exemplar([](int64_t /*group*/, const Exemplar& /*exemplar*/) {});
  index->people_erased_after(0);
  index->for_each_scans_names([](int64_t /*scan*/, std::string_view named) { unpack_names(named); });
  for (const int64_t scan : index->all_scans()) {
    index->frames(scan)([](const StoredFrame& /*frame*/) {});
    for (const TrackRecord& track : index->tracks(scan)) index->crop(track.id);
    if (const auto matches = index->matches(scan, 1)) unpack_matches(*matches);
  }
}

void look_for_leftovers(std::string_view bytes, sqlite::Database& database) {
  const auto read = [&](int64_t offset, std::span<uint8_t> into) {
    require(offset + into.size() <= bytes.size(), "a page beyond the file");
    std::memcpy(into.data(), bytes.data() + offset, into.size());
  };
  const auto leftovers = sqlite::find_leftovers(read, database.integer("PRAGMA page_count"), database.root_pages());
  for (const auto [offset, size] : leftovers.value_or(std::vector<sqlite::Extent>()))
    require(offset > 0 && offset + size <= bytes.size(), "a leftover beyond the file");
}

void read_any_index(std::string_view bytes) {
  constexpr size_t kApplicationId = 68;
  if (!bytes.starts_with("SQLite") || bytes.size() < kApplicationId) return read_saved_index(std::string(bytes));
  if (!bytes.substr(kApplicationId).starts_with("L1FG")) return read_scan_index(as_file(bytes));
  const std::filesystem::path file = as_file(bytes);
  const GalleryDatabase gallery = GalleryDatabase::open(file).value();
  look_for_leftovers(read_file(file, size_t{1} << 30), gallery.database());  // Opening may have upgraded it.
  gallery.people();
  gallery.roster();
  gallery.check();
}

void read_media(std::string_view bytes) { read_media_file(as_file(bytes)); }

void read_form(std::string_view bytes) {
  const size_t line = std::min(bytes.find('\n'), bytes.size());
  for (const auto& [name, part] : server::parts_of_form(bytes.substr(0, line), bytes.substr(line)))
    require(bytes.find(part) != std::string_view::npos, "a part that the form does not hold");
}

void read_xmp(std::string_view bytes) {
  static const std::string photo = as_file(encode_jpeg(Image(PixelFormat::bgr, 16, 16).view(), 50));
  update_sidecar(photo, bytes);
}

}  // namespace
}  // namespace l1face::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace l1face::fuzz;
  static const std::map<std::string, void (*)(std::string_view)> readers{
      {"onnx", read_onnx},       {"model", read_model}, {"dlib", read_dlib}, {"pack", read_pack}, {"npy", read_npy},
      {"index", read_any_index}, {"media", read_media}, {"xmp", read_xmp},   {"form", read_form}};
  static const auto read = readers.at(std::getenv("L1FACE_FUZZ"));
  try {
    read({reinterpret_cast<const char*>(data), size});
  } catch (const l1face::Error& error) {
    require(std::strlen(error.what()) > 0, "an error without a message");
  }
  return 0;
}
