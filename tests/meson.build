if get_option('tests')
  subdir('unit')
  subdir('bench')
endif
if get_option('fuzz')
  subdir('fuzz')
endif
