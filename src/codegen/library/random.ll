; rand and srand, with the sequence of glibc: each word of state is the sum of those 3 and 31 before it.

; The last 31 words, in a ring.
@__irc_random_words = global [31 x i32] zeroinitializer

; The index of the newest but two. The oldest is three further on.
@__irc_random_index = global i32 0

@__irc_random_seeded = global i1 false

define i32 @__irc_next_random() {
  %index = load i32, ptr @__irc_random_index
  %further = add i32 %index, 3
  %oldest = urem i32 %further, 31
  %recent.at = getelementptr i32, ptr @__irc_random_words, i32 %index
  %oldest.at = getelementptr i32, ptr @__irc_random_words, i32 %oldest
  %recent = load i32, ptr %recent.at
  %old = load i32, ptr %oldest.at
  %word = add i32 %recent, %old
  store i32 %word, ptr %oldest.at
  %next = add i32 %index, 1
  %wraps = icmp eq i32 %next, 31
  %new.index = select i1 %wraps, i32 0, i32 %next
  store i32 %new.index, ptr @__irc_random_index
  %number = lshr i32 %word, 1
  ret i32 %number
}

; Each first word is 16807 times the one before, modulo 2^31 - 1, by Schrage's method. Ten rounds then mix them.
define void @srand(i32 %seed) {
entry:
  %zero = icmp eq i32 %seed, 0
  %first = select i1 %zero, i32 1, i32 %seed
  store i32 0, ptr @__irc_random_index
  store i1 true, ptr @__irc_random_seeded
  br label %fill
fill:
  %index = phi i32 [ 0, %entry ], [ %next, %fill ]
  %word = phi i32 [ %first, %entry ], [ %next.word, %fill ]
  %at = getelementptr i32, ptr @__irc_random_words, i32 %index
  store i32 %word, ptr %at
  %high = sdiv i32 %word, 127773
  %low = srem i32 %word, 127773
  %gain = mul i32 %low, 16807
  %loss = mul i32 %high, 2836
  %difference = sub i32 %gain, %loss
  %negative = icmp slt i32 %difference, 0
  %raised = add i32 %difference, 2147483647
  %next.word = select i1 %negative, i32 %raised, i32 %difference
  %next = add i32 %index, 1
  %filled = icmp eq i32 %next, 31
  br i1 %filled, label %mix, label %fill
mix:
  %left = phi i32 [ 310, %fill ], [ %fewer, %mix ]
  call i32 @__irc_next_random()
  %fewer = sub i32 %left, 1
  %mixed = icmp eq i32 %fewer, 0
  br i1 %mixed, label %done, label %mix
done:
  ret void
}

define i32 @rand() {
entry:
  %seeded = load i1, ptr @__irc_random_seeded
  br i1 %seeded, label %draw, label %seed
seed:
  call void @srand(i32 1)
  br label %draw
draw:
  %number = tail call i32 @__irc_next_random()
  ret i32 %number
}
