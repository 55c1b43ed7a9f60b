scdoc = find_program('scdoc', required: false)
if not scdoc.found()
  subdir_done()
endif

keys_page = custom_target(input: 'fwdlab-keys.7.scd.in', output: 'fwdlab-keys.7.scd', capture: true,
  command: [files('insert-keys'), fwdlab, '@INPUT@'])
foreach page, source : {'fwdlab.1': files('fwdlab.1.scd'), 'fwdlab-keys.7': keys_page}
  custom_target(input: source, output: page, command: scdoc, feed: true, capture: true,
    install: true, install_dir: get_option('mandir') / 'man' + page.split('.')[1])
endforeach
