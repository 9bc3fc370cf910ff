# A script that writes `output`, which defines the assets() of assets.h to be `files`.
foreach(file ${files})
  cmake_path(GET file FILENAME name)
  file(SIZE ${file} size)
  file(READ ${file} digits HEX)
  string(REGEX REPLACE ".." "\\\\x\\0" bytes "${digits}")
  string(APPEND rows "      {\"${name}\", {\"${bytes}\", ${size}}},\n")
endforeach()
file(WRITE ${output} "#include \"samples/server/assets.h\"

std::span<const l1face::server::Asset> l1face::server::assets() {
  static constexpr Asset kAll[] = {
${rows}  };
  return kAll;
}
")
