// An executable is never unloaded.
func.func private @ksc.pool.stay_loaded(%inside: !llvm.ptr) {
  return
}
