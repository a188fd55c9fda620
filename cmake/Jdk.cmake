# Finds the JDK as the tally command does: by JAVA_HOME, then by the java on PATH.
if(NOT "$ENV{JAVA_HOME}" STREQUAL "")
  set(default_jdk $ENV{JAVA_HOME})
else()
  find_program(JAVA_ON_PATH java REQUIRED)
  file(REAL_PATH ${JAVA_ON_PATH} java)
  cmake_path(GET java PARENT_PATH java_bin)
  cmake_path(GET java_bin PARENT_PATH default_jdk)
endif()
# A home made by `tally home` would run the build's tools on the VM that is being built.
if(IS_SYMLINK ${default_jdk}/stock-jdk)
  file(REAL_PATH ${default_jdk}/stock-jdk default_jdk)
endif()
set(TALLY_JDK ${default_jdk} CACHE PATH "The JDK whose headers and javac the build uses")
