; Functions with and without SSE2 agree on where `fastcc` floats go, as `opt` leaves them after `target("sse2")`.
; REQUIRES: i686
; RUN: run-on i686 %s --exit=47

; What cannot be mended is refused.
; RUN: sed 's/internal fastcc double @product/fastcc double @product/' %s | exits 1 irc-llc -march=x86 2>&1 | irc-filecheck %s --check-prefix=EXPORTED
; EXPORTED: cannot compile a call of an exported `fastcc` function with floats, where only one end has SSE2
; RUN: sed 's/^;indirect//' %s | exits 1 irc-llc -march=x86 2>&1 | irc-filecheck %s --check-prefix=INDIRECT
; INDIRECT: cannot compile an indirect `fastcc` call with floats
; RUN: sed 's/^;tail//' %s | exits 1 irc-llc -march=x86 2>&1 | irc-filecheck %s --check-prefix=TAIL
; TAIL: cannot compile a `musttail` call with floats

define internal fastcc { float, i32 } @plus(i32 %n, float %x) "target-cpu"="i686" {
  %sum = fadd float %x, 1.0
  %first = insertvalue { float, i32 } poison, float %sum, 0
  %both = insertvalue { float, i32 } %first, i32 %n, 1
  ret { float, i32 } %both
}

define internal fastcc double @product(double %x, double %y) "target-cpu"="pentium4" {
  %pair = call fastcc { float, i32 } @plus(i32 3, float 4.0)
  %five = extractvalue { float, i32 } %pair, 0
  %wide = fpext float %five to double
  %product = fmul double %x, %y
  %r = fadd double %product, %wide
  ret double %r
}

define i32 @main() "target-cpu"="i686" {
  %x = call fastcc double @product(double 6.0, double 7.0)
  %r = fptosi double %x to i32
  ret i32 %r
}

;indirect define void @through(ptr %f) { call fastcc double %f(double 1.0, double 2.0)  ret void }
;tail declare fastcc double @next(double, double)
;tail define void @from() "target-cpu"="i686" { call fastcc double @on(double 1.0, double 2.0)  ret void }
;tail define internal fastcc double @on(double %x, double %y) "target-cpu"="pentium4" {
;tail   %r = musttail call fastcc double @next(double %x, double %y)
;tail   ret double %r
;tail }
