core_sources += files('agent.c', 'bare.c', 'cache.c', 'cores.c', 'lab.c', 'netns.c', 'progress.c', 'router.c',
                      'seal.c', 'shipped.c', 'tester.c')
