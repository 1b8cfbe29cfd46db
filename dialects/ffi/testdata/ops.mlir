!ptr = !llvm.ptr
!Point = !ffi.record<"Point" size 8 align 4 {"x": f32 at 0, "y": f32 at 4}>
!Cell = !ffi.record<"geo::Cell<2>" size 32 align 8 {"corners": !ffi.array<2 x !Point> at 0, "kind": si32 at 16 shift 3 width 9, !ptr at 24}>
!Odd = !ffi.record<size 96 align 16 {
  "long": f80 at 0, "half": f16 at 16, "wide": ui128 at 18, "z": complex<f32> at 36, "lanes": vector<4xf32> at 48,
  "blob": !ffi.opaque<size 32 align 16> at 64, "rest": !ffi.array<0 x si8> at 96}>
!String = !ffi.record<"string" size 32 align 8 nontrivial>

ffi.func @printf(!ptr, ...) -> si32
ffi.func @middle(!Point, !Point) -> !Point
ffi.func @name(!Cell) -> !String symbol "_Z4name4Cell"
ffi.func @String(!ptr, ui8) symbol "_ZN6stringC1Eh"
ffi.func @destroy(!ptr) symbol "_ZN6stringD1Ev"
ffi.global @origin : !Point symbol "_ZN3geo6originE"

func.func @calls(%p: !Point, %x: f32) -> (!Point, i32) {
  %origin = ffi.address @origin : !ptr
  %q = ffi.call @middle(%p, %origin) : (!Point, !ptr) -> !Point
  %n = ffi.call @printf(%origin, %x, %q) : (!ptr, f32, !Point) -> i32
  return %q, %n : !Point, i32
}

func.func @catching(%cell: !Cell, %room: !ptr) -> !ptr {
  %message = ffi.try_call @name(%cell) into %room : (!Cell, !ptr) -> !ptr
  return %message : !ptr
}

func.func @method(%object: !ptr, %n: i16) -> (i1, !ptr) {
  %second = ffi.upcast %object by 16 : !ptr
  %shared = ffi.upcast virtual %second by -24 : !ptr
  %code = ffi.virtual %shared[3] : !ptr
  %r:2 = ffi.try_call %code(%shared, %n) as (!ptr, ui16) -> i1 : (!ptr, !ptr, i16) -> (i1, !ptr)
  return %r#0, %r#1 : i1, !ptr
}

func.func private @swap(%p: !Point) -> !Point {
  %x, %y = ffi.unpack %p at [0, 4] : (!Point) -> (f32, f32)
  %q = ffi.pack %y, %x at [0, 4] : (f32, f32) -> !Point
  return %q : !Point
}

func.func @callback() {
  %swap = ffi.callback @swap as (!Point) -> !Point : !ptr
  %each = ffi.symbol "each" : !ptr
  ffi.call %each(%swap) as (!ptr) : (!ptr, !ptr) -> ()
  return
}

func.func @values(%kind: i32, %odd: !Odd) -> (f32, !Cell, i128, vector<4xf32>) {
  %none = ffi.pack [] : () -> !Cell
  %cell = ffi.set %kind, %none["kind"] : i32, !Cell
  %y = ffi.get %cell["corners", 1, "y"] : !Cell -> f32
  %wide = ffi.get %odd["wide"] : !Odd -> i128
  %lanes = ffi.get %odd["lanes"] : !Odd -> vector<4xf32>
  return %y, %cell, %wide, %lanes : f32, !Cell, i128, vector<4xf32>
}

func.func @memory(%odd: !ptr, %p: !Point) -> (complex<f32>, !Cell, !ptr) {
  %room = ffi.alloca !Cell : !ptr
  ffi.store %p, %room["corners", 0] of !Cell : !Point, !ptr
  %cell = ffi.load %room of !Cell : !ptr -> !Cell
  %z = ffi.load %odd["z"] of !Odd : !ptr -> complex<f32>
  %rest = ffi.member %odd["rest", 5] of !Odd : !ptr
  return %z, %cell, %rest : complex<f32>, !Cell, !ptr
}

func.func @views(%points: !ptr, %n: index) -> (memref<?x3xi8>, !ptr) {
  %ys = ffi.view %points["y"] of !Point sizes [%n, 2] strides [-1, %n] : !ptr -> memref<?x2xf32, strided<[-2, ?]>>
  %bytes = ffi.view %points of ui8 sizes [%n, 3] : !ptr -> memref<?x3xi8>
  %first = ffi.data %ys : memref<?x2xf32, strided<[-2, ?]>> -> !ptr
  return %bytes, %first : memref<?x3xi8>, !ptr
}

func.func @objects(%byte: i8, %is_done: i1, %cell: !ptr) -> i8 {
  %r = ffi.scope -> i8 {
    %a = ffi.alloca !String : !ptr
    ffi.construct @String(%a, %byte) destructor @destroy : !ptr, i8
    cf.cond_br %is_done, ^done, ^more
  ^done:
    ffi.yield %byte : i8
  ^more:
    %b = ffi.alloca !String : !ptr
    ffi.call @name(%cell) into %b : (!ptr, !ptr) -> ()
    ffi.defer @destroy(%b) : !ptr
    func.call @callback() : () -> ()
    ffi.yield %byte : i8
  }
  return %r : i8
}
