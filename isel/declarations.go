package isel

import (
	"cmp"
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
	attrs, _ := op.Attr("arg_attrs").(ir.ArrayAttr)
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
	var linkage llvm.Linkage
	if fn, ok := ir.Is[llvm.FuncOp](op); ok {
		if obstacle := conventionObstacle(fn.CConv()); obstacle != "" {
			return obstacle
		}
		linkage = fn.Linkage()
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
	return passingObstacle(argAttrs)
}

// conventionObstacle accepts tailcc, and the conventions that may as well be C's.
func conventionObstacle(c llvm.CConv) string {
	if c == llvm.CCC || c == llvm.TailCC || c == llvm.FastCC || c == llvm.ColdCC {
		return ""
	}
	return "has a calling convention other than ccc, fastcc, coldcc and tailcc"
}

// passingObstacle looks for attributes that change where an argument is passed.
func passingObstacle(argAttrs ir.ArrayAttr) string {
	for _, attrs := range argAttrs.Items() {
		dict, _ := attrs.(ir.DictAttr)
		for _, entry := range dict.Entries() {
			switch entry.Name {
			case "llvm.byval", "llvm.sret", "llvm.inalloca", "llvm.preallocated", "llvm.inreg", "llvm.nest":
				return "has an argument marked '" + entry.Name + "'"
			}
		}
	}
	return ""
}

const unsupported = "cannot be compiled to machine code: "

// surveyUse refuses op if the symbol that it names has an obstacle.
func (s *Selector) surveyUse(op *ir.Op, name string) {
	if obstacle := s.Declarations[name].obstacle; obstacle != "" {
		s.refuse(op, unsupported+"'%s' %s", name, obstacle)
	}
}

func (s *Selector) surveyCall(op llvm.CallOp) {
	if obstacle := cmp.Or(conventionObstacle(op.CConv()), passingObstacle(op.ArgAttrs())); obstacle != "" {
		s.refuse(op.Op, unsupported+"it %s", obstacle)
	} else if len(op.OpBundleSizes()) > 0 {
		s.refuse(op.Op, unsupported+"it has operand bundles")
	} else if len(s.Declarations) > 0 && op.Target() == nil {
		s.surveyUse(op.Op, op.Callee())
	}
}

// An extension says how a narrow integer is widened as it is passed.
type extension uint8

const (
	unspecified extension = iota
	withZeros
	withSign
)

// extensionOf reads entry i of arg_attrs or res_attrs.
func extensionOf(attrs ir.ArrayAttr, i int) extension {
	if i >= attrs.Len() {
		return unspecified
	}
	switch entry, _ := attrs.Items()[i].(ir.DictAttr); {
	case entry.Get("llvm.zeroext") != nil:
		return withZeros
	case entry.Get("llvm.signext") != nil:
		return withSign
	}
	return unspecified
}

// argExtension returns what a call, or else its callee, says of argument i.
func (s *Selector) argExtension(op *ir.Op, i int) extension {
	call, ok := ir.Is[llvm.CallOp](op)
	if !ok {
		return unspecified
	}
	return cmp.Or(extensionOf(call.ArgAttrs(), i), extensionOf(s.Declarations[call.Callee()].argAttrs, i))
}
