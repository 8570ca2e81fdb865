#include <sqlite3.h>
#include <stdio.h>

static const char script[] =
    "create table trip(id integer primary key, rider text, origin int, destination int, fare real);"
    "insert into trip select i, 'rider ' || (i * 31 % 4001), i * 7 % 97, i * i % 89, i % 400 / 8.0 from"
    "  (with recursive n(i) as (values (1) union all select i + 1 from n where i < 60000) select i from n);"
    "create index by_rider on trip(rider, fare);"
    "select origin, count(*), sum(fare) from trip group by origin order by 3 desc, 1 limit 3;"
    "select count(*) from trip a join trip b on a.rider = b.rider and a.destination = b.origin where a.id < 20000;"
    "update trip set fare = fare * 2 where rider like '%77%';"
    "delete from trip where id % 5 = 0;"
    "select max(total) from (select sum(fare) over (partition by destination order by id) as total from trip);"
    "pragma integrity_check;";

static int print_row(void *unused, int count, char **cells, char **names) {
    for (int i = 0; i < count; i++) printf("%s%c", cells[i], i + 1 < count ? '|' : '\n');
    return 0;
}

int main(void) {
    sqlite3 *database;
    if (sqlite3_open(":memory:", &database) || sqlite3_exec(database, script, print_row, 0, 0)) {
        fprintf(stderr, "%s\n", sqlite3_errmsg(database));
        return 1;
    }
    return sqlite3_close(database);
}
