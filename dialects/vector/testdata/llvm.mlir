!row = vector<4xi32>
!mask = vector<4xi1>
!floats = vector<4xf32>

func.func @lanes(%r: !row, %k: !mask) {
  %two = llvm.mlir.constant(2 : i8) : i8
  %x = llvm.extractelement %r[%two : i8] : !row
  %blank = llvm.mlir.poison : !row
  %one = llvm.insertelement %x, %blank[%two : i8] : !row
  %mixed = llvm.shufflevector %r, %one [6, 0, 3] : !row
  vector.print %mixed : vector<3xi32>
  %step = llvm.intr.stepvector : !row
  %woven = "llvm.intr.vector.interleave2"(%r, %step) : (!row, !row) -> vector<8xi32>
  %part = llvm.intr.vector.extract %woven[4] : !row from vector<8xi32>
  %whole = llvm.intr.vector.insert %part, %woven[0] : !row into vector<8xi32>
  %apart = "llvm.intr.vector.deinterleave2"(%whole) : (vector<8xi32>) -> !llvm.struct<(!row, !row)>
  %even = llvm.extractvalue %apart[0] : !llvm.struct<(!row, !row)>
  vector.print %even : !row
  %bits = llvm.bitcast %k : !mask to i4
  vector.print %bits : i4
  %base = llvm.mlir.constant(298 : i32) : i32
  %active = llvm.intr.get.active.lane.mask %base, %x : i32, i32 to !mask
  vector.print %active : !mask
  %checked = "llvm.intr.smul.with.overflow"(%r, %r) : (!row, !row) -> !llvm.struct<(!row, !mask)>
  %wraps = llvm.extractvalue %checked[1] : !llvm.struct<(!row, !mask)>
  vector.print %wraps : !mask
  %greatest = "llvm.intr.vector.reduce.umax"(%r) : (!row) -> i32
  vector.print %greatest : i32
  %rows = llvm.mlir.constant(dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi32>) : !llvm.array<2 x vector<3xi32>>
  %grid = builtin.unrealized_conversion_cast %rows : !llvm.array<2 x vector<3xi32>> to vector<2x3xi32>
  %second = vector.extract %grid[1] : vector<3xi32> from vector<2x3xi32>
  vector.print %second : vector<3xi32>
  return
}

func.func @floats() {
  %x = llvm.mlir.constant(dense<[1.0e8, 1.0, -1.0e8, 3.0]> : !floats) : !floats
  %start = llvm.mlir.constant(2.0 : f32) : f32
  %sum = "llvm.intr.vector.reduce.fadd"(%start, %x) : (f32, !floats) -> f32
  vector.print %sum : f32
  return
}

func.func @memory(%r: !row, %k: !mask) {
  %one = llvm.mlir.constant(1 : i64) : i64
  %p = llvm.alloca %one x vector<8xi32> : (i64) -> !llvm.ptr
  %start = llvm.intr.stepvector : vector<8xi32>
  llvm.store %start, %p : vector<8xi32>, !llvm.ptr
  %at = llvm.mlir.constant(dense<[7, 100, 5, 5]> : !row) : !row
  %each = llvm.getelementptr %p[%at] : (!llvm.ptr, !row) -> vector<4x!llvm.ptr>, i32
  %a = llvm.intr.masked.gather %each, %k, %r {alignment = 4 : i32} : (vector<4x!llvm.ptr>, !mask, !row) -> !row
  vector.print %a : !row
  %b = llvm.intr.masked.load %p, %k, %r {alignment = 4 : i32} : (!llvm.ptr, !mask, !row) -> !row
  vector.print %b : !row
  %c = "llvm.intr.masked.expandload"(%p, %k, %r) : (!llvm.ptr, !mask, !row) -> !row
  vector.print %c : !row
  llvm.intr.masked.scatter %r, %each, %k {alignment = 4 : i32} : !row, !mask into vector<4x!llvm.ptr>
  llvm.intr.masked.store %a, %p, %k {alignment = 4 : i32} : !row, !mask into !llvm.ptr
  "llvm.intr.masked.compressstore"(%b, %p, %k) : (!row, !llvm.ptr, !mask) -> ()
  %short = llvm.shufflevector %r, %r [1, 1, 1] : !row
  %q = llvm.getelementptr %p[2] : (!llvm.ptr) -> !llvm.ptr, i32
  llvm.store %short, %q {alignment = 4} : vector<3xi32>, !llvm.ptr
  %end = llvm.load %p : !llvm.ptr -> vector<8xi32>
  vector.print %end : vector<8xi32>
  return
}

func.func @main() {
  %k = arith.constant dense<[true, false, true, true]> : !mask
  %r = arith.constant dense<[70000, -200, 300, 400]> : !row
  call @lanes(%r, %k) : (!row, !mask) -> ()
  call @floats() : () -> ()
  call @memory(%r, %k) : (!row, !mask) -> ()
  return
}
