l1face_library(jobs
  SOURCES
    annotated_video.cpp appearances.cpp json_lines.cpp outputs.cpp scan.cpp
    calibrate.cpp embed_photos.cpp enroll.cpp error_curves.cpp face_samples.cpp npy.cpp settle_precision.cpp
    live_gallery.cpp live_session.cpp live_worker.cpp presence.cpp
  PUBLIC l1face::pipeline l1face::vision l1face::gallery l1face::models l1face::io
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)
