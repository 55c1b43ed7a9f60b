import('fs').copyfile('testpmd.sh')
