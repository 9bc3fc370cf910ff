l1face_library(vision
  SOURCES detector.cpp embedder.cpp face_crop.cpp face_models.cpp precision_trial.cpp quality.cpp resized_picture.cpp self_check.cpp warp.cpp
  PUBLIC l1face::core l1face::models
  PRIVATE l1face::nn l1face::simd fmt::fmt)
