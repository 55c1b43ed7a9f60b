foreach name : ['conntrack-flood', 'neighbor-flood', 'offload', 'route-cache-dos', 'xdp',
                'fib-rules', 'kernels', 'lookup', 'mitigations', 'quickstart', 'rfc2544', 'table-size']
  import('fs').copyfile(name + '.lua')
endforeach
subdir('forwarders')
subdir('rules')
