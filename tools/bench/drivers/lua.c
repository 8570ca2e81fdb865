#include <lauxlib.h>
#include <lualib.h>
#include <stdio.h>

static const char script[] =
    "local function queens(n, row, columns, left, right)\n"
    "  if row == n then return 1 end\n"
    "  local ways = 0\n"
    "  for column = 0, n - 1 do\n"
    "    local bit = 1 << column\n"
    "    if (columns | left | right) & bit == 0 then\n"
    "      ways = ways + queens(n, row + 1, columns | bit, (left | bit) << 1, (right | bit) >> 1)\n"
    "    end\n"
    "  end\n"
    "  return ways\n"
    "end\n"
    "print(queens(10, 0, 0, 0, 0))\n"
    "local stock = {}\n"
    "for i = 1, 60000 do\n"
    "  local name = ('part-%x'):format(i * i % 20011):gsub('%d', '%0%0')\n"
    "  stock[name] = {count = (stock[name] and stock[name].count or 0) + i % 7}\n"
    "end\n"
    "local names = {}\n"
    "for name in pairs(stock) do names[#names + 1] = name end\n"
    "table.sort(names)\n"
    "print(#names, names[100], stock[names[100]].count, #table.concat(names, ','))\n"
    "local x, speed = 1.0, 0.0\n"
    "for _ = 1, 1500000 do speed = speed - x / 1024; x = x + speed / 1024 end\n"
    "print(('%.6f'):format(x))\n";

int main(void) {
    lua_State *lua = luaL_newstate();
    luaL_openlibs(lua);
    int failed = luaL_dostring(lua, script);
    if (failed) fprintf(stderr, "%s\n", lua_tostring(lua, -1));
    lua_close(lua);
    return failed;
}
