unit_tests += files('test_accounting.c', 'test_pacer.c', 'test_replayed_packet.c', 'test_sampler.c',
                    'test_send_lanes.c', 'test_stamp.c', 'test_stock.c')
