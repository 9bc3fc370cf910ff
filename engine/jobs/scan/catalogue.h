// Names the tracks of scanned files with today's gallery, and groups the strangers. It decodes nothing.
#pragma once

#include "engine/jobs/scan/findings.h"
#include "engine/jobs/scan/scan_archive.h"

namespace l1face {

class Catalogue {
 public:
  /// Stores the groups of strangers who had none. `index` must outlive the catalogue. If `only` is a name, everyone
  /// else is left out. `progress` gets the share that is done, and may throw to stop.
  Catalogue(ScanIndex& index, const ArchiveScan& scanned, const FaceModels& models,
            const std::shared_ptr<const Roster>& roster, const PipelineOptions& options, const std::string& only = "",
            const std::function<void(double)>& progress = {});

  const Findings& findings() const { return findings_; }
  /// Hands over each frame of one of findings().files, with its faces' names.
  void replay(size_t file, const Pipeline::Sink& sink) const;

 private:
  static constexpr size_t kLeftOut = SIZE_MAX;

  struct Entry {
    int64_t id;
    int64_t number;
    int64_t person;
    int64_t stranger;
    float score;
    float quality;
    std::vector<Span> spans;
    size_t subject = kLeftOut;
  };

  struct File {
    int64_t scan;
    std::vector<Entry> entries;  ///< By number.
  };

  void list_subjects(const Roster& roster, const std::string& only);
  void list_appearances();
  void order_subjects();

  ScanIndex& index_;
  std::vector<File> files_;
  Findings findings_;
};

/// Joins one subject's appearances that touch or nearly do, and puts all in the order of their starts.
void join_appearances(std::vector<Appearance>& appearances);

}  // namespace l1face
