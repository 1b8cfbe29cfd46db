package frontend

import (
	"slices"

	"github.com/ksc/ksc/dwarf/foreign"
	"github.com/ksc/ksc/frontend/types"
)

// An extern that has structs or functions among its types is called as a library's function is, from a description that is made of them.

func needsDescription(t *types.Type) bool { return t.Kind == types.Struct || t.Kind == types.Function }

func hasVectors(t *types.Type) bool {
	return t.Kind == types.Vector || slices.ContainsFunc(t.Fields, func(f types.Field) bool { return hasVectors(f.Type) })
}

// obstacleByValue is [obstacleInC] for a struct or a function.
func obstacleByValue(t *types.Type, isResult bool) string {
	switch {
	case t.Kind == types.Struct && t.HasOwners():
		return "it holds counted references"
	case t.Kind == types.Struct && (hasVectors(t) || t.Layout().Size > types.MaxNativeValueSize || t.Layout().Size == 0):
		return "a struct that is empty, has a vector or is over 512 bytes goes only by pointer"
	case t.Kind == types.Struct:
		return ""
	case isResult:
		return "C cannot give a function value"
	case t.Elem == types.String || slices.ContainsFunc(t.Args, func(param *types.Type) bool { return param.Kind == types.Function }):
		return "C cannot call a function that takes another or returns a string"
	}
	for _, part := range append([]*types.Type{t.Elem}, t.Args...) {
		if why := obstacleInC(part, true); why != "" {
			return why
		}
	}
	return ""
}

// describe returns the type of C's for one that has no obstacle there.
func (c *checker) describe(t *types.Type) *foreign.Type {
	if r := c.natives.records[t]; r != nil {
		return r.Type
	} else if t == types.Void {
		return voidType
	}
	native := &foreign.Type{Kind: foreign.Pointer, Spelling: t.ID(), Size: 8, Align: 8, Elem: voidType}
	switch t.Kind {
	case types.Array, types.Pointer:
	case types.Text:
		native.IsConst, native.Elem = true, charType
	case types.Function:
		native.Elem = c.describeFunction(t.Args, t.Elem)
	default:
		kinds := map[types.Kind]foreign.Kind{
			types.Boolean: foreign.Bool, types.Signed: foreign.Signed, types.Unsigned: foreign.Unsigned, types.Floating: foreign.Float, types.Struct: foreign.Record,
		}
		native = &foreign.Type{Kind: kinds[t.Kind], Spelling: "ksc " + t.ID(), Size: t.Layout().Size, Align: t.Layout().Align, IsTrivial: true}
		for _, field := range t.Fields {
			native.Fields = append(native.Fields, foreign.Field{Name: field.Name, Type: c.describe(field.Type), Offset: field.Offset})
		}
		if t.Kind == types.Struct {
			native.Name = t.String()
			c.register(t, &record{Type: native})
		}
	}
	return native
}

func (c *checker) describeFunction(params []*types.Type, result *types.Type) *foreign.Type {
	native := &foreign.Type{Kind: foreign.Func, Spelling: "function", Elem: c.describe(result)}
	for _, t := range params {
		native.Params = append(native.Params, foreign.Param{Type: c.describe(t)})
	}
	return native
}

// callDescribed adds the body of a bridge.
func (x *bridgeBuilder) callDescribed() {
	f := x.extern
	described := &foreign.Function{Name: f.name.text, Symbol: f.name.text, Type: x.describeFunction(f.paramTypes(), f.result)}
	call := x.hole(&lateExpr{node{loc: x.loc}, func() expr {
		args := make([]expr, len(f.params))
		for i := range args {
			args[i] = checked(x.expand(x.loc, want{}, argument(i)))
		}
		return x.newNativeCall(x.loc).finish(described, args, "", "")
	}})
	if f.result.Kind == types.Pointer {
		call = "var _result = " + call + " in _view[" + x.typ(f.result) + "](_result.owner, _result.address)"
	}
	x.add("%s", call)
}
