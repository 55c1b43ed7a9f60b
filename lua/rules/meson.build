foreach name : ['conntrack', 'conntrack-rpf', 'notrack']
  import('fs').copyfile(name + '.nft')
endforeach
