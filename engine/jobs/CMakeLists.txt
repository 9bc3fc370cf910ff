l1face_library(jobs
  SOURCES
    live/live_gallery.cpp live/live_session.cpp live/live_worker.cpp live/presence.cpp
    people/admission.cpp people/calibrate.cpp people/check_people.cpp people/embed_photos.cpp people/enroll.cpp
    people/error_curves.cpp people/exchange_people.cpp people/face_samples.cpp people/migrate.cpp
    people/npy_reader.cpp people/settle_precision.cpp
    scan/catalogue.cpp scan/file_scan.cpp scan/index_edits.cpp scan/index_queries.cpp scan/recorder.cpp
    scan/scan_archive.cpp scan/scan_index.cpp scan/scan_record.cpp scan/spool.cpp scan/stranger_groups.cpp scan/track_namer.cpp
    results/annotated_video.cpp results/csv.cpp results/json_lines.cpp results/npy.cpp results/outputs.cpp
    results/report.cpp results/report_pictures.cpp results/valid_utf8.cpp results/webvtt.cpp
    stored_faces.cpp
  PUBLIC l1face::pipeline l1face::tracking l1face::io
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json OpenSSL::Crypto PkgConfig::Utf8proc Threads::Threads)
include(results/report/Embed.cmake)
