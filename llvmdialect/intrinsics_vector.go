package llvm

import (
	"reflect"
	"slices"

	"github.com/ksc/ksc/ir"
)

var (
	mask         = operand("mask", vectorOf(booleans))
	vectorResult = result(anyVector)
	laneAlign    = required("alignment", ir.I32Kind)
	matrixShape  = attrs(required("isVolatile", ir.BoolKind), required("rows", ir.I32Kind), required("columns", ir.I32Kind))

	floatVector, integerVector = ir.Values(vectorOf(floats), "in"), ir.Values(vectorOf(integers), "in")
	laneResult                 = resultFrom("in", laneOf)
)

const signatureFormat = " attr-dict `:` functional-type(operands, results)"

func reduction(goName, name, format string, in []ir.ValueDef, attrs ...ir.AttrDef) *ir.OpDef {
	return with(ir.Pure, intr("Reduce"+goName, "vector.reduce."+name, "combines the elements of a vector with "+name, format, in, laneResult, attrs...))
}

var startAndVector = append(operands(ir.ValueDef{Name: "start_value", From: "in", Derive: laneOf}), floatVector...)

var vectorIntrinsics = []*ir.OpDef{
	reduction("Add", "add", "", integerVector),
	reduction("Mul", "mul", "", integerVector),
	reduction("And", "and", "", integerVector),
	reduction("Or", "or", "", integerVector),
	reduction("XOr", "xor", "", integerVector),
	reduction("SMin", "smin", "", integerVector),
	reduction("SMax", "smax", "", integerVector),
	reduction("UMin", "umin", "", integerVector),
	reduction("UMax", "umax", "", integerVector),
	reduction("FMin", "fmin", callFormat, floatVector, fastMath),
	reduction("FMax", "fmax", callFormat, floatVector, fastMath),
	reduction("FMinimum", "fminimum", callFormat, floatVector, fastMath),
	reduction("FMaximum", "fmaximum", callFormat, floatVector, fastMath),
	reduction("FAdd", "fadd", "", startAndVector, fastMath),
	reduction("FMul", "fmul", "", startAndVector, fastMath),

	intr("MaskedLoad", "masked.load", "reads some elements of a vector", "$data `,` $mask (`,` $pass_thru^)? attr-dict `:` functional-type(operands, results)",
		append(operands(operand("data", pointer), mask), ir.Maybe(anyVector, "pass_thru")...), vectorResult, laneAlign, ir.Flag("nontemporal")),
	intr("MaskedStore", "masked.store", "writes some elements of a vector", "$value `,` $data `,` $mask attr-dict `:` type($value) `,` type($mask) `into` type($data)",
		operands(operand("value", anyVector), operand("data", pointer), mask), nil, laneAlign),
	intr("MaskedGather", "masked.gather", "reads elements from many addresses", "operands"+signatureFormat,
		append(operands(operand("ptrs", vectorOf(pointers)), mask), ir.Many(anyVector, "pass_thru")...), vectorResult, laneAlign),
	intr("MaskedScatter", "masked.scatter", "writes elements to many addresses", "$value `,` $ptrs `,` $mask attr-dict `:` type($value) `,` type($mask) `into` type($ptrs)",
		operands(operand("value", anyVector), operand("ptrs", vectorOf(pointers)), mask), nil, laneAlign),
	intr("MaskedExpandLoad", "masked.expandload", "reads adjacent elements into some of a vector's", "",
		operands(onePointer[0], mask, operand("passthru", anyVector)), anyResult, passingAttrs...),
	intr("MaskedCompressStore", "masked.compressstore", "writes some elements of a vector side by side", "",
		operands(operand("value", anyVector), onePointer[0], mask), nil, passingAttrs...),
	with(ir.Pure, intr("ActiveLaneMask", "get.active.lane.mask", "marks the elements whose index is below a bound",
		"$base `,` $n attr-dict `:` type($base) `,` type($n) `to` type($res)", ir.Values(integer, "base", "n"), anyResult)),

	intr("MatrixLoad", "matrix.column.major.load", "reads a matrix by columns",
		"$data `,` `<` `stride` `=` $stride `>` attr-dict `:` type($res) `from` type($data) `stride` type($stride)",
		operands(operand("data", pointer), operand("stride", integer)), vectorResult, matrixShape...),
	intr("MatrixStore", "matrix.column.major.store", "writes a matrix by columns",
		"$matrix `,` $data `,` `<` `stride` `=` $stride `>` attr-dict `:` type($matrix) `to` type($data) `stride` type($stride)",
		operands(operand("matrix", anyVector), operand("data", pointer), operand("stride", integer)), nil, matrixShape...),
	intr("MatrixMultiply", "matrix.multiply", "multiplies two matrices", "$lhs `,` $rhs"+signatureFormat, ir.Values(anyVector, "lhs", "rhs"), vectorResult,
		required("lhs_rows", ir.I32Kind), required("lhs_columns", ir.I32Kind), required("rhs_columns", ir.I32Kind)),
	intr("MatrixTranspose", "matrix.transpose", "swaps the rows and columns of a matrix", "$matrix attr-dict `:` type($matrix) `into` type($res)",
		ir.Values(anyVector, "matrix"), vectorResult, matrixShape[1:]...),

	intr("VScale", "vscale", "is the factor of scalable vectors", "", nil, anyResult),
	with(ir.Pure, intr("StepVector", "stepvector", "counts up from zero", "attr-dict `:` type($res)", nil, result(integerVector[0].Type))),
	with(ir.Pure, intr("VectorInsert", "vector.insert", "is a vector with a part replaced", "$srcvec `,` $dstvec `[` $pos `]` attr-dict `:` type($srcvec) `into` type($res)",
		ir.Values(anyVector, "dstvec", "srcvec"), resultFrom("dstvec", nil), required("pos", ir.I64Kind))),
	with(ir.Pure, intr("VectorExtract", "vector.extract", "is a part of a vector", "$srcvec `[` $pos `]` attr-dict `:` type($res) `from` type($srcvec)",
		ir.Values(anyVector, "srcvec"), vectorResult, required("pos", ir.I64Kind))),
	with(ir.Pure|ir.SameOperandTypes, intr("Interleave", "vector.interleave2", "takes elements from two vectors in turn", "", ir.Values(anyVector, "vec1", "vec2"),
		resultFrom("vec1", func(t ir.Type) ir.Type {
			v := t.(ir.VectorType)
			v.Shape = ir.ListOf(2 * v.Shape.Items()[0])
			return v
		}))),
	with(ir.Pure, intr("Deinterleave", "vector.deinterleave2", "parts the even and odd elements of a vector", "", ir.Values(anyVector, "vec"), anyResult)),
}

// maxPartBits is the size of the largest vector that LLVM inserts into or extracts from.
const maxPartBits = 1 << 17

func verifyPart(op *ir.Op, part, whole ir.Type) error {
	elem, partCount, isPartScalable := flatten(part)
	_, wholeCount, isWholeScalable := flatten(whole)
	if max(partCount, wholeCount) > maxPartBits/int64(max(ir.BitWidth(elem), 1)) || isPartScalable && !isWholeScalable {
		return op.Errorf("needs vectors of at most 2^17 bits, and no scalable part of a fixed whole")
	}
	return nil
}

// Verify implements [ir.Verifier].
func (op VectorInsertOp) Verify() error {
	return verifyPart(op.Op, op.Srcvec().Type(), op.Dstvec().Type())
}

// Verify implements [ir.Verifier].
func (op VectorExtractOp) Verify() error {
	return verifyPart(op.Op, op.Result().Type(), op.Srcvec().Type())
}

var (
	token = ir.Constraint{Only: Token}

	roundingModes  = &ir.Enum{Go: reflect.TypeFor[uint32](), Storage: ir.I64, Cases: []string{"towardzero", "tonearest", "upward", "downward", "tonearestaway", 7: "dynamic"}}
	exceptionModes = &ir.Enum{Go: reflect.TypeFor[uint32](), Storage: ir.I64, Cases: []string{"ignore", "maytrap", "strict"}}
	floatModes     = attrs(roundingModes.Required("roundingmode"), exceptionModes.Required("fpExceptionBehavior"))

	annotation = operands(operand("annotation", pointer), ir.ValueDef{Name: "fileName", From: "annotation"}, operand("line", int32Only), ir.ValueDef{Name: "attr", From: "annotation"})
)

func constrained(goName, name string, modes []ir.AttrDef) *ir.OpDef {
	format := "$arg "
	for _, mode := range modes {
		format += "$" + mode.Name + " "
	}
	return with(ir.Pure, intr("Constrained"+goName, "experimental.constrained."+name, "is "+name+" under a given floating-point environment",
		format+"attr-dict `:` type($arg) `to` type($res)", ir.Values(anyValue, "arg"), anyResult, modes...))
}

// passIntrinsics mean something only to LLVM's own passes.
var passIntrinsics = []*ir.OpDef{
	constrained("UIToFP", "uitofp", floatModes),
	constrained("SIToFP", "sitofp", floatModes),
	constrained("FPTrunc", "fptrunc", floatModes),
	constrained("FPExt", "fpext", floatModes[1:]),
	intr("NoAliasScopeDecl", "experimental.noalias.scope.decl", "marks where an alias scope starts", "custom<AliasScope>($scope) attr-dict", nil, nil, recordAttr("scope", "llvm.alias_scope")),
	intr("EHTypeIDFor", "eh.typeid.for", "is the number of a type of exception", "operands"+signatureFormat, ir.Values(pointer, "type_info"), anyResult),
	intr("VarAnnotation", "var.annotation", "attaches text to a variable", "", slices.Concat(onePointer, annotation), nil),
	intr("PtrAnnotation", "ptr.annotation", "attaches text to an address", "", slices.Concat(onePointer, annotation), resultFrom("ptr", nil)),
	intr("Annotation", "annotation", "attaches text to an integer", "", slices.Concat(ir.Values(integer, "integer"), annotation[:3]), resultFrom("integer", nil)),

	intr("CoroID", "coro.id", "identifies a coroutine", "operands"+signatureFormat, append(ir.Values(int32Only, "align"), ir.Values(pointer, "promise", "coroaddr", "fnaddrs")...), anyResult),
	intr("CoroBegin", "coro.begin", "is the frame of a coroutine", "operands"+signatureFormat, operands(operand("id", token), onePointer[0]), anyResult),
	intr("CoroSize", "coro.size", "is the size of a coroutine's frame", "attr-dict `:` type($res)", nil, anyResult),
	intr("CoroAlign", "coro.align", "is the alignment of a coroutine's frame", "attr-dict `:` type($res)", nil, anyResult),
	intr("CoroSave", "coro.save", "prepares a coroutine to be resumed", "operands"+signatureFormat, onePointer, anyResult),
	intr("CoroSuspend", "coro.suspend", "suspends a coroutine", "$save `,` $final attr-dict `:` type($res)", operands(operand("save", token), operand("final", ir.BoolLike)), anyResult),
	intr("CoroEnd", "coro.end", "ends a coroutine", "operands"+signatureFormat, operands(onePointer[0], operand("unwind", ir.BoolLike), operand("retvals", token)), anyResult),
	intr("CoroFree", "coro.free", "is the memory to free for a coroutine", "operands"+signatureFormat, operands(operand("id", token), onePointer[0]), anyResult),
	intr("CoroResume", "coro.resume", "resumes a coroutine", pointerFormat, onePointer, nil),
	intr("CoroPromise", "coro.promise", "goes between a coroutine and its promise", "operands"+signatureFormat,
		operands(onePointer[0], operand("align", int32Only), operand("from", ir.BoolLike)), result(pointer)),
}
