memref.global "private" @a : memref<2x2xcomplex<f32>> = dense<[[(1.0, -2.5), (0.0, 3.0)], [(1.0e10, 0.125), (-0.0, 7.0)]]>
memref.global "private" @b : memref<2x2xcomplex<f32>> = dense<(0.0, 3.0)>
memref.global "private" constant @c : memref<complex<f64>> = dense<(0.1, 0.2)>

func.func private @printMemrefC32(memref<*xcomplex<f32>>)
func.func private @printMemrefC64(memref<*xcomplex<f64>>) attributes {llvm.emit_c_interface}
func.func private @printMemrefShapeC32(memref<*xcomplex<f32>>) attributes {llvm.emit_c_interface}
func.func private @verifyMemRefC32(memref<*xcomplex<f32>>, memref<*xcomplex<f32>>) -> i64 attributes {llvm.emit_c_interface}

func.func @main() {
  %a = memref.get_global @a : memref<2x2xcomplex<f32>>
  %b = memref.get_global @b : memref<2x2xcomplex<f32>>
  %c = memref.get_global @c : memref<complex<f64>>
  %x = memref.cast %a : memref<2x2xcomplex<f32>> to memref<*xcomplex<f32>>
  %y = memref.cast %b : memref<2x2xcomplex<f32>> to memref<*xcomplex<f32>>
  %z = memref.cast %c : memref<complex<f64>> to memref<*xcomplex<f64>>
  call @printMemrefShapeC32(%x) : (memref<*xcomplex<f32>>) -> ()
  call @printMemrefC32(%x) : (memref<*xcomplex<f32>>) -> ()
  call @printMemrefC64(%z) : (memref<*xcomplex<f64>>) -> ()
  %errors = call @verifyMemRefC32(%x, %y) : (memref<*xcomplex<f32>>, memref<*xcomplex<f32>>) -> i64
  vector.print %errors : i64
  return
}
