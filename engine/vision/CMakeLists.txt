l1face_library(vision
  HEADERS l1face/detected_face.h
  SOURCES
    face_models.cpp precision_trial.cpp self_check.cpp
    detector.cpp detector_family.cpp photo_search.cpp regions.cpp resized_picture.cpp turned_picture.cpp upright.cpp
    clarity.cpp embedder.cpp face_crop.cpp outfit.cpp quality.cpp sketches.cpp warp.cpp
  PUBLIC l1face::core l1face::models
  PRIVATE l1face::nn l1face::simd fmt::fmt)
