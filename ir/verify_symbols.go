package ir

import (
	"maps"
	"slices"
	"strings"
)

// VariadicFunction is a [Function] that may take more arguments than its signature lists.
type VariadicFunction interface {
	IsVariadic() bool
}

func isVariadic(function *Op) bool {
	f, ok := function.Typed().(VariadicFunction)
	return ok && f.IsVariadic()
}

func (op *Op) checkSymbol() *Diagnostic {
	switch op.Attr("sym_visibility") {
	case nil, StringAttr("public"), StringAttr("private"), StringAttr("nested"):
	default:
		return op.Errorf(`visibility must be "public", "private" or "nested"`)
	}
	if op.Attr("sym_name") == StringAttr("") {
		return op.Errorf("has an empty name")
	}
	if parent := op.Parent(); parent != nil && !parent.Has(HoldsSymbols) && !parent.Has(Unregistered) && op.Attr("sym_name") != nil {
		return op.Errorf("is a symbol, but its parent '%s' is not a symbol table", parent.Name())
	}
	return nil
}

func checkFunction(op *Op) *Diagnostic {
	inputs, results := op.Typed().(Function).Signature()
	if err := checkSignatureAttrs(op, "arg_attrs", len(inputs)); err != nil {
		return err
	}
	if err := checkSignatureAttrs(op, "res_attrs", len(results)); err != nil {
		return err
	}
	entry := op.Regions()[0].first
	if entry == nil {
		return nil
	}
	if len(entry.args) != len(inputs) {
		return op.Errorf("entry block must have %d arguments to match function signature", len(inputs))
	}
	for i, arg := range entry.args {
		if arg.typ != inputs[i] {
			return op.Errorf("type of entry block argument #%d ('%s') must match the function signature ('%s')", i, arg.typ, inputs[i])
		}
	}
	return nil
}

func checkSignatureAttrs(op *Op, name string, count int) *Diagnostic {
	array, ok := op.Attr(name).(ArrayAttr)
	if ok && array.Len() != count {
		return op.Errorf("attribute '%s' must have %d elements, but has %d", name, count, array.Len())
	}
	for _, item := range array.Items() {
		dict, ok := item.(DictAttr)
		if !ok {
			return op.Errorf("attribute '%s' must hold only dictionaries", name)
		}
		err := op.checkDialectAttrs(dict)
		if err == nil && name == "arg_attrs" {
			err = op.askDialectsAbout(dict, true)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (op *Op) checkDialectAttrs(dict DictAttr) *Diagnostic {
	for _, entry := range dict.Entries() {
		if !strings.Contains(entry.Name, ".") {
			return op.Errorf("attribute '%s' must have a dialect's prefix", escaped(entry.Name))
		}
	}
	return nil
}

func checkReturn(op, function *Op) *Diagnostic {
	_, results := function.Typed().(Function).Signature()
	if len(op.operands) != len(results) {
		return op.Errorf("has %d operands, but enclosing function (@%s) returns %d", len(op.operands), escaped(function.SymbolName()), len(results))
	}
	for i, want := range results {
		if got := op.Operand(i).typ; got != want {
			return op.Errorf("type of return operand %d ('%s') doesn't match function result type ('%s')", i, got, want)
		}
	}
	return nil
}

// checkSymbols checks the symbols directly inside table, and the ops that name them.
func checkSymbols(table *Op, users []*Op) error {
	symbols := Symbols(table)
	for op := range table.Regions()[0].first.Ops() {
		if first := symbols[op.SymbolName()]; first != nil && first != op {
			return op.loc.Errorf("redefinition of symbol named '%s'", escaped(op.SymbolName())).
				Notef(first.loc, "see existing symbol definition here")
		}
	}
	return checkSymbolUsers(users, symbols)
}

func checkSymbolUsers(users []*Op, symbols SymbolTable) error {
	for _, op := range users {
		if call, ok := op.Typed().(Call); ok && call.Callee() != "" {
			if err := checkCall(op, call, symbols); err != nil {
				return err
			}
		}
		if user, ok := op.Typed().(SymbolUser); ok {
			if err := user.VerifySymbols(symbols); err != nil {
				return err
			}
		}
	}
	return nil
}

func checkCall(op *Op, call Call, symbols SymbolTable) *Diagnostic {
	name := call.Callee()
	callee := symbols[name]
	if callee == nil {
		suggestion := escaped(Suggest(name, slices.Collect(maps.Keys(symbols))))
		return op.Errorf("'%s' does not reference a valid function%s", escaped(name), suggestion)
	}
	mismatch := func(format string, args ...any) *Diagnostic {
		return op.Errorf(format, args...).Notef(callee.loc, "the callee is declared here")
	}
	function, ok := callee.Typed().(interface {
		Signature() (inputs, results []Type)
	})
	if !ok {
		return mismatch("'%s' does not reference a valid function", escaped(name))
	}
	inputs, results := function.Signature()
	args := call.Arguments()
	if len(args) < len(inputs) || len(args) > len(inputs) && !isVariadic(callee) {
		return mismatch("incorrect number of operands for callee: expected %d, but provided %d", len(inputs), len(args))
	}
	for i, want := range inputs {
		if got := args[i].value.typ; got != want {
			return mismatch("operand type mismatch: expected operand type '%s', but provided '%s' for operand number %d", want, got, i)
		}
	}
	if len(op.Results()) != len(results) {
		return mismatch("incorrect number of results for callee: expected %d, but provided %d", len(results), len(op.Results()))
	}
	for i, result := range op.Results() {
		if result.typ != results[i] {
			return mismatch("result type mismatch at index %d: expected '%s', but provided '%s'", i, results[i], result.typ)
		}
	}
	return nil
}
