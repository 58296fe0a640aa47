// The twin of crates/embed/examples/timed_calls.rs, through the C API of Lua 5.4.

#include <lua5.4/lauxlib.h>
#include <lua5.4/lua.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char SCRIPT[] = "function Add(first, second) return first + second end\n"
                             "function Text(text) return text end\n"
                             "Numbers, Points = Text, Text\n"
                             "function Ask(source, count)\n"
                             "  local sum = 0\n"
                             "  for index = 0, count - 1 do sum = sum + source(index) end\n"
                             "  return sum\n"
                             "end\n";

static void call(lua_State *lua, int arguments) {
    if (lua_pcall(lua, arguments, 1, 0) != LUA_OK) {
        fprintf(stderr, "%s\n", lua_tostring(lua, -1));
        exit(1);
    }
}

static double pop_number(lua_State *lua) {
    double number = lua_tonumber(lua, -1);
    lua_pop(lua, 1);
    return number;
}

static double add(lua_State *lua, int round) {
    lua_pushnumber(lua, round);
    lua_pushnumber(lua, 1);
    call(lua, 2);
    return pop_number(lua);
}

static double echo_text(lua_State *lua, const char *text, int size) {
    size_t length = 0;
    lua_pushlstring(lua, text, (size_t)size);
    call(lua, 1);
    const char *result = lua_tolstring(lua, -1, &length);
    // The result must outlive the call, as a Rust String does.
    char *volatile copy = malloc(length);
    if (copy == NULL) exit(1);
    memcpy(copy, result, length);
    free(copy);
    lua_pop(lua, 1);
    return (double)length;
}

static double echo_numbers(lua_State *lua, int size) {
    lua_createtable(lua, size, 0);
    for (int position = 0; position < size; position++) {
        lua_pushnumber(lua, position);
        lua_rawseti(lua, -2, position + 1);
    }
    call(lua, 1);
    double sum = 0;
    for (int position = 0; position < size; position++) {
        lua_rawgeti(lua, -1, position + 1);
        sum += pop_number(lua);
    }
    lua_pop(lua, 1);
    return sum;
}

static double echo_points(lua_State *lua, int size) {
    lua_createtable(lua, size, 0);
    for (int position = 0; position < size; position++) {
        lua_createtable(lua, 0, 2);
        lua_pushnumber(lua, position);
        lua_setfield(lua, -2, "x");
        lua_pushnumber(lua, 1);
        lua_setfield(lua, -2, "y");
        lua_rawseti(lua, -2, position + 1);
    }
    call(lua, 1);
    double sum = 0;
    for (int position = 0; position < size; position++) {
        lua_rawgeti(lua, -1, position + 1);
        lua_getfield(lua, -1, "x");
        sum += pop_number(lua);
        lua_getfield(lua, -1, "y");
        sum += pop_number(lua);
        lua_pop(lua, 1);
    }
    lua_pop(lua, 1);
    return sum;
}

static int next(lua_State *lua) {
    lua_pushnumber(lua, luaL_checknumber(lua, 1) + 1);
    return 1;
}

static double ask(lua_State *lua, int size) {
    lua_pushcfunction(lua, next);
    lua_pushinteger(lua, size);
    call(lua, 2);
    return pop_number(lua);
}

int main(int count, char **arguments) {
    if (count != 4) return 2;
    const char *method = arguments[1];
    int size = atoi(arguments[2]), calls = atoi(arguments[3]);
    lua_State *lua = luaL_newstate();
    if (lua == NULL || luaL_dostring(lua, SCRIPT)) return 1;
    char *text = malloc((size_t)size + 1);
    if (text == NULL) return 1;
    memset(text, 'a', (size_t)size);
    double sum = 0;
    for (int round = 0; round < calls; round++) {
        lua_getglobal(lua, method);
        if (strcmp(method, "Add") == 0) sum += add(lua, round);
        else if (strcmp(method, "Text") == 0) sum += echo_text(lua, text, size);
        else if (strcmp(method, "Numbers") == 0) sum += echo_numbers(lua, size);
        else if (strcmp(method, "Points") == 0) sum += echo_points(lua, size);
        else sum += ask(lua, size);
    }
    printf("%.0f\n", sum);
    free(text);
    lua_close(lua);
    return 0;
}
