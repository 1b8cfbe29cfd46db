// Kaleidoscope's library. Its functions are weak, so that a program's own win.

llvm.func @ksc.write(!llvm.ptr, i64)
llvm.func @snprintf(!llvm.ptr, i64, !llvm.ptr, ...) -> i32

llvm.mlir.global private constant @ksc.printd.format("%f\0A\00")
llvm.mlir.global private constant @ksc.printd.nan("nan\0A")

// Prints x with six decimals and a newline. C would print the sign of a NaN, which
// depends on the target and on what was folded.
llvm.func weak @printd(%x: f64) -> f64 {
  // The longest text has a sign, 309 digits, a point, 6 decimals, a newline and a zero.
  %size = llvm.mlir.constant(320 : i64) : i64
  %buffer = llvm.alloca %size x i8 : (i64) -> !llvm.ptr
  %isNaN = llvm.fcmp "uno" %x, %x : f64
  llvm.cond_br %isNaN, ^nan, ^number
^nan:
  %nan = llvm.mlir.addressof @ksc.printd.nan : !llvm.ptr
  %four = llvm.mlir.constant(4 : i64) : i64
  llvm.br ^write(%nan, %four : !llvm.ptr, i64)
^number:
  %format = llvm.mlir.addressof @ksc.printd.format : !llvm.ptr
  %count = llvm.call @snprintf(%buffer, %size, %format, %x) vararg(!llvm.func<i32 (ptr, i64, ptr, ...)>) : (!llvm.ptr, i64, !llvm.ptr, f64) -> i32
  %wide = llvm.sext %count : i32 to i64
  llvm.br ^write(%buffer, %wide : !llvm.ptr, i64)
^write(%text: !llvm.ptr, %length: i64):
  llvm.call @ksc.write(%text, %length) : (!llvm.ptr, i64) -> ()
  %zero = llvm.mlir.constant(0.0 : f64) : f64
  llvm.return %zero : f64
}

// Writes x, truncated toward zero, modulo 256. A double too large for an i64 is a
// multiple of 256, so it writes 0, as do NaN and the infinities.
llvm.func weak @putchard(%x: f64) -> f64 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %buffer = llvm.alloca %one x i8 : (i64) -> !llvm.ptr
  %zero = llvm.mlir.constant(0.0 : f64) : f64
  %low = llvm.mlir.constant(-9223372036854775808.0 : f64) : f64
  %high = llvm.mlir.constant(9223372036854775808.0 : f64) : f64
  %aboveLow = llvm.fcmp "ogt" %x, %low : f64
  %belowHigh = llvm.fcmp "olt" %x, %high : f64
  %fits = llvm.and %aboveLow, %belowHigh : i1
  %safe = llvm.select %fits, %x, %zero : i1, f64
  %integer = llvm.fptosi %safe : f64 to i64
  %byte = llvm.trunc %integer : i64 to i8
  llvm.store %byte, %buffer : i8, !llvm.ptr
  llvm.call @ksc.write(%buffer, %one) : (!llvm.ptr, i64) -> ()
  llvm.return %zero : f64
}
