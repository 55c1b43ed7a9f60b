executable('search-bench', files('search.c'), dependencies: core)
