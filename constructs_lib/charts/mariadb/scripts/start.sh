#!/bin/sh
# Runs MariaDB with the given options. It first creates or upgrades the data, and gives the admin the
# password in $ADMIN_PASSWORD, so that the Secret decides whatever the volume remembers.
set -eu
trap 'exit 143' TERM
volume=/var/lib/mysql
data=$volume/data
set -- --no-defaults --datadir=$data --socket=/run/mysqld/mysqld.sock --pid-file=/run/mysqld/mysqld.pid "$@"

stop() {
    echo "error: $1" >&2
    exit 1
}

[ -n "$ADMIN_PASSWORD" ] || stop "$ADMIN_ORIGIN is empty"
[ ! -d $volume/mysql ] || stop "the volume holds the data of another installation; move it with a dump"
version=$(mariadbd --version | sed -E 's/.* Ver ([0-9.]+).*/\1/')

if [ ! -d $data ]; then
    # The data gets its name only when it is complete, so `new` is never more than an interrupted start.
    rm -rf $volume/new
    mariadb-install-db --no-defaults --datadir=$volume/new --skip-test-db --skip-name-resolve \
        --auth-root-authentication-method=socket --auth-root-socket-user=mysql >/dev/null
    echo "$version" >$volume/version
    sync -f $volume
    mv $volume/new $data
fi

written=$(cat $volume/version)
if [ "$written" != "$version" ]; then
    printf '%s\n' "${written%.*}" "${version%.*}" | sort --version-sort --check=quiet ||
        stop "MariaDB $version cannot read the data of $written; go back to that image"
    echo "upgrading the data from $written to $version"
    # Another socket, so that the probes do not take this for the server.
    mariadbd "$@" --skip-networking --socket=/tmp/upgrade.sock &
    until mariadb-admin --socket=/tmp/upgrade.sock --user=mysql ping >/dev/null 2>&1; do
        kill -0 $! 2>/dev/null || stop "MariaDB $version could not open the data of $written"
        sleep 1
    done
    mariadb-upgrade --socket=/tmp/upgrade.sock --user=mysql --force --silent
    kill $!
    wait $!
    echo "$version" >$volume/version.new
    sync -f $volume
    mv $volume/version.new $volume/version
fi

# As hex and as a hash, neither needs quoting, and no error can show the password.
sha1() { sha1sum | cut -c -40 | tr a-f A-F; }
hash=$(printf %s "$ADMIN_PASSWORD" | sha1 | basenc --base16 --decode | sha1)
name=$(printf %s "$ADMIN_USER" | basenc --base16 --wrap=0)
cat >/tmp/admin.sql <<SQL
SET @admin = CONCAT(QUOTE(CONVERT(X'$name' USING utf8mb4)), '@''%''');
EXECUTE IMMEDIATE CONCAT('GRANT ALL ON *.* TO ', @admin, ' IDENTIFIED BY PASSWORD ''*$hash'' WITH GRANT OPTION');
SQL
unset ADMIN_PASSWORD
exec mariadbd "$@" --init-file=/tmp/admin.sql
