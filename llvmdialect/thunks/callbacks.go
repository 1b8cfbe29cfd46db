package thunks

import (
	"crypto/sha256"
	"fmt"

	"github.com/ksc/ksc/dialects/ffi"
	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
	"github.com/ksc/ksc/llvmdialect/abi"
)

// lowerCallback names the thunk after all that it depends on, so that the modules of a program, or the items of a session, can share it.
func (l *lowering) lowerCallback(op ffi.CallbackOp) ([]*ir.Value, error) {
	f, err := l.Platform.Classify(op.Type())
	if err != nil {
		return nil, op.Errorf("cannot be made: %v", err)
	}
	digest := sha256.Sum256([]byte(op.Type().String()))
	name := fmt.Sprintf("%scallback.%s.%x", ownPrefix, op.Function(), digest[:8])
	if l.symbols[name] == nil {
		thunk := llvm.FuncOp{Op: l.define(func(b *ir.Builder) *ir.Op { return setPassing(llvm.Func(b, name, f.Type).Op, f.ArgAttrs, f.ResAttrs) })}
		if thunk.SetLinkage(llvm.LinkOnceODR); isLocal(l.symbols[op.Function()]) {
			makePrivate(thunk)
		}
		l.Within(thunk.AddEntry(), func() {
			l.Loc = thunk.Loc()
			l.buildThunk(op, &f)
		})
		l.pending = append(l.pending, function{op: thunk.Op}) // For the types of its call.
	}
	return []*ir.Value{llvm.AddressOf(&l.Builder, name)}, nil
}

// isLocal reports whether another module could have another function of that name.
func isLocal(function *ir.Op) bool {
	lowered, isLowered := ir.Is[llvm.FuncOp](function)
	return function.Regions()[0].Entry() != nil && (function.IsPrivate() || isLowered && lowered.Linkage().IsLocal())
}

func makePrivate(function llvm.FuncOp) {
	function.SetSymVisibility("private")
	function.SetLinkage(llvm.Internal)
}

func (l *lowering) buildThunk(op ffi.CallbackOp, f *abi.Function) {
	b, params, want := &l.Builder, l.Block().Args(), op.FunctionType()
	var room *ir.Value
	if f.Result.Mode == abi.Indirect {
		room, params = params[0], params[1:]
	}
	var arguments []*ir.Value
	for i, t := range op.Type().Params() {
		passed, input := params[:len(f.Args[i].Types)], want.Inputs.Items()[i]
		if params = params[len(passed):]; f.Args[i].Mode == abi.InPieces {
			passed = f.Args[i].Split(b, passed)
		}
		if input == llvm.Ptr {
			arguments = append(arguments, passed[0])
		} else {
			arguments = append(arguments, l.Cast(l.receive(f.Args[i], t, passed), input))
		}
	}
	if len(arguments) < want.Inputs.Len() {
		arguments = append(arguments, room)
	}
	var returned *ir.Value
	switch result := l.callOwn(l.symbols[op.Function()], want, arguments); {
	case result == nil:
	case room != nil:
		l.write(l.at(room), ffi.Field{Type: op.Type().Result()}, result)
	default:
		if values := l.send(f.Result, op.Type().Result(), result, nil); len(values) > 0 {
			returned = values[0]
		}
	}
	llvm.Return(b, returned)
}

// callOwn calls a function of the module. A public one stays a call, as a session may yet redefine it.
func (l *lowering) callOwn(function *ir.Op, t ir.FunctionType, arguments []*ir.Value) *ir.Value {
	var call *ir.Op
	if lowered, ok := ir.Is[llvm.FuncOp](function); ok {
		call = llvm.CallFunc(&l.Builder, lowered, arguments...).Op
	} else {
		call = fn.Call(&l.Builder, t.Results.Items(), function.SymbolName(), arguments...).Op
		call.SetAttr("CConv", function.Attr("CConv"))
	}
	if !isLocal(function) {
		call.SetAttr("no_inline", ir.UnitAttr{})
	}
	return call.Result()
}
