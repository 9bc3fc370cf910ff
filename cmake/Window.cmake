# Finds what the live window needs, and sets L1FACE_WITH_WINDOW and L1FACE_WITH_CUDA.
option(L1FACE_WINDOW "Build the live window if GLFW, libepoxy and Dear ImGui are found" ON)
option(L1FACE_CUDA "Give the window its CUDA renderer if nvcc is found" ON)

set(L1FACE_WITH_WINDOW OFF)
set(L1FACE_WITH_CUDA OFF)

if(L1FACE_WINDOW)
  pkg_check_modules(Window IMPORTED_TARGET imgui glfw3>=3.3 epoxy)
  if(Window_FOUND)
    set(L1FACE_WITH_WINDOW ON)
  else()
    message(NOTICE "l1face: GLFW, libepoxy or Dear ImGui is missing, so `live` will have only --headless")
  endif()
endif()

if(L1FACE_WITH_WINDOW AND L1FACE_CUDA)
  find_program(CMAKE_CUDA_COMPILER nvcc HINTS ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES bin)
  if(CMAKE_CUDA_COMPILER)
    if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
      set(CMAKE_CUDA_ARCHITECTURES 75)  # The oldest that CUDA 13 knows. The driver compiles its PTX for newer GPUs.
    endif()
    enable_language(CUDA)
    find_package(CUDAToolkit 11.7)
    set(L1FACE_WITH_CUDA ${CUDAToolkit_FOUND})
  endif()
endif()
