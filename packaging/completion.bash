# Bash completion for tally. Commands and VM options are read from `tally --help`.
# shellcheck shell=bash

_tally_offer() {
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -W "$1" -- "$cur")
}

# Completes the last name in -Xtally:name[=value],...
_tally_vm_option() {
    local before=-Xtally:
    [[ $cur == *,* ]] && before=${cur%,*},
    _tally_offer "$("$1" --help | sed -n 's/^  -Xtally:\([a-z0-9-]*=\?\).*/\1/p' |
        while read -r name; do printf '%q\n' "$before$name"; done)"
    [[ ${COMPREPLY[0]-} == *= ]] && compopt -o nospace 2>/dev/null
    __ltrim_colon_completions "$cur"
}

_tally() {
    # shellcheck disable=SC2034  # _init_completion fills all four
    local cur prev words cword
    _init_completion -n := || return

    case ${words[1]}/$prev/$cur in
    home/home/-*) _tally_offer '--image' ;;
    home/home/* | home/--image/* | cache/train/*) _filedir -d ;;
    cache/cache/*) _tally_offer 'show clear wait train' ;;
    report/--format/*) _tally_offer 'text json csv callgrind pprof folded lcov html' ;;
    diff/--format/*) _tally_offer 'text markdown json html' ;;
    report/*/-*) _tally_offer '--format -o --by --metric --top --filter --source-path --include-vm
        --full-command' ;;
    diff/*/-*) _tally_offer '--fail-above --format -o --metric --top --source-path
        --old-source-path --include-vm --full-command' ;;
    count/*/--*) _tally_offer '--output --only --stacks --cost --instructions --fixed-clock --every
        --free-threads --full-command --quiet --help' ;;
    explore/*/--*) _tally_offer '--runs --first-seed --limit --jobs --test --help' ;;
    */-jar/*) _filedir jar ;;
    */-Xtally:*) _tally_vm_option "$1" ;;
    *)
        if [[ $cur == -* ]]; then
            _tally_offer '--help --version -version -jar -cp --class-path --module --module-path
                --add-modules --add-opens --add-exports --enable-preview -ea -Xtally:'
            [[ ${COMPREPLY[0]-} == *: ]] && compopt -o nospace 2>/dev/null
            return 0
        fi
        _filedir
        if ((cword == 1)); then
            _tally_offer "$("$1" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]\+\).*/\1/p' | uniq)"
        fi
        ;;
    esac
}

complete -F _tally tally
