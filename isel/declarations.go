package isel

import (
	"strings"

	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// Declarations is what code must know about the symbols that it names. It holds only
// the few that are out of the ordinary.
type Declarations map[string]declaration

type declaration struct {
	argAttrs ir.ArrayAttr
	obstacle string
}

// Add notes a function or a global of the module, which need not be lowered yet.
func (d Declarations) Add(op *ir.Op) {
	attrs := llvm.LoweredArgAttrs(op)
	if entry := (declaration{attrs, obstacleOf(op, attrs)}); entry != (declaration{}) {
		d[op.SymbolName()] = entry
	}
}

// ArgAttrs returns the attributes that a function has for its parameters.
func (d Declarations) ArgAttrs(name string) ir.ArrayAttr { return d[name].argAttrs }

// obstacleOf says why a symbol can be neither defined nor used, if that is so.
func obstacleOf(op *ir.Op, argAttrs ir.ArrayAttr) string {
	if strings.IndexByte(op.SymbolName(), 0) >= 0 {
		return "has a NUL in its name"
	}
	linkage, convention := llvm.External, llvm.CCC
	if fn, ok := ir.Is[llvm.FuncOp](op); ok {
		linkage, convention = fn.Linkage(), fn.CConv()
	} else if global, ok := ir.Is[llvm.GlobalOp](op); ok {
		if global.ThreadLocal() {
			return "is thread-local"
		}
		linkage = global.Linkage()
	}
	switch linkage {
	case llvm.ExternWeak:
		return "has the linkage 'extern_weak'"
	case llvm.Appending:
		return "has the linkage 'appending'"
	}
	return passingObstacle(convention, argAttrs)
}

const unsupported = "cannot be compiled to machine code: "

// surveyUse refuses op if the symbol that it names has an obstacle.
func (s *Selector) surveyUse(op *ir.Op, name string) {
	if obstacle := s.Declarations[name].obstacle; obstacle != "" {
		s.refuse(op, unsupported+"'%s' %s", name, obstacle)
	}
}

func (s *Selector) surveyCall(op llvm.CallOp) {
	if obstacle := passingObstacle(op.CConv(), op.ArgAttrs()); obstacle != "" {
		s.refuse(op.Op, unsupported+"it %s", obstacle)
	} else if len(op.OpBundleSizes()) > 0 {
		s.refuse(op.Op, unsupported+"it has operand bundles")
	} else if len(s.Declarations) > 0 && op.Target() == nil {
		s.surveyUse(op.Op, op.Callee())
	}
}
