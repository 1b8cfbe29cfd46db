// Scalars, variadic calls, globals, views, and names that mean more than one thing.

!ptr = !llvm.ptr
!Point = !ffi.record<"Point" size 16 align 8 {"x": f64 at 0, "y": f64 at 8}>

ffi.func @widen(si8, ui8, si16, i1) -> si32
ffi.func @say(!ptr, ...)
ffi.func @log() -> !ptr symbol "take_log"
ffi.func @total(!ptr, si64, si64) -> f64
ffi.global @counter : si32
ffi.global @path : !ffi.array<4 x !Point>
ffi.global @grid : !ffi.array<3 x !ffi.array<4 x si32>>

func.func private @printString(!ptr)
func.func private @next() -> i32
llvm.mlir.global private constant @format("%d %.2f %ld %d\00")

llvm.mlir.global private constant @table() : !llvm.array<2 x ptr> {
  %counter = ffi.address @counter : !ptr
  %twice = ffi.callback @twice as (si32) -> si32 : !ptr
  %0 = llvm.mlir.zero : !llvm.array<2 x ptr>
  %1 = llvm.insertvalue %counter, %0[0] : !llvm.array<2 x ptr>
  %2 = llvm.insertvalue %twice, %1[1] : !llvm.array<2 x ptr>
  llvm.return %2 : !llvm.array<2 x ptr>
}

func.func private @twice(%n: i32) -> i32 attributes {CConv = #llvm.cconv<tailcc>} {
  %sum = arith.addi %n, %n : i32
  return %sum : i32
}

func.func @scalars() {
  %byte = arith.constant -1 : i8
  %short = arith.constant -1000 : i16
  %true = arith.constant true
  %sum = ffi.call @widen(%byte, %byte, %short, %true) : (i8, i8, i16, i1) -> i32
  vector.print %sum : i32 //=> -745
  %format = llvm.mlir.addressof @format : !ptr
  %float = arith.constant 0.75 : f32
  %long = arith.constant 5000000000 : i64
  ffi.call @say(%format, %sum, %float, %long, %true) : (!ptr, i32, f32, i64, i1) -> ()
  %log = ffi.call @log() : () -> !ptr
  call @printString(%log) : (!ptr) -> () //=> -745 0.75 5000000000 1
  return
}

func.func @names() {
  %counter = ffi.address @counter : !ptr
  %ten = arith.constant 10 : i32
  ffi.store %ten, %counter of si32 : i32, !ptr
  %0 = call @next() : () -> i32
  %next = ffi.symbol "next" : !ptr
  ffi.call %next() as () : (!ptr) -> ()
  %1 = ffi.call %next() as () -> si32 : (!ptr) -> i32
  %2 = ffi.load %counter of si32 : !ptr -> i32
  vector.print %1 : i32 //=> 13
  vector.print %2 : i32 //=> 13
  %table = llvm.mlir.addressof @table : !ptr
  %variable = ffi.load %table[0] of !ffi.array<2 x !ptr> : !ptr -> !ptr
  %function = ffi.load %table[1] of !ffi.array<2 x !ptr> : !ptr -> !ptr
  %3 = ffi.load %variable of si32 : !ptr -> i32
  %4 = ffi.call %function(%3) as (si32) -> si32 : (!ptr, i32) -> i32
  vector.print %4 : i32 //=> 26

  // The lowering of memrefs and of math declares these too, with other types.
  %size = arith.constant 8 : i64
  %malloc = ffi.symbol "malloc" : !ptr
  %free = ffi.symbol "free" : !ptr
  %block = ffi.call %malloc(%size) as (ui64) -> ui64 : (!ptr, i64) -> i64
  ffi.call %free(%block) as (ui64) : (!ptr, i64) -> ()
  %n = arith.index_cast %2 : i32 to index
  %array = memref.alloc(%n) : memref<?xf64>
  %one = arith.constant 1.0 : f64
  linalg.fill ins(%one : f64) outs(%array : memref<?xf64>)
  %data = ffi.data %array : memref<?xf64> -> !ptr
  %step = arith.constant 1 : i64
  %sum = ffi.call @total(%data, %size, %step) : (!ptr, i64, i64) -> f64
  memref.dealloc %array : memref<?xf64>
  %cbrt = ffi.symbol "cbrt" : !ptr
  %room = ffi.alloca !ptr : !ptr
  ffi.store %cbrt, %room of !ptr : !ptr, !ptr
  %same = ffi.load %room of !ptr : !ptr -> !ptr
  %theirs = ffi.call %same(%sum) as (f64) -> f64 : (!ptr, f64) -> f64
  %ours = math.cbrt %sum : f64
  %both = arith.addf %theirs, %ours : f64
  vector.print %both : f64 //=> 4
  return
}

func.func @views(%n: index) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %path = ffi.address @path : !ptr
  %xs = ffi.view %path["x"] of !Point sizes [%n] : !ptr -> memref<?xf64, strided<[2]>>
  %ys = ffi.view %path["y"] of !Point sizes [%n] : !ptr -> memref<?xf64, strided<[2]>>
  scf.for %i = %c0 to %n step %c1 {
    %x = memref.load %xs[%i] : memref<?xf64, strided<[2]>>
    %y = memref.load %ys[%i] : memref<?xf64, strided<[2]>>
    %product = arith.mulf %x, %y : f64
    memref.store %product, %ys[%i] : memref<?xf64, strided<[2]>>
  }
  %seen = ffi.load %path[3, "y"] of !ffi.array<4 x !Point> : !ptr -> f64
  vector.print %seen : f64 //=> 160
  %tail = memref.subview %ys[%c1] [3] [1] : memref<?xf64, strided<[2]>> to memref<3xf64, strided<[2], offset: ?>>
  %first = ffi.data %tail : memref<3xf64, strided<[2], offset: ?>> -> !ptr
  %count = arith.constant 3 : i64
  %stride = arith.constant 2 : i64
  %sum = ffi.call @total(%first, %count, %stride) : (!ptr, i64, i64) -> f64
  vector.print %sum : f64 //=> 290

  %grid = ffi.address @grid : !ptr
  %rows = ffi.view %grid of si32 sizes [3, %n] : !ptr -> memref<3x?xi32>
  %columns = ffi.view %grid of si32 sizes [4, 3] strides [1, %n] : !ptr -> memref<4x3xi32, strided<[1, ?]>>
  %before = memref.load %rows[%c1, %c2] : memref<3x?xi32>
  %minus = arith.constant -1 : i32
  memref.store %minus, %columns[%c2, %c1] : memref<4x3xi32, strided<[1, ?]>>
  %after = memref.load %rows[%c1, %c2] : memref<3x?xi32>
  ffi.store %before, %grid[6] of !ffi.array<12 x si32> : i32, !ptr
  %again = memref.load %rows[%c1, %c2] : memref<3x?xi32>
  vector.print %after : i32 //=> -1
  vector.print %again : i32 //=> 6
  scf.for %i = %c0 to %n step %c1 { // Leave the library as it was.
    %x = memref.load %xs[%i] : memref<?xf64, strided<[2]>>
    %y = memref.load %ys[%i] : memref<?xf64, strided<[2]>>
    %quotient = arith.divf %y, %x : f64
    memref.store %quotient, %ys[%i] : memref<?xf64, strided<[2]>>
  }
  return
}

func.func @main() {
  call @scalars() : () -> ()
  call @names() : () -> ()
  %n = arith.constant 4 : index
  call @views(%n) : (index) -> ()
  return
}
