l1face_library(window
  SOURCES canvas.cpp face_card.cpp layout.cpp lettering.cpp motion.cpp panel.cpp renderer.cpp samples.cpp
          shader_converter.cpp text_field.cpp texture.cpp theme.cpp tile.cpp viewer.cpp window.cpp
  PUBLIC l1face::core
  PRIVATE l1face::overlay fmt::fmt l1face_gui)
target_compile_options(l1face_window PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O1>)  # The GPU does the work.

if(L1FACE_WITH_CUDA)
  target_sources(l1face_window PRIVATE cuda_converter.cpp cuda_kernel.cu)
  # The static runtime looks for the driver when first called, so the program starts without one.
  target_link_libraries(l1face_window PRIVATE CUDA::cudart_static)
  set_target_properties(l1face_window PROPERTIES CUDA_STANDARD 17 CUDA_RUNTIME_LIBRARY Static)
  target_compile_options(l1face_window PRIVATE
    $<$<AND:$<COMPILE_LANGUAGE:CUDA>,$<BOOL:${L1FACE_WERROR}>>:--Werror=all-warnings>)
else()
  target_sources(l1face_window PRIVATE cuda_absent.cpp)
endif()
