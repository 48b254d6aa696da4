# Run by CPack on the staged files: puts them where Debian looks for them.

if(CPACK_GENERATOR STREQUAL "DEB")
  set(share ${CPACK_TEMPORARY_DIRECTORY}/usr/share)
  file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
  file(COPY_FILE ${share}/doc/oncoloom/LICENSE ${share}/doc/oncoloom/copyright)
  execute_process(COMMAND gzip -9nr ${share}/man COMMAND_ERROR_IS_FATAL ANY)

  # Debian's own libstdc++ may be older than the compiler's, so the package brings that.
  set(libraries ${CPACK_TEMPORARY_DIRECTORY}/usr/lib/oncoloom)
  file(MAKE_DIRECTORY ${libraries})
  file(GLOB tools ${CPACK_TEMPORARY_DIRECTORY}/usr/bin/oncoloom-*)
  list(FILTER tools EXCLUDE REGEX "sbatch$")
  foreach(name libstdc++.so.6 libgcc_s.so.1)
    execute_process(COMMAND ${CPACK_ONCOLOOM_COMPILER} -print-file-name=${name} OUTPUT_VARIABLE path
                    OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
    execute_process(COMMAND strip --strip-unneeded -o ${libraries}/${name} ${path} COMMAND_ERROR_IS_FATAL ANY)
  endforeach()
  execute_process(COMMAND patchelf --force-rpath --set-rpath $ORIGIN/../lib/oncoloom ${tools}
                  COMMAND_ERROR_IS_FATAL ANY)
  file(APPEND ${share}/doc/oncoloom/copyright
       "\nThe libraries in /usr/lib/oncoloom are GCC's, under the GPL, version 3, with the GCC Runtime Library Exception.\n")
endif()
