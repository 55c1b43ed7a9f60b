# Debian ships Vega as separate modules. Each of these needs only those before it.
vega_folder = '/usr/share/javascript/vega'
vega = []
foreach name : ['util', 'canvas', 'time', 'format', 'loader', 'dataflow', 'statistics',
    'transforms', 'scale', 'scenegraph', 'view-transforms', 'encode', 'expression', 'selection',
    'functions', 'event-selector', 'parser', 'runtime', 'view']
  module = vega_folder / 'vega-' + name + '.min.js'
  if not import('fs').exists(module)
    error(module + ' is missing; install libjs-vega')
  endif
  vega += module
endforeach

page_parts = files('page/page.html', 'page/page.css', 'page/modules.js') + files(vega) + files(
  'specs/bars.json',
  'specs/flame.json',
  'specs/histogram.json',
  'specs/lines.json',
  'specs/theme.json',
  'specs/timeline.json',
  'specs/trend.json',
  'page/basics.js',
  'page/data.js',
  'page/details.js',
  'page/figure.js',
  'page/tooltip.js',
  'page/save.js',
  'page/charts.js',
  'page/levels.js',
  'page/traffic.js',
  'page/timeline.js',
  'page/past.js',
  'page/inside.js',
  'page/functions.js',
  'page/table.js',
  'page/conditions.js',
  'page/rfc2544.js',
  'page/print.js',
  'page/main.js',
)
core_sources += custom_target('report_page', input: page_parts, output: 'page.c', capture: true,
  command: [files('bundle', '../../scripts/embed'), '@INPUT@'])

core_sources += files(
  'axes.c',
  'cautions.c',
  'cells.c',
  'command.c',
  'deviations.c',
  'document.c',
  'effect.c',
  'evidence.c',
  'findings.c',
  'flame.c',
  'past.c',
  'report.c',
  'section.c',
)
