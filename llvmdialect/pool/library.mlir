llvm.func @dladdr(!llvm.ptr, !llvm.ptr) -> i32
llvm.func @dlopen(!llvm.ptr, i32) -> !llvm.ptr
llvm.func @dlerror() -> !llvm.ptr

// Workers live in the code of the library that holds some address, so it opens itself once more, and dlclose leaves it in place.
// If an object file has become part of an executable this fails, harmlessly.
func.func private @ksc.pool.stay_loaded(%inside: !llvm.ptr) {
  %words = arith.constant 4 : i64
  %unknown = arith.constant 0 : i32
  %info = llvm.alloca %words x !llvm.ptr : (i64) -> !llvm.ptr
  %status = llvm.call @dladdr(%inside, %info) : (!llvm.ptr, !llvm.ptr) -> i32
  %is_known = arith.cmpi ne, %status, %unknown : i32
  scf.if %is_known {
    %dli_fname = llvm.load %info : !llvm.ptr -> !llvm.ptr
    %flags = func.call @ksc.pool.reopening_flags() : () -> i32
    %handle = llvm.call @dlopen(%dli_fname, %flags) : (!llvm.ptr, i32) -> !llvm.ptr
    %forgotten = llvm.call @dlerror() : () -> !llvm.ptr
  }
  return
}
