int apply_twice(int (*function)(int), int value) { return function(function(value)); }
