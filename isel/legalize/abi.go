package legalize

import (
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/ints"
	"github.com/ksc/ksc/isel"
	"github.com/ksc/ksc/isel/simd"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// ABI is what decides where a target's C functions pass what takes several registers. An i128 takes two,
// or else 16 aligned bytes of the stack, and never one of each.
type ABI struct {
	// IntRegisters and FloatRegisters count those that hold arguments.
	IntRegisters, FloatRegisters int
	// FloatResults counts those that hold floats and vectors of a result.
	FloatResults int
	// HasResultAddress says that an argument marked llvm.sret has a register of its own.
	HasResultAddress bool
	// KeepsArrays says that an array of words, floats or short vectors is all in registers, or all on the stack.
	KeepsArrays bool
	// EvenPairs says that an i128's first register must have an even number.
	EvenPairs bool
	// BackFills says that a later argument takes a register that it had to leave.
	BackFills bool
	// Packed says that a narrow argument takes only its own size on the stack, and that the
	// unnamed ones of a variadic call always go there.
	Packed bool
}

// The conventions of the targets.
var (
	SystemV    = ABI{IntRegisters: 6, FloatRegisters: 8, FloatResults: 2, BackFills: true}
	AAPCS      = ABI{IntRegisters: 8, FloatRegisters: 8, FloatResults: 4, HasResultAddress: true, KeepsArrays: true, EvenPairs: true}
	AppleARM64 = ABI{IntRegisters: 8, FloatRegisters: 8, FloatResults: 4, HasResultAddress: true, KeepsArrays: true, Packed: true}
)

// A target is what one goroutine knows of the machine.
type target struct {
	ABI
	vectors simd.Machine
	types   map[vectorKey]ir.Type
}

// intResults is how many integers a function can leave in registers.
const intResults = 2

// A signature says how the arguments and result of a function travel as legal scalars.
type signature struct {
	params []ir.Type
	places []int // For each part of each argument, its index in params. The rest are padding.
	named  int   // How many of params come before those of the unnamed arguments.
	// onStack has the alignment of each of params that is to be marked [isel.OnStack].
	onStack map[int]int64
	// result is void, a scalar or a flat struct. If hidden is set it is void, and the
	// first parameter is the address for the real one.
	result ir.Type
	hidden bool
}

// carriers returns the types in which the parts of a value travel. A half is the low bits of
// an f32, a vector of 8 bytes is an f64, and a mask is lanes.
func (tg *target) carriers(t ir.Type) (types []ir.Type) {
	scalars(t, func(scalar ir.Type, _ int64) {
		part, count := tg.partsOfLeaf(scalar)
		switch {
		case isHalf(scalar):
			part = ir.F32
		case isPlain(scalar) && bitsIn(scalar) == wordBits:
			part = ir.F64
		case simd.IsMaskRegister(part):
			part = tg.vectorOf(integer(maskWidth), simd.Lanes(part))
		}
		for range count {
			types = append(types, part)
		}
	})
	return types
}

func isFloatClass(t ir.Type) bool { return ir.IsA[ir.FloatType](t) || isVector(t) }

func (tg *target) signature(result ir.Type, args []ir.Type, attrs ir.ArrayAttr, named int) signature {
	s := signature{result: llvm.Void}
	if result != llvm.Void {
		types, floats := tg.carriers(result), 0
		for _, t := range types {
			if isFloatClass(t) {
				floats++
			}
		}
		switch {
		case floats > tg.FloatResults || len(types)-floats > intResults:
			s.hidden = true
		case len(types) > 1:
			s.result = llvm.StructOf(false, types...)
		case len(types) == 1:
			s.result = types[0]
		}
	}

	d := paramTracker{target: tg, signature: s, hole: -1, isNamed: true}
	if s.hidden && tg.HasResultAddress {
		d.add(llvm.Ptr)
	} else if s.hidden {
		d.push(llvm.Ptr)
	}
	d.named = len(d.params)
	for i, arg := range args {
		d.isNamed = i < named
		if d.deal(arg, attrs.DictAt(i)); d.isNamed {
			d.named = len(d.params)
		}
	}
	return d.signature
}

// A paramTracker follows where selection will put each parameter, and steers it with padding.
type paramTracker struct {
	*target
	signature
	ints, floats int // The registers that are taken.
	stack        int64
	hole         int  // Padding that a later integer may take the place of, or -1.
	isNamed      bool // Of the argument in hand.
}

func (d *paramTracker) add(t ir.Type) int {
	d.params = append(d.params, t)
	return len(d.params) - 1
}

func (d *paramTracker) reserve(size, align int64) { d.stack = ints.AlignUp(d.stack, align) + size }

// registersFor returns the count of those of a class that are taken, and how many the argument in hand may have.
func (d *paramTracker) registersFor(t ir.Type) (used *int, limit int) {
	used, limit = &d.ints, d.IntRegisters
	if isFloatClass(t) {
		used, limit = &d.floats, d.FloatRegisters
	}
	if !d.isNamed && (d.Packed || isVector(t) && sizeOf(t) > simd.MinBytes) {
		limit = 0
	}
	return used, limit
}

// push adds a parameter that goes where a scalar does, and returns its index.
func (d *paramTracker) push(t ir.Type) int {
	if used, limit := d.registersFor(t); *used < limit {
		*used++
	} else if d.Packed && d.isNamed || isVector(t) {
		d.reserve(ir.SizeOf(t), ir.SizeOf(t))
	} else {
		d.reserve(8, 8)
	}
	return d.add(t)
}

func (d *paramTracker) deal(arg ir.Type, attrs ir.DictAttr) {
	types := d.carriers(arg)
	switch passing := isel.PassingOf(attrs); {
	case arg == llvm.Ptr && passing.Copied.Align != 0:
		d.reserve(ints.AlignUp(max(passing.Copied.Size, 1), 8), passing.Copied.Align)
		fallthrough
	case arg == llvm.Ptr && passing.IsForResult && d.HasResultAddress:
		d.places = append(d.places, d.add(arg))
		return
	case d.KeepsArrays && d.spill(arg, types, attrs):
		return
	}
	isPair := ir.IsA[ir.IntegerType](arg) && len(types) == 2
	if _, limit := d.registersFor(ir.I64); isPair {
		if d.ints < limit && (d.ints == limit-1 || d.EvenPairs && d.ints%2 == 1) {
			if padding := d.push(ir.I64); d.BackFills {
				d.hole = padding
			}
		}
		if d.ints >= limit && (d.stack+7)&8 != 0 {
			d.push(ir.I64)
		}
	}
	for _, t := range types {
		if d.hole >= 0 && !isPair && !isFloatClass(t) {
			d.params[d.hole], d.places, d.hole = t, append(d.places, d.hole), -1
		} else {
			d.places = append(d.places, d.push(t))
		}
	}
}

// spill puts an array on the stack, as it is in memory, if there are too few registers for it. No later argument gets those.
func (d *paramTracker) spill(arg ir.Type, types []ir.Type, attrs ir.DictAttr) bool {
	elem := elementOfBlock(arg)
	if elem == nil {
		return false
	}
	used, limit := d.registersFor(types[0])
	if *used+len(types) <= limit {
		return false
	}
	for *used < limit {
		d.push(types[0])
	}
	size, part := ir.SizeOf(elem), types[0]
	if isHalf(elem) {
		part = ir.I16
	}
	align := size
	if asked, ok := attrs.Get("llvm.alignstack").(ir.IntegerAttr); ok && asked.Int().Unsigned()%8 == 0 {
		align = int64(min(asked.Int().Unsigned(), 16))
	}
	if d.Packed && !d.isNamed {
		align = 8
	} else if !d.Packed {
		align = max(align, 8)
	}
	if d.onStack == nil {
		d.onStack = map[int]int64{}
	}
	for range types {
		place := d.add(part)
		d.reserve(size, align)
		d.places, d.onStack[place], align = append(d.places, place), align, 1
	}
	return true
}

// elementOfBlock returns what a type is made of, if that is one or more of a kind that stay together.
// A half float is such a block, as it is narrower on the stack than what carries it in a register.
func elementOfBlock(t ir.Type) (elem ir.Type) {
	if !ir.IsA[llvm.ArrayType](t) && !isHalf(t) {
		return nil
	}
	isUniform := true
	scalars(t, func(scalar ir.Type, _ int64) {
		isUniform, elem = isUniform && (elem == nil || elem == scalar), scalar
	})
	isShortVector := isVector(elem) && isPlain(elem) && (bitsIn(elem) == wordBits || bitsIn(elem) == 2*wordBits)
	if isUniform && (elem == ir.I64 || elem == llvm.Ptr || ir.IsA[ir.FloatType](elem) || isShortVector) {
		return elem
	}
	return nil
}

func (s *signature) funcType(variadic bool) llvm.FuncType {
	return llvm.FuncOf(s.result, s.params[:s.named], variadic)
}
