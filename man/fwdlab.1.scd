fwdlab(1)

# NAME

fwdlab - measure how many packets a Linux router forwards, and how late

# SYNOPSIS

*fwdlab* _COMMAND_ [_ARGUMENT_]...

# DESCRIPTION

A DPDK generator sends frames through a device under test and counts what
returns, across kernels, route tables, traffic mixes and forwarding paths. By
default the router is an isolated network namespace of this machine, which takes
root. *fwdlab* calls *sudo*(8) once, for the agents and QEMU alone. Started under
sudo, it becomes the user who called it for all else. *list*,
*routes*, *show*, *compare*, *trend* and *report* need no root.

Results go to standard output, and progress to standard error. Every command
takes *--help*.

# COMMANDS

## run [SCENARIO] [KEY=VALUE]...

Runs a campaign. _SCENARIO_ is the name of a shipped one, or a Lua file. The
keys are in *fwdlab-keys*(7).

*-o*, *--out* _DIR_
	The folder for the results, by default a new one in _results/_. One that
	holds this campaign is resumed.

*--json*
	Print each record as a line of JSON.

*--shard* _I_/_N_
	Run only the Ith of N parts, from 1. Each needs a folder of its own.

*-n*, *--dry-run*
	Print the cells, an estimate of the time, and the checks that have to wait.

## live [KEY=VALUE]...

Sends through one router until it is stopped, or for *time_limit*, and shows each
second's rates, loss by cause, latency and the DUT's CPU. The keys *+* and *-*
change the rate, *s* the size and *v* the sources; *f* starts and stops a flood,
and *q* quits. Each setting leaves a record.

*-o*, *--out* _DIR_
	The folder for the results, by default a new one in _results/_.

*--json*
	Print a line of JSON each second, as it does without a terminal.

## list

Prints the shipped scenarios, and every key with its values and default.

*--markdown*
	Print only the keys, as a Markdown table.

## routes TABLE [KEY=VALUE]...

Describes a route table. The keys are *family*, *subset*, *seed* and
*addresses*.

*--json*
	Print the description as JSON.

*--list*
	Print the prefixes as they are installed.

## show DIR...

Prints results as a table, then each cell against its baseline, then each key's
average effect. Here and in the next three commands, _DIR_ is a
campaign's folder, a folder of its shards, or a file of records.

*--json*, *--csv*, *--markdown*
	Print that format instead.

## compare BASELINE CANDIDATE, compare DIR... --by KEY

Prints differences with confidence intervals. A candidate that loses frames, or
has no result where its baseline has one, is a regression at any number of
repeats.

*--by* _KEY_
	Compare a key's values with its first.

*--metric* _NAME_
	What to compare, by default each measure's main result.

*--threshold* _PERCENT_
	The least change that matters, by default 2%.

*--json*, *--markdown*
	Print that format instead.

*--junit* _FILE_
	Also write each verdict as JUnit XML.

## trend DIR...

Prints campaigns in time order, and those at which a result changed. _DIR_ may be
a folder of campaigns. *--metric*, *--threshold*, *--json*, *--markdown* and
*--junit* are those of *compare*.

*--last* _N_
	Look only at the newest N campaigns.

## report DIR...

Writes one HTML page that opens offline. Of a folder of campaigns, it has their
trend and the newest one.

*-o*, *--out* _FILE_
	The file to write, by default _report.html_ in the first _DIR_.

## bisect --repo DIR --good REV --bad REV [SCENARIO] [KEY=VALUE]...

Finds the kernel commit that made a metric worse. The clone of Linux in _DIR_ is
only read. *--metric* and *--threshold* are those of *compare*.

*--boots* _N_
	The most boots of a commit that stays unclear, by default 6.

*--build* _COMMAND_
	Builds a kernel in the work tree, in place of make with the shipped
	configuration.

*--kernel* _FILE_
	The bzImage or .deb that *--build* leaves.

*-o*, *--out* _DIR_
	The folder for the results. One that holds this bisection is resumed.

*--json*
	Print JSON.

## doctor [lab=LAB] [KEY=VALUE]...

Says what this machine or lab can do, what will add noise, and how to fix each.

*--json*
	Print each finding as a line of JSON.

*-o, --out* _FILE_
	Write the findings and their evidence to one file, for a bug report.

*--quick*
	Only probe a lab's cables. Otherwise it gets an acceptance run of a few
	seconds, one of them at full load.

# EXIT STATUS

*0*
	Done.

*1*
	A measurement was invalid or failed, or *compare* or *trend* found a
	regression.

*2*
	Bad usage or input, found before anything was touched.

# ENVIRONMENT

*FWDLAB_SUDO*
	The program through which *fwdlab* starts its launcher when a lab takes root,
	by default sudo. If it is empty, such a lab is refused.

*TMPDIR*
	Where a run keeps its copies of large input files; by default _/var/tmp_.

*FWDLAB_CACHE*
	The folder for cached tables and kernels, by default _fwdlab_ in
	*XDG_CACHE_HOME* or _~/.cache_.

*FWDLAB_DEBIAN_MIRROR*
	Where *kernel=debian:*_SUITE_ is fetched from, by default apt's mirror.

# EXAMPLES

Valid against random sources, over a small and a large table:

```
fwdlab run quickstart --out first
fwdlab compare first --by src
```

# SEE ALSO

*fwdlab-keys*(7), and the manual in _/usr/share/doc/fwdlab/docs_.
