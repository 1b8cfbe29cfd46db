func.func private @rtsrand(i64) -> !llvm.ptr
func.func private @rtrand(!llvm.ptr, i64) -> i64
func.func private @rtdrand(!llvm.ptr)
func.func private @shuffle(memref<?xi64>, !llvm.ptr) attributes {llvm.emit_c_interface}
func.func private @stdSortI64(index, memref<?xi64>) attributes {llvm.emit_c_interface}
func.func private @stdSortF32(index, memref<?xf32>) attributes {llvm.emit_c_interface}
func.func private @stdSortF64(index, memref<?xf64>) attributes {llvm.emit_c_interface}
func.func private @nanoTime() -> i64 attributes {llvm.emit_c_interface}

// Small and wide ranges, and some in which many draws are repeated.
memref.global "private" constant @limits : memref<7xi64> = dense<[0, 9, 0x80000000, 0xFFFFFFFF, 0x100000000, 0x123456789AB, -1]>
memref.global "private" constant @lengths : memref<7xindex> = dense<[0, 1, 2, 7, 10, 65535, 65536]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %c10 = arith.constant 10 : index
  %c200 = arith.constant 200 : index
  %seed = arith.constant 0x500000007 : i64
  %g = call @rtsrand(%seed) : (i64) -> !llvm.ptr
  %limits = memref.get_global @limits : memref<7xi64>
  %lengths = memref.get_global @lengths : memref<7xindex>
  scf.for %i = %c0 to %c7 step %c1 {
    %most = memref.load %limits[%i] : memref<7xi64>
    scf.for %j = %c0 to %c200 step %c1 {
      %x = func.call @rtrand(%g, %most) : (!llvm.ptr, i64) -> i64
      vector.print %x : i64
    }

    %n = memref.load %lengths[%i] : memref<7xindex>
    %shown = arith.minui %n, %c10 : index
    %order = memref.alloc(%n) : memref<?xi64>
    %singles = memref.alloc(%shown) : memref<?xf32>
    %doubles = memref.alloc(%shown) : memref<?xf64>
    func.call @shuffle(%order, %g) : (memref<?xi64>, !llvm.ptr) -> ()
    scf.for %j = %c0 to %shown step %c1 {
      %x = memref.load %order[%j] : memref<?xi64>
      vector.print %x : i64
      %single = arith.sitofp %x : i64 to f32
      %double = arith.sitofp %x : i64 to f64
      %negated = arith.negf %double : f64
      memref.store %single, %singles[%j] : memref<?xf32>
      memref.store %negated, %doubles[%j] : memref<?xf64>
    }
    func.call @stdSortI64(%n, %order) : (index, memref<?xi64>) -> ()
    func.call @stdSortF32(%shown, %singles) : (index, memref<?xf32>) -> ()
    func.call @stdSortF64(%shown, %doubles) : (index, memref<?xf64>) -> ()
    scf.for %j = %c0 to %shown step %c1 {
      %x = memref.load %order[%j] : memref<?xi64>
      %y = memref.load %singles[%j] : memref<?xf32>
      %z = memref.load %doubles[%j] : memref<?xf64>
      vector.print %x : i64
      vector.print %y : f32
      vector.print %z : f64
    }
  }
  call @rtdrand(%g) : (!llvm.ptr) -> ()

  %now = call @nanoTime() : () -> i64
  %year2020 = arith.constant 1577836800000000000 : i64
  %isLater = arith.cmpi sgt, %now, %year2020 : i64
  vector.print %isLater : i1
  return
}
