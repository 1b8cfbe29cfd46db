package ir

// AffineRole says what a value may stand for in an affine expression. Each role allows those before it.
type AffineRole uint8

// The roles.
const (
	NotAffine AffineRole = iota
	AsDimension
	AsSymbol
)

// AffineRoles holds the roles that have been worked out while a function is verified,
// so that a long chain of definitions is followed only once.
type AffineRoles map[*Value]AffineRole

// AffineUser is an op with the [NeedsAffineScope] trait that checks the roles of its operands.
type AffineUser interface {
	// VerifyRoles runs after [Verifier.Verify]. It may add to known.
	VerifyRoles(known AffineRoles) error
}

func (v *verifier) affineOperands(op *Op) error {
	user, ok := op.Typed().(AffineUser)
	if !ok {
		return nil
	}
	if v.affineRoles == nil {
		v.affineRoles = AffineRoles{}
	}
	return user.VerifyRoles(v.affineRoles)
}
