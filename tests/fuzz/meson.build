# One libFuzzer program for each file, with starting inputs in seeds/NAME/. Build with clang.
fuzz_targets = files(
  'channel.c',
  'cpu_times.c',
  'dissect.c',
  'kernel_log.c',
  'keys.c',
  'map_file.c',
  'neighbor.c',
  'records.c',
  'replay.c',
  'routes.c',
  'ruleset.c',
  'trace.c',
)

fuzz_checks = ['-fsanitize=address,undefined', '-fno-sanitize-recover=all']
# clang 14 calls a variable unused even if it has a clean-up function.
fuzz_compile = fuzz_checks + ['-fsanitize=fuzzer-no-link', '-O2', '-Wno-unused-variable']
fuzzed_core = static_library('fuzzed_core', common_sources + core_sources, c_args: fuzz_compile,
  dependencies: core_dependencies)

foreach source : fuzz_targets
  executable('fuzz_' + import('fs').stem(source), source, c_args: fuzz_compile,
    link_args: fuzz_checks + ['-fsanitize=fuzzer'], link_with: fuzzed_core,
    dependencies: core_dependencies)
endforeach
