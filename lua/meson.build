foreach name : ['fib-rules', 'lookup', 'quickstart', 'rfc2544', 'table-size']
  configure_file(input: name + '.lua', output: name + '.lua', copy: true)
endforeach
