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

# l1face_library(name SOURCES ... [PUBLIC libraries...] [PRIVATE libraries...]) defines l1face::name.
# Headers under include/l1face are the public interface. The others are included by their path from the root.
function(l1face_library name)
  cmake_parse_arguments(arg "" "" "SOURCES;PUBLIC;PRIVATE" ${ARGN})
  add_library(l1face_${name} STATIC ${arg_SOURCES})
  add_library(l1face::${name} ALIAS l1face_${name})
  l1face_configure(l1face_${name})
  target_compile_features(l1face_${name} PUBLIC cxx_std_20)
  target_link_libraries(l1face_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  l1face_publish_headers(l1face_${name} PUBLIC)
  set_target_properties(l1face_${name} PROPERTIES EXPORT_NAME ${name})
endfunction()

# l1face_shared_library(name FILE file FROM libraries... EXPORTS script) defines l1face::name, as libfile.so. It holds
# those static libraries, and shows only the symbols that the version script lists.
function(l1face_shared_library name)
  cmake_parse_arguments(arg "" "FILE;EXPORTS" "FROM" ${ARGN})
  list(TRANSFORM arg_FROM REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
  add_library(l1face_${name} SHARED ${objects})
  add_library(l1face::${name} ALIAS l1face_${name})
  set(script ${CMAKE_CURRENT_SOURCE_DIR}/${arg_EXPORTS})
  target_link_libraries(l1face_${name} PRIVATE ${arg_FROM})
  target_link_options(l1face_${name} PRIVATE LINKER:--version-script=${script},--gc-sections,--as-needed)
  l1face_publish_headers(l1face_${name} INTERFACE)
  set_target_properties(l1face_${name} PROPERTIES EXPORT_NAME ${name} OUTPUT_NAME ${arg_FILE} LINK_DEPENDS ${script}
    LINKER_LANGUAGE CXX VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
endfunction()

function(l1face_publish_headers target scope)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/include)
    target_include_directories(${target} ${scope} $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
    set_property(GLOBAL APPEND PROPERTY L1FACE_HEADER_FOLDERS ${CMAKE_CURRENT_SOURCE_DIR}/include/)
  endif()
endfunction()
