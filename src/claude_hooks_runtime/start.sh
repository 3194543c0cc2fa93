# Finds a Python that is new enough, and runs a hook with it.
# The arguments: the template's name; "guard" or "other"; its script, or "built-in"; and then its options.
name=$1 role=$2 script=$3
shift 3

bootstrap='@BOOTSTRAP@'
probe='import os, sys; sys.version_info >= (3, 9) and sys.stdout.buffer.write(os.fsencode(sys.executable))'

# Returns only if this Python did not start the hook: it may be too old, a stub, or a shim with no version behind it.
# Trying it is quicker than asking it first, and one that fails has not read the event.
run_built_in() {
    python=$1
    shift
    { errors=$("$python" -I -S -c "$bootstrap" "$0" "$name" "$@" 2>&1 >&3 3>&-); } 3>&1
    status=$?
    case $errors in
    *@STARTED@*)
        errors=${errors#*@STARTED@}
        [ -z "$errors" ] || printf '%s\n' "$errors" >&2
        exit "$status"
        ;;
    esac
}

# Prints the path of the first usable Python on PATH. From the root folder no .python-version has a say.
find_python() {
    IFS=:
    for start in . /; do
        for pattern in python3 python py 'python3.[1-9][0-9]' python3.9; do
            for folder in $PATH; do
                case $folder in /*) ;; *) continue ;; esac
                for candidate in "$folder"/$pattern; do
                    [ -x "$candidate" ] || continue
                    found=$(cd "$start" && "$candidate" -I -S -c "$probe" </dev/null 2>/dev/null) || continue
                    [ -n "$found" ] && printf '%s' "$found" && return
                done
            done
        done
    done
    return 1
}

[ "$script" = built-in ] && run_built_in python3 "$@"
if python=$(find_python); then
    [ "$script" = built-in ] || exec "$python" -E "$script" "$@"
    run_built_in "$python" "$@"
    printf '%s\n' "$name could not start with $python: $errors" >&2
    exit 1
fi

# A guard that fails blocks every call, and one that says nothing lets all through. So the user decides.
cause="$name cannot run: @NO_PYTHON@. Install one, and restart Claude Code."
printf '%s\n' "$cause" >&2
if [ "$role" = guard ] && command -p grep -E '"hook_event_name" *: *"PreToolUse"' >/dev/null; then
    printf '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "ask", '
    printf '"permissionDecisionReason": "%s Until then, check each call yourself."}}' "$cause"
else
    printf '{"systemMessage": "%s"}' "$cause"
fi
exit 0
