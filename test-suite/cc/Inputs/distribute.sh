# Compiles answer.c through a distcc server of its own, on a free loopback port, with no falling back to a local build.
set -eu
port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
# Under root the server becomes another user, who must be able to run the compiler.
folder=$(mktemp -d)
cp "$(command -v irc-cc)" "$folder"
echo "$folder/irc-cc" >"$folder/compilers"
chmod 755 "$folder"
DISTCC_CMDLIST=$folder/compilers TMPDIR=/tmp distccd --daemon --no-detach --listen 127.0.0.1 --port "$port" \
    --allow 127.0.0.1 --jobs 1 --log-stderr 2>server.log &
server=$!
trap 'kill $server; rm -rf "$folder"' EXIT
for _ in $(seq 100); do
    (exec 3<>"/dev/tcp/127.0.0.1/$port") 2>/dev/null && break
    sleep 0.1
done
DISTCC_DIR=$PWD DISTCC_HOSTS=127.0.0.1:$port DISTCC_FALLBACK=0 distcc irc-cc "$@"
