# Settings that all of our own code is compiled with.
function(l1face_configure target)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  set(options -Wall -Wextra -Wshadow -Wno-missing-field-initializers -fno-math-errno -fno-semantic-interposition
    -ffp-contract=off  # Or each CPU would round in its own way.
    -ffunction-sections -fdata-sections $<$<BOOL:${L1FACE_WERROR}>:-Werror>
    $<$<CONFIG:>:-O2>)  # Inside a project that has chosen no build type.
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:C,CXX>:${options}>")
  # GCC takes each file of a unity build for a header.
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
  target_link_options(${target} PRIVATE LINKER:--gc-sections,--as-needed)
  # Most of a file's time goes to the headers of others, so files are compiled and linted a dozen at once. Names that
  # are local to a file must therefore differ within a target.
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${L1FACE_UNITY} UNITY_BUILD_BATCH_SIZE 12)
endfunction()

set(L1FACE_INCLUDE_DIR ${PROJECT_SOURCE_DIR}/engine/include)

# l1face_library(name [HEADERS ...] SOURCES ... [PUBLIC libraries...] [PRIVATE libraries...]) defines l1face::name.
# HEADERS are its part of the public interface, in engine/include. The others are included by their path from the root.
function(l1face_library name)
  cmake_parse_arguments(arg "" "" "HEADERS;SOURCES;PUBLIC;PRIVATE" ${ARGN})
  add_library(l1face_${name} STATIC ${arg_SOURCES})
  add_library(l1face::${name} ALIAS l1face_${name})
  l1face_configure(l1face_${name})
  target_compile_features(l1face_${name} PUBLIC cxx_std_20)
  target_include_directories(l1face_${name} PUBLIC $<BUILD_INTERFACE:${L1FACE_INCLUDE_DIR}>)
  target_link_libraries(l1face_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  set_target_properties(l1face_${name} PROPERTIES EXPORT_NAME ${name} L1FACE_HEADERS "${arg_HEADERS}")
  set_property(GLOBAL APPEND PROPERTY L1FACE_HEADERS ${arg_HEADERS})
endfunction()

# l1face_shared_library(name FILE file FROM libraries... EXPORTS script) defines l1face::name, as libfile.so. It holds
# those static libraries, and shows only the symbols that the version script lists.
function(l1face_shared_library name)
  cmake_parse_arguments(arg "" "FILE;EXPORTS" "FROM" ${ARGN})
  list(TRANSFORM arg_FROM REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
  add_library(l1face_${name} SHARED ${objects})
  add_library(l1face::${name} ALIAS l1face_${name})
  cmake_path(ABSOLUTE_PATH arg_EXPORTS OUTPUT_VARIABLE script)
  target_include_directories(l1face_${name} INTERFACE $<BUILD_INTERFACE:${L1FACE_INCLUDE_DIR}>)
  target_link_libraries(l1face_${name} PRIVATE ${arg_FROM})
  target_link_options(l1face_${name} PRIVATE LINKER:--version-script=${script},--gc-sections,--as-needed)
  set_target_properties(l1face_${name} PROPERTIES EXPORT_NAME ${name} OUTPUT_NAME ${arg_FILE} LINK_DEPENDS ${script}
    LINKER_LANGUAGE CXX VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
endfunction()

# Writes a version script that shows the classes and functions which these libraries' public headers declare.
# clang-format starts each of those at the left margin.
function(l1face_write_exports script)
  set(symbols "")
  foreach(library ${ARGN})
    get_target_property(headers ${library} L1FACE_HEADERS)
    list(TRANSFORM headers PREPEND ${L1FACE_INCLUDE_DIR}/)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
    foreach(header ${headers})
      file(STRINGS ${header} lines REGEX "^[A-Za-z]" ENCODING UTF-8)
      foreach(line IN LISTS lines)
        if(line MATCHES "^(class|struct) ([A-Za-z]+) ")
          string(APPEND symbols "      l1face::${CMAKE_MATCH_2}::*;\n")
        elseif(line MATCHES "^[^(=]* ([a-z0-9_]+)\\(")
          string(APPEND symbols "      l1face::${CMAKE_MATCH_1}[!a-z0-9_]*;\n")
        endif()
      endforeach()
    endforeach()
  endforeach()
  file(CONFIGURE OUTPUT ${script} CONTENT "{\n  global:\n    extern \"C++\" {\n${symbols}    };\n  local: *;\n};\n")
endfunction()

# l1face_cpp_library(name FILE file FROM parts...) defines what users of C++ link: Models, Gallery, Recognizer and those
# further parts. It is shared, so that their builds need nothing of the libraries inside it.
function(l1face_cpp_library name)
  cmake_parse_arguments(arg "" "FILE" "FROM" ${ARGN})
  set(parts ${arg_FROM} recognition enrolment identity vision gallery storage system)
  list(TRANSFORM parts PREPEND l1face::)
  l1face_write_exports(${CMAKE_CURRENT_BINARY_DIR}/exports.map ${parts})
  l1face_shared_library(${name} FILE ${arg_FILE} FROM ${parts} EXPORTS ${CMAKE_CURRENT_BINARY_DIR}/exports.map)
  target_link_libraries(l1face_${name} PUBLIC l1face::match l1face::tracking)
  # Its options are plain structs, so a program is built again for each minor version. The C library's are not.
  set_target_properties(l1face_${name} PROPERTIES SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
endfunction()
