; Café: a comment with accents.
@greeting = constant [6 x i8] c"caf\C3\A9\00"
@raw = constant [2 x i8] c"é"

define i64 @widen(i8 %x) {
entry:
  %half = zext i8 %x to i16 ; déjà vu
  %wide = sext i16 %half to i64
  ret i64 %wide
}
