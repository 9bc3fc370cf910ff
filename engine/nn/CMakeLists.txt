l1face_library(nn
  SOURCES dlib_reader.cpp fusion.cpp graph.cpp network.cpp onnx_file.cpp onnx_import.cpp onnx_quantised.cpp
    onnx_shapes.cpp packing.cpp plan.cpp row_runner.cpp session.cpp
  PUBLIC l1face::core
  PRIVATE l1face::simd fmt::fmt)
target_include_directories(l1face_nn SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
