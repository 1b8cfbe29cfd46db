// The ops whose lowering need not be the same text as MLIR's.
func.func @scalars(%a: i32, %i: index, %x: f32) {
  arith.ceildivsi %a, %a : i32
  arith.ceildivui %a, %a : i32
  arith.floordivsi %a, %a : i32
  arith.maxsi %a, %a : i32
  arith.maxui %a, %a : i32
  arith.minsi %a, %a : i32
  arith.minui %a, %a : i32
  arith.maximumf %x, %x fastmath<nnan,nsz> : f32
  arith.minimumf %x, %x fastmath<nnan,nsz> : f32
  arith.maxnumf %x, %x fastmath<nnan,nsz> : f32
  arith.minnumf %x, %x fastmath<nnan,nsz> : f32
  arith.addui_extended %a, %a : i32, i1
  arith.mulsi_extended %a, %a : i32
  arith.mului_extended %i, %i : index
  arith.index_castui %a : i32 to index
  arith.bitcast %a : i32 to f32
  arith.truncf %x upward fastmath<none> : f32 to f16
  arith.constant -5 : i128
  math.asinh %x : f32
  math.acosh %x : f32
  math.atanh %x : f32
  math.expm1 %x : f32
  math.log1p %x : f32
  math.cbrt %x : f32
  math.rsqrt %x : f32
  math.erf %x : f32
  math.erfc %x : f32
  math.sincos %x : f32
  math.isnan %x : f32
  math.isinf %x : f32
  math.isfinite %x : f32
  math.isnormal %x : f32
  math.absi %a : i32
  math.ctlz %a : i32
  math.cttz %a : i32
  math.ctpop %a : i32
  math.fma %x, %x, %x : f32
  math.clampf %x to [%x, %x] fastmath<fast> : f32
  math.fpowi %x, %a : f32, i32
  math.ipowi %a, %a : i32
  index.add %i, %i
  index.sub %i, %i
  index.mul %i, %i
  index.divs %i, %i
  index.divu %i, %i
  index.ceildivs %i, %i
  index.ceildivu %i, %i
  index.floordivs %i, %i
  index.rems %i, %i
  index.remu %i, %i
  index.maxs %i, %i
  index.maxu %i, %i
  index.mins %i, %i
  index.minu %i, %i
  index.shl %i, %i
  index.shrs %i, %i
  index.shru %i, %i
  index.and %i, %i
  index.or %i, %i
  index.xor %i, %i
  index.casts %i : index to i32
  index.castu %a : i32 to index
  index.cmp ult(%i, %i)
  index.sizeof
  index.constant -3
  index.bool.constant true
  ub.poison : index
  arith.scaling_extf %x, %x : f32, f32 to f64
  arith.scaling_truncf %x, %x toward_zero : f32, f32 to f16
  ub.unreachable
}
