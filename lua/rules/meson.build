foreach name : ['conntrack', 'conntrack-rpf', 'notrack']
  configure_file(input: name + '.nft', output: name + '.nft', copy: true)
endforeach
