foreach name : ['conntrack', 'conntrack-rpf', 'masquerade', 'notrack', 'synproxy']
  import('fs').copyfile(name + '.nft')
endforeach
