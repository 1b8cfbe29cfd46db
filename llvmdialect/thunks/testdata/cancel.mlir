// A thread that is cancelled unwinds through a call that catches, and its objects are destroyed.

!ptr = !llvm.ptr

ffi.func @Tracer(!ptr, si32) symbol "_ZN6TracerC1Ei"
ffi.func @destroy(!ptr) symbol "_ZN6TracerD1Ev"
ffi.func @cancel_self()
ffi.func @in_thread(!ptr)
ffi.func @take_log() -> !ptr

func.func private @printString(!ptr)

func.func private @work(%argument: !ptr) -> !ptr {
  %c1 = arith.constant 1 : i32
  ffi.scope {
    %a = ffi.alloca !ffi.opaque<size 16 align 8> : !ptr
    ffi.construct @Tracer(%a, %c1) destructor @destroy : !ptr, i32
    %message = ffi.try_call @cancel_self() : () -> !ptr
    ffi.yield
  }
  return %argument : !ptr
}

func.func @main() {
  %work = ffi.callback @work as (!ptr) -> !ptr : !ptr
  ffi.call @in_thread(%work) : (!ptr) -> ()
  %log = ffi.call @take_log() : () -> !ptr
  call @printString(%log) : (!ptr) -> () //=> +1 -1 cancelled
  return
}
