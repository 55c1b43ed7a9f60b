unit_tests += files('test_accounting.c', 'test_pacer.c', 'test_replayed_packet.c', 'test_sampler.c',
                    'test_probes.c', 'test_txq.c', 'test_wire.c', 'test_stamp.c', 'test_playback.c')
