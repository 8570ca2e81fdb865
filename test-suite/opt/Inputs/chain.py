"""Prints a function that counts to N through N branches, each on the count so far."""

import sys

count = int(sys.argv[1])
print("define i32 @count(i1 %again) {\nj0:\n  %v0 = add i32 0, 0")
for i in range(count):
    print(f"""  %c{i} = icmp eq i32 %v{i}, {i}
  br i1 %c{i}, label %t{i}, label %loop{i}
t{i}:
  %n{i} = add i32 %v{i}, 1
  br label %j{i + 1}
loop{i}:
  call void @never()
  br i1 %again, label %loop{i}, label %j{i + 1}
j{i + 1}:
  %v{i + 1} = phi i32 [%n{i}, %t{i}], [-1, %loop{i}]""")
print(f"  ret i32 %v{count}\n}}\ndeclare void @never()")
