package ffi

import (
	"slices"

	"github.com/ksc/ksc/ir"
)

func callDef(name, summary string) *ir.OpDef {
	return &ir.OpDef{
		Name: name, Family: "CallOp", Summary: summary,
		Attrs:    []ir.AttrDef{{Name: "callee", Kind: ir.SymbolKind, Optional: true}, signature.OrAbsent()},
		Operands: slices.Concat(ir.Maybe(pointer, "target"), ir.Many(value, "arguments"), ir.Maybe(pointer, "into")),
		Results:  ir.Many(value, "results"),
	}
}

var callOps = []*ir.OpDef{
	callDef("call", "calls a declared function, or the one at an address; a record may be given as a pointer to it, and one that is returned may be built 'into' memory"),
	callDef("try_call", "is a call with one more result: null, or if an exception ends the call, its message in memory from malloc; the other result is then zero"),
	{
		Name: "callback", HasOwnBuilder: true,
		Summary: "is a pointer through which C can call a function of the module",
		Attrs:   []ir.AttrDef{{Name: "function", Kind: ir.SymbolKind}, signature},
		Results: address,
		Traits:  ir.Pure,
		Format:  "$function `as` custom<Signature>($signature) attr-dict `:` type($address)",
	},
}

// CallOp is an ffi.call or an ffi.try_call.
type CallOp struct{ *ir.Op }

// Declared returns the name of the ffi.func that is called, or "" if the call is through a pointer.
func (op CallOp) Declared() string {
	name, _ := op.AttrAt(0).(ir.SymbolAttr)
	return string(name)
}

// Pointer returns the address that is called, or nil if the callee is declared.
func (op CallOp) Pointer() *ir.Value { return op.OptionalOperand(0) }

// Passed returns the arguments.
func (op CallOp) Passed() []*ir.Value { return ir.ValuesOf(op.OperandGroup(1)) }

// Into returns where the result is to be built, or nil.
func (op CallOp) Into() *ir.Value { return op.OptionalOperand(2) }

// Catches reports whether the op is an ffi.try_call.
func (op CallOp) Catches() bool { return op.Def() == TryCallDef }

// Type returns the signature of the callee, in a valid module that has these symbols.
func (op CallOp) Type(symbols ir.SymbolTable) SignatureType {
	if op.Pointer() == nil {
		return FuncOp{symbols[op.Declared()]}.Type()
	}
	return op.AttrAt(1).(ir.TypeAttr).Value.(SignatureType)
}

// CallPointer makes a call of the function at an address. If into is not nil, a record result is built there.
// An argument for a record is a value of it or a pointer to one. Arguments past the signature's are variadic.
func CallPointer(b *ir.Builder, signature SignatureType, callee, into *ir.Value, arguments ...*ir.Value) *ir.Op {
	return createCall(b, CallDef, signature, callee, into, arguments)
}

// TryCallPointer is [CallPointer] with one more result, the last: null, or the message of an exception, which the caller frees.
func TryCallPointer(b *ir.Builder, signature SignatureType, callee, into *ir.Value, arguments ...*ir.Value) *ir.Op {
	op := createCall(b, TryCallDef, signature, callee, into, arguments)
	op.AddResult(callee.Type())
	return op
}

// CallFunc is [CallPointer] for a declared function.
func CallFunc(b *ir.Builder, callee FuncOp, into *ir.Value, arguments ...*ir.Value) *ir.Op {
	op := createCall(b, CallDef, callee.Type(), nil, into, arguments)
	op.SetAttrAt(0, ir.SymbolAttr(callee.SymName()))
	return op
}

func createCall(b *ir.Builder, def *ir.OpDef, t SignatureType, callee, into *ir.Value, arguments []*ir.Value) *ir.Op {
	first, last := ir.IfPresent(callee), ir.IfPresent(into)
	op := b.Create(def, nil, slices.Concat(first, arguments, last)...)
	op.SetOperandGroups(int32(len(first)), int32(len(arguments)), int32(len(last)))
	if callee != nil {
		op.SetAttrAt(1, ir.TypeAttr{Value: t})
	}
	if t.result != nil && into == nil {
		op.AddResult(Signless(t.result))
	}
	return op
}

// Verify implements [ir.Verifier].
func (op CallOp) Verify() error {
	switch isDeclared, hasSignature := op.AttrAt(0) != nil, op.AttrAt(1) != nil; {
	case isDeclared == (op.Pointer() != nil):
		return op.Errorf("needs either the name of a function or a pointer to one")
	case isDeclared == hasSignature:
		return op.Errorf("needs a signature if it calls a pointer, and only then")
	case isDeclared:
		return nil
	}
	if err := verifyType(op.Op, op.Type(nil)); err != nil {
		return err
	}
	return op.verifyAgainst(op.Type(nil))
}

// VerifySymbols implements [ir.SymbolUser].
func (op CallOp) VerifySymbols(symbols ir.SymbolTable) error {
	if op.Pointer() != nil {
		return nil
	}
	t, err := declared(op.Op, symbols, op.Declared())
	if err != nil {
		return err
	}
	return op.verifyAgainst(t)
}

func (op CallOp) verifyAgainst(t SignatureType) error {
	if err := verifyArguments(op.Op, t, op.Passed()); err != nil {
		return err
	}
	results := ir.TypesOf(op.Results())
	if op.Catches() {
		if len(results) == 0 || !IsPointer(results[len(results)-1]) {
			return op.Errorf("must have a pointer as its last result, for the message")
		}
		results = results[:len(results)-1]
	}
	switch isRecord := ir.IsA[RecordType](t.result); {
	case op.Into() != nil && !isRecord:
		return op.Errorf("can build only a record 'into' memory")
	case op.Into() != nil || t.result == nil:
		if len(results) > 0 {
			return op.Errorf("gives no value, so cannot have the result '%s'", results[0])
		}
	case isRecord && !isRecordValue(t.result):
		return op.Errorf("must build its result 'into' memory, as that is not %s", record.Summary)
	case len(results) != 1 || results[0] != Signless(t.result):
		return op.Errorf("must have the result of its callee, '%s'", Signless(t.result))
	}
	return nil
}

func verifyArguments(op *ir.Op, t SignatureType, arguments []*ir.Value) error {
	params := t.Params()
	if len(arguments) < len(params) || len(arguments) > len(params) && !t.isVariadic {
		return op.Errorf("has %d arguments for a function of %d parameters", len(arguments), len(params))
	}
	for i, argument := range arguments {
		switch got := argument.Type(); {
		case i >= len(params):
			if got == ir.I8 || got == ir.I16 {
				return op.Errorf("variadic argument #%d must be extended to 'i32', as C would, since '%s' does not say its sign", i, got)
			}
		case ir.IsA[RecordType](params[i]):
			if got != params[i] && !IsPointer(got) {
				return op.Errorf("argument #%d must be '%s' or a pointer to one, but is '%s'", i, params[i], got)
			}
		case got != Signless(params[i]):
			return op.Errorf("argument #%d must be '%s', but is '%s'", i, Signless(params[i]), got)
		}
	}
	return nil
}

// Callback makes a C function pointer to a function that takes and returns the values of a signature.
func Callback(b *ir.Builder, pointerType ir.Type, signature SignatureType, function string) *ir.Value {
	op := CallbackOp{b.Create(CallbackDef, pointerType)}
	op.SetFunction(function)
	op.SetSignature(signature)
	return op.Result()
}

// Type returns the signature by which C calls the function.
func (op CallbackOp) Type() SignatureType { return op.Signature().(SignatureType) }

// FunctionType returns the type that the function must have. It takes a pointer for each record that
// cannot be a value, and if its result is such a record, a last one at which to build that.
func (op CallbackOp) FunctionType() ir.FunctionType {
	var inputs, results []ir.Type
	isInMemory := func(t ir.Type) bool { return ir.IsA[RecordType](t) && !isRecordValue(t) }
	for _, param := range op.Type().Params() {
		if isInMemory(param) {
			param = op.Result().Type()
		}
		inputs = append(inputs, Signless(param))
	}
	if result := op.Type().result; isInMemory(result) {
		inputs = append(inputs, op.Result().Type())
	} else if result != nil {
		results = append(results, Signless(result))
	}
	return ir.FunctionOf(inputs, results)
}

// Verify implements [ir.Verifier].
func (op CallbackOp) Verify() error {
	if op.Type().isVariadic {
		return op.Errorf("cannot be variadic")
	}
	return verifyType(op.Op, op.Type())
}

// VerifySymbols implements [ir.SymbolUser].
func (op CallbackOp) VerifySymbols(symbols ir.SymbolTable) error {
	target := symbols[op.Function()]
	function, ok := ir.Implementer[ir.Function](target)
	if !ok {
		return op.Errorf("%q is not a function of this module", op.Function())
	}
	if got := ir.FunctionOf(function.Signature()); got != op.FunctionType() {
		return op.Errorf("needs a function of type '%s', not '%s'", op.FunctionType(), got).Notef(target.Loc(), "the function is here")
	}
	return nil
}
