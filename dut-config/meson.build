bpf_objects = []
foreach name : ['blocklist', 'forward', 'lookup']
  object = custom_target(input: 'bpf' / name + '.bpf.c', output: name + '.bpf.o',
    depend_files: ['bpf/forward.h', 'bpf/lookup.h', '../src/common/marks.h'],
    command: compile_bpf)
  bpf_objects += custom_target(input: object, output: name + '_object.c', capture: true,
    command: [embed, name + '_object', '@INPUT@'])
endforeach

# One file that runs on any Linux. A sanitizer's runtime cannot be linked that way.
static = not sanitized
static_arguments = ['-static']
# libnl has name look-ups that we never call, and that would need glibc's shared libraries.
foreach unused : ['getaddrinfo', 'getprotobyname', 'getprotobynumber']
  static_arguments += '-Wl,--defsym=@0@=abort'.format(unused)
endforeach
# The archive of libelf 0.192 (Debian 13) lacks the two functions that set up and free a tree, which
# only elf_getdata_rawchunk() fills. libbpf never calls that, so any harmless function will do.
if dependency('libelf').version() == '0.192'
  foreach missing : ['eu_search_tree_init', 'eu_search_tree_fini']
    static_arguments += '-Wl,--defsym=@0@=getpid'.format(missing)
  endforeach
endif
dut_sources = files('main.c')
subdir('link')
subdir('route')
subdir('path')
subdir('observe')
subdir('boot')
fwdlab_dut = executable('fwdlab-dut', dut_sources, bpf_objects,
  install: true, install_dir: home / 'dut-config',
  link_args: static ? static_arguments : [],
  dependencies: [common, threads, libm, dependency('jansson', static: static),
                 dependency('libnl-route-3.0', static: static, include_type: 'system'),
                 dependency('libbpf', static: static)])
