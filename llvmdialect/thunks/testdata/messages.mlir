// Calls that catch.

!ptr = !llvm.ptr
!Tracer = !ffi.record<"Tracer" size 16 align 8 nontrivial>
!Big = !ffi.record<"Big" size 56 align 8 {"cells": !ffi.array<5 x si64> at 0}>

ffi.func @Tracer(!ptr, si32) symbol "_ZN6TracerC1Ei"
ffi.func @destroy(!ptr) symbol "_ZN6TracerD1Ev"
ffi.func @fail(si32) -> f64
ffi.func @fail_big(si32) -> !Big
ffi.func @is_handling() -> si32
ffi.func @say(!ptr, ...)
ffi.func @take_log() -> !ptr
ffi.func @free(!ptr)

func.func private @printString(!ptr)
llvm.mlir.global private constant @format(" %g %s\00")
llvm.mlir.global private constant @none("nothing\00")

func.func @report(%x: f64, %message: !ptr) {
  %null = llvm.mlir.zero : !ptr
  %none = llvm.mlir.addressof @none : !ptr
  %format = llvm.mlir.addressof @format : !ptr
  %is_null = llvm.icmp "eq" %message, %null : !ptr
  %text = arith.select %is_null, %none, %message : !ptr
  ffi.call @say(%format, %x, %text) : (!ptr, f64, !ptr) -> ()
  ffi.call @free(%message) : (!ptr) -> ()
  return
}

func.func @show() {
  %log = ffi.call @take_log() : () -> !ptr
  call @printString(%log) : (!ptr) -> ()
  return
}

func.func @main() {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : i32
  %c11 = arith.constant 11 : i32
  scf.for %how = %c0 to %c11 step %c1 : i32 {
    %x, %message = ffi.try_call @fail(%how) : (i32) -> (f64, !ptr)
    func.call @report(%x, %message) : (f64, !ptr) -> ()
    func.call @show() : () -> ()
  }
  //=> 2.5 nothing
  //=> 0 out of range
  //=> 0 through a second base
  //=> 0 through a virtual base
  //=> 0 a C string
  //=> 0 an exception of type int
  //=> +9 -9 0 an exception of type geo::Odd<int>
  //=> 0 an exception of type (anonymous namespace)::Local
  //=> 0 an exception of type char const*
  //=> 0 thrown again
  //=> deleted 0 an exception that is not C++'s
  %is_handling = ffi.call @is_handling() : () -> i32
  vector.print %is_handling : i32 //=> 0

  // What is caught does not leave the scope.
  ffi.scope {
    %a = ffi.alloca !Tracer : !ptr
    ffi.construct @Tracer(%a, %c1) destructor @destroy : !ptr, i32
    scf.for %how = %c0 to %c2 step %c1 : i32 {
      %big, %message = ffi.try_call @fail_big(%how) : (i32) -> (!Big, !ptr)
      %cell = ffi.get %big["cells", 2] : !Big -> i64
      %x = arith.sitofp %cell : i64 to f64
      func.call @report(%x, %message) : (f64, !ptr) -> ()
    }
    ffi.yield
  }
  call @show() : () -> () //=> +1 3 nothing 0 out of range -1
  return
}
