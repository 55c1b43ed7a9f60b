fwdlab_launcher = executable('fwdlab-launcher', files('job.c', 'main.c'),
  dependencies: [common, threads, jansson.partial_dependency(compile_args: true)],
  install: true, install_dir: home / 'src/launcher')
