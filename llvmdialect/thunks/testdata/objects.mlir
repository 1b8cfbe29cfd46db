// Virtual calls, objects that are not trivial, and scopes.

!ptr = !llvm.ptr
!Tracer = !ffi.record<"Tracer" size 16 align 8 nontrivial {"id": si32 at 0, "self": !ptr at 8}>

ffi.func @Tracer(!ptr, si32) symbol "_ZN6TracerC1Ei"
ffi.func @copy(!ptr, !ptr) symbol "_ZN6TracerC1ERKS_"
ffi.func @destroy(!ptr) symbol "_ZN6TracerD1Ev"
ffi.func @make_tracer(si32) -> !Tracer
ffi.func @id_of(!Tracer) -> si32
ffi.func @with_tracer(!ptr) -> si32
ffi.func @box(si32) -> !ptr
ffi.func @fail(si32) -> f64
ffi.func @catch_from(!ptr, si32)
ffi.func @take_log() -> !ptr

func.func private @printString(!ptr)

func.func @show() {
  %log = ffi.call @take_log() : () -> !ptr
  call @printString(%log) : (!ptr) -> ()
  return
}

func.func @count(%which: i32) -> i32 {
  %box = ffi.call @box(%which) : (i32) -> !ptr
  %shared = ffi.upcast virtual %box by -24 : !ptr
  %count = ffi.virtual %shared[0] : !ptr
  %n = ffi.call %count(%shared) as (!ptr) -> si32 : (!ptr, !ptr) -> i32
  return %n : i32
}

func.func @bases() {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %box = ffi.call @box(%c0) : (i32) -> !ptr
  %sized = ffi.upcast %box by 16 : !ptr
  %scaled = ffi.virtual %sized[1] : !ptr
  %0 = ffi.call %scaled(%sized, %c3) as (!ptr, si32) -> si32 : (!ptr, !ptr, i32) -> i32
  vector.print %0 : i32 //=> 42
  // The virtual base is further into a Crate than into a Box.
  %1 = call @count(%c0) : (i32) -> i32
  %2 = call @count(%c1) : (i32) -> i32
  vector.print %1 : i32 //=> 10
  vector.print %2 : i32 //=> 1007
  %null = ffi.call @box(%c3) : (i32) -> !ptr
  %second = ffi.upcast %null by 16 : !ptr
  %virtual = ffi.upcast virtual %second by -24 : !ptr
  %3 = llvm.ptrtoint %virtual : !ptr to i64
  vector.print %3 : i64 //=> 0
  return
}

func.func private @duplicate(%original: !ptr, %result: !ptr) {
  ffi.call @copy(%result, %original) : (!ptr, !ptr) -> ()
  return
}

func.func @by_value() {
  %c1 = arith.constant 1 : i32
  %id = ffi.scope -> i32 {
    %made = ffi.alloca !Tracer : !ptr
    ffi.call @make_tracer(%c1) into %made : (i32, !ptr) -> ()
    ffi.defer @destroy(%made) : !ptr
    %argument = ffi.alloca !Tracer : !ptr
    ffi.construct @copy(%argument, %made) destructor @destroy : !ptr, !ptr
    %id = ffi.call @id_of(%argument) : (!ptr) -> i32
    ffi.yield %id : i32
  }
  vector.print %id : i32 //=> 101
  call @show() : () -> () //=> +1 +101 -101 -1
  %duplicate = ffi.callback @duplicate as (!Tracer) -> !Tracer : !ptr
  %copied = ffi.call @with_tracer(%duplicate) : (!ptr) -> i32
  vector.print %copied : i32 //=> 105
  call @show() : () -> () //=> +5 +105 -105 -5
  return
}

func.func private @fail_if(%array: memref<?xi32>, %at: index) -> (index, f64) {
  %how = memref.load %array[%at] : memref<?xi32>
  %x = ffi.call @fail(%how) : (i32) -> f64
  return %at, %x : index, f64
}

// It ends in a way that depends on n: 0 at its end, 1 early, and the others by an exception, each from another place.
func.func private @nested(%n: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : i32
  %c3 = arith.constant 3 : i32
  %c4 = arith.constant 4 : i32
  %c5 = arith.constant 5 : i32
  %minus = arith.constant -1 : i32
  ffi.scope {
    %a = ffi.alloca !Tracer : !ptr
    ffi.construct @Tracer(%a, %c1) destructor @destroy : !ptr, i32
    %is_early = arith.cmpi eq, %n, %c1 : i32
    cf.cond_br %is_early, ^early, ^rest
  ^early:
    ffi.yield
  ^rest:
    %is_refused = arith.cmpi eq, %n, %c2 : i32
    %id = arith.select %is_refused, %minus, %c2 : i32
    %b = ffi.alloca !Tracer : !ptr
    ffi.construct @Tracer(%b, %id) destructor @destroy : !ptr, i32
    scf.for %i = %c3 to %c5 step %c1 : i32 {
      ffi.scope {
        %c = ffi.alloca !Tracer : !ptr
        ffi.construct @Tracer(%c, %i) destructor @destroy : !ptr, i32
        %is_now = arith.cmpi eq, %n, %i : i32
        scf.if %is_now {
          %x = ffi.call @fail(%c1) : (i32) -> f64
        }
        ffi.yield
      }
    }
    %is_last = arith.cmpi eq, %n, %c5 : i32
    %how = arith.select %is_last, %c2, %c0 : i32
    %first = arith.constant 0 : index
    %one = memref.alloca() : memref<1xi32>
    %array = memref.cast %one : memref<1xi32> to memref<?xi32>
    memref.store %how, %array[%first] : memref<?xi32>
    %r:2 = func.call @fail_if(%array, %first) : (memref<?xi32>, index) -> (index, f64)
    %d = ffi.alloca !Tracer : !ptr
    %twice = arith.addf %r#1, %r#1 : f64
    %five = arith.fptosi %twice : f64 to i32
    ffi.construct @Tracer(%d, %five) destructor @destroy : !ptr, i32
    ffi.yield
  }
  return
}

func.func @main() {
  call @bases() : () -> ()
  call @by_value() : () -> ()
  %nested = ffi.callback @nested as (si32) : !ptr
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c6 = arith.constant 6 : i32
  scf.for %n = %c0 to %c6 step %c1 : i32 {
    ffi.call @catch_from(%nested, %n) : (!ptr, i32) -> ()
    func.call @show() : () -> ()
  }
  //=> +1 +2 +3 -3 +4 -4 +5 -5 -2 -1 returned
  //=> +1 -1 returned
  //=> +1 -1 caught: a negative id
  //=> +1 +2 +3 -3 -2 -1 caught: out of range
  //=> +1 +2 +3 -3 +4 -4 -2 -1 caught: out of range
  //=> +1 +2 +3 -3 +4 -4 -2 -1 caught: through a second base
  return
}
