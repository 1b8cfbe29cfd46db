!pair = !llvm.struct<"pair", (i32, ptr)>

llvm.mlir.global internal constant @"a text"("say \"hi\"\0A\00")
llvm.mlir.global external @counter(-1 : i128) : i128
llvm.mlir.global external @elsewhere() : f32
llvm.mlir.global private unnamed_addr constant @table(dense<[[1.5, -0.0], [0x7FA00000, 3.0e38]]> : tensor<2x2xf32>) : !llvm.array<2 x array<2 x f32>>
llvm.mlir.global weak hidden thread_local @halves(dense<0.1> : tensor<3xf16>) : !llvm.array<3 x f16>
llvm.mlir.global internal @built() : !llvm.array<2 x !pair> {
  %0 = llvm.mlir.zero : !llvm.array<2 x !pair>
  %1 = llvm.mlir.constant(7 : i32) : i32
  %2 = llvm.mlir.addressof @table : !llvm.ptr
  %four = llvm.mlir.constant(4 : i64) : i64
  %3 = llvm.getelementptr %2[%four] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %4 = llvm.insertvalue %1, %0[1, 0] : !llvm.array<2 x !pair>
  %5 = llvm.insertvalue %3, %4[1, 1] : !llvm.array<2 x !pair>
  llvm.return %5 : !llvm.array<2 x !pair>
}

llvm.func @printf(!llvm.ptr, ...) -> i32

llvm.func internal fastcc @numbers(%a: i8 {llvm.signext}, %x: f64, %v: vector<4xi32>) -> (i8 {llvm.zeroext}) attributes {no_inline} {
  %third = llvm.mlir.constant(0.333 : bf16) : bf16
  %0 = llvm.add %a, %a overflow<nsw, nuw> : i8
  %1 = llvm.udiv exact %0, %a : i8
  %short = llvm.fptrunc %x : f64 to bf16
  %sum = llvm.fadd %short, %third : bf16
  %2 = llvm.fpext %sum : bf16 to f64
  %3 = llvm.fmul %x, %x {fastmathFlags = #llvm.fastmath<nnan, contract>} : f64
  %4 = llvm.fcmp "ult" %3, %2 : f64
  %5 = llvm.select %4, %1, %a : i1, i8
  %6 = llvm.zext nneg %5 : i8 to i32
  %7 = llvm.insertelement %6, %v[%6 : i32] : vector<4xi32>
  %8 = llvm.shufflevector %7, %v [0, -1, 5] : vector<4xi32>
  %9 = llvm.intr.sqrt(%3) : (f64) -> f64
  %10 = "llvm.intr.ctlz"(%6) <{is_zero_poison = true}> : (i32) -> i32
  %11 = "llvm.intr.sadd.with.overflow"(%6, %10) : (i32, i32) -> !llvm.struct<(i32, i1)>
  %12 = llvm.extractvalue %11[1] : !llvm.struct<(i32, i1)>
  %13 = "llvm.intr.is.fpclass"(%9) <{bit = 3 : i32}> : (f64) -> i1
  llvm.return %5 : i8
}

llvm.func @memory(%p: !llvm.ptr, %n: i64, %k: i32, ...) -> i32 {
  %slot = llvm.alloca %n x !pair : (i64) -> !llvm.ptr
  %field = llvm.getelementptr inbounds %slot[%n, 1] : (!llvm.ptr, i64) -> !llvm.ptr, !pair
  llvm.store volatile %p, %field : !llvm.ptr, !llvm.ptr
  %0 = llvm.load %p atomic acquire {alignment = 4 : i64} : !llvm.ptr -> i32
  %1 = llvm.atomicrmw _and %p, %0 seq_cst : !llvm.ptr, i32
  %2 = llvm.cmpxchg weak %p, %0, %1 acq_rel monotonic : !llvm.ptr, i32
  llvm.fence syncscope("singlethread") release
  "llvm.intr.memcpy"(%slot, %p, %n) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  llvm.intr.vastart %slot : !llvm.ptr
  %3 = llvm.va_arg %slot : (!llvm.ptr) -> f64
  %4 = llvm.call tail @printf(%p, %3) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, f64) -> i32
  %5 = llvm.call %p(%4) : !llvm.ptr, (i32) -> i32
  llvm.switch %k : i32, ^exit(%5 : i32) [
    -3: ^stop
  ]
^stop:
  llvm.unreachable
^exit(%result: i32):
  llvm.return %result : i32
}
