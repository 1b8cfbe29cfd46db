; What lli needs to run a Kaleidoscope program.

@number = private constant [4 x i8] c"%f\0A\00"
@nan = private constant [5 x i8] c"nan\0A\00"

declare i32 @printf(ptr, ...)
declare void @ksc.main()

define double @printd(double %x) {
  %isNaN = fcmp uno double %x, %x
  %format = select i1 %isNaN, ptr @nan, ptr @number
  call i32 (ptr, ...) @printf(ptr %format, double %x)
  ret double 0.0
}

define i32 @main() {
  call void @ksc.main()
  ret i32 0
}
