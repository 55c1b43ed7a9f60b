subdir('store')
subdir('stats')
subdir('render')
core_dependencies += dependency('gsl')
