l1face_library(archive
  HEADERS l1face/archive_options.h l1face/findings.h
  SOURCES
    file_feed.cpp file_identity.cpp indexer.cpp inheritance.cpp places.cpp recorder.cpp
    file_reader.cpp scan_task.cpp stretch_joiner.cpp stretch_record.cpp stretch_runner.cpp
    annotations.cpp checkpoints.cpp index_schema.cpp scan_index.cpp scan_record.cpp
    catalogue.cpp corrections.cpp file_lists.cpp group_notes.cpp matched_tracks.cpp questions.cpp suggestions.cpp
  PUBLIC l1face::people
  PRIVATE fmt::fmt)
