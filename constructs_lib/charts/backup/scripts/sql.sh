#!/bin/sh
# `dump [DATABASE...]` writes the databases to /work. `load` reads what restore.py has left there.
set -eu
trap 'exit 143' TERM
cd /work
record=cdk8s_openstack_restore

stop() {
    echo "error: $1" >&2
    exit 1
}

# The password is in $MYSQL_PWD.
client() {
    program=$1
    shift
    if [ "${AUTHORITY+set}" ]; then
        printf '%s\n' "$AUTHORITY" >/tmp/ca.crt
        set -- --ssl-ca=/tmp/ca.crt --ssl-verify-server-cert "$@"
    else
        # Since 11.4 a client refuses a server without TLS unless told otherwise.
        set -- --skip-ssl-verify-server-cert "$@"
    fi
    "$program" --no-defaults --host="$DATABASE_HOST" --port="$DATABASE_PORT" --user="$DATABASE_USER" \
        --protocol=tcp --default-character-set=utf8mb4 --max-allowed-packet=1G "$@"
}

ask() { client mariadb --batch --raw --skip-column-names --execute="$1"; }

# A pipe's status is that of its last command, so in both the first one leaves a file when it succeeds.
dump() {
    ask 'SHOW DATABASES' >all.txt
    if grep -qx $record all.txt; then
        loaded=$(ask "SELECT loaded FROM $record.state")
        [ "$loaded" = 1 ] || stop "a restore has not finished, so this server holds only a part of the data"
    fi
    if [ $# = 0 ]; then
        while IFS= read -r name; do
            case $name in
            information_schema | mysql | performance_schema | sys | '#mysql50#'* | lost+found | "$record") ;;
            *) set -- "$@" "$name" ;;
            esac
        done <all.txt
    fi
    [ $# != 0 ] || stop "the server has no database to save"
    printf '%s\n' "$@" >databases.txt
    {
        client mariadb-dump --single-transaction --hex-blob --routines --databases -- "$@" && touch complete
    } | gzip >databases.sql.gz
    [ -e complete ] || stop "the dump failed"
    echo "dumped $*"
}

load() {
    loaded=$(ask "SELECT loaded FROM $record.state")
    [ "$loaded" = 0 ] || return 0
    rm -f complete
    { gzip --decompress <databases.sql.gz && touch complete; } |
        client mariadb --binary-mode --skip-print-query-on-error
    [ -e complete ] || stop "the dump could not be read"
    ask "UPDATE $record.state SET loaded = TRUE"
    echo "restored $(paste -s -d ' ' databases.txt)"
}

"${0##*/}" "$@"
