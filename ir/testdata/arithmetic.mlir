// Every op of the arith and math dialects.
func.func @integers(%a: i32, %b: i32, %n: index) {
  %addi = arith.addi %a, %b : i32
  %subi = arith.subi %a, %b : i32
  %muli = arith.muli %a, %b : i32
  %divsi = arith.divsi %a, %b : i32
  %divui = arith.divui %a, %b : i32
  %remsi = arith.remsi %a, %b : i32
  %remui = arith.remui %a, %b : i32
  %andi = arith.andi %a, %b : i32
  %ori = arith.ori %a, %b : i32
  %xori = arith.xori %a, %b : i32
  %shli = arith.shli %a, %b : i32
  %shrsi = arith.shrsi %a, %b : i32
  %shrui = arith.shrui %a, %b : i32
  %nsw = arith.addi %n, %n overflow<nsw> : index
  %both = arith.shli %a, %b overflow<nuw, nsw> {note} : i32
  %none = arith.muli %a, %b overflow<none> : i32
  %exact = arith.divsi %a, %b exact : i32
  %eq = arith.cmpi eq, %a, %b : i32
  %ne = arith.cmpi ne, %a, %b : i32
  %slt = arith.cmpi slt, %a, %b : i32
  %sle = arith.cmpi sle, %a, %b : i32
  %sgt = arith.cmpi sgt, %a, %b : i32
  %sge = arith.cmpi sge, %a, %b : i32
  %ult = arith.cmpi ult, %a, %b : i32
  %ule = arith.cmpi ule, %a, %b : i32
  %ugt = arith.cmpi ugt, %a, %b : i32
  %uge = arith.cmpi uge, %a, %b : i32
  %quoted = arith.cmpi "slt", %n, %n : index
  %select = arith.select %eq, %a, %b : i32
  return
}

func.func @floats(%x: f64, %y: f64) {
  %addf = arith.addf %x, %y : f64
  %subf = arith.subf %x, %y : f64
  %mulf = arith.mulf %x, %y : f64
  %divf = arith.divf %x, %y : f64
  %remf = arith.remf %x, %y : f64
  %negf = arith.negf %x fastmath<fast> : f64
  %flags = arith.addf %x, %y fastmath<ninf, nnan, afn> : f64
  %inDict = arith.mulf %x, %y {fastmath = #arith.fastmath<contract>} : f64
  %fastCompare = arith.cmpf olt, %x, %y fastmath<nnan> : f64
  %false = arith.cmpf false, %x, %y : f64
  %oeq = arith.cmpf oeq, %x, %y : f64
  %ogt = arith.cmpf ogt, %x, %y : f64
  %oge = arith.cmpf oge, %x, %y : f64
  %olt = arith.cmpf olt, %x, %y : f64
  %ole = arith.cmpf ole, %x, %y : f64
  %one = arith.cmpf one, %x, %y : f64
  %ord = arith.cmpf ord, %x, %y : f64
  %ueq = arith.cmpf ueq, %x, %y : f64
  %ugt = arith.cmpf ugt, %x, %y : f64
  %uge = arith.cmpf uge, %x, %y : f64
  %ult = arith.cmpf ult, %x, %y : f64
  %ule = arith.cmpf ule, %x, %y : f64
  %une = arith.cmpf une, %x, %y : f64
  %uno = arith.cmpf uno, %x, %y : f64
  %true = arith.cmpf true, %x, %y : f64
  %absf = math.absf %x : f64
  %ceil = math.ceil %x : f64
  %floor = math.floor %x : f64
  %trunc = math.trunc %x : f64
  %roundeven = math.roundeven %x : f64
  %round = math.round %x : f64
  %sqrt = math.sqrt %x : f64
  %sin = math.sin %x : f64
  %cos = math.cos %x : f64
  %tan = math.tan %x : f64
  %asin = math.asin %x : f64
  %acos = math.acos %x : f64
  %atan = math.atan %x : f64
  %sinh = math.sinh %x : f64
  %cosh = math.cosh %x : f64
  %tanh = math.tanh %x : f64
  %exp = math.exp %x : f64
  %exp2 = math.exp2 %x : f64
  %log = math.log %x : f64
  %log2 = math.log2 %x : f64
  %log10 = math.log10 %x : f64
  %copysign = math.copysign %x, %y : f64
  %atan2 = math.atan2 %x, %y : f64
  %powf = math.powf %x, %y : f64
  return
}

func.func @casts(%a: i32, %x: f32, %y: f64) {
  %extsi = arith.extsi %a : i32 to i64
  %extui = arith.extui %a : i32 to i33
  %trunci = arith.trunci %a : i32 to i1
  %wraps = arith.trunci %a overflow<nuw> : i32 to i8
  %index_cast = arith.index_cast %a : i32 to index
  %extf = arith.extf %x : f32 to f64
  %truncf = arith.truncf %y : f64 to f32
  %sitofp = arith.sitofp %a : i32 to f64
  %uitofp = arith.uitofp %a : i32 to f32
  %fptosi = arith.fptosi %y : f64 to i8
  %fptoui = arith.fptoui %x : f32 to i16
  return
}

func.func @constants() {
  %0 = arith.constant true
  %1 = arith.constant false
  %2 = arith.constant 1 : i1
  %3 = arith.constant true
  %4 = arith.constant 0 : index
  %5 = arith.constant 0 : index
  %6 = arith.constant -3 : i32
  %7 = arith.constant 255 : i8
  %8 = arith.constant 0xFF : i16
  %9 = arith.constant -9223372036854775808
  %10 = arith.constant 18446744073709551615 : i64
  %11 = arith.constant {note = 1} 7 : i7
  %12 = arith.constant 1.0
  %13 = arith.constant -0.0 : f64
  %14 = arith.constant 0.7 : f64
  %15 = arith.constant 0.7 : f32
  %16 = arith.constant 1.e300 : f64
  %17 = arith.constant 123456789012.0 : f64
  %18 = arith.constant 0x7FF0000000000000 : f64
  %19 = arith.constant 0xFFC00001 : f32
  %20 = arith.constant 4.9E-324 : f64
  return
}
