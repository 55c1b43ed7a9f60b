executable('search-bench', files('search.c', 'search_dut.c'), dependencies: core)
