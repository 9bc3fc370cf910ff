# What `cmake --install` and `cpack` give. A wheel takes only the component "python", which engine/python fills.
include(CMakePackageConfigHelpers)

set(libraries l1face_core l1face_simd l1face_match l1face_tracking l1face_c_match)
set(pkg_config_names l1face-match)
if(L1FACE_WITH_ENGINE)
  list(APPEND libraries l1face_l1face l1face_c)
  list(APPEND pkg_config_names l1face)
endif()
install(TARGETS ${libraries} EXPORT l1face INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
get_property(headers GLOBAL PROPERTY L1FACE_HEADERS)
foreach(header ${headers})
  cmake_path(GET header PARENT_PATH folder)
  install(FILES ${L1FACE_INCLUDE_DIR}/${header} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/${folder})
endforeach()

set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/l1face)
install(EXPORT l1face NAMESPACE l1face:: FILE l1faceTargets.cmake DESTINATION ${config_dir})
write_basic_package_version_file(l1faceConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/l1faceConfig.cmake ${PROJECT_BINARY_DIR}/l1faceConfigVersion.cmake DESTINATION ${config_dir})

# Paths start from the file's own folder, so a prefix can be chosen late or moved.
file(RELATIVE_PATH headers_from_libraries ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
foreach(name ${pkg_config_names})
  configure_file(cmake/l1face.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()

install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)

if(TARGET l1face)
  install(TARGETS l1face)
  install(FILES cmake/service/l1face.service DESTINATION lib/systemd/system)
  install(FILES cmake/service/l1face.toml DESTINATION ${CMAKE_INSTALL_DATADIR}/l1face)
  set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/cmake/service/postinst
    ${PROJECT_SOURCE_DIR}/cmake/service/prerm)
  if(NOT CMAKE_CROSSCOMPILING)
    install(FILES ${PROJECT_BINARY_DIR}/share/l1face.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
    install(FILES ${PROJECT_BINARY_DIR}/share/l1face.bash
      DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME l1face)
    install(FILES ${PROJECT_BINARY_DIR}/share/l1face.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
  endif()
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The l1face project")
  set(CPACK_PACKAGE_DESCRIPTION "Says who is in a video, and when: a program, and libraries for C and C++.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION video)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  # What is opened or run later, which the linker cannot know.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "ca-certificates, fonts-dejavu-core, passwd")
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "fonts-droid-fallback, fonts-noto-core, libgl1, libgl1-mesa-dri")
  include(CPack)
endif()
