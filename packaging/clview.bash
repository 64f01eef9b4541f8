# Bash completion. It asks clview for its commands, options and settings; anything else is a file.
_clview() {
  local clview=$1 word=$2 previous=$3 commands command=() words=
  commands=$("$clview" --help | sed -n 's/^  clview \([a-z]*\).*/\1/p')
  ((COMP_CWORD > 1)) && grep -qxF -- "${COMP_WORDS[1]}" <<<"$commands" && command=("${COMP_WORDS[1]}")
  case $previous in
    --set)
      words=$("$clview" settings | grep -o '^[a-z][^=]*=')
      compopt -o nospace 2>/dev/null
      ;;
    --device) words='auto cpu gpu all' ;;
    *)
      if [[ $word == -* ]]; then
        words=$("$clview" "${command[@]}" --help | grep -oE '^  -[^ ]*' | tr , ' ')
      elif ((COMP_CWORD == 1)); then
        compopt -o filenames 2>/dev/null
        mapfile -t COMPREPLY < <(compgen -W "$commands" -f -- "$word")
        return
      fi
      ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}
complete -o default -F _clview clview
