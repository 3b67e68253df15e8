# Writes OUTPUT, which defines the function of files.h to give FILES.
set(entries "")
foreach(file ${FILES})
  file(RELATIVE_PATH path ${CMAKE_CURRENT_LIST_DIR} ${file})
  file(READ ${file} digits HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${digits}")
  string(APPEND entries "      {\"${path}\", \"${escaped}\"sv},\n")
endforeach()

file(WRITE ${OUTPUT} "#include \"server/console/files.h\"

std::span<const freshet::console::File> freshet::console::files() {
  using namespace std::literals;
  static constexpr File kFiles[] = {
${entries}  };
  return kFiles;
}
")
