# Run by CPack on the staged files: puts them where Debian looks for them.

if(CPACK_GENERATOR STREQUAL "DEB")
  set(share ${CPACK_TEMPORARY_DIRECTORY}/usr/share)
  file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
  file(COPY_FILE ${share}/doc/oncoloom/LICENSE ${share}/doc/oncoloom/copyright)
  execute_process(COMMAND gzip -9nr ${share}/man COMMAND_ERROR_IS_FATAL ANY)
endif()
