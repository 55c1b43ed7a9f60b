unit_tests += files('test_child.c', 'test_guest_console.c', 'test_kernel_files.c',
                    'test_kernel_flags.c', 'test_kernel_log.c', 'test_trace.c')
