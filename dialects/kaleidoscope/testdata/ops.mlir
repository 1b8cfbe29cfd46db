!point = !kaleidoscope.struct<"Point", ("x": f64, "name": !kaleidoscope.string, "lanes": vector<2xf32>, "next": !kaleidoscope.pointer<!kaleidoscope.struct<"Point">>)>
!points = !kaleidoscope.array<!kaleidoscope.struct<"Point">>
!link = !kaleidoscope.pointer<!kaleidoscope.struct<"Point">>
!grid = !kaleidoscope.array<f32, 2>
kaleidoscope.global "private" @origin : !point
kaleidoscope.global external @total : i64
func.func @variables(%p: !point, %x: f64) -> (!point, f64) {
  %v = kaleidoscope.var "p" = %p {argumentNumber = 1 : i64} : !point
  %f = kaleidoscope.field %v["x"] : f64
  kaleidoscope.assign %x to %f : f64
  %q = kaleidoscope.read %v : !point
  %y = kaleidoscope.extract %q["x"] : !point to f64
  return %q, %y : !point, f64
}
func.func @globals(%n: i64) -> !link {
  %total = kaleidoscope.get_global @total : i64
  kaleidoscope.assign %n to %total : i64
  %origin = kaleidoscope.get_global @origin : !point
  %p = kaleidoscope.pointer_to %origin : !link
  return %p : !link
}
func.func @places(%ps: !points, %i: index) -> !kaleidoscope.pointer<vector<2xf32>> {
  %e = kaleidoscope.element %ps[%i] : !points to !point
  %next = kaleidoscope.field %e["next"] : !link
  %p = kaleidoscope.read %next : !link
  %there = kaleidoscope.pointee %p : !link to !point
  %lanes = kaleidoscope.field %there["lanes"] : vector<2xf32>
  %q = kaleidoscope.pointer_to %lanes : !kaleidoscope.pointer<vector<2xf32>>
  return %q : !kaleidoscope.pointer<vector<2xf32>>
}
func.func @boxes(%old: !point) -> !link {
  %zero = kaleidoscope.zero : !point
  %p = kaleidoscope.new %zero : !point to !link
  kaleidoscope.retain %p : !link
  kaleidoscope.release %old : !point
  return %p : !link
}
func.func @arrays(%n: index, %i: index) -> f32 {
  %a = kaleidoscope.new_array zeroed [%n, %n] of f32 : !grid
  %row = kaleidoscope.slice %a[%i, %i] [%i] of f32 : !grid to !kaleidoscope.array<f32>
  %m = kaleidoscope.elements %row : !kaleidoscope.array<f32> to memref<?xf32>
  %x = memref.load %m[%i] : memref<?xf32>
  kaleidoscope.release %a : !grid
  return %x : f32
}
func.func @blocks(%n: index, %i: index) -> index {
  %block = kaleidoscope.allocate array zeroed %n stride 16 owners [0]
  %m = kaleidoscope.view elements %block[%n, %i] : memref<?x2xindex, strided<[?, 1]>>
  %text = kaleidoscope.text "hi"
  memref.store %text, %m[%i, %i] : memref<?x2xindex, strided<[?, 1]>>
  kaleidoscope.retain %block : index
  kaleidoscope.release %n : index
  return %block : index
}
func.func @closures(%owner: index) -> !kaleidoscope.closure {
  %code = kaleidoscope.code @closures
  %f = kaleidoscope.pack(%owner, %code) : (index, index) -> !kaleidoscope.closure
  %g = kaleidoscope.invoke %code(%owner) : (index) -> !kaleidoscope.closure
  kaleidoscope.release %g : !kaleidoscope.closure
  return %f : !kaleidoscope.closure
}
func.func @exits(%s: !kaleidoscope.string, %n: index, %fine: i1) -> !kaleidoscope.string {
  %r = kaleidoscope.scope catches -> !kaleidoscope.string {
  ^body(%label: !kaleidoscope.label):
    scf.for %i = %n to %n step %n {
      kaleidoscope.guard %fine else {
        kaleidoscope.exit %label(%i, %s : index, !kaleidoscope.string)
        kaleidoscope.yield
      }
    }
    kaleidoscope.yield %s : !kaleidoscope.string
  } handler {
  ^failed(%error: index, %t: !kaleidoscope.string):
    kaleidoscope.release %error : index
    kaleidoscope.yield %t : !kaleidoscope.string
  }
  return %r : !kaleidoscope.string
}
