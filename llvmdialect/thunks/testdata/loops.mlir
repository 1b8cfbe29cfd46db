// The loops of loops.cc.

!Point = !ffi.record<"Point" size 16 align 8 {"x": f64 at 0, "y": f64 at 8}>
!Mixed = !ffi.record<"Mixed" size 12 align 4 {"count": si32 at 0, "step": si16 at 4, "weight": f32 at 8}>

ffi.func @plus(si64, si32) -> si64
ffi.func @add(!Point, !Point) -> !Point
ffi.func @bump(!Mixed) -> !Mixed
ffi.func @free(!llvm.ptr)

func.func @scalars_ksc(%n: i64) -> f64 {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %one = arith.constant 1 : i32
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%a = %c0) -> i64 : i64 {
    %b = ffi.call @plus(%a, %one) : (i64, i32) -> i64
    scf.yield %b : i64
  }
  %r = arith.sitofp %sum : i64 to f64
  return %r : f64
}

func.func @points_ksc(%n: i64) -> f64 {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %zero = arith.constant 0.0 : f64
  %one = arith.constant 1.0 : f64
  %two = arith.constant 2.0 : f64
  %end:2 = scf.for %i = %c0 to %n step %c1 iter_args(%x = %zero, %y = %zero) -> (f64, f64) : i64 {
    %p = ffi.pack %x, %y at [0, 8] : (f64, f64) -> !Point
    %by = ffi.pack %one, %two at [0, 8] : (f64, f64) -> !Point
    %q = ffi.call @add(%p, %by) : (!Point, !Point) -> !Point
    %next:2 = ffi.unpack %q at [0, 8] : (!Point) -> (f64, f64)
    scf.yield %next#0, %next#1 : f64, f64
  }
  %r = arith.subf %end#1, %end#0 : f64
  return %r : f64
}

func.func @mixed_ksc(%n: i64) -> f64 {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i16
  %half = arith.constant 0.5 : f32
  %count = scf.for %i = %c0 to %n step %c1 iter_args(%a = %zero) -> i32 : i64 {
    %m = ffi.pack %a, %one, %half at [0, 4, 8] : (i32, i16, f32) -> !Mixed
    %bumped = ffi.call @bump(%m) : (!Mixed) -> !Mixed
    %b = ffi.get %bumped["count"] : !Mixed -> i32
    scf.yield %b : i32
  }
  %r = arith.sitofp %count : i32 to f64
  return %r : f64
}

func.func @catching_ksc(%n: i64) -> f64 {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %minus = arith.constant -1 : i64
  %one = arith.constant 1 : i32
  %null = llvm.mlir.zero : !llvm.ptr
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%a = %c0) -> i64 : i64 {
    %b, %message = ffi.try_call @plus(%a, %one) : (i64, i32) -> (i64, !llvm.ptr)
    %threw = llvm.icmp "ne" %message, %null : !llvm.ptr
    %next = scf.if %threw -> i64 {
      ffi.call @free(%message) : (!llvm.ptr) -> ()
      scf.yield %minus : i64
    } else {
      scf.yield %b : i64
    }
    scf.yield %next : i64
  }
  %r = arith.sitofp %sum : i64 to f64
  return %r : f64
}

ffi.func @scalars(si64) -> f64
func.func @scalars_clang(%n: i64) -> f64 {
  %r = ffi.call @scalars(%n) : (i64) -> f64
  return %r : f64
}

ffi.func @points(si64) -> f64
func.func @points_clang(%n: i64) -> f64 {
  %r = ffi.call @points(%n) : (i64) -> f64
  return %r : f64
}

ffi.func @mixed(si64) -> f64
func.func @mixed_clang(%n: i64) -> f64 {
  %r = ffi.call @mixed(%n) : (i64) -> f64
  return %r : f64
}

ffi.func @catching(si64) -> f64
func.func @catching_clang(%n: i64) -> f64 {
  %r = ffi.call @catching(%n) : (i64) -> f64
  return %r : f64
}
