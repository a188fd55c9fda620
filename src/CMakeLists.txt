string(REPLACE sparc64 sparcv9 processor ${CMAKE_SYSTEM_PROCESSOR})
set(TALLY_TARGET ${processor} CACHE STRING "The folder of src/arch to build")

add_library(tally_settings INTERFACE)
target_include_directories(tally_settings INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(tally_settings SYSTEM INTERFACE ${TALLY_JDK}/include
                           ${TALLY_JDK}/include/linux)
target_compile_definitions(tally_settings INTERFACE _GNU_SOURCE TALLY_VERSION="${PROJECT_VERSION}")
# Java objects are read through pointers of many types, and perf and GDB follow frame pointers.
target_compile_options(tally_settings INTERFACE -fvisibility=hidden -fno-strict-aliasing
                       -fno-omit-frame-pointer -ftls-model=initial-exec)

# The parts of base/ that the command and the report tool use too. They need only libc.
add_library(tally_tool_base STATIC base/base.c base/command_line.c base/fault_injection.c
            base/jdk_version.c base/spare_memory.c base/files/atomic_file.c
            base/files/cache_folder.c base/files/cache_request.c base/files/jdk_release.c
            base/files/run_marker.c)
target_link_libraries(tally_tool_base PUBLIC tally_settings)

# An archive, so that a unit test links only the parts that it uses.
set(patterns)
foreach(folder base classfile heap runtime counters schedule jit arch/${TALLY_TARGET} snapshot jdk
        snapshot_writer)
  list(APPEND patterns ${folder}/*.c ${folder}/*.S)
endforeach()
file(GLOB_RECURSE vm_sources CONFIGURE_DEPENDS ${patterns})
if(TALLY_CHECKED)
  target_compile_definitions(tally_settings INTERFACE CHECKED=1)
else()
  list(FILTER vm_sources EXCLUDE REGEX "/(base/sync/checked|snapshot/check_pointers)\\.c$")
endif()
# The kernel maps a file's pages sixteen at a time, so code that never runs still costs memory if it
# lies beside code that does. What a short run without tools never calls is linked last, together.
set(seldom_run "arch/[^/]*/(routines_|masm_vector)" base/log/configuration
    "classfile/(disassemble|writer|analysis/null_message|refmap/frame_shapes)"
    "counters/(cost|machine|profile|table)/"
    "heap/(trace/|mark/|policy/(background|cycle)|space/(bulk_barrier|rescans|verify))"
    "jdk/(diagnostics|jni/checked|jvmti|management|natives|recorder)/"
    "jdk/(jvm/(stack_walker|verify)|options/hotspot_flag_names|reflect/(array|constant_pool))"
    "jit/(debug/|foreign/|opt/(intrinsics|lanes|loops|vectors)/|routines/|stub_generator)"
    "runtime/(call_sites/|classes/redefine/|threads/(continuation|freeze|thaw|thread_dump))"
    "schedule/(clock|outcome|seeded|turns|watcher)" snapshot_writer/)
set(always_run "jdk/diagnostics/(attach|diagnostics|perf_data|perf_file|recorder_commands)"
    "jdk/jvmti/(agents|environment|native_methods)" jdk/natives/unsafe jit/opt/loops/polls)
list(JOIN always_run "|" always_run)
foreach(pattern ${seldom_run})
  set(moved ${vm_sources})
  list(FILTER moved INCLUDE REGEX "/src/${pattern}")
  list(FILTER moved EXCLUDE REGEX "/src/(${always_run})\\.c$")
  list(REMOVE_ITEM vm_sources ${moved})
  list(APPEND vm_sources ${moved})
endforeach()
add_library(tally_vm STATIC ${vm_sources})
target_link_libraries(tally_vm PUBLIC tally_settings frameclear m)

# The baseline compiler and what it emits with are compiled as one unit, in which its FLATTEN
# functions can fold their constant operands into the encodings. See jit/baseline/compiler.h.
set(emitters jit/asm/buffer.c jit/asm/convention.c jit/emit/fast_paths.c jit/profile/sampling.c)
list(TRANSFORM emitters PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
set(TALLY_EMITTERS ${emitters} PARENT_SCOPE)
set(baseline_unit ${vm_sources})
list(FILTER baseline_unit INCLUDE REGEX
     "/(jit/baseline/.*|assembler|masm_(arithmetic|control|data|frames|threads)|target)\\.c$")
list(FILTER baseline_unit EXCLUDE REGEX "/frame_locks\\.c$")
list(APPEND baseline_unit ${emitters})
set_source_files_properties(${baseline_unit} PROPERTIES UNITY_GROUP baseline)
# So is the model machine, whose slow paths run hundreds of millions of times.
set(machine_unit ${vm_sources})
list(FILTER machine_unit INCLUDE REGEX "/counters/machine/")
set_source_files_properties(${machine_unit} PROPERTIES UNITY_GROUP machine)
set_target_properties(tally_vm PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
# Never built: it gives each of those files a line in compile_commands.json, for editors and lint.
add_library(baseline_parts OBJECT EXCLUDE_FROM_ALL ${baseline_unit} ${machine_unit})
target_link_libraries(baseline_parts PRIVATE tally_settings frameclear)

add_library(jvm SHARED jdk/exports.map)
set_target_properties(jvm PROPERTIES LINKER_LANGUAGE C
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib/tally)
target_link_libraries(jvm PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,tally_vm>)
if(TALLY_SANITIZE_THREADS)
  target_sources(jvm PRIVATE ../tests/thread-sanitizer/generated_code.c)
  target_compile_options(tally_vm PRIVATE -finstrument-functions
                         -finstrument-functions-exclude-file-list=.h)
  target_link_options(jvm PRIVATE LINKER:--wrap=__tsan_atomic32_store,--wrap=__tsan_atomic64_store)
endif()
# Snapshots are keyed by the build id.
target_link_options(jvm PRIVATE LINKER:--build-id)
target_link_options(jvm PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/jdk/exports.map)

# A collection scans the C frames of whatever has allocated, called Java or blocked, so the sources
# with such functions get frameclear's hook. The collector's own frames lie beyond what is scanned.
# tests/e2e/test_frame_clearing.py checks these lists against the call graph.
option(TALLY_FRAME_CLEARING "Clear the C frames that the collector scans" ON)
if(TALLY_FRAME_CLEARING AND NOT TALLY_SANITIZE)
  set(scanned classfile/verify/ "heap/policy/(allocate|background|collector|image)"
      runtime/ counters/ schedule/ jit/
      snapshot/ jdk/ snapshot_writer/)
  # These are called often, and only emit code, look things up or count.
  set(never_scanned jit/asm/buffer jit/asm/convention jit/code/cells jit/code/code.c
      jit/emit/fast_paths jit/profile/ jit/baseline/ jit/deopt/assumptions jit/opt/ jit/backend/
      counters/cost/ counters/machine/ counters/plan/ counters/profile/ counters/table/
      counters/thread/events counters/thread/variations runtime/metadata/members)
  # The optimizer lets a collection in only between passes, and between the blocks that it builds.
  # Of the baseline's files, only frame_locks.c blocks.
  set(yielding
      "jit/(opt/(parse/(parser|branches|calls|entry)|ir/compilation|pipeline)|baseline/frame_locks)")
  list(JOIN scanned "|" scanned)
  list(JOIN never_scanned "|" never_scanned)
  foreach(source ${vm_sources})
    cmake_path(RELATIVE_PATH source)
    if(source MATCHES "^${yielding}" OR
       (source MATCHES "^(${scanned}).*\\.c$" AND NOT source MATCHES "^(${never_scanned})"))
      set_property(SOURCE ${source} APPEND PROPERTY COMPILE_OPTIONS ${FRAMECLEAR_COMPILE_OPTIONS})
    endif()
  endforeach()
  frameclear_patch(jvm)
endif()

# See snapshot_writer/writer.c.
set(warmup ${CMAKE_BINARY_DIR}/lib/tally/warmup)
add_custom_command(
  OUTPUT ${warmup}/tally/cache/Warmup.class
  COMMAND ${TALLY_JDK}/bin/javac -d ${warmup} ${CMAKE_CURRENT_SOURCE_DIR}/snapshot_writer/Warmup.java
  DEPENDS snapshot_writer/Warmup.java
  VERBATIM)
add_custom_target(warmup DEPENDS ${warmup}/tally/cache/Warmup.class)
add_dependencies(jvm warmup)

# See jdk/boot/jlink_plugin.c.
set(plugin_sources ${PROJECT_SOURCE_DIR}/java/jlink)
set(plugin jdk/tools/jlink/internal/TallyPlugin)
set(plugin_classes ${CMAKE_BINARY_DIR}/lib/tally/jlink)
add_custom_command(
  OUTPUT ${plugin_classes}/${plugin}.class
  COMMAND ${TALLY_JDK}/bin/javac --patch-module jdk.jlink=${plugin_sources} -d ${plugin_classes}
          ${plugin_sources}/${plugin}.java
  DEPENDS ${plugin_sources}/${plugin}.java
  VERBATIM)
add_custom_target(jlink_plugin DEPENDS ${plugin_classes}/${plugin}.class)
add_dependencies(jvm jlink_plugin)
