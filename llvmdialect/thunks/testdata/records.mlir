// Records by value in both directions, and their fields.

!ptr = !llvm.ptr
!Point = !ffi.record<"Point" size 16 align 8 {"x": f64 at 0, "y": f64 at 8}>
!Mixed = !ffi.record<"Mixed" size 12 align 4 {"tag": si8 at 0, "count": ui16 at 2, "weight": f32 at 4, "id": si32 at 8}>
!Big = !ffi.record<"Big" size 56 align 8 {"cells": !ffi.array<5 x si64> at 0, "corner": !Point at 40}>
!Packed = !ffi.record<"Packed" size 9 align 1 {"c": si8 at 0, "d": f64 at 1}>
!Flags = !ffi.record<"Flags" size 8 align 8 {
  "low": ui32 at 0 width 3, "middle": si32 at 0 shift 3 width 7, "on": i1 at 1 shift 2 width 1, "wide": ui64 at 1 shift 3 width 40}>
!Number = !ffi.record<"Number" size 4 align 4 {"real": f32 at 0, "bits": ui32 at 0, "bytes": !ffi.array<4 x ui8> at 0}>

ffi.func @add(!Point, !Point) -> !Point
ffi.func @bump(!Mixed) -> !Mixed
ffi.func @reverse(!Big) -> !Big
ffi.func @halve(!Packed) -> !Packed
ffi.func @flip(!Flags) -> !Flags
ffi.func @negate(!Number) -> !Number
ffi.func @rotate(complex<f64>) -> complex<f64>
ffi.func @with_point(!ptr) -> f64
ffi.func @with_big(!ptr) -> si64
ffi.func @frame() -> si64

func.func private @walk(%step: !Point, %n: index) -> !Point attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %origin = ffi.pack [] : () -> !Point
  %end = scf.for %i = %c0 to %n step %c1 iter_args(%p = %origin) -> !Point {
    %q = ffi.call @add(%p, %step) : (!Point, !Point) -> !Point
    scf.yield %q : !Point
  }
  return %end : !Point
}

func.func @points() {
  %x = arith.constant 1.5 : f64
  %y = arith.constant -2.0 : f64
  %n = arith.constant 4 : index
  %step = ffi.pack %x, %y at [0, 8] : (f64, f64) -> !Point
  %end = call @walk(%step, %n) : (!Point, index) -> !Point
  %at:2 = ffi.unpack %end at [0, 8] : (!Point) -> (f64, f64)
  vector.print %at#0 : f64 //=> 6
  vector.print %at#1 : f64 //=> -8
  %room = ffi.alloca !Point : !ptr
  ffi.call @add(%end, %step) into %room : (!Point, !Point, !ptr) -> ()
  %twice = ffi.call @add(%room, %room) : (!ptr, !ptr) -> !Point
  %twice_y = ffi.get %twice["y"] : !Point -> f64
  vector.print %twice_y : f64 //=> -20
  %z = complex.create %x, %y : complex<f64>
  %turned = ffi.call @rotate(%z) : (complex<f64>) -> complex<f64>
  %re = complex.re %turned : complex<f64>
  vector.print %re : f64 //=> 2
  return
}

func.func @mixed() {
  %tag = arith.constant -5 : i8
  %count = arith.constant 300 : i16
  %weight = arith.constant 1.25 : f32
  %m = ffi.pack %tag, %count, %weight at [0, 2, 4] : (i8, i16, f32) -> !Mixed
  %r = ffi.call @bump(%m) : (!Mixed) -> !Mixed
  %f:4 = ffi.unpack %r at [0, 2, 4, 8] : (!Mixed) -> (i8, i16, f32, i32)
  vector.print %f#0 : i8 //=> -6
  vector.print %f#1 : i16 //=> 301
  vector.print %f#2 : f32 //=> 2.5
  vector.print %f#3 : i32 //=> 1

  %d = arith.constant 5.0 : f64
  %p = ffi.pack %tag, %d at [0, 1] : (i8, f64) -> !Packed
  %q = ffi.call @halve(%p) : (!Packed) -> !Packed
  %half = ffi.get %q["d"] : !Packed -> f64
  vector.print %half : f64 //=> 2.5

  %n = ffi.pack %weight at [0] : (f32) -> !Number
  %negative = ffi.call @negate(%n) : (!Number) -> !Number
  %bits = ffi.get %negative["bits"] : !Number -> i32
  vector.print %bits : i32 //=> -1080033280
  %top = arith.constant 0x40 : i8
  %changed = ffi.set %top, %negative["bytes", 3] : i8, !Number
  %real = ffi.get %changed["real"] : !Number -> f32
  vector.print %real : f32 //=> 5
  return
}

func.func @flags() {
  %low = arith.constant 10 : i32 // Too wide, so 2.
  %middle = arith.constant 50 : i32
  %wide = arith.constant 0xF000000000 : i64
  %none = ffi.pack [] : () -> !Flags
  %a = ffi.set %middle, %none["middle"] : i32, !Flags
  %b = ffi.set %low, %a["low"] : i32, !Flags
  %room = ffi.alloca !Flags : !ptr
  ffi.store %b, %room of !Flags : !Flags, !ptr
  ffi.store %wide, %room["wide"] of !Flags : i64, !ptr
  %r = ffi.call @flip(%room) : (!ptr) -> !Flags
  ffi.store %r, %room of !Flags : !Flags, !ptr
  %0 = ffi.get %r["low"] : !Flags -> i32
  %1 = ffi.load %room["middle"] of !Flags : !ptr -> i32
  %2 = ffi.load %room["on"] of !Flags : !ptr -> i1
  %3 = ffi.get %r["wide"] : !Flags -> i64
  vector.print %0 : i32 //=> 5
  vector.print %1 : i32 //=> -50
  vector.print %2 : i1 //=> 1
  vector.print %3 : i64 //=> 1030792151041
  return
}

func.func @big() {
  %first = arith.constant 11 : i64
  %y = arith.constant 0.5 : f64
  %b = ffi.pack %first, %y at [0, 48] : (i64, f64) -> !Big
  %r = ffi.call @reverse(%b) : (!Big) -> !Big
  %last = ffi.get %r["cells", 4] : !Big -> i64
  vector.print %last : i64 //=> 11
  %corner = ffi.get %r["corner"] : !Big -> !Point
  %x = ffi.get %corner["x"] : !Point -> f64
  vector.print %x : f64 //=> 0.5
  %from = ffi.alloca !Big : !ptr
  %to = ffi.alloca !Big : !ptr
  ffi.store %b, %from of !Big : !Big, !ptr
  ffi.call @reverse(%from) into %to : (!ptr, !ptr) -> ()
  %kept = ffi.load %from["cells", 0] of !Big : !ptr -> i64
  vector.print %kept : i64 //=> 11
  %place = ffi.member %to["corner", "x"] of !Big : !ptr
  %moved = ffi.load %place of f64 : !ptr -> f64
  vector.print %moved : f64 //=> 0.5
  return
}

// Neither the loop nor the tail calls may take more stack as they go.
func.func private @ping(%n: i64, %frame: i64) -> i64 attributes {no_inline} {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %b = ffi.pack %n at [0] : (i64) -> !Big
  %r = ffi.call @reverse(%b) : (!Big) -> !Big
  %same = ffi.get %r["cells", 4] : !Big -> i64
  %done = arith.cmpi eq, %same, %c0 : i64
  %end = scf.if %done -> i64 {
    scf.yield %frame : i64
  } else {
    %less = arith.subi %same, %c1 : i64
    %deeper = func.call @pong(%less, %frame) : (i64, i64) -> i64
    scf.yield %deeper : i64
  }
  return %end : i64
}

func.func private @pong(%n: i64, %_: i64) -> i64 attributes {no_inline} {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  scf.for %i = %c0 to %n step %c1 : i64 {
    %b = ffi.pack %i at [0] : (i64) -> !Big
    %r = ffi.call @reverse(%b) : (!Big) -> !Big
  }
  %frame = ffi.call @frame() : () -> i64
  %end = call @ping(%n, %frame) : (i64, i64) -> i64
  return %end : i64
}

func.func @stack() {
  %few = arith.constant 2 : i64
  %many = arith.constant 100 : i64
  %a = call @pong(%few, %few) : (i64, i64) -> i64
  %b = call @pong(%many, %many) : (i64, i64) -> i64
  %growth = arith.subi %a, %b : i64
  vector.print %growth : i64 //=> 0
  return
}

func.func private @shift(%p: !Point, %by: i8) -> !Point {
  %x = ffi.get %p["x"] : !Point -> f64
  %d = arith.sitofp %by : i8 to f64
  %sum = arith.addf %x, %d : f64
  %q = ffi.set %sum, %p["x"] : f64, !Point
  return %q : !Point
}

func.func @turn(%b: !Big) -> !Big {
  %r = ffi.call @reverse(%b) : (!Big) -> !Big
  return %r : !Big
}

func.func @callbacks() {
  %shift = ffi.callback @shift as (!Point, si8) -> !Point : !ptr
  %0 = ffi.call @with_point(%shift) : (!ptr) -> f64
  vector.print %0 : f64 //=> -147.5
  %turn = ffi.callback @turn as (!Big) -> !Big : !ptr
  %1 = ffi.call @with_big(%turn) : (!ptr) -> i64
  vector.print %1 : i64 //=> 106
  return
}

func.func @main() {
  call @points() : () -> ()
  call @mixed() : () -> ()
  call @flags() : () -> ()
  call @big() : () -> ()
  call @stack() : () -> ()
  call @callbacks() : () -> ()
  return
}
