foreach name : ['conntrack-flood', 'neighbor-flood', 'offload', 'route-cache-dos', 'xdp',
                'fib-rules', 'kernels', 'lookup', 'mitigations', 'quickstart', 'rfc2544', 'table-size']
  configure_file(input: name + '.lua', output: name + '.lua', copy: true)
endforeach
subdir('rules')
