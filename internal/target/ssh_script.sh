# What the remote sh runs. Each line of its input is an id and a call of one of these functions, and runs in the background.
# An answer is one or more frames: the mark, the id, a kind, the text and a NUL. Nothing is written to a file.
unset IFS CDPATH POSIXLY_CORRECT
LC_ALL=C QUOTING_STYLE=literal PATH=$PATH:/usr/bin:/bin:/usr/sbin:/sbin
export LC_ALL QUOTING_STYLE PATH
NL='
'
FACTS='%s %b %f %d %i %h %u %g %Y %y'

# Descriptor 9 is a pipe that holds one line: the right to write a frame.
frame() { read -r _ <&9; printf '%s %s %s %s\0' "$MARK" "$id" "$1" "$2" >&4; echo >&9; }
answer() {
  trap 'frame end "the shell could not start a process"' EXIT
  text=$(eval "$call" 2>&1; echo " $?")
  trap - EXIT
  frame end "$text"
}

# many PROGRAM OPTION VALUE NAME...: there may be more names than one command can take.
many() {
  p=$1 o=$2 v=$3; shift 3
  if [ $# -gt 2000 ] && command -v xargs >/dev/null; then printf '%s\0' "$@" | xargs -0 "$p" "$o" "$v" --
  elif [ $# -gt 0 ]; then "$p" "$o" "$v" -- "$@"; fi 2>/dev/null
}

clock() { read -r up _ </proc/uptime; echo "$up $(date +%s.%N)"; }
hello() { echo "$$"; echo "$(id -u) $(id -un 2>/dev/null)"; echo "$HOME"; echo "$XDG_RUNTIME_DIR"; clock; date +%z; base64 </etc/localtime; }
exists() { [ -e "$1" ] || stat -L -c '' -- "$1"; }
facts() { stat -L -c "$FACTS" -- "$1"; }
own_facts() { stat -c "$FACTS" -- "$1"; }
space() { stat -f -c '%S %b %f %a %c %d' -- "$1"; }
regular() { [ -f "$1" ] || { stat -L -c ': not a regular file' -- "$1"; return 1; }; }
part() { regular "$3" && { "$1" -c "$2" -- "$3" || echo : >&3; } 3>&2 | base64; }
blocks() { regular "$3" && head -c 0 -- "$3" && dd if="$3" bs=65536 skip="$1" count="$2" 2>/dev/null | gzip -1 | base64; }
names() { for f; do printf '%s' "$MARK$f"; done; }
present() { for f; do if [ -e "$f" ] || [ -L "$f" ]; then names "$f"; fi; done; }
closed() { for d; do if [ -d "$d" ]; then [ -r "$d" ] && [ -x "$d" ] || names "$d"; else case $(exists "$d" 2>&1) in *denied) names "$d"; esac; fi; done; }
links() { many stat -c "$MARK%n$MARK%N" "$@"; [ $? -lt 124 ]; }
contents() { many head -vc 33554432 "$@" | tr '\0' '\1'; }
entries() { many stat -c "$MARK$FACTS$MARK%n" "$@"; :; }
socket() { stat -L -c '' -- "$1" && if [ -w "$1" ]; then readlink -f -- "$1"; else echo ': Permission denied'; false; fi; }
synced() { busybox adjtimex 2>/dev/null || timedatectl show -p NTPSynchronized; }

# exact END BYTES HEAD COUNTED ROOT STEP...: reads a window of a file through no link. What each step opens must be the inode
# that its name had, which a link's never is.
exact() {
  end=$1 bytes=$2 first=$3 counted=$4 open=/proc/self/fd/7
  enter "$5" || return
  shift 5
  while :; do
    was=$(stat -c %d:%i -- "./$1") || return 1
    [ $# -gt 1 ] || break
    enter "./$1" || return
    same . || return 0
    shift
  done
  regular "./$1" && head -c 0 -- "./$1" && exec 7<"./$1" || return
  same $open || return 0
  size=${now%% *}
  [ "$end" -gt 0 ] && [ "$end" -le "$size" ] || end=$size
  start=$((end > bytes ? end - bytes : 0))
  names ''; if [ $start -gt "$counted" ]; then echo -1; else head -c $start $open | wc -l; fi
  names ''; head -c $((size < first ? size : first)) $open | base64
  names ''; tail -c +$((start + 1)) $open 2>/dev/null | head -c $((end - start)) | base64
}
enter() { cd -P -- "$1" 2>/dev/null || { stat -c '' -- "$1/."; false; }; }
same() {
  now=$(stat -L -c "%d:%i $FACTS" -- "$1")
  if [ "${now%% *}" = "$was" ]; then now=${now#* }; names "$now"; else names link; false; fi
}

# These two let no private key leave the host, even from a file that also holds the certificate. In DER, a certificate starts
# with two sequences, and a key with a sequence and a number.
certificates() {
  regular "$1" && head -c 0 -- "$1" || return
  case $(od -An -tx1 -N6 -- "$1") in
  ' 30 82 '??' '??' 30 8'[12]) part head 1048576 "$1" ;;
  *) head -c 1048576 -- "$1" | tr -d '\0' | tr '\r' '\n' | while read -r l || [ -n "$l" ]; do
      case $l in
      *-----BEGIN*PRIVATE*) on= ;;
      *'-----BEGIN '*CERTIFICATE-----) on=1; echo '-----BEGIN CERTIFICATE-----' ;;
      *-----*) [ -z "$on" ] || echo '-----END CERTIFICATE-----'; on= ;;
      ?*) [ -z "$on" ] || printf '%s\n' "$l" ;;
      esac
    done | base64 ;;
  esac
}
public() { regular "$1" && openssl pkey -pubout -passin pass: -in "$1"; }

# pages sends its input as it comes. After each page it waits until its sleep is ended, so that a program which has much
# more to say than is wanted does not fill the connection.
pages() {
  page=196608 sent=0
  while text=$(dd bs=65536 count=1 2>/dev/null; echo .); [ "$text" != . ]; do
    frame out "${text%.}"
    sent=$((sent + ${#text}))
    [ $sent -ge $page ] || continue
    sleep 3600 >/dev/null 2>&1 &
    frame more $!
    wait $! 2>/dev/null
    sent=0; [ $page -gt 1000000 ] || page=$((page * 4))
  done
}
run() {
  command -v "$1" >/dev/null || { echo ': No such file or directory'; return 1; }
  { (read -r pid _ </proc/self/stat; frame pid "$pid"; exec "$@" 3>&- 4>&- 9>&-); echo " $?" >&3; } 3>&2 | pages
}

exec 3<&0 4>&1
echo | {
  exec 9<>/proc/self/fd/0 <&3 3<&- >/dev/null
  id=0 call=hello; answer
  while read -r id call; do
    if [ "$id" = kill ]; then kill -9 "$call"; else answer </dev/null & fi
    jobs # forgets those that have ended
  done 2>/dev/null
}
# What still runs is ended, if the process group is this session's own.
read -r _ _ _ _ group _ </proc/$$/stat
[ "$group" != $$ ] || kill -9 0
exit
