# QEMU loads it, and has no sanitizer's runtime.
shared_module('fwdlab-trace', 'trace.c', name_prefix: '', include_directories: '..',
  gnu_symbol_visibility: 'hidden', override_options: ['b_sanitize=none'],
  install: true, install_dir: home / 'src/plugin')
