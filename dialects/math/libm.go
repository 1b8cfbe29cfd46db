package math

import (
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
)

// libmAttr names a unit attribute, which a pass that copies an op must keep.
const libmAttr = "ksc.libm"

// RequireLibm says that an op must give the very bits that C's math library does. Otherwise it may be within 1 ULP of the truth.
func RequireLibm(op *ir.Op) { op.SetAttr(libmAttr, ir.UnitAttr{}) }

// NeedsLibm reports whether [RequireLibm] was called on an op, and no flag has waived that.
func NeedsLibm(op *ir.Op) bool {
	return op.DiscardableAttrs().Get(libmAttr) != nil && !arith.Allows(op, arith.ApproximateFunctions)
}
