// A factor that is read from its own register, and vectors twice as wide as NEON's.
llvm.func @axpy(%a: f32, %x: !llvm.ptr, %y: !llvm.ptr, %n: i64) {
  %zero = llvm.mlir.constant(0 : i64) : i64
  %step = llvm.mlir.constant(8 : i64) : i64
  %none = llvm.mlir.poison : vector<8xf32>
  %first = llvm.insertelement %a, %none[%zero : i64] : vector<8xf32>
  %factor = llvm.shufflevector %first, %none [0, 0, 0, 0, 0, 0, 0, 0] : vector<8xf32>
  llvm.br ^loop(%zero : i64)
^loop(%i: i64):
  %px = llvm.getelementptr %x[%i] : (!llvm.ptr, i64) -> !llvm.ptr, f32
  %py = llvm.getelementptr %y[%i] : (!llvm.ptr, i64) -> !llvm.ptr, f32
  %vx = llvm.load %px {alignment = 4} : !llvm.ptr -> vector<8xf32>
  %vy = llvm.load %py {alignment = 4} : !llvm.ptr -> vector<8xf32>
  %r = llvm.intr.fma(%factor, %vx, %vy) : (vector<8xf32>, vector<8xf32>, vector<8xf32>) -> vector<8xf32>
  llvm.store %r, %py {alignment = 4} : vector<8xf32>, !llvm.ptr
  %j = llvm.add %i, %step : i64
  %more = llvm.icmp "slt" %j, %n : i64
  llvm.cond_br %more, ^loop(%j : i64), ^exit
^exit:
  llvm.return
}

// Widening is part of the product, and the sums stay in place.
llvm.func @dot(%x: !llvm.ptr, %y: !llvm.ptr, %n: i64) -> i32 {
  %zero = llvm.mlir.constant(0 : i64) : i64
  %one = llvm.mlir.constant(1 : i64) : i64
  %nothing = llvm.mlir.constant(dense<0> : vector<8xi32>) : vector<8xi32>
  llvm.br ^loop(%zero, %nothing : i64, vector<8xi32>)
^loop(%i: i64, %sum: vector<8xi32>):
  %px = llvm.getelementptr %x[%i] : (!llvm.ptr, i64) -> !llvm.ptr, vector<8xi16>
  %py = llvm.getelementptr %y[%i] : (!llvm.ptr, i64) -> !llvm.ptr, vector<8xi16>
  %vx = llvm.load %px : !llvm.ptr -> vector<8xi16>
  %vy = llvm.load %py : !llvm.ptr -> vector<8xi16>
  %wx = llvm.sext %vx : vector<8xi16> to vector<8xi32>
  %wy = llvm.sext %vy : vector<8xi16> to vector<8xi32>
  %product = llvm.mul %wx, %wy : vector<8xi32>
  %next = llvm.add %sum, %product : vector<8xi32>
  %j = llvm.add %i, %one : i64
  %more = llvm.icmp "slt" %j, %n : i64
  llvm.cond_br %more, ^loop(%j, %next : i64, vector<8xi32>), ^exit
^exit:
  %r = "llvm.intr.vector.reduce.add"(%next) : (vector<8xi32>) -> i32
  llvm.return %r : i32
}

// A step of a matrix product: each row is scaled by a lane.
llvm.func @outer(%a: vector<2xf64>, %b: vector<2xf64>, %c: !llvm.ptr) {
  %c1 = llvm.getelementptr %c[1] : (!llvm.ptr) -> !llvm.ptr, vector<2xf64>
  %old0 = llvm.load %c : !llvm.ptr -> vector<2xf64>
  %old1 = llvm.load %c1 : !llvm.ptr -> vector<2xf64>
  %a0 = llvm.shufflevector %a, %a [0, 0] : vector<2xf64>
  %a1 = llvm.shufflevector %a, %a [1, 1] : vector<2xf64>
  %new0 = llvm.intr.fma(%a0, %b, %old0) : (vector<2xf64>, vector<2xf64>, vector<2xf64>) -> vector<2xf64>
  %new1 = llvm.intr.fma(%a1, %b, %old1) : (vector<2xf64>, vector<2xf64>, vector<2xf64>) -> vector<2xf64>
  llvm.store %new0, %c : vector<2xf64>, !llvm.ptr
  llvm.store %new1, %c1 : vector<2xf64>, !llvm.ptr
  llvm.return
}

// A comparison with zero, a choice, and a constant that needs no memory.
llvm.func @leaky(%x: vector<4xf32>) -> vector<4xf32> {
  %zero = llvm.mlir.constant(dense<0.0> : vector<4xf32>) : vector<4xf32>
  %slope = llvm.mlir.constant(dense<0.125> : vector<4xf32>) : vector<4xf32>
  %low = llvm.fmul %x, %slope : vector<4xf32>
  %keep = llvm.fcmp "ugt" %x, %zero : vector<4xf32>
  %r = llvm.select %keep, %x, %low : vector<4xi1>, vector<4xf32>
  llvm.return %r : vector<4xf32>
}

llvm.func @transpose(%p: !llvm.ptr) {
  %m = llvm.load %p {alignment = 4} : !llvm.ptr -> vector<16xf32>
  %t = llvm.shufflevector %m, %m [0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15] : vector<16xf32>
  llvm.store %t, %p {alignment = 4} : vector<16xf32>, !llvm.ptr
  llvm.return
}

// Both halves are converted where they are.
llvm.func @in_double(%x: vector<4xf32>) -> vector<4xf32> {
  %wide = llvm.fpext %x : vector<4xf32> to vector<4xf64>
  %root = llvm.intr.sqrt(%wide) : (vector<4xf64>) -> vector<4xf64>
  %r = llvm.fptrunc %root : vector<4xf64> to vector<4xf32>
  llvm.return %r : vector<4xf32>
}

// No byte past the third lane is touched.
llvm.func @three(%p: !llvm.ptr) {
  %x = llvm.load %p : !llvm.ptr -> vector<3xi32>
  %r = llvm.mul %x, %x : vector<3xi32>
  llvm.store %r, %p : vector<3xi32>, !llvm.ptr
  llvm.return
}
