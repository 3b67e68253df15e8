# What `cmake --install` puts under the prefix. The component `server` is what the Debian package holds, and `client` is
# the C++ library.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(documents ${CMAKE_INSTALL_DATAROOTDIR}/doc/freshet)
install(TARGETS freshet COMPONENT server)
# The pages keep their places, so that the links between them work.
install(FILES README.md LICENSE DESTINATION ${documents} COMPONENT server)
install(DIRECTORY docs examples DESTINATION ${documents} COMPONENT server)
install(FILES packaging/freshet.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT server)

set(client_config ${CMAKE_INSTALL_LIBDIR}/cmake/Freshet)
install(TARGETS freshet_client EXPORT client COMPONENT client INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY clients/cpp/freshet TYPE INCLUDE COMPONENT client FILES_MATCHING PATTERN *.h)
install(EXPORT client FILE FreshetTargets.cmake DESTINATION ${client_config} COMPONENT client)
write_basic_package_version_file(FreshetConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/FreshetConfig.cmake ${PROJECT_BINARY_DIR}/FreshetConfigVersion.cmake DESTINATION ${client_config}
        COMPONENT client)
