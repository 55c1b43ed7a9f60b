foreach name : ['conntrack-flood', 'neighbor-flood', 'offload', 'route-cache-dos', 'xdp',
                'dos-defences', 'nat',
                'fib-rules', 'kernels', 'lookup', 'mitigations', 'quickstart', 'rfc2544', 'rfc2544-rehearsal',
                'table-size']
  import('fs').copyfile(name + '.lua')
endforeach
subdir('forwarders')
subdir('rules')
