# shellcheck shell=bash
# Bash completion for fwdlab. Commands, options, scenarios, keys and values all come from the
# program. The helpers read $program, $command and $word, and add to $offers.

# _fwdlab_offer COMMAND...: the lines that it prints.
_fwdlab_offer() {
    mapfile -t -O "${#offers[@]}" offers < <("$@" 2>/dev/null)
}

# _fwdlab_files PREFIX [COMPGEN OPTION]...: the folders, and the files that the options choose.
_fwdlab_files() {
    local prefix=$1 path
    [[ $word == "$prefix"* ]] || return 0
    while IFS= read -r path; do
        [[ -d ${path/#\~\//$HOME/} ]] && path+=/
        offers+=("$prefix$path")
    done < <(compgen -o plusdirs "${@:2}" -- "${word#"$prefix"}")
}

_fwdlab_commands() {
    "$program" --help | sed -n 's/^  \([a-z]\+\) .*/\1/p'
}

# Each as --NAME or --NAME=PLACEHOLDER, then its short form if it has one.
_fwdlab_options() {
    "$program" "$command" --help | sed -En 's/^  ((-.),|   ) (--[a-z-]+(=[^ ]+)?).*/\3 \2/p'
}

_fwdlab_key_names() {
    "$program" list --complete "" | sed -n 's/=$//p'
}

# _fwdlab_values KEY [HIDDEN]: what may follow KEY=, less the part HIDDEN that is not to be typed.
_fwdlab_values() {
    local value
    while IFS= read -r value; do
        value=${value#"${2-}"}
        if [[ $value != *FILE ]]; then
            offers+=("$value")
            continue
        fi
        value=${value%FILE}
        [[ $value == *: && $word != "$value"* ]] && offers+=("$value")
        _fwdlab_files "$value" -f
    done < <("$program" list --complete "$1=" 2>/dev/null)
}

# _fwdlab_option_value PREVIOUS_WORD: fails unless the word is an option's value.
_fwdlab_option_value() {
    local long short prefix first=${#offers[@]} i
    while read -r long short; do
        if [[ $long != *=* ]]; then
            continue
        elif [[ $word == "${long%=*}="* ]]; then
            prefix=${long%=*}=
        elif [[ $1 != "${long%=*}" && $1 != "${short:-$long}" ]]; then
            continue
        fi
        case ${long#*=} in
        DIR) _fwdlab_files "${prefix-}" ;;
        FILE) _fwdlab_files "${prefix-}" -f ;;
        KEY)
            _fwdlab_offer _fwdlab_key_names
            for ((i = first; i < ${#offers[@]}; i++)); do offers[i]=${prefix-}${offers[i]}; done
            ;;
        esac
        return 0
    done < <(_fwdlab_options 2>/dev/null)
    return 1
}

_fwdlab_operand() {
    case $command:$word in
    show:* | compare:* | trend:* | report:*) _fwdlab_files "" -f -X '!*.jsonl' ;;
    list:*) ;;
    *=*) _fwdlab_values "${word%%=*}" ;;
    routes:*) _fwdlab_values routes routes= ;;
    doctor:*) offers+=(lab=) ;;
    *)
        _fwdlab_offer "$program" list --complete "$word"
        [[ $word ]] && _fwdlab_files "" -f -X '!*.[lL][uU][aA]'
        ;;
    esac
}

_fwdlab() {
    local program=${1/#\~\//$HOME/} words offers=() offer
    # COMP_WORDS is split at "=" and ":" too. The dot keeps an empty last word.
    # shellcheck disable=SC2162 # a backslash quotes a space
    read -a words <<<"${COMP_LINE:0:COMP_POINT}."
    local command=${words[1]-} word=${words[-1]%.}
    if [[ ${#words[@]} -le 2 ]]; then
        offers=(--help --version)
        _fwdlab_offer _fwdlab_commands
    elif _fwdlab_option_value "${words[-2]}"; then
        :
    elif [[ $word == -* ]]; then
        mapfile -t offers < <(_fwdlab_options 2>/dev/null | sed 's/[= ].*//')
    else
        _fwdlab_operand
    fi

    local kept=${word%"${word##*["${COMP_WORDBREAKS//[!=:]/}"]}"} # readline replaces only the rest
    COMPREPLY=()
    for offer in "${offers[@]}"; do
        [[ $offer == "$word"* ]] || continue
        [[ $offer == *[=:./] ]] && compopt -o nospace 2>/dev/null
        offer=${offer#"$kept"}
        [[ $offer == *[!-[:alnum:]_=:.,/%~]* ]] && printf -v offer %q "$offer"
        COMPREPLY+=("$offer")
    done
    return 0
}

complete -F _fwdlab fwdlab
