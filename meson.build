project('fwdlab', 'c', version: '0.1.0', license: 'MIT', meson_version: '>=1.0',
  default_options: ['c_std=gnu17', 'optimization=3', 'debug=true', 'warning_level=2'])

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE', '-DFWDLAB_VERSION="@0@"'.format(meson.project_version()),
  '-Wshadow', '-Wformat=2', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wundef', '-Wvla',
  '-Wwrite-strings', '-Wimplicit-fallthrough',
  language: 'c')
# Installed, the programs and their files keep the layout of the build folder, under this one.
home = get_option('libexecdir') / 'fwdlab'
vector_args = get_option('avx512') ? [] : ['-DWITHOUT_AVX512']
sanitized = get_option('b_sanitize') != 'none'

jansson = dependency('jansson')
threads = dependency('threads')
libm = cc.find_library('m')

multiarch = run_command(cc.cmd_array(), '-print-multiarch', check: true).stdout().strip()
compile_bpf = [find_program('clang', 'clang-14'), '-target', 'bpf', '-O2', '-g', '-Wall', '-Wextra',
               '-Werror', '-idirafter', '/usr/include' / multiarch, '-c', '@INPUT@', '-o', '@OUTPUT@']
embed = find_program('scripts/embed')

subdir('src')
subdir('traffic-gen')
subdir('dut-config')
subdir('lua')
subdir('man')
subdir('tests')

install_symlink('fwdlab', install_dir: get_option('bindir'),
  pointing_to: get_option('prefix') / home / 'src/fwdlab')
install_subdir('lua', install_dir: home,
  exclude_files: ['meson.build', 'forwarders/meson.build', 'labs/meson.build', 'rules/meson.build'])
install_data('src/kernel/dut.config', install_dir: home / 'src/kernel')
install_data('contrib/fwdlab.sbatch', 'contrib/nightly.sh', install_dir: get_option('datadir') / 'fwdlab')
install_data('contrib/bash-completion.sh', rename: 'fwdlab',
  install_dir: get_option('datadir') / 'bash-completion/completions')
