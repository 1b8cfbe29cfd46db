// Calls among tensors, and in parallel loops, whose passes must not share their temporaries.

!Big = !ffi.record<"Big" size 56 align 8 {"cells": !ffi.array<5 x si64> at 0}>

ffi.func @reverse(!Big) -> !Big
ffi.func @fail(si32) -> f64
ffi.func @total(!llvm.ptr, si64, si64) -> f64

func.func @parallel() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 1000000 : index
  %zero = arith.constant 0 : i64
  %sum = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%zero) -> i64 {
    %x = arith.index_cast %i : index to i64
    %room = ffi.alloca !Big : !llvm.ptr
    ffi.store %x, %room["cells", 0] of !Big : i64, !llvm.ptr
    %reversed = ffi.call @reverse(%room) : (!llvm.ptr) -> !Big
    %same = ffi.get %reversed["cells", 4] : !Big -> i64
    scf.reduce(%same : i64) {
    ^bb0(%a: i64, %b: i64):
      %c = arith.addi %a, %b : i64
      scf.reduce.return %c : i64
    }
  }
  vector.print %sum : i64 //=> 499999500000
  return
}

func.func @tensors() {
  %c0 = arith.constant 0 : i32
  %numbers = arith.constant dense<[1.0, 2.0, 3.0]> : tensor<3xf64>
  %scaled = linalg.map ins(%numbers : tensor<3xf64>) outs(%numbers : tensor<3xf64>) (%x: f64, %_: f64) {
    %factor, %message = ffi.try_call @fail(%c0) : (i32) -> (f64, !llvm.ptr)
    %y = arith.mulf %x, %factor : f64
    linalg.yield %y : f64
  }
  %buffer = bufferization.to_buffer %scaled read_only : tensor<3xf64> to memref<3xf64>
  %data = ffi.data %buffer : memref<3xf64> -> !llvm.ptr
  %count = arith.constant 3 : i64
  %stride = arith.constant 1 : i64
  %sum, %message = ffi.try_call @total(%data, %count, %stride) : (!llvm.ptr, i64, i64) -> (f64, !llvm.ptr)
  vector.print %sum : f64 //=> 15
  return
}

func.func @main() {
  call @parallel() : () -> ()
  call @tensors() : () -> ()
  return
}
