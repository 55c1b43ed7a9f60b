report_page = custom_target('report_page', input: 'page/page.html', output: 'page.c', capture: true,
  command: [find_program('../../scripts/embed'), 'report_page', '@INPUT@'])
core_sources += [report_page, files('document.c', 'report.c')]
