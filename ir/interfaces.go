package ir

import "slices"

// TypedOp is implemented by the types that opgen generates. Such a type implements
// the interfaces of this file with methods written beside its declaration.
type TypedOp interface {
	// Declaration returns the declaration of every op of this type. It works on the zero value.
	// For an [OpDef.Family], which has many, it returns nil.
	Declaration() *OpDef
}

// Wrapper constrains a type parameter to the types that opgen generates.
type Wrapper interface {
	~struct{ *Op }
	TypedOp
}

// Is returns op as a T, if it is one. The op may be nil.
func Is[T Wrapper](op *Op) (T, bool) {
	var typed T
	if op == nil || op.def != typed.Declaration() {
		return typed, false
	}
	return T{op}, true
}

// DefinedBy returns the op that defines v, if that is a T.
func DefinedBy[T Wrapper](v *Value) (T, bool) { return Is[T](v.op) }

// Typed returns op as its generated type, to be asked for an interface:
//
//	if call, ok := op.Typed().(ir.Call); ok { ... }
func (op *Op) Typed() TypedOp { return op.def.wrap(op) }

// Implementer returns op as an interface I, if its generated type has those methods. The op may be nil.
// A dialect's own interface is thus any Go interface.
func Implementer[I any](op *Op) (typed I, ok bool) {
	if op != nil {
		typed, ok = op.Typed().(I)
	}
	return typed, ok
}

// Verifier is an op with rules beyond its declaration.
type Verifier interface {
	// Verify runs once the op is known to match its declaration, before the ops inside it are checked.
	Verify() error
}

// ConstantVerifier is a [Verifier] with rules about those operands that are constants. Folding may
// break them in code that never runs, so [VerifyAfterPass] leaves them out.
type ConstantVerifier interface {
	VerifyConstants() error
}

// RegionVerifier is an op with rules about the ops inside it.
type RegionVerifier interface {
	// VerifyRegions runs once those ops are valid.
	VerifyRegions() error
}

// SymbolUser is an op with rules about the symbols that it names.
type SymbolUser interface {
	// VerifySymbols runs once every op in the symbol table is otherwise valid.
	VerifySymbols(symbols SymbolTable) error
}

// Function is a symbol whose one region is its body, which is empty in a declaration.
type Function interface {
	Signature() (inputs, results []Type)
	// JumpDef returns the op with the [Jump] trait that suits the body.
	JumpDef() *OpDef
	// IsOpaque reports whether a call may mean more than a jump to this body: a linker may
	// put another in its place, or the call copies an argument, or may pass further ones.
	IsOpaque() bool
}

// CopiesArguments reports whether a function's attributes say that a call gives it a
// copy of the memory that some argument points to.
func CopiesArguments(function *Op) bool {
	dictionaries, ok := function.Attr("arg_attrs").(ArrayAttr)
	return ok && slices.ContainsFunc(dictionaries.Items(), func(a Attribute) bool { return a.(DictAttr).Get("llvm.byval") != nil })
}

// Call is an op that calls a function and has its results.
type Call interface {
	// Callee returns the function's name, or "" if the call is indirect.
	Callee() string
	Arguments() []Use
}

// TailCall is a call that can reuse its caller's frame.
type TailCall interface {
	Call
	// MarkTail says that the caller returns the call's results at once, and that the
	// callee cannot reach the caller's stack.
	MarkTail()
	// IsTail reports whether the call says that.
	IsTail() bool
}

// Chooser is a conditional branch, an if, a switch or a select: an op whose first operand, an integer, picks
// one of its successors, or of its regions, or if it has neither, of its other operands.
type Chooser interface {
	// Choice returns the index of the one that a value picks.
	Choice(selector Int) int
}

// ChoiceOf is the [Chooser.Choice] of an op that takes its first way on true and its second on false.
func ChoiceOf(condition Int) int {
	if condition.IsZero() {
		return 1
	}
	return 0
}

// VerifyArms checks an op whose two regions are those of an if: then, and an else that may be empty.
func VerifyArms(op *Op) error {
	then, otherwise := op.Regions()[0].Entry(), op.Regions()[1].Entry()
	switch {
	case then == nil:
		return op.Errorf("must have a then block")
	case otherwise == nil && len(op.Results()) > 0:
		return op.Errorf("must have an else block if defining values")
	case len(then.Args()) > 0 || otherwise != nil && len(otherwise.Args()) > 0:
		return op.Errorf("blocks must have no arguments")
	}
	return nil
}

// DestinationStyle is an op that is given what it writes to. Given memrefs, it changes them.
// Given tensors, it has a result for each, which is that tensor with the changes.
type DestinationStyle interface {
	// Destinations returns those operands, which stand side by side.
	Destinations() []Use
}

// Aggregate is an op with the [StackAllocates] trait whose memory has parts.
type Aggregate interface {
	// Split replaces the op with one for each part that is used, if every access is to a
	// part that is known. Otherwise it changes nothing. The builder is in front of the op.
	Split(b *Builder)
}

// Slot is an op whose result is the address of new memory that may become an SSA value.
type Slot interface {
	// SlotType returns the type of the one value that the memory holds, or nil if it holds more.
	SlotType() Type
	// InitialValue returns what the memory holds at first. It may build that with b.
	InitialValue(b *Builder) *Value
}

// SlotLoad is an op whose result may be the whole contents of a slot.
type SlotLoad interface {
	// LoadedAddress returns the address read, or nil if the access must stay as it is.
	LoadedAddress() *Value
}

// SlotStore is an op that may replace the whole contents of a slot.
type SlotStore interface {
	// Stored returns the address written, or nil if the access must stay as it is, and the value.
	Stored() (address, value *Value)
}

// IsOnlyLoadedAndStored reports whether every use of a slot's address loads or stores
// one value of the given type there. Such an address cannot escape.
func IsOnlyLoadedAndStored(address *Value, t Type) bool {
	for use := address.uses; use != nil; use = use.next {
		switch user := use.op.Typed().(type) {
		case SlotLoad:
			if user.LoadedAddress() != address || !equalTypes(use.op.Result().typ, t) {
				return false
			}
		case SlotStore:
			if to, value := user.Stored(); to != address || value == address || !equalTypes(value.typ, t) {
				return false
			}
		default:
			return false
		}
	}
	return true
}
