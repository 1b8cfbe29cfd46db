package ksc

import (
	"github.com/ksc/ksc/dialects/ffi"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/isel/legalize"
	"github.com/ksc/ksc/llvmdialect/abi"
	"github.com/ksc/ksc/llvmdialect/thunks"
	"github.com/ksc/ksc/passes"
)

// lowerForeign lowers calls of C and C++. It takes the module as a whole, before the pipeline,
// since it adds symbols, and records change the signatures of functions.
func (o Options) lowerForeign(unit *passes.Unit, options passes.Options, forBackEnd bool) error {
	if !unit.HasForeign {
		return nil
	}
	unit.DropUnreachable()
	module := unit.Build()
	convert := thunks.Convert(thunks.Options{Platform: o.Target.orDefault().convention(), ForBackEnd: forBackEnd})
	if err := passes.NewManager(options, convert).Run(&passes.Unit{Module: module}); err != nil {
		return err
	}
	*unit = *passes.UnitOf(module)
	unit.HasForeign = false // A record that cannot be a value is left for conversion to refuse.
	return nil
}

func (t Target) convention() abi.Platform {
	switch t.abi() {
	case legalize.SystemV:
		return abi.SystemV
	case legalize.AppleARM64:
		return abi.AppleARM64
	}
	return abi.AAPCS64
}

// convertForeign returns the lowering as a pipeline names it.
func convertForeign() *passes.Pass {
	convertFor := func(t Target) *passes.Pass { return thunks.Convert(thunks.Options{Platform: t.convention()}) }
	pass := convertFor(DefaultTarget())
	pass.Options = []passes.Option{{Name: "target", Summary: "whose conventions to follow, as -target names it; by default this machine's"}}
	pass.Configure = func(values map[string]string) (func() passes.Runner, error) {
		target, err := ParseTarget(values["target"])
		return convertFor(target).New, err
	}
	return pass
}

// refuseForeign is for the interpreter, whose memory no library could reach.
func refuseForeign(unit *passes.Unit) (err error) {
	if !unit.HasForeign {
		return nil
	}
	unit.Build().WalkAll(func(op *ir.Op) {
		if err == nil && op.Def().Dialect() == ffi.Dialect && !op.Has(ir.Symbol) {
			err = op.Errorf("cannot be interpreted: only machine code can call C and C++, or share their memory")
		}
	})
	return err
}
