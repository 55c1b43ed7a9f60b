core_sources += files('agent.c', 'bare.c', 'boot.c', 'cache.c', 'console.c', 'cores.c', 'lab.c',
                      'netns.c', 'paths.c', 'progress.c', 'qemu.c', 'router.c',
                      'seal.c', 'shipped.c', 'tester.c', 'vm.c')
core_sources += files('cabled.c', 'cabled_tester.c', 'managed.c', 'reach.c', 'reboot.c', 'site.c',
                      'unmanaged.c')
