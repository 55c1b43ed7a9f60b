# One cmocka program for each file; tests/test_unit.py runs them.
unit_tests = []
subdir('bisect')
subdir('core')
subdir('doctor')
subdir('gen')
subdir('kernel')
subdir('report')
subdir('routes')
subdir('results')
subdir('search')

fs = import('fs')
cmocka = dependency('cmocka')
foreach source : unit_tests
  executable(fs.stem(source), source, dependencies: [core, frames, cmocka], include_directories: '.')
endforeach
executable('test_model', 'gen/test_model.c', objects: gen_objects,
  dependencies: [gen_dependencies, cmocka], include_directories: '.')
