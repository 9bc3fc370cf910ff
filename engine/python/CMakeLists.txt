# Builds the package in python/l1face under the build folder. Python_EXECUTABLE chooses the interpreter.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module NumPy)

# The interpreter's own pybind11 comes first: those before 2.12, such as Debian 12's, misread NumPy 2's arrays.
execute_process(COMMAND ${Python_EXECUTABLE} -m pybind11 --cmakedir
  OUTPUT_VARIABLE pybind11_hint OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(pybind11 2.12 CONFIG QUIET HINTS ${pybind11_hint})
if(NOT pybind11_FOUND)
  message(FATAL_ERROR "The Python package needs pybind11: ${Python_EXECUTABLE} -m pip install 'pybind11>=2.12'")
endif()

set(package ${PROJECT_BINARY_DIR}/python/l1face)
set(copies)
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/l1face l1face/*.py l1face/*.pyi l1face/py.typed)
foreach(file ${files})
  add_custom_command(OUTPUT ${package}/${file} DEPENDS l1face/${file}
    COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_SOURCE_DIR}/l1face/${file} ${package}/${file})
  list(APPEND copies ${package}/${file})
endforeach()

pybind11_add_module(l1face_python NO_EXTRAS
  archive.cpp arrays.cpp collection.cpp conversions.cpp gallery.cpp index.cpp models.cpp module.cpp recognizer.cpp
  results.cpp tracker.cpp watch.cpp ${copies})
l1face_configure(l1face_python)
target_compile_definitions(l1face_python PRIVATE L1FACE_VERSION="${PROJECT_VERSION}")
target_link_libraries(l1face_python PRIVATE l1face::api Python::NumPy)
set_target_properties(l1face_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
if(LINUX)
  # Hides our libraries' symbols from other modules, and makes the calls between them direct.
  target_link_options(l1face_python PRIVATE LINKER:--exclude-libs,ALL)
endif()

if(SKBUILD)
  install(TARGETS l1face_python DESTINATION l1face COMPONENT python)
  install(TARGETS l1face DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
endif()
