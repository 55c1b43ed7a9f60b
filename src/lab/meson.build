core_sources += files('agent.c', 'bare.c', 'boot.c', 'boot_flags.c', 'cabled.c', 'cabled_tester.c',
                      'console.c', 'cores.c', 'lab.c', 'managed.c', 'netns.c', 'paths.c', 'qemu.c',
                      'reach.c', 'reboot.c', 'router.c', 'seal.c', 'site.c', 'tester.c',
                      'unmanaged.c', 'vm.c')
