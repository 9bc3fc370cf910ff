l1face_library(jobs
  SOURCES
    annotated_video.cpp json_lines.cpp outputs.cpp scan.cpp scan_archive.cpp scan_index.cpp scan_record.cpp
    catalogue.cpp index_edits.cpp stranger_groups.cpp track_namer.cpp
    calibrate.cpp embed_photos.cpp enroll.cpp error_curves.cpp face_samples.cpp npy.cpp settle_precision.cpp
    live_gallery.cpp live_session.cpp live_worker.cpp presence.cpp
    check_people.cpp exchange_people.cpp migrate.cpp npy_reader.cpp
  PUBLIC l1face::pipeline l1face::tracking l1face::vision l1face::gallery l1face::models l1face::io
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)

include(report/Embed.cmake)
target_sources(l1face_jobs PRIVATE csv.cpp report.cpp report_pictures.cpp valid_utf8.cpp webvtt.cpp)
target_link_libraries(l1face_jobs PRIVATE OpenSSL::Crypto PkgConfig::Utf8proc)
