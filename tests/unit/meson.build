# One cmocka program for each file; tests/test_unit.py runs them.
unit_tests = []
subdir('routes')
subdir('results')
subdir('search')

fs = import('fs')
cmocka = dependency('cmocka')
foreach source : unit_tests
  executable(fs.stem(source), source, dependencies: [core, cmocka], include_directories: '.')
endforeach
